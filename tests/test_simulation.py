"""The experiments: theory, Monte Carlo errors, reproducibility and bad input. All seeded."""

import math
import multiprocessing
import pickle
import runpy
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats
from support import models

import fastmle as fm

# The families with a summary, and the negative binomial.
TRUTHS = {
    name: truth
    for name, truth in models.TRUTHS.items()
    if models.MODELS[name].summary or name == "negative_binomial"
} | {
    "beta": {"a": 2, "b": 1},  # the one case with an exact theory
    "pareto": {"shape": 6, "scale": 2},  # with a fourth moment
    "von_mises": {"loc": 0, "kappa": 3},  # whose estimates need no turning
}
NORMAL = {"family": "normal", "truth": {"loc": 1, "scale": 2}, "n": 10, "reps": 1000, "rng": 1}
UNIFORM = {"family": "uniform", "truth": {"loc": 0, "scale": 3}, "known": ["loc"], "rng": 1}

allow_failures = pytest.mark.filterwarnings("ignore::fastmle.FitWarning")


def median(x):
    return {"loc": np.median(x, axis=1)}


def contaminated(rng, size, truth):
    return rng.normal(truth["loc"], np.where(rng.random(size) < 0.1, 10, 1) * truth.scale)


def numbers(study):
    return [repr(row) for row in study.rows]


def every_estimator(family):
    """Each method with each subset of known parameters that it accepts."""
    estimators = {}
    for count in range(len(family.parameters)):
        for known in combinations(family.parameters, count):
            for method in family.methods:
                try:
                    family.check_known(method, known)
                except ValueError:
                    continue
                estimators[f"{method} {known}"] = fm.Estimator(method, known=known)
    return estimators


@allow_failures
@pytest.mark.parametrize("name", TRUTHS)
def test_every_exact_formula_is_within_monte_carlo_error(name):
    family = fm.families[name]
    targets = [*(p for p in family.parameters if p != "trials"), "mean", "variance"]
    study = fm.simulate(
        family, TRUTHS[name], n=20, reps=100_000, rng=1, estimators=every_estimator(family),
        targets=targets,
    )  # fmt: skip
    rows = [row for row in study.rows if not math.isnan(row.exact_mse)]
    assert rows or name == "von_mises"
    for row in rows:
        assert row.failed == 0, row
        for measure in ("bias", "variance", "mse"):
            miss = getattr(row, measure) - getattr(row, f"exact_{measure}")
            assert abs(miss) <= 4.5 * getattr(row, f"{measure}_se"), row


HALF_OR_ONE = fm.Estimator("mle", p=fm.OneOf([0.5, 1]))


# The classical table at n = 12: family, truth, known, estimator, target, mean, variance.
@pytest.mark.parametrize(
    ("name", "values", "known", "estimator", "target", "mean", "variance"),
    [
        ("poisson", (3,), [], "mle", "rate", 3, 3 / 12),
        ("hypergeometric", (50, 20), ["marked"], "moments", "mean", 0.4, 0.24 * 38 / (12 * 49)),
        ("normal", (1, 2), [], "bessel", "variance", 4, 32 / 11),
        ("normal", (1, 2), [], "mle", "variance", 4 * 11 / 12, 32 * 11 / 144),
        ("gamma", (3, 2), ["shape"], "mle", "scale", 2, 4 / 36),
        ("beta", (3, 1), ["b"], "mle", "a", 36 / 11, 9 * 144 / 1210),
        ("pareto", (3, 2), ["scale"], "mle", "shape", 36 / 11, 9 * 144 / 1210),
        ("pareto", (3, 2), [], "mle", "shape", 3.6, 9 * 144 / 900),
        ("pareto", (3, 2), [], "mle", "scale", *stats.pareto(36, scale=2).stats()),
        ("uniform", (0, 2), ["loc"], "moments", "scale", 2, 4 / 36),
        ("uniform", (0, 2), ["loc"], "mle", "scale", 24 / 13, 48 / (169 * 14)),
        ("uniform", (0, 2), ["loc"], "unbiased", "scale", 2, 4 / (12 * 14)),
        ("uniform", (0, 2), ["loc"], "minimum", "scale", 2, 48 / 14),
        ("uniform", (5, 1), ["scale"], "moments", "loc", 5, 1 / 144),
        ("uniform", (5, 2), [], "mle", "loc", 5 + 2 / 13, 48 / (169 * 14)),
        ("uniform", (5, 2), [], "mle", "scale", 22 / 13, 88 / (169 * 14)),
        ("bernoulli", (0.5,), [], HALF_OR_ONE, "p", 0.5 + 2**-13, 2**-14 - 2**-26),
        ("bernoulli", (1,), [], HALF_OR_ONE, "p", 1, 0),
    ],
)
def test_the_classical_table(name, values, known, estimator, target, mean, variance):
    truth = dict(zip(fm.families[name].parameters, values, strict=True))
    [row] = fm.simulate(
        name, truth, n=12, reps=1e6, rng=2, known=known, estimators=estimator, targets=target
    ).rows
    assert row.true_value + row.exact_bias == pytest.approx(mean, rel=1e-12)
    assert row.exact_variance == pytest.approx(variance, rel=1e-11)
    assert abs(row.mean - mean) <= 4 * row.bias_se
    assert abs(row.variance - variance) <= 4 * row.variance_se
    assert abs(row.mse - row.exact_mse) <= 4 * row.mse_se


