"""Tests of fit: the statistics' values, the null distribution of p, and what is refused."""

import numpy as np
import pytest
from scipy import integrate, stats
from support.models import MODELS

import fastmle as fm
from fastmle.checks import distances

pytestmark = pytest.mark.filterwarnings("ignore:.*replicates have no finite:fastmle.FitWarning")

CONTINUOUS = [name for name, family in fm.families.items() if not family.support.whole]


def truth_of(name):
    return dict(zip(fm.families[name].parameters, MODELS[name].typical, strict=True))


def textbook(statistic, log_below, log_above):
    order = np.argsort(log_below - log_above)
    n, u, odd = len(order), np.exp(log_below[order]), 2 * np.arange(len(order)) + 1
    return {
        "ad": -n - np.mean(odd * (log_below[order] + log_above[order][::-1])),
        "ks": abs(u - odd / (2 * n)).max() + 0.5 / n,
        "cvm": ((u - odd / (2 * n)) ** 2).sum() + 1 / (12 * n),
    }[statistic]


def assert_uniform(pvalues, reps):
    """A p-value from `reps` replicates is uniform on a lattice, so spread each over its step."""
    spread = pvalues - np.random.default_rng(0).random(pvalues.shape) / (reps + 1)
    assert stats.kstest(spread, "uniform").pvalue > 1e-3


@pytest.mark.parametrize("statistic", ["ad", "ks", "cvm"])
@pytest.mark.parametrize("name", CONTINUOUS)
def test_statistic(name, statistic):
    x = fm.families[name].sample(61, rng=3, **truth_of(name))
    test = fm.goodness_of_fit(name, x, statistic=statistic, reps=3, rng=0)
    if statistic == "ad" and name in ("uniform", "pareto"):
        x = np.sort(x)[1 : -1 if name == "uniform" else None]
    expected = textbook(statistic, test.fit.logcdf(x), test.fit.logsf(x))
    assert test.statistic == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("statistic", ["ad", "ks", "cvm"])
def test_angles_that_wrap_around(statistic):
    x = fm.von_mises.sample((2, 61), loc=3, kappa=2, rng=3)
    x = (x + np.pi) % (2 * np.pi) - np.pi
    test = fm.goodness_of_fit("von_mises", x, statistic=statistic, reps=3, rng=0)
    expected = map(textbook, [statistic] * 2, test.fit.logcdf(x), test.fit.logsf(x))
    assert test.statistic == pytest.approx([*expected], rel=1e-10)


@pytest.mark.parametrize(
    ("name", "x", "known"),
    [
        ("normal", [-60, 0.1, 0.3, 50], {"loc": 0, "scale": 1}),
        ("gamma", [1e-200, 1, 2, 900], {"shape": 3, "scale": 1}),
        ("gamma", [99_500, 100_010, 100_300], {"shape": 1e5, "scale": 1}),
        ("weibull", [1e-310, 1, 40], {"shape": 2, "scale": 1}),
        ("normal", np.linspace(-3, 3, 1500), {}),
    ],
)
def test_statistic_beyond_the_compiled_range(name, x, known):
    test = fm.goodness_of_fit(name, x, reps=9, rng=0, **known)
    expected = textbook("ad", test.fit.logcdf(x), test.fit.logsf(x))
    assert test.statistic == pytest.approx(expected, rel=1e-9)
    assert test.failed == 0


@pytest.mark.parametrize("name", distances.kernel.TAILS)
def test_kernel_equals_numpy(name, monkeypatch):
    x = fm.families[name].sample((2, 19), rng=1, **truth_of(name))
    compiled = fm.goodness_of_fit(name, x, reps=301, rng=0)
    monkeypatch.setattr(distances.kernel, "LONGEST", 0)
    general = fm.goodness_of_fit(name, x, reps=301, rng=0)
    np.testing.assert_array_equal(compiled.pvalue, general.pvalue)


