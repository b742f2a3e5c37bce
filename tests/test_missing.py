"""NaN, masked entries and samples with nothing in them."""

import numpy as np
import pytest
from support.arrays import BLOCK, SHAPES
from support.cases import CASES, each, each_family, seeded
from support.checks import allow_fit_warnings, assert_close, assert_same_fit, assert_same_params

import fastmle as fm


def gaps(shape):
    missing = seeded(shape).random(shape) < 0.3
    missing[..., 0], missing[..., 1] = True, False
    return missing


@allow_fit_warnings
@each(CASES)
def test_omitting_nan(case):
    for shape in SHAPES[:3]:
        x, missing = case.draw(shape), gaps(shape)
        fit = case.fit(np.where(missing, np.nan, x), nan_policy="omit")
        assert_same_fit(case, fit, case.fit(x, weights=~missing))
        assert_same_params(case, fit.params, case.reference(x, weights=~missing), 1e-9)
        assert_close(fit.n, (~missing).sum(-1), 0)


@allow_fit_warnings
@each_family()
def test_masked_entries_are_always_left_out(case):
    for shape in SHAPES:
        x, missing, weights = case.draw(shape), gaps(shape), case.weights(shape)
        masked = np.ma.array(np.where(missing, -np.inf, x), mask=missing)
        assert_same_fit(case, case.fit(masked), case.fit(x, weights=~missing))
        assert_same_fit(case, case.fit(masked.T, axis=0), case.fit(x, weights=~missing))
        both = case.fit(masked, weights=weights)
        assert_same_fit(case, both, case.fit(x, weights=weights * ~missing))


def test_masked_integers_and_an_empty_mask():
    assert fm.poisson.estimate(np.ma.masked_less([2, -999, 4], 0)).rate == 3
    assert fm.poisson.estimate(np.ma.array([2, 3, 4])).rate == 3


def test_a_mask_does_not_excuse_nan_elsewhere():
    x = np.ma.array([1.0, 9.0, np.nan, 3.0], mask=[0, 1, 0, 0])
    with pytest.raises(fm.DataError):
        fm.exponential.estimate(x)
    assert fm.exponential.estimate(x, nan_policy="omit").scale == 2


@each_family()
def test_whole_blocks_of_nan(case):
    x, nothing = case.draw(50), np.full(BLOCK + 5, np.nan)
    assert_same_fit(case, case.fit(np.r_[nothing, x, nothing], nan_policy="omit"), case.fit(x))


@each_family()
def test_omission_does_not_excuse_infinity(case):
    x = case.draw(20)
    x[3], x[5] = np.nan, np.inf
    with pytest.raises(fm.DataError, match="inf"):
        case.estimate(x, nan_policy="omit")


@each(CASES)
def test_a_sample_with_nothing_left_is_empty_without_a_warning(case):
    x = case.draw(5)
    for fit in (
        case.fit(x * np.nan, nan_policy="omit"),
        case.fit(np.ma.array(x, mask=True)),
        case.fit(x, weights=0),
        case.fit([], errors="mark"),
    ):
        assert (fit.status, fit.n) == (fm.Status.EMPTY, 0)
        assert np.isnan([fit.loglik, *(getattr(fit.params, name) for name in case.free)]).all()


@pytest.mark.parametrize("shape", [(0,), (3, 0)])
@each_family()
def test_a_sample_of_no_length_is_refused(case, shape):
    with pytest.raises(fm.DataError, match="empty"):
        case.estimate(np.empty(shape))
    assert np.all(case.fit(np.empty(shape), errors="mark").status == fm.Status.EMPTY)


def test_missing_trials_omit_their_value():
    x, trials = [1, np.nan, 2, 3], [2, np.nan, np.nan, 6]
    fit = fm.binomial.fit(x, trials=trials, nan_policy="omit")
    assert (fit.n, fit.params.p) == (2, 0.5)
    with pytest.raises(ValueError, match="trials"):
        fm.binomial.fit([1, 1, 2, 3], trials=trials)


def test_masks_in_nested_lists_are_found():
    row = np.ma.array([1.0, 50, 3], mask=[0, 1, 0])
    assert fm.stats.mean([[row, [2, 2, 2]], [[1, np.ma.masked, 3], row]]).tolist() == [[2, 2]] * 2