@pytest.mark.parametrize("n", [2, 100, 101, 5000])
def test_the_exact_theory_of_a_standard_deviation(n):
    row = fm.simulate(**NORMAL | {"n": n, "reps": 2}, targets="scale").rows[0]
    mean, variance = stats.chi(n - 1, scale=2 / math.sqrt(n)).stats()
    assert (2 + row.exact_bias, row.exact_variance) == pytest.approx((mean, variance), rel=1e-7)


def test_moments_that_do_not_exist_are_infinite():
    rows = fm.simulate("pareto", TRUTHS["pareto"], n=[2, 3, 4], targets="shape", rng=1).rows
    assert [row.exact_bias for row in rows] == [math.inf, 12, 6]
    assert [row.exact_variance for row in rows] == [math.inf, math.inf, 144]


def test_theory_is_silent_where_the_model_is_wrong():
    estimators = {
        "wrong scale": fm.Estimator("mle", scale=3),
        "other family": fm.Estimator("mle", family="uniform"),
        "function": median,
    }
    rows = fm.simulate(**NORMAL, estimators=estimators, targets="loc").rows
    rows += fm.simulate(**NORMAL, data=contaminated).rows
    assert np.isnan([(row.exact_bias, row.exact_variance, row.exact_mse) for row in rows]).all()


@pytest.mark.parametrize("name", [name for name in TRUTHS if name != "hypergeometric"])
def test_true_means_and_variances_are_scipys(name):
    family, truth = fm.families[name], TRUTHS[name]
    fit = family.fit(family.sample(5, rng=1, **truth), **truth)
    rows = fm.simulate(family, truth, n=200, reps=2, targets=["mean", "variance"], rng=1).rows
    assert [row.true_value for row in rows] == pytest.approx(fit.to_scipy().stats(), rel=1e-12)


def test_monte_carlo_errors_match_the_spread_over_studies():
    design = UNIFORM | {"n": 10, "reps": 4000, "estimators": ["mle", "moments"]}
    studies = [fm.simulate(**design | {"rng": seed}) for seed in range(400)]
    found = [
        [(row.bias, row.bias_se), (row.variance, row.variance_se), (row.mse, row.mse_se)]
        + [(each.ratio, each.se) for each in study.efficiency("mle", "moments")]
        for study in studies
        for row in study.rows[:1]
    ]
    values, errors = np.moveaxis(found, -1, 0)
    # The spread of 400 studies is itself uncertain by 3.5%.
    np.testing.assert_allclose(values.std(axis=0) / errors.mean(axis=0), 1, atol=0.13)


def test_measures_are_those_of_the_kept_estimates_with_failures_left_out():
    truth = {"population": 1000, "marked": 100}
    with pytest.warns(fm.FitWarning, match="of 200,003 by 'mle' for population") as caught:
        study = fm.simulate(
            "hypergeometric", truth, known="marked", n=15, reps=200_003, rng=1, keep=True,
            estimators=["mle", "chapman"],
        )  # fmt: skip
    assert [warning.filename for warning in caught] == [__file__]
    mle, chapman = study.estimates("mle"), study.estimates("chapman")
    both = np.isfinite(mle)
    np.testing.assert_array_equal(both, study.samples().any(axis=1))
    for row, t in zip(study.rows, (mle[both], chapman), strict=True):
        assert (row.reps, row.failed) == (200_003, 200_003 - t.size)
        for name, terms in [
            ("bias", t - 1000),
            ("variance", (t - t.mean()) ** 2),
            ("mse", (t - 1000) ** 2),
        ]:
            assert getattr(row, name) == pytest.approx(terms.mean(), rel=1e-11)
            assert getattr(row, f"{name}_se") == pytest.approx(stats.sem(terms), rel=1e-10)
    a, b = (chapman[both] - 1000) ** 2, (mle[both] - 1000) ** 2
    [paired] = study.efficiency("chapman", "mle")
    ratio = b.mean() / a.mean()
    expected = ratio, ratio * stats.sem(a / a.mean() - b / b.mean()), both.sum()
    assert (paired.ratio, paired.se, paired.reps) == pytest.approx(expected, rel=1e-10)
    assert f"{study.rows[0].failed:,}" in str(study)