@pytest.mark.parametrize(("statistic", "power"), [("cvm", 0), ("ad", 1)])
@pytest.mark.parametrize("side", [1, -1])
def test_censored_statistic_is_its_integral(statistic, power, side):
    x, censored = np.array([-1.0, -0.4, 0.1, 0.1, 0.7, 1.2]), np.array([0, 1, 0, 1, 0, 1], bool)
    estimate = stats.ecdf(stats.CensoredData.right_censored(x, censored)).cdf

    def integrand(u):
        return (estimate.evaluate(stats.norm.ppf(u)) - u) ** 2 / (u * (1 - u)) ** power

    ends = stats.norm.cdf(x)
    expected = 6 * integrate.quad(integrand, 0, ends[-1], points=ends[:-1])[0]
    data = (fm.Censored.right if side > 0 else fm.Censored.left)(side * x, censored)
    test = fm.goodness_of_fit("normal", data, statistic=statistic, reps=5, loc=0, scale=1, rng=0)
    assert test.statistic == pytest.approx(expected, rel=1e-8)


def test_chi2_is_pearsons():
    x = np.repeat([0, 1, 2, 3], [20, 25, 25, 10])
    test = fm.goodness_of_fit("binomial", x, statistic="chi2", trials=3, p=0.5, rng=0)
    expected = stats.chisquare([20, 25, 25, 10], [10, 30, 30, 10])
    assert test.statistic == pytest.approx(expected.statistic)
    assert test.pvalue == pytest.approx(expected.pvalue, abs=0.003)


@pytest.mark.parametrize(
    ("name", "statistic"),
    [
        ("normal", "ad"),
        ("normal", "ks"),
        ("weibull", "cvm"),
        ("gamma", "ad"),
        ("uniform", "ad"),
        ("pareto", "ad"),
        ("poisson", "chi2"),
        ("negative_binomial", "chi2"),
    ],
)
def test_null_pvalues_are_uniform(name, statistic):
    count = 1000 if name in distances.kernel.TAILS else 300
    x = fm.families[name].sample((count, 40), rng=5, **truth_of(name))
    assert_uniform(fm.goodness_of_fit(name, x, statistic=statistic, reps=19, rng=6).pvalue, 19)


