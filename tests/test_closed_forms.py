"""What is particular to the inverse Gaussian, the Rayleigh and the von Mises."""

import mpmath as mp
import numpy as np
import pytest
from support import exact
from support.cases import PLAIN, seeded
from support.checks import Exact, assert_close

import fastmle as fm

PI = np.pi


def check_angles(x, weights=None, digits=60):
    """Alone, in a batch and repeated to a long sample, against mpmath."""
    x, weights = np.asarray(x, float), np.asarray(weights or np.ones(len(x)), float)
    with mp.workdps(digits):
        sample = exact.Sample(x, weights)
        loc, kappa = exact.von_mises(sample, "mle")
        loglik = float(PLAIN["von_mises"].model.loglik(sample, loc, kappa))
    for data, counts in [(x, weights), ([x, x], weights), (np.tile(x, 500), np.tile(weights, 500))]:
        fit = fm.von_mises.fit(data, weights=None if (counts == 1).all() else counts)
        assert np.all(fit.status == fm.Status.OK)
        found = [np.ravel(values)[-1] for values in (*fit.params, fit.loglik / fit.n)]
        assert abs(found[0]) <= PI
        same_side = float(loc + 2 * mp.pi * round((found[0] - float(loc)) / (2 * PI)))
        assert_close(found[0], same_side, 1e-12, min(1, float(kappa) ** -0.5))
        assert_close(found[1], float(kappa), 1e-12)
        assert_close(found[2], loglik / weights.sum(), 1e-12, 1)


@pytest.mark.parametrize(
    "length", [1e-12, 1e-7, 5e-4, 1.9e-3, 2.1e-3, *np.linspace(0.01, 0.99, 15)]
)
def test_short_resultants(length):
    check_angles(0.3 + np.arccos(length) * np.array([-1, 1]))


@pytest.mark.parametrize("kappa", [10, 19.5, 20.5, 50, 1e3, 4e6, 6e6, 1e12, 1e28])
@pytest.mark.parametrize("loc", [0, 2.5, PI, 100])
def test_tight_angles_across_whole_turns(loc, kappa):
    x = loc + np.array([-1, -1, 1, 1]) / np.sqrt(kappa)
    check_angles(x + 2 * PI * np.array([0, -1, 0, 3]), digits=90)


def test_angles_of_any_size():
    check_angles([1e5, -3e9, 7e14, 2e15, -1e100, 1.7e308, -1.7e308], digits=400)
    check_angles([1e-150, 3e-150, -1e-150], digits=400)
    check_angles([0.5, 7, 7], [1e-200, 1, 3], digits=400)


def test_a_kappa_that_overflows():
    with pytest.warns(fm.FitWarning):
        assert fm.von_mises.fit([1e-300, 3e-300]).status == fm.Status.NO_MLE
    assert_close(fm.von_mises.estimate([1e-300, 3e-300], kappa=1).loc, 2e-300, 1e-15)


@pytest.mark.parametrize("n", [2, 3, 12, 360, 100_000])
def test_evenly_spread_angles_have_no_direction(n):
    x = np.linspace(0, 2 * PI, n, endpoint=False)
    merged = fm.von_mises.suffstats(x[: n // 2]) + fm.von_mises.suffstats(x[n // 2 :])
    for fit in (fm.von_mises.fit(x), merged.fit(), fm.von_mises.fit(x, kappa=2)):
        assert fit.status == fm.Status.NOT_UNIQUE
        assert fit.params == (0, 0 if "kappa" in fit.estimated else 2)
        assert dict(fit.maximizers) == {"loc": (-PI, PI)}
        assert_close(fit.logpdf(x).sum(), fit.loglik, 1e-13)
    assert fm.von_mises.fit(x, loc=1).status == fm.Status.BOUNDARY


def test_a_known_direction_that_the_data_shun():
    fit = fm.von_mises.fit([2.5, 3, -3], loc=0)
    assert (fit.status, fit.params.kappa) == (fm.Status.BOUNDARY, 0)
    assert_close(fit.loglik, -3 * np.log(2 * PI), 1e-15)


def test_a_kappa_of_zero_leaves_the_direction_open():
    assert fm.von_mises.fit([1, 2], kappa=0).status == fm.Status.NOT_UNIQUE


@pytest.mark.parametrize(("family", "value"), [(fm.von_mises, 5.0), (fm.inverse_gaussian, 0.3)])
def test_constant_data(family, value):
    with pytest.warns(fm.FitWarning):
        fit = family.fit([value] * 4)
    assert (fit.status, fit.params[1], fit.loglik) == (fm.Status.BOUNDARY, np.inf, np.inf)
    x = [value - 0.1, value, value + 0.1]
    assert fit.logpdf(x).tolist() == [-np.inf, np.inf, -np.inf]
    assert fit.cdf(x).tolist() == [0, 1, 1]
    centre = family.parameters[0]
    with pytest.warns(fm.FitWarning):
        assert family.fit([value] * 4, **{centre: value}).loglik == np.inf
    assert family.fit([value] * 4, **{centre: value + 1e-9}).status == fm.Status.OK


def test_the_von_mises_functions_take_any_turn():
    x = np.array([-2.0, 0.5, 3.0])
    for function in (fm.von_mises.logpdf, fm.von_mises.cdf, fm.von_mises.logsf):
        turned = function(x + 2 * PI * np.array([1, -3, 5]), loc=1, kappa=2)
        assert_close(turned, function(x, loc=1, kappa=2), 1e-12)
    assert fm.von_mises.cdf([1 - PI, 1 + PI], loc=1, kappa=2).tolist() == [0, 1]


@pytest.mark.parametrize("variation", np.geomspace(0.005, 0.2, 30))
def test_the_inverse_gaussian_where_its_plain_formula_starts_to_cancel(variation):
    """Ties are the worst case, because their rounding errors do not average out."""
    values, counts = 1.37 * seeded(variation).lognormal(0, variation, 6), np.full(6, 40)
    case = PLAIN["inverse_gaussian"]
    for copies in (1, 100):
        Exact(case, values, {}, counts).check_fit(case.fit(values.repeat(counts * copies)), copies)


def test_an_experiment_measures_angles_from_the_truth():
    truth = {"loc": [0, PI, 10], "kappa": 2}
    study = fm.simulate("von_mises", truth, n=50, reps=20_000, targets=["loc", "mean"], rng=1)
    for row in study.rows:
        assert abs(row.bias) < 4.5 * row.bias_se
        # The asymptotic variance, 1 / (n kappa I1 / I0).
        assert row.mse == pytest.approx(1 / (50 * 2 * 0.697775), rel=0.06)


@pytest.mark.parametrize("kappa", [0, 0.5, 19, 21, 1e4])
def test_the_von_mises_variance(kappa):
    def moment(power):
        knots = [0, min(1, 10 / np.sqrt(kappa + 1)), mp.pi]
        return mp.quad(lambda d: d**power * mp.exp(-2 * kappa * mp.sin(d / 2) ** 2), knots)

    found = fm.von_mises.moment("variance", fm.von_mises.Params(1, kappa), np.nan)
    assert_close(found, float(moment(2) / moment(0)), 1e-12)