@allow_failures
def test_ranks_compare_where_both_succeeded():
    def picky(x):
        """Worse than the mean on every sample, but it fails on the hard ones."""
        error = x.mean(axis=1) - 1
        return {"loc": np.where(np.abs(error) < 0.2, 1 + 2 * error, np.nan)}

    estimators = {"never": lambda x: {"loc": x[:, 0] * np.inf}, "picky": picky, "mean": "mle"}
    study = fm.simulate(**NORMAL, estimators=estimators, targets="loc")
    [ranking] = study.rank()
    assert ranking.estimators == ("mean", "picky", "never")
    assert ranking.mse[1] < ranking.mse[0]
    assert "nan" in str(study)


def test_the_uniform_ranking_and_efficiency():
    methods = ["moments", "mle", "unbiased", "minimum"]
    study = fm.simulate(**UNIFORM, n=[10, 40], reps=100_000, estimators=methods)
    assert {each.estimators for each in study.rank()} == {("unbiased", "mle", "moments", "minimum")}
    for each in study.efficiency("unbiased", "moments"):
        assert abs(each.ratio - (each.n + 2) / 3) < 4 * each.se < 0.05 * each.ratio


@pytest.mark.parametrize(("loc", "scale"), [(0, 1e-150), (0, 1e150), (1e9, 1)])
def test_measures_follow_a_change_of_units(loc, scale):
    design = NORMAL | {"truth": {"loc": loc, "scale": scale}, "reps": 100_000}
    for row in fm.simulate(**design).rows:
        assert abs(row.mse - row.exact_mse) < 4 * row.mse_se < 0.02 * row.exact_mse
        assert abs(row.variance - row.exact_variance) < 4 * row.variance_se < 0.02 * row.exact_mse


@allow_failures
@pytest.mark.parametrize("n", [1, 7, 256, 257])
@pytest.mark.parametrize("name", TRUTHS)
def test_estimating_the_samples_gives_the_kept_estimates(name, n):
    family, truth = fm.families[name], TRUTHS[name]
    known = {p: truth[p] for p in truth if p in ("trials", "marked")}
    study = fm.simulate(family, truth, known=known, n=n, reps=5003, rng=3, keep=True)
    again = family.estimate(study.samples(), axis=-1, **known)
    for row in study.rows:
        np.testing.assert_array_equal(
            study.estimates("mle", row.target), getattr(again, row.target)
        )


