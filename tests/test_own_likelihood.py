"""Models that the user writes."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import fastmle as fm
from fastmle import Status

pytestmark = pytest.mark.once

FALL = stats.chi2.ppf(0.95, 1) / 2
POSITIVE = fm.Between(0, np.inf)
X = np.random.default_rng(5).normal(3, 2, 20)


def normal(x, within=None):
    def loglik(loc, scale):
        return -np.sum(((x - loc) / scale) ** 2) / 2 - len(x) * np.log(scale * np.sqrt(2 * np.pi))

    within = {"scale": POSITIVE} if within is None else within
    return fm.Likelihood(loglik, {"loc": 0.0, "scale": 1.0}, within, n=len(x))


def test_it_agrees_with_the_built_in_family():
    own, family = normal(X), fm.normal.likelihood(X)
    fit = own.maximize()
    assert fit.status == Status.OK
    assert_allclose(fit.params, family.maximize().params, rtol=1e-9)
    assert_allclose(fit.bic, family.maximize().bic)
    assert_allclose(fit.hessian, family.hessian(), atol=1e-6)
    at = {"loc": [[1], [4]], "scale": [0.5, 3]}
    for ask in (
        lambda lik: lik(**at),
        lambda lik: lik.score(**at),
        lambda lik: lik.hessian(**at),
        lambda lik: lik.profile("scale", [-1, 0.3, 50]),
        lambda lik: lik.interval("loc"),
        lambda lik: lik.interval(lambda p: p.loc / p.scale),
        lambda lik: lik.profile(lambda p: p.loc**2 + p.scale**2, [5, 30]),
        lambda lik: lik.test(scale=1),
    ):
        assert_allclose(ask(own), ask(family), rtol=1e-5)


@pytest.mark.parametrize("unit, origin", [(1e-14, 0), (1e15, 0), (1, 1e6), (1e-3, -50)])
@pytest.mark.parametrize("within", [None, {}])
def test_a_poor_start_in_any_units(unit, origin, within):
    x = origin + unit * X
    fit = normal(x, within).maximize()
    assert fit.status == Status.OK
    assert_allclose(np.subtract(fit.params, [x.mean(), x.std()]) / unit, 0, atol=1e-6)


def test_dependent_data():
    x = np.zeros(200)
    for t, shock in enumerate(np.random.default_rng(2).normal(size=199)):
        x[t + 1] = 1 + 0.6 * x[t] + shock

    def autoregression(level, phi, sigma):
        return -np.sum((x[1:] - level - phi * x[:-1]) ** 2) / (2 * sigma**2) - 199 * math.log(sigma)

    within = {"phi": fm.Between(-1, 1), "sigma": POSITIVE}
    lik = fm.Likelihood(autoregression, {"level": 0, "phi": 0, "sigma": 1}, within)
    line = stats.linregress(x[:-1], x[1:])
    assert_allclose(lik.maximize().params[:2], [line.intercept, line.slope], rtol=1e-7)
    half = line.stderr * np.sqrt(197 * np.expm1(2 * FALL / 199))
    assert_allclose(lik.interval("phi"), [line.slope - half, line.slope + half], rtol=1e-7)


def test_a_start_at_a_saddle_or_a_minimum_is_left():
    fit = fm.Likelihood(lambda a, b: -((a * a - 1) ** 2) - b * b, {"a": 0, "b": 0}).maximize()
    assert_allclose([abs(fit.params.a), fit.params.b], [1, 0], atol=1e-7)


def test_a_maximum_on_the_boundary():
    fit = (lik := normal(X, {"loc": fm.Between(-5, 1), "scale": POSITIVE})).maximize()
    assert (fit.status, fit.params.loc) == (Status.BOUNDARY, 1)
    assert_allclose(fit.params.scale, np.sqrt(np.mean((X - 1) ** 2)), rtol=1e-8)
    assert np.isnan(fit.hessian[0]).all()
    assert lik.interval("loc").high == 1
    lik = fm.Likelihood(lambda p: 10 * np.log1p(-p), {"p": 0.5}, {"p": fm.Between(0, 1)})
    assert (lik.maximize().status, lik.maximize().params.p) == (Status.BOUNDARY, 0)
    assert_allclose(lik.interval("p"), [0, -np.expm1(-FALL / 10)])
    # 0 ln 0 is NaN, so the edge itself cannot be evaluated.
    lik = fm.Likelihood(lambda rate: 0 * np.log(rate) - 5 * rate, {"rate": 1}, {"rate": POSITIVE})
    assert (lik.maximize().status, lik.maximize().params.rate) == (Status.BOUNDARY, 0)


@pytest.mark.parametrize("mean", [lambda a, b: a + b, lambda a, b: a * b, lambda a, b: a])
def test_a_flat_ridge(mean):
    lik = fm.Likelihood(lambda a, b: -np.sum((X - mean(a, b)) ** 2) / 2, {"a": 1, "b": 1})
    fit = lik.maximize()
    assert fit.status == Status.NOT_UNIQUE
    assert fit.maximizers["b"][1] == np.inf
    assert_allclose(mean(*fit.params), X.mean(), rtol=1e-5)
    assert np.isnan(fit.hessian).all()
    half = np.sqrt(2 * FALL / 20)
    assert_allclose(lik.interval(lambda p: mean(*p)), X.mean() + np.array([-half, half]), rtol=1e-5)


def test_kinks_walls_and_plateaus():
    fit = fm.Likelihood(lambda m: -abs(X - m).sum(), {"m": 0}).maximize()
    assert fit.status == Status.NOT_UNIQUE
    assert_allclose(fit.maximizers["m"], np.sort(X)[9:11], rtol=1e-6)
    assert_allclose(fit.params.m, np.median(X), rtol=1e-6)
    fit = fm.Likelihood(lambda m: -abs(X[1:] - m).sum(), {"m": 0}).maximize()
    assert fit.status == Status.OK
    assert_allclose(fit.params.m, np.median(X[1:]), rtol=1e-8)
    fit = fm.Likelihood(lambda h: -20 * np.log(h) if h >= X.max() else -np.inf, {"h": 1}).maximize()
    assert fit.status == Status.OK
    assert_allclose(fit.params.h, X.max(), rtol=1e-8)
    assert fm.Likelihood(lambda a: -(a**4), {"a": 1}).maximize().status == Status.OK


@pytest.mark.parametrize("within", [None, {}])
def test_an_unbounded_likelihood(within):
    lik = normal(np.full(5, 2.3), within)
    with pytest.warns(fm.FitWarning, match="unbounded as scale goes to 0"):
        fit = lik.maximize()
    assert (fit.status, fit.loglik, fit.params.scale) == (Status.BOUNDARY, np.inf, 0)
    assert_allclose(fit.params.loc, 2.3)
    assert np.isnan(lik.interval("loc")).all()


@pytest.mark.parametrize(
    "loglik, supremum",
    [(np.log, np.inf), (np.positive, np.inf), (lambda a: -1 / a, 0), (special.log_expit, 0)],
)
def test_a_likelihood_that_rises_for_ever(loglik, supremum):
    with pytest.warns(fm.FitWarning, match="a goes to inf"):
        fit = fm.Likelihood(lambda a: loglik(a), {"a": 1}, {"a": POSITIVE}).maximize()
    assert (fit.status, fit.params.a) == (Status.BOUNDARY, np.inf)
    assert_allclose(fit.loglik, supremum, atol=1e-8)


def test_separated_classes_have_no_estimate():
    signs = np.where(X > 3, 1, -1)
    lik = fm.Likelihood(lambda a, b: special.log_expit(signs * (a + b * X)).sum(), {"a": 0, "b": 0})
    with pytest.warns(fm.FitWarning):
        fit = lik.maximize()
    assert fit.status == Status.NO_MLE
    assert np.isnan(fit.params).all()


def test_finite_sets():
    within = {"loc": fm.OneOf([0, 2.5, 3, 9]), "scale": POSITIVE}
    own, family = normal(X, within), fm.normal.likelihood(X, loc=within["loc"])
    assert_allclose(own.maximize().params, family.maximize().params, rtol=1e-8)
    assert own.interval("loc") == family.interval("loc")
    assert_allclose(own.interval("scale"), family.interval("scale"), rtol=1e-7)
    tie = fm.Likelihood(lambda a: -abs(a), {"a": 4}, {"a": fm.OneOf([-1, 1, 4])}).maximize()
    assert (tie.status, tie.params.a, tie.maximizers["a"]) == (Status.NOT_UNIQUE, 1, (-1, 1))


@pytest.mark.parametrize("marked", [6, 5, 0])
def test_integers(marked):
    def recapture(population):
        return math.log(math.perm(population - 50, 40 - marked)) - math.log(
            math.perm(population, 40)
        )

    within = {"population": fm.Between(90 - marked, np.inf)}
    lik = fm.Likelihood(recapture, {"population": 100}, within, integers=["population"])
    family = fm.hypergeometric.likelihood([1, 0], weights=[marked, 40 - marked], marked=50)
    with pytest.warns(fm.FitWarning) if not marked else np.errstate():
        fit, expected = lik.maximize(), family.maximize()
    assert (fit.status, fit.params.population) == (expected.status, expected.params.population)
    assert dict(fit.maximizers) == dict(expected.maximizers)
    assert lik.interval("population") == family.interval("population")


def test_an_integer_beside_a_real():
    counts = np.array([12, 15, 9, 14, 13, 11, 16, 12])

    def loglik(trials, p):
        ways = special.gammaln(trials + 1) - special.gammaln(trials - counts + 1)
        return np.sum(ways + counts * np.log(p) + (trials - counts) * np.log1p(-p))

    within = {"trials": fm.Between(16, np.inf), "p": fm.Between(0, 1)}
    fit = fm.Likelihood(loglik, {"trials": 90, "p": 0.5}, within, integers=["trials"]).maximize()
    best = max(range(16, 200), key=lambda trials: loglik(trials, counts.mean() / trials))
    assert fit.status == Status.OK
    assert_allclose(fit.params, [best, counts.mean() / best], rtol=1e-8)


def test_the_fit_is_picklable_and_has_no_distribution():
    fit = normal(X).maximize()
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.params == fit.params
    assert repr(copy) == repr(fit)
    assert_allclose(copy.hessian, fit.hessian)
    for call in (lambda: fit.cdf(1), fit.to_scipy, lambda: normal(X).quantile(0.5)):
        with pytest.raises(TypeError, match="model of your own"):
            call()


@pytest.mark.parametrize(
    "arguments, error, words",
    [
        ((lambda a: -a, {}), TypeError, "starting values"),
        ((lambda a: -a, {"b": 1}), TypeError, "unexpected keyword"),
        ((lambda a: -a, {"a": 1}, {"b": POSITIVE}), TypeError, "'b' has no starting value"),
        ((lambda a: -a, {"a": 1}, {"a": (0, 2)}), TypeError, "Between or a OneOf"),
        ((lambda a: -a, {"a": -1}, {"a": POSITIVE}), ValueError, r"start\['a'\] must be in"),
        ((lambda a: -a, {"a": [1, 2]}), ValueError, "one number"),
        ((lambda a: X - a, {"a": 1}), TypeError, "sum over the data"),
        ((lambda a: None, {"a": 1}), TypeError, "one real number"),
        ((lambda a: np.nan, {"a": 1}), ValueError, "where the data is possible"),
    ],
)
def test_bad_input(arguments, error, words):
    with pytest.raises(error, match=words):
        fm.Likelihood(*arguments).maximize()
