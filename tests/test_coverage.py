"""Interval coverage in a simulation."""

import numpy as np
import pytest

import fastmle as fm

TRUTH = {"loc": 1.0, "scale": 2.0}


def plain_wald(x):
    mean, reach = x.mean(axis=1), 1.96 * x.std(axis=1) / np.sqrt(x.shape[1])
    return {"loc": (mean, mean - reach, mean + reach), "scale": x.std(axis=1)}


def study(**options):
    estimators = {"mle": "mle", "own": plain_wald}
    return fm.simulate("normal", TRUTH, n=5, reps=4000, rng=1, estimators=estimators, **options)


def test_coverage_counts_the_intervals_of_the_same_samples():
    found = study(level=0.9)
    x, rows = found.samples(), {(row.estimator, row.target): row for row in found.rows}
    intervals = fm.normal.fit(x).interval(0.9)
    expected = {("mle", name): getattr(intervals, name) for name in TRUTH}
    expected["own", "loc"] = plain_wald(x)["loc"][1:]
    for (label, name), (low, high) in expected.items():
        row, share = rows[label, name], np.mean((low <= TRUTH[name]) & (TRUTH[name] <= high))
        assert (row.intervals, row.coverage) == (4000, share)
        assert row.coverage_se == pytest.approx(np.sqrt(share * (1 - share) / 4000))
    assert rows["own", "scale"].intervals == 0
    assert np.isnan(rows["own", "scale"].coverage)
    assert "coverage" in str(found)
    assert "90% intervals" in str(found)
    assert found.to_frame()["coverage"][0] == rows["mle", "loc"].coverage


def test_a_level_changes_no_other_measure():
    plain = study()
    assert "coverage" not in str(plain)
    for row, other in zip(plain.rows, study(level=0.9).rows, strict=True):
        assert np.isnan([row.coverage, row.coverage_se]).all()
        assert (row.bias, row.mse) == pytest.approx((other.bias, other.mse), rel=1e-12)


def test_derived_targets_angles_and_censored_data_are_covered():
    def censored(rng, size, truth):
        x = truth.scale * rng.weibull(truth.shape, size)
        return fm.Censored.right(np.minimum(x, 2.5), censored=x > 2.5)

    shared = {"n": 80, "reps": 2000, "rng": 1, "level": 0.8}
    targets = ["shape", "mean", {"median": lambda p: p.scale * np.log(2) ** (1 / p.shape)}]
    truth = {"shape": 2, "scale": 2}
    rows = fm.simulate("weibull", truth, data=censored, targets=targets, **shared).rows
    rows += fm.simulate(
        "von_mises", {"loc": 3.14, "kappa": 2}, targets=["loc", "mean"], **shared
    ).rows
    assert [row.coverage for row in rows] == pytest.approx([0.8] * 5, abs=0.03)


def test_replications_without_an_interval_are_counted():
    estimators = {"held": fm.Estimator(loc=fm.Between(1, 9))}
    found = fm.simulate("normal", TRUTH, n=5, reps=500, rng=1, estimators=estimators, level=0.9)
    assert found.rows[0].intervals == np.sum(found.samples().mean(axis=1) > 1)
    assert "no interval" in str(found)


def test_a_checkpoint_keeps_the_coverage_and_the_level(tmp_path):
    path = tmp_path / "study.npz"
    first = study(level=0.9, checkpoint=path)
    assert study(level=0.9, checkpoint=path).rows[0].coverage == first.rows[0].coverage
    for level in (None, 0.8):
        with pytest.raises(ValueError, match="differs in level"):
            study(level=level, checkpoint=path)


def test_an_impossible_level_raises():
    with pytest.raises(ValueError, match="level must be"):
        study(level=95)