@pytest.mark.parametrize("n", [300, 140_000])
def test_long_samples_come_from_one_urn_each(n):
    truth = {"population": n, "marked": n // 3}
    study = fm.simulate("hypergeometric", truth, known="population", n=n, reps=20, rng=1)
    assert (study.rows[0].mean, study.rows[0].mse) == (n // 3, 0)


@pytest.mark.parametrize("data", [None, contaminated])
def test_samples_are_indexed_like_an_array(data):
    study = fm.simulate(**NORMAL | {"n": 500, "reps": 4500}, data=data, keep=True)
    everything = study.samples()
    np.testing.assert_allclose(everything.mean(axis=1), study.estimates("mle", "loc"), atol=1e-13)
    assert len(np.unique(everything[:, 0])) == 4500
    mask = study.estimates("mle", "scale") > np.quantile(study.estimates("mle", "scale"), 0.99)
    for index in (7, -1, slice(4400, 3, -900), [[4499, 0], [2100, 0]], mask, []):
        np.testing.assert_array_equal(study.samples(index), everything[index], strict=True)
    with pytest.raises(IndexError, match="below 4500"):
        study.samples(4500)


@pytest.mark.parametrize(
    "more", [{}, {"estimators": ["mle", median], "data": contaminated}], ids=["fused", "functions"]
)
def test_one_seed_gives_the_same_bits_however_it_is_run(more):
    design = NORMAL | {"n": [10, 300], "reps": 8000 if more else 140_000} | more
    expected = numbers(fm.simulate(**design, workers=1))
    assert numbers(fm.simulate(**design, workers=3, keep=True)) == expected
    with ThreadPoolExecutor(2) as pool:
        assert numbers(fm.simulate(**design, executor=pool)) == expected


def test_processes_give_the_same_bits():
    design = NORMAL | {"reps": 300_000, "targets": ["loc", "variance"]}
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert numbers(fm.simulate(**design, executor=pool)) == numbers(fm.simulate(**design))


def test_a_function_sees_the_same_samples_in_blocks_small_enough_to_share():
    sizes = []

    def mean(x):
        sizes.append(len(x))
        return {"loc": x.mean(axis=1)}

    design = NORMAL | {"reps": 20_000, "keep": True}
    found = fm.simulate(**design, estimators=mean, targets="loc").estimates("mean")
    np.testing.assert_allclose(found, fm.simulate(**design).estimates("mle", "loc"), atol=1e-14)
    assert max(sizes) <= 2000


def test_more_cells_estimators_or_reps_leave_the_rest_alone():
    small = fm.simulate(**NORMAL, keep=True)
    grid = {"truth": {"scale": [5, 2.0], "loc": 1}, "n": [3, 10]}
    large = fm.simulate(**NORMAL | grid, estimators=["bessel", "mle", median])
    rows = [row for row in large.rows if (row.truth.scale, row.n, row.estimator) == (2, 10, "mle")]
    assert rows == small.rows
    assert len({row.bias / row.truth.scale for row in large.rows if row.estimator == "median"}) == 4
    longer = fm.simulate(**NORMAL | {"reps": 2000}, keep=True)
    np.testing.assert_array_equal(
        longer.estimates("mle", "loc")[:1000], small.estimates("mle", "loc")
    )


def test_functions_and_targets():
    study = fm.simulate(
        **NORMAL,
        keep=True,
        estimators={
            "mle": "mle",
            "both": lambda x: {"loc": x.mean(axis=1), "scale": x.std(axis=1)},
            "direct": lambda x: {"second": ((x**2).mean(axis=1), x[:, 0], x[:, 1])},
            "told": fm.Estimator("mle", known=["scale"]),
        },
        targets={"second": lambda p: p.loc**2 + p.scale**2, "width": "scale"},
    )
    x = study.samples()
    for label in ("mle", "both", "direct"):
        np.testing.assert_allclose(study.estimates(label, "second"), (x**2).mean(axis=1))
    np.testing.assert_allclose(study.estimates("told"), x.mean(axis=1) ** 2 + 4)
    assert [(row.estimator, row.true_value) for row in study.rows[4:]] == [("mle", 2), ("both", 2)]


def test_the_poisson_limit_of_a_negative_binomial_has_its_mean():
    truth = {"shape": 50, "p": 0.9}
    study = fm.simulate("negative_binomial", truth, n=5, targets="mean", rng=1, keep=True)
    np.testing.assert_allclose(study.estimates("mle"), study.samples().mean(axis=1), rtol=1e-9)


def test_custom_data_takes_settings_and_counts_invalid_samples_as_failures():
    def shifted(rng, size, truth):
        return rng.exponential(truth.scale, size) - truth.shift

    with pytest.warns(fm.FitWarning):
        study = fm.simulate(
            "exponential", {"scale": 1, "shift": [0, 0.1]}, n=5, data=shifted, rng=1,
            targets={"large": lambda p: p.scale > 2},
        )  # fmt: skip
    spoiled = (study.samples(truth={"shift": 0.1}) < 0).any(axis=1).sum()
    assert [row.failed for row in study.rows] == [0, spoiled]


def test_memory_does_not_grow_with_reps():
    def peak(reps):
        tracemalloc.start()
        fm.simulate(**UNIFORM, n=2, reps=reps, workers=2)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(3e7) < peak(1e5) + 500_000


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"family": "normall"}, ValueError, "did you mean 'normal'"),
        ({"truth": {"loc": 0, "scale": [1, -1]}}, ValueError, "scale must be in"),
        ({"truth": {"loc": 0}}, TypeError, "needs a value for scale"),
        ({"truth": {"loc": 0, "scale": 1, "sd": 1}}, TypeError, "no parameter or option 'sd'"),
        ({"truth": {"loc": [], "scale": 1}}, ValueError, "at least one"),
        ({"n": [10, 0]}, ValueError, "n must be a whole number"),
        ({"n": 1e15}, MemoryError, "a sample of"),
        ({"reps": 2.5}, ValueError, "reps must be a whole number"),
        ({"workers": 0}, ValueError, "workers"),
        ({"known": ["sigma"]}, ValueError, "no parameter 'sigma'"),
        ({"known": ["loc", "scale"]}, ValueError, "nothing to estimate"),
        ({"known": "loc", "targets": ["loc", "scale"]}, ValueError, "no estimator estimates"),
        ({"estimators": ["besel"]}, ValueError, "did you mean 'bessel'"),
        ({"estimators": []}, ValueError, "at least one"),
        ({"estimators": ["mle", fm.Estimator("mle")]}, ValueError, "same name"),
        ({"estimators": {"a": 3}}, TypeError, "an estimator is"),
        ({"estimators": fm.Estimator(scale=-1)}, ValueError, "scale must be in"),
        ({"estimators": fm.Estimator(family="gamma", known="shape")}, ValueError, "no value"),
        ({"estimators": fm.Estimator(family="poisson")}, ValueError, "none of the targets"),
        ({"estimators": lambda x: x.mean(axis=1)}, TypeError, "must return a dict"),
        ({"estimators": lambda x: {"lok": x[:, 0]}}, ValueError, "did you mean 'loc'"),
        ({"estimators": lambda x: {"loc": x.mean()}}, ValueError, "returned shape"),
        ({"estimators": lambda x: {"loc": x.mean(axis=0)}, "n": 128}, ValueError, "returned shape"),
        ({"estimators": lambda x: x.sort()}, ValueError, "read-only"),
        ({"targets": ["varience"]}, ValueError, "did you mean 'variance'"),
        ({"targets": {"h": lambda p: np.mean(p.loc)}}, ValueError, "target 'h' returned shape"),
        ({"targets": {"h": lambda p: np.log(-p.loc)}}, ValueError, "not a finite number"),
        ({"data": lambda rng, size, truth: rng.random(10)}, ValueError, "size it is given"),
        ({"keep": True}, MemoryError, "keep=True needs"),
        (
            {
                "family": "hypergeometric",
                "truth": {"population": 9, "marked": 2},
                "known": "marked",
            },
            ValueError,
            "population of at least 10",
        ),
    ],
)
def test_bad_input_is_refused_before_a_run_that_would_never_end(change, error, message):
    with pytest.raises(error, match=message):
        fm.simulate(**NORMAL | {"reps": 1e15} | change)


