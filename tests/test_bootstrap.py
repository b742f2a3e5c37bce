"""The bootstrap against sampling distributions that are known exactly."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support.models import MODELS

import fastmle as fm
from fastmle.checks.batch import read_batches
from fastmle.checks.distribution import Distribution
from fastmle.checks.empirical import hazards
from fastmle.checks.schemes import OneSided
from fastmle.checks.streams import Streams
from fastmle.core.options import Options

X = fm.gamma.sample(40, shape=3, scale=2, rng=0)


def test_parametric_normal():
    result = fm.bootstrap("normal", X, reps=40_000, rng=1)
    loc, scale = result.fit.params
    assert result.stderr.loc == pytest.approx(scale / 40**0.5, rel=0.015)
    assert result.derive("variance").bias == pytest.approx(-(scale**2) / 40, rel=0.15)
    ends = loc + np.array([-1.645, 1.645]) * scale / 40**0.5
    np.testing.assert_allclose(result.interval(0.9).loc, ends, atol=0.005 * scale)
    assert result.failed == 0 and result.estimates.loc.shape == (40_000,)
    assert "stderr" in repr(pickle.loads(pickle.dumps(result)))


@pytest.mark.parametrize("weights", [None, np.arange(40) % 3, np.arange(40) ** 2])
def test_resampled_mean(weights):
    result = fm.bootstrap("exponential", X, kind="resample", weights=weights, reps=20_000, rng=1)
    x = X if weights is None else np.repeat(X, weights)
    assert result.stderr.scale == pytest.approx(x.std() / len(x) ** 0.5, rel=0.02)
    assert abs(result.bias.scale) < 0.03 * result.stderr.scale


@pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
@pytest.mark.parametrize("name", fm.families)
def test_every_family_matches_its_simulation(name):
    family = fm.families[name]
    truth = dict(zip(family.parameters, MODELS[name].typical, strict=True))
    known = {key: truth[key] for key in ("trials", "population") if key in truth}
    n = min(150, int(truth.get("population", 300)) // 2)
    result = fm.bootstrap(name, family.sample(n, rng=2, **truth), reps=400, rng=3, **known)
    again = family.sample((400, n), rng=4, **result.fit.params._asdict())
    for ours, theirs in zip(result.estimates, family.estimate(again, **known), strict=True):
        middle = np.quantile(theirs, [0.3, 0.7], method="nearest")
        assert middle[0] <= np.median(ours) <= middle[1]


@pytest.mark.parametrize("kind", ["parametric", "resample"])
@pytest.mark.parametrize("design", ["complete", "censored", "truncated", "range"])
def test_batches_and_workers(kind, design):
    x = np.stack([X, 3 * X])
    options = {"truncated": {"truncated": (0.5, None)}, "range": {"scale": fm.Between(0, 99)}}
    data = fm.Censored.right(np.minimum(x, 15), x > 15) if design == "censored" else x
    options = {"kind": kind, "reps": 1800, "rng": 1, "shape": [2, 3], **options.get(design, {})}
    one, three = (fm.bootstrap("weibull", data, workers=w, **options) for w in (1, 3))
    np.testing.assert_array_equal(one.estimates.scale, three.estimates.scale)
    assert one.estimates.shape.shape == (1800, 2)
    np.testing.assert_array_equal(one.stderr.shape, 0)
    assert (abs(one.bias.scale) < 0.2 * one.stderr.scale).all()


def mixed_batches():
    """Batches whose rows differ in all that decides how their replicates are drawn."""
    rng = np.random.default_rng(0)
    x, counts = rng.gamma(3, size=(12, 15)), rng.poisson(3, (12, 15))
    gaps = np.where(rng.random(x.shape) < 0.1, np.nan, x)
    constant = np.where(np.arange(12)[:, None] % 5, x, 1.0)
    weights = np.where(np.arange(12)[:, None] % 2, rng.integers(3, size=x.shape), 1)
    stops = rng.uniform(0, 2, x.shape)
    return [
        ("gamma", x, {"shape": np.arange(1.0, 13)}),
        ("pareto", gaps, {"nan_policy": "omit"}),
        ("normal", constant, {"weights": weights}),
        ("weibull", fm.Censored.right(np.minimum(x, 7), x > 7), {}),
        ("negative_binomial", counts, {}),
        ("negative_binomial", counts, {"shape": np.arange(1.0, 13)}),
        ("binomial", counts, {"trials": 20 + np.arange(12) % 3}),
        ("binomial", counts, {"trials": 20 + weights}),
        ("poisson", counts + 1, {"truncated": (1, None), "weights": 1 + 30 * (weights == 2)}),
        ("poisson", fm.Censored.right(np.minimum(counts, 5), counts >= 5), {}),
        ("poisson", fm.Censored(counts // 2 * 2, counts // 2 * 2 + 1), {"weights": 9 * weights}),
        ("normal", fm.Censored.left(np.maximum(x, stops), x < stops), {"weights": weights}),
        ("exponential", x + 9 * stops, {"truncated": (9 * stops, None)}),
        ("gamma", x, {"shape": fm.Between(2, 4), "scale": np.linspace(0.8, 1.2, 12)}),
    ]


def row_of(value, row):
    if type(value) is tuple:
        return tuple(row_of(end, row) for end in value)
    return value[row] if isinstance(value, np.ndarray) else value


@pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
@pytest.mark.parametrize("call", ["parametric", "resample", "test"])
@pytest.mark.parametrize(("name", "x", "options"), mixed_batches())
def test_a_batch_gives_what_its_rows_give_in_turn(name, x, options, call):
    def run(x, rng, options):
        if call != "test":
            result = fm.bootstrap(name, x, kind=call, reps=50, rng=rng, **options)
            return np.array([getattr(result.estimates, each) for each in result.fit.estimated])
        statistic = "chi2" if fm.families[name].support.whole else "ad"
        test = fm.goodness_of_fit(name, x, statistic=statistic, reps=50, rng=rng, **options)
        return np.array([test.statistic, test.pvalue, test.failed])

    together, rng = run(x, 1, options), np.random.default_rng(1)
    for row in range(12):
        own = {key: row_of(value, row) for key, value in options.items()}
        np.testing.assert_allclose(together[..., row], run(x[row], rng, own), rtol=1e-6)


@pytest.mark.parametrize("kind", ["parametric", "resample"])
def test_censoring_widens_the_error_as_theory_says(kind):
    x, stop = np.random.default_rng(0).exponential([[1], [1]], (2, 400))
    data = fm.Censored.right(np.minimum(x, stop), x > stop)
    result = fm.bootstrap("exponential", data, kind=kind, reps=1000, rng=1)
    expected = result.fit.params.scale / (x <= stop).sum() ** 0.5
    assert result.stderr.scale == pytest.approx(expected, rel=0.1)


def test_long_samples_keep_their_own_known_values():
    x = fm.gamma.sample((2, 140_000), shape=[[1], [4]], scale=2, rng=0)
    result = fm.bootstrap("gamma", x, shape=[1, 4], reps=2, rng=1, workers=1)
    np.testing.assert_allclose(result.estimates.scale, 2, rtol=0.02)


def test_trials_for_each_value():
    trials = np.arange(1, 31)
    x = fm.binomial.sample(None, trials=trials, p=0.3, rng=0)
    result = fm.bootstrap("binomial", x, trials=trials, reps=3000, rng=1)
    p = result.fit.params.p
    assert result.stderr.p == pytest.approx((p * (1 - p) / trials.sum()) ** 0.5, rel=0.05)


@pytest.mark.parametrize("low", [0.5, 80.0])
def test_truncated_draws(low):
    one = np.ones((1, 1))
    law = Distribution(fm.exponential, (one,), ends=(low * one, np.inf * one))
    x = Streams(np.ones((1, 3), np.uint64), 0, 20).values(law, 100)
    assert x.min() >= low and x.mean() - low == pytest.approx(1, abs=0.08)


def test_light_weights_resample_as_repeated_values():
    weights, options = np.arange(40) % 3, {"kind": "resample", "reps": 99, "rng": 1}
    weighted = fm.bootstrap("gamma", X, weights=weights, **options)
    repeated = fm.bootstrap("gamma", X.repeat(weights), **options)
    np.testing.assert_array_equal(weighted.estimates, repeated.estimates)


@pytest.mark.parametrize("width", [1, 2, 7, 12])
def test_multinomial_draws(width):
    masses, sizes = np.arange(2.0 * width).reshape(2, -1) % 5 + (width == 1), np.array([9, 1e12])
    keys = np.arange(6, dtype=np.uint64).reshape(2, 3)
    counts = Streams(keys, 0, 4000).multinomial(sizes, masses).reshape(2, 4000, width)
    p, n = masses / masses.sum(1, keepdims=True), sizes[:, None]
    assert (counts.sum(2) == n).all()
    assert (abs(counts.mean(1) - n * p) <= 4 * np.sqrt(n * p * (1 - p) / 4000)).all()
    np.testing.assert_allclose(counts.var(1), n * p * (1 - p), rtol=0.15)


@pytest.mark.parametrize("late", [False, True])
def test_limits_follow_their_kaplan_meier_estimate(late):
    rng = np.random.default_rng(0)
    x, cut = rng.integers(2, 9, (5, 30)).astype(float), rng.random((5, 30)) < 0.4
    entry = late * rng.uniform(0, x)
    data, options = fm.Censored.right(x, cut), Options(truncated=(entry, None))
    [batch] = read_batches(fm.exponential.fit(data, truncated=(entry, None)), data, options, {})
    scheme = OneSided(batch)
    for row in range(5):
        when, rates = hazards(x[row] - 1e-9 * ~cut[row], cut[row], None, entry[row])
        last = np.searchsorted(scheme.limits[row], when, "right") - 1
        left = np.exp(-scheme.exposure[row, last])
        np.testing.assert_allclose(left, (1 - rates).cumprod(), atol=1e-14)


def test_failures_are_counted_and_limits_kept():
    with pytest.warns(fm.FitWarning, match="replicates"):
        result = fm.bootstrap("gamma", [1, 2, 4], kind="resample", rng=0)
    assert result.failed / result.reps == pytest.approx(1 / 9, abs=0.015)
    assert np.isfinite(result.stderr.shape) and result.interval().shape[1] == np.inf
    with pytest.warns(fm.FitWarning):
        poisson_like = fm.bootstrap("negative_binomial", [2, 3, 3, 4] * 5, reps=2000, rng=0)
    assert poisson_like.derive("mean").stderr == pytest.approx((3 / 20) ** 0.5, rel=0.06)


def test_the_uniforms_interval_reaches_beyond_the_data():
    x = fm.uniform.sample((300, 50), loc=0, scale=1, rng=0)
    low, high = fm.bootstrap("uniform", x, loc=0, reps=199, rng=1).interval().scale
    assert np.mean((low <= 1) & (high >= 1)) > 0.9
    assert np.isnan(fm.bootstrap("uniform", X, kind="resample", reps=9).interval().scale).all()


def test_a_boundary_claims_no_certainty():
    result = fm.bootstrap("poisson", [[0, 0, 0], [0, 2, 1]], reps=99, rng=0)
    assert np.isnan([result.stderr.rate, *result.interval().rate]).tolist() == [[True, False]] * 3


def test_angles_stay_together():
    x = fm.von_mises.sample(50, loc=np.pi, kappa=4, rng=0)
    assert fm.bootstrap("von_mises", x, reps=499, rng=1).stderr.loc < 0.12


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_units(unit):
    plain, scaled = (fm.bootstrap("normal", X * c, reps=99, rng=1) for c in (1, unit))
    np.testing.assert_allclose(np.divide(scaled.stderr, unit), plain.stderr, rtol=1e-9)


def test_labels():
    table = pd.DataFrame({"a": X, "b": 2 * X})
    result = fm.bootstrap("gamma", table, reps=99, rng=0)
    assert list(result.stderr.scale.index) == list(result.to_frame()["column"]) == ["a", "b"]
    assert list(result.derive("mean").value.index) == ["a", "b"]
    assert list(fm.goodness_of_fit("gamma", table, reps=9).pvalue.index) == ["a", "b"]


def test_bad_input():
    result = fm.bootstrap("gamma", X, reps=9)
    overlapping = fm.Censored([1, 2, 3, 5, 0.5], [3, 4, 6, 7, 1.5])
    for message, call in {
        "level": lambda: result.interval(95),
        "between 0 and 1": lambda: result.derive("mean").interval(0),
        "did you mean 'mean'": lambda: result.derive("maen"),
        "one number for each": lambda: result.derive(lambda params: [1, 2]),
        "kind must": lambda: fm.bootstrap("gamma", X, kind="jackknife"),
        "every parameter is known": lambda: fm.bootstrap("gamma", X, shape=1, scale=1),
        "whole numbers": lambda: fm.bootstrap("gamma", X, weights=X, kind="resample"),
        "takes any censoring": lambda: fm.bootstrap("weibull", overlapping),
        "depend": lambda: fm.bootstrap("hypergeometric", [0, 1], kind="resample", marked=3),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
