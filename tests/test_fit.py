"""The result objects."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from support.cases import CASES, MLES, each, each_family
from support.checks import allow_fit_warnings, assert_close, assert_same_params, bits

import fastmle as fm

pytestmark = pytest.mark.once


@each(CASES)
def test_one_sample_gives_scalars(case):
    x = case.draw(300)
    fit, params = case.fit(x), case.estimate(x)
    assert type(params) is type(fit.params) is case.family.Params
    assert {type(v) for v in (*params, *fit.params, fit.loglik, fit.aic, fit.bic)} == {np.float64}
    assert isinstance(fit.status, fm.Status)
    assert fit.n == 300
    assert_same_params(case, params, fit.params)


@each(CASES)
def test_a_batch_gives_arrays(case):
    x = case.draw((2, 3, 300))
    fit = case.fit(x)
    for field in (*case.estimate(x), *fit.params, fit.n, fit.loglik, fit.aic, fit.bic):
        assert (type(field), field.shape, field.dtype) == (np.ndarray, (2, 3), np.float64)
    assert (fit.status.shape, fit.status.dtype) == ((2, 3), np.int8)
    for name, value in case.known().items():
        assert (getattr(fit.params, name) == value).all()


@each(CASES)
def test_information_criteria_count_the_free_parameters(case):
    fit = case.fit(case.draw((2, 300)), weights=2)
    assert_close(fit.aic, 2 * len(case.free) - 2 * fit.loglik, 1e-14)
    assert_close(fit.bic, len(case.free) * np.log(600) - 2 * fit.loglik, 1e-14)


@allow_fit_warnings
@each(MLES, lambda case: not case.model.joint)
def test_scipy_gives_the_same_likelihood(case):
    for shape in [(60,), (3, 60)]:
        x = case.draw(shape)
        fit = case.fit(x)
        frozen = fit.to_scipy()
        logpdf = frozen.logpmf if case.model.discrete else frozen.logpdf
        assert_close(logpdf(x.T).sum(0), fit.loglik, 1e-11, unit=60)


@pytest.mark.parametrize("axis", [0, 1])
def test_scipy_with_trials_for_each_value(axis):
    x = [[0, 1], [1, 1]]
    fit = fm.binomial.fit(x, trials=[[2, 2], [3, 3]], axis=axis)
    assert_close(fit.to_scipy().logpmf(x).sum(axis), fit.loglik, 1e-13)


def test_the_hypergeometric_in_scipy_counts_the_marked_draws():
    frozen = fm.hypergeometric.fit([1, 1, 0], population=10).to_scipy()
    assert frozen.pmf(2) == pytest.approx(63 / 120)


@allow_fit_warnings
def test_the_limit_of_the_negative_binomial_in_scipy_is_the_poisson():
    fit = fm.negative_binomial.fit([2, 3, 4])
    assert fit.to_scipy().logpmf([2, 3, 4]).sum() == pytest.approx(fit.loglik)


@allow_fit_warnings
@each_family()
def test_repr_is_short_and_names_what_was_fitted(case):
    for shape in [(1,), (60,), (0, 9), (2, 9), (40, 50, 9)]:
        text = repr(case.fit(case.draw(shape)))
        assert all(word in text for word in (case.name, *case.family.parameters))
        assert len(text) < 1500
        assert "np.float64" not in text


def test_repr_shows_the_estimate_and_the_status():
    assert "2.125" in repr(fm.exponential.fit([2, 2.25]))
    assert "BOUNDARY" in repr(fm.bernoulli.fit([0, 0]))
    assert "INVALID" in repr(fm.bernoulli.fit([[0, 1], [0, 2]], errors="mark"))


@allow_fit_warnings
@each(MLES)
def test_pickling(case):
    assert pickle.loads(pickle.dumps(case.family)) is case.family
    for shape in [(60,), (3, 60)]:
        fit = case.fit(case.draw(shape))
        for twin in (pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit)):
            assert bits(twin) == bits(fit)
            assert type(twin.params) is case.family.Params
            assert repr(twin) == repr(fit)
            assert np.array_equal(twin.aic, fit.aic)
            assert list(twin.maximizers) == list(fit.maximizers)


def test_a_fit_is_immutable():
    fresh = fm.uniform.fit([[1, 2], [3, 5]], scale=4)
    for fit in (fresh, pickle.loads(pickle.dumps(fresh))):
        for name in ("params", "n", "loglik", "aic", "status", "maximizers"):
            with pytest.raises(AttributeError):
                setattr(fit, name, 0)
        for field in (*fit.params, fit.n, fit.loglik, fit.status, *fit.maximizers["loc"]):
            with pytest.raises(ValueError, match="read-only"):
                field[0] = 0


@each(CASES)
def test_a_fit_holds_none_of_the_callers_arrays(case):
    arrays = {name: np.full(3, float(value)) for name, value in case.known().items()}
    arrays |= {"x": case.draw((3, 300)), "weights": case.weights((3, 300))}
    fit, twin = case.fit(**arrays), case.fit(**copy.deepcopy(arrays))
    for name in arrays:
        arrays[name][...] = np.nan
    assert bits(fit) == bits(twin)
    watchers = list(map(weakref.ref, arrays.values()))
    arrays.clear()
    gc.collect(0)
    assert all(watcher() is None for watcher in watchers)