def test_a_study_says_what_is_wrong_with_a_question():
    study = fm.simulate(**NORMAL | {"n": [5, 10]})
    for call, message in [
        (study.samples, "2 cells match"),
        (lambda: study.rank(n=7), "no cell"),
        (lambda: study.estimates("mle", "loc", n=5), "keep=True"),
        (lambda: study.efficiency("mle", "mel"), "no estimator 'mel'"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_table_frame_and_pickle():
    study = fm.simulate(**UNIFORM, n=[10, 20], reps=100_000, estimators=["mle", "moments"])
    lines = str(study).splitlines()
    assert lines[0] == "uniform, 100,000 replications"
    assert lines[4] == "loc=0, scale=3, n=10: estimating scale = 3"
    label, bias, se, exact, *_ = lines[5].split()
    assert (label, float(bias), se, exact) == (
        "mle",
        round(study.rows[0].bias, 4),
        "(0.0008)",
        "-0.2727",
    )
    frame = study.to_frame()
    assert frame[["scale", "n", "mse"]].to_numpy().tolist() == [[3, r.n, r.mse] for r in study.rows]
    assert pickle.loads(pickle.dumps(study)).rows == study.rows


def test_the_plot_shows_the_rows_and_the_exact_curve():
    plt.switch_backend("agg")
    study = fm.simulate(**UNIFORM, n=[50, 5], keep=True)
    [[bias, mse, distribution]] = study.plot()
    np.testing.assert_array_equal(mse.lines[0].get_ydata(), [row.mse for row in study.rows[::-1]])
    sizes, exact = bias.lines[-2].get_data()
    np.testing.assert_allclose(exact, -3 / (sizes + 1))
    density, edges, _ = distribution.patches[0].get_data()
    assert density @ np.diff(edges) == pytest.approx(1, abs=0.01)
    assert study.plot([bias, mse, distribution])[0, 1] is mse
    plt.close("all")


def test_the_progress_bar(capsys):
    fm.simulate(**NORMAL)
    assert capsys.readouterr().err == ""
    fm.simulate(**NORMAL, progress=True)
    assert "100%" in capsys.readouterr().err


def test_the_example_script(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--reps", "20000"])
    runpy.run_path(
        Path(__file__).parents[1] / "examples/classic_experiments.py", run_name="__main__"
    )
    assert "n=100: unbiased < mle < moments < minimum" in capsys.readouterr().out
