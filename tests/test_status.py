"""Estimates on the edge of the parameter set, beyond it, or not unique; and the warning."""

import math
import warnings

import numpy as np
import pytest
from support.cases import CASES, each
from support.checks import Exact, allow_fit_warnings, assert_close

import fastmle as fm

INF, NAN = np.inf, np.nan
TENTHS = [0.1] * 7  # their float64 sum over 7 is not 0.1

# family, data, arguments, status, parameters, log-likelihood (None: not specified)
EDGES = [
    ("bernoulli", [0, 0], {}, "BOUNDARY", [0], 0),
    ("bernoulli", [1, 1], {"method": "moments"}, "BOUNDARY", [1], 0),
    ("bernoulli", [1, 1], {"p": 1}, "OK", [1], 0),
    ("binomial", [0, 0], {"trials": 3}, "BOUNDARY", [3, 0], 0),
    ("binomial", [3, 3], {"trials": 3}, "BOUNDARY", [3, 1], 0),
    ("binomial", [3, 3, 3], {"trials": 3, "weights": [0.1, 0.7, 0.3]}, "BOUNDARY", [3, 1], 0),
    ("geometric", [1, 1], {}, "BOUNDARY", [1], 0),
    ("poisson", [0, 0], {}, "BOUNDARY", [0], 0),
    ("poisson", [2, 2], {"method": "variance"}, "BOUNDARY", [0], -INF),
    ("poisson", [2], {"method": "variance"}, "NO_MLE", [NAN], NAN),
    ("negative_binomial", [1, 1], {}, "BOUNDARY", [INF, 1], -2),
    ("negative_binomial", [0, 2], {}, "BOUNDARY", [INF, 1], -2 - math.log(2)),
    ("negative_binomial", [0, 0], {}, "BOUNDARY", [INF, 1], 0),
    ("negative_binomial", [0, 0, 0, 0, 0, 1, 1, 2, 2], {}, "BOUNDARY", [INF, 1], None),
    ("negative_binomial", [0, 2], {"method": "moments"}, "BOUNDARY", [INF, 1], -2 - math.log(2)),
    ("negative_binomial", [1, 2], {"method": "moments"}, "NO_MLE", [NAN, NAN], NAN),
    ("negative_binomial", [0, 0], {"p": 0.5}, "BOUNDARY", [0, 0.5], 0),
    ("negative_binomial", [0, 0], {"shape": 2}, "BOUNDARY", [2, 1], 0),
    ("normal", TENTHS, {}, "BOUNDARY", [0.1, 0], INF),
    ("normal", [4.2], {}, "BOUNDARY", [4.2, 0], INF),
    ("normal", TENTHS, {"loc": 0.1}, "BOUNDARY", [0.1, 0], INF),
    ("normal", TENTHS, {"scale": 1}, "OK", [0.1, 1], -3.5 * math.log(2 * math.pi)),
    ("normal", [4.2], {"method": "bessel"}, "NO_MLE", [NAN, NAN], NAN),
    ("normal", [1, 2], {"method": "bessel", "weights": 0.4}, "NO_MLE", [NAN, NAN], NAN),
    ("normal", [1.7e308, 1.6e308], {"loc": -1.7e308}, "NO_MLE", [-1.7e308, NAN], NAN),
    ("lognormal", TENTHS, {}, "BOUNDARY", [math.log(0.1), 0], INF),
    ("lognormal", TENTHS, {"method": "moments"}, "BOUNDARY", [math.log(0.1), 0], INF),
    ("lognormal", [1, 2], {"method": "moments", "mu": 1}, "NO_MLE", [1, NAN], NAN),
    ("exponential", [0, 0], {}, "BOUNDARY", [0], INF),
    ("exponential", [-0.0, 2], {}, "OK", [1], -2),
    ("gamma", TENTHS, {}, "BOUNDARY", [INF, 0], INF),
    ("gamma", TENTHS, {"method": "moments"}, "BOUNDARY", [INF, 0], INF),
    ("gamma", [1e300], {"shape": 1e-10}, "NO_MLE", [1e-10, NAN], NAN),
    ("beta", TENTHS, {}, "BOUNDARY", [INF, INF], INF),
    ("beta", TENTHS, {"method": "moments"}, "BOUNDARY", [INF, INF], INF),
    ("pareto", TENTHS, {}, "BOUNDARY", [INF, 0.1], INF),
    ("pareto", TENTHS, {"scale": 0.1}, "BOUNDARY", [INF, 0.1], INF),
    ("pareto", TENTHS, {"method": "moments"}, "BOUNDARY", [INF, 0.1], INF),
    ("pareto", [1, 2], {"method": "moments", "shape": 0.5}, "NO_MLE", [0.5, NAN], NAN),
    ("pareto", [1, 7], {"method": "moments", "shape": 2}, "OK", [2, 2], -INF),
    ("pareto", [1, 2], {"method": "unbiased"}, "NO_MLE", [NAN, NAN], NAN),
    ("pareto", [2], {"method": "unbiased", "scale": 1}, "NO_MLE", [NAN, 1], NAN),
    ("pareto", [1, 2], {"method": "unbiased", "shape": 0.25}, "NO_MLE", [0.25, NAN], NAN),
    ("uniform", TENTHS, {}, "BOUNDARY", [0.1, 0], INF),
    ("uniform", TENTHS, {"loc": 0.1}, "BOUNDARY", [0.1, 0], INF),
    ("uniform", [1, 2], {"scale": 4}, "NOT_UNIQUE", [-0.5, 4], -2 * math.log(4)),
    ("uniform", [1, 2], {"scale": 1}, "OK", [1, 1], 0),
    ("uniform", [1, 2], {"method": "unbiased", "scale": 4}, "OK", [-0.5, 4], -2 * math.log(4)),
    ("uniform", [1], {"method": "unbiased"}, "NO_MLE", [NAN, NAN], NAN),
    ("uniform", [1, 1, 10], {"method": "moments", "loc": 0}, "OK", [0, 8], -INF),
    ("uniform", [-1e308, 1e308], {}, "NO_MLE", [NAN, NAN], NAN),
    ("hypergeometric", [0, 0], {"population": 9}, "BOUNDARY", [9, 0], 0),
    ("hypergeometric", [1, 1], {"population": 9}, "BOUNDARY", [9, 9], 0),
    ("hypergeometric", [1, 1], {"marked": 4}, "BOUNDARY", [4, 4], 0),
    ("hypergeometric", [0, 0], {"marked": 4}, "BOUNDARY", [INF, 4], 0),
    ("hypergeometric", [1, 0], {"marked": 4}, "NOT_UNIQUE", [8, 4], math.log(2 / 7)),
]