@pytest.mark.parametrize("design", ["fixed end", "random ends", "late entry", "bins"])
def test_null_pvalues_of_incomplete_data_are_uniform(design):
    rng = np.random.default_rng(7)
    entry = rng.random((150, 50)) * (design == "late entry")
    x = np.sqrt(entry**2 + rng.exponential(size=entry.shape))
    stop = 1.2 if design == "fixed end" else entry + rng.uniform(0.2, 2.5, x.shape)
    data, options = fm.Censored.right(np.minimum(x, stop), x > stop), {}
    if design == "late entry":
        options = {"truncated": (entry, None)}
    elif design == "bins":
        data, options = fm.Censored(x // 0.25 / 4, (x // 0.25 + 1) / 4), {"statistic": "chi2"}
    assert_uniform(fm.goodness_of_fit("weibull", data, reps=19, rng=8, **options).pvalue, 19)


def test_wrong_models_are_rejected():
    skewed = fm.gamma.sample(200, shape=1.5, scale=1, rng=0)
    assert fm.goodness_of_fit("normal", skewed, reps=999, rng=0).pvalue == 0.001
    counts = fm.negative_binomial.sample(200, shape=1, p=0.2, rng=0)
    test = {"statistic": "chi2", "reps": 99, "rng": 0}
    assert fm.goodness_of_fit("poisson", counts, **test).pvalue == 0.01
    assert fm.goodness_of_fit("poisson", [5] * 20, rate=0.001, **test).pvalue == 0.01
    assert fm.goodness_of_fit("poisson", [0, 0, 1], rate=0, **test).pvalue == 0.01


@pytest.mark.parametrize(("name", "statistic"), [("gamma", "ad"), ("poisson", "chi2")])
def test_weights_groups_and_gaps_equal_plain_samples(name, statistic):
    x = fm.families[name].sample(12, rng=2, **truth_of(name)).astype(float)
    counts, options = np.arange(12) % 4, {"statistic": statistic, "reps": 199, "rng": 1}
    repeated = np.repeat(x, counts)
    plain = fm.goodness_of_fit(name, repeated, **options)
    for other in (
        fm.goodness_of_fit(name, x, weights=counts, **options),
        fm.goodness_of_fit(name, [*repeated, np.nan], nan_policy="omit", **options),
        fm.goodness_of_fit(name, [*x, *repeated], by=[1] * 12 + [0] * 18, **options),
    ):
        assert np.ravel(other.statistic)[0] == pytest.approx(plain.statistic, rel=1e-9)
        assert np.ravel(other.pvalue)[0] == plain.pvalue


def test_counts_with_trials_truncation_and_a_top_class():
    trials, options = np.arange(60) % 7 + 2, {"statistic": "chi2", "reps": 39, "rng": 0}
    x = fm.binomial.sample(None, trials=trials, p=0.4, rng=1)
    assert fm.goodness_of_fit("binomial", x, trials=trials, **options).pvalue > 0.05
    assert fm.goodness_of_fit("binomial", trials * (x % 2), trials=trials, **options).pvalue < 0.05
    x = fm.poisson.sample(300, rate=2, rng=1)
    assert fm.goodness_of_fit("poisson", x[x > 0], truncated=(1, None), **options).pvalue > 0.05
    assert fm.goodness_of_fit("poisson", x[x > 0], **options).pvalue < 0.05
    top = fm.Censored.right(np.minimum(x, 4), x >= 4)
    assert fm.goodness_of_fit("poisson", top, **options).pvalue > 0.05


def test_workers_change_nothing():
    x = fm.normal.sample((3, 50), loc=0, scale=1, rng=0)
    one, three = (fm.goodness_of_fit("normal", x, rng=1, workers=w) for w in (1, 3))
    np.testing.assert_array_equal(one.pvalue, three.pvalue)
    assert list(one.to_frame()) == ["sample", "statistic", "pvalue", "failed", "status"]


def test_samples_without_a_fit_have_no_pvalue():
    with pytest.warns(fm.FitWarning, match="1 of 3 samples"):
        test = fm.goodness_of_fit(
            "gamma", [[1, 2, 4], [3, 3, 3], [1, -1, 2]], errors="mark", reps=9
        )
    np.testing.assert_array_equal(np.isnan(test.pvalue), [False, True, True])
    np.testing.assert_array_equal(test.failed, [0, 9, 9])


OVERLAPPING = fm.Censored([1, 2, 3, 5, 0.5], [3, 4, 6, 7, 1.5])
RIGHT = fm.Censored.right([1, 2, 3, 4], [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("name", "x", "options", "message"),
    [
        ("normal", [1, 2, 4], {"statistic": "kss"}, "did you mean 'ks'"),
        ("poisson", [1, 2, 4], {}, "discrete: pass statistic='chi2'"),
        ("normal", [1, 2, 4], {"statistic": "chi2"}, "normal is continuous"),
        ("bernoulli", [0, 1], {"statistic": "chi2"}, "nothing to test"),
        ("weibull", OVERLAPPING, {}, "one side only"),
        ("weibull", OVERLAPPING, {"statistic": "chi2"}, "do not overlap"),
        ("weibull", RIGHT, {"statistic": "chi2"}, "use 'ad'"),
        ("normal", [1, 2, 4], {"weights": [1, 0.5, 2]}, "whole numbers"),
        ("normal", [1, 2, 4], {"reps": 0}, "reps must"),
        ("normal", [1, 2, 4], {"reps": 9.5}, "reps must"),
        ("gamma", [1, 2, -4], {}, "-4"),
    ],
)
def test_bad_input(name, x, options, message):
    with pytest.raises(ValueError, match=message):
        fm.goodness_of_fit(name, x, **options)