def recorded(call, *args, **kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return call(*args, **kwargs), caught


def test_status_codes():
    names = ["OK", "NOT_UNIQUE", "BOUNDARY", "NO_MLE", "NOT_CONVERGED", "INVALID", "EMPTY"]
    assert [fm.Status(code).name for code in range(7)] == names


@pytest.mark.parametrize(
    ("name", "x", "arguments", "status", "params", "loglik"),
    EDGES,
    ids=[f"{name}-{x}-{arguments}".replace(" ", "") for name, x, arguments, *_ in EDGES],
)
def test_edges(name, x, arguments, status, params, loglik):
    family = fm.families[name]
    warned = [fm.FitWarning] if loglik == INF or not np.isfinite(params).all() else []
    fit, caught = recorded(family.fit, x, **arguments)
    assert fit.status is fm.Status[status]
    assert_close(fit.params, params, 1e-15)
    assert [warning.category for warning in caught] == warned
    if loglik is not None:
        assert_close(fit.loglik, loglik, 1e-13, unit=1)

    batch, caught = recorded(family.estimate, [x] * 11, axis=1, **arguments)
    assert_close(np.transpose(batch), [params] * 11, 1e-15)
    assert [warning.category for warning in caught] == warned


@allow_fit_warnings
@each(CASES)
def test_constant_data(case):
    value = case.draw(9).max()
    for n in (3, 2500):
        x = np.full(n, value)
        for weights in (None, case.weights(n)):
            exact = Exact(case, x, case.known(), weights)
            exact.check_fit(case.fit(x, weights=weights), what=f"n = {n}")


@pytest.mark.parametrize(
    ("name", "x", "arguments"),
    [
        ("gamma", [1e-300, np.nextafter(1e-300, 1)], {}),
        ("gamma", [1e-300, 2e-300], {"scale": 1e300, "method": "moments"}),
        ("exponential", [5e-324, 0, 0], {}),
        ("normal", [5e-324, 0, 0, 0, 0, 0], {}),
    ],
)
def test_an_estimate_that_underflows_is_not_ok(name, x, arguments):
    with pytest.warns(fm.FitWarning):
        fit = fm.families[name].fit(x, **arguments)
    assert fit.status in (fm.Status.NO_MLE, fm.Status.BOUNDARY)


def test_one_warning_counts_the_samples_by_status():
    x = [[0, 2]] * 17 + [[1, 2]] * 23 + [[0, 9]] * 5
    _, caught = recorded(fm.negative_binomial.estimate, x, method="moments")
    [warning] = caught
    assert all(word in str(warning.message) for word in ("17", "BOUNDARY", "23", "NO_MLE"))


@pytest.mark.filterwarnings("always::fastmle.FitWarning")
def test_the_warning_points_at_the_caller():
    with pytest.warns(fm.FitWarning) as caught:
        fm.normal.estimate([1, 1])
        fm.normal.fit([1, 1])
        fm.normal.suffstats([1, 1]).fit()
        fm.hypergeometric.fit_counts(successes=0, draws=2, marked=3)
    assert [warning.filename for warning in caught] == [__file__] * 4


def test_marking_bad_rows_does_not_hide_the_warning_for_valid_ones():
    fit, caught = recorded(fm.gamma.fit, [[1, 1], [0, 1], [1, 2]], errors="mark")
    assert [fm.Status(code).name for code in fit.status] == ["BOUNDARY", "INVALID", "OK"]
    [warning] = caught
    assert "INVALID" not in str(warning.message)


def test_maximizers():
    assert fm.uniform.fit([1, 2], scale=4).maximizers == {"loc": (-2, 1)}
    assert fm.hypergeometric.fit([1, 0], marked=4).maximizers == {"population": (7, 8)}
    assert fm.uniform.fit([1, 2]).maximizers == {}
    batch = fm.uniform.fit([[1, 2], [1, 5]], scale=4)
    assert list(batch.maximizers) == ["loc"]
    assert_close(batch.maximizers["loc"], [[-2, 1], [1, 1]], 0)
    assert batch.status.tolist() == [fm.Status.NOT_UNIQUE, fm.Status.OK]
