"""The NumPy reference is an oracle for other tests, so it answers to mpmath and SciPy itself."""

import numpy as np
import pytest
from scipy import stats
from support.cases import CASES, PLAIN, REFUSED, each, each_family
from support.checks import Exact, assert_close, assert_same_params

import fastmle as fm
from fastmle import reference

pytestmark = pytest.mark.once


@each(CASES)
def test_matches_mpmath(case):
    for n, weights in [(1, None), (2, None), (11, None), (7, case.weights((2, 7)))]:
        x = case.draw((2, n))
        got = np.array(case.reference(x, weights=weights))
        for row in range(2):
            exact = Exact(case, x[row], case.known(), None if weights is None else weights[row])
            want = [float(value) for value in exact.answers[0]]
            assert_same_params(case, got[:, row], want, 100 * case.rtol, f"n = {n}")


@each(CASES)
def test_one_sample_is_a_row_of_a_batch(case):
    x = case.draw((3, 20))
    alone = case.reference(x[1])
    assert type(alone) is case.family.Params
    assert all(type(value) is np.float64 for value in alone)
    assert_same_params(case, alone, np.array(case.reference(x.T, axis=0))[:, 1])


@pytest.mark.parametrize(
    ("name", "scipy_fit"),
    [
        ("normal", stats.norm.fit),
        ("gamma", lambda x: stats.gamma.fit(x, floc=0)[::2]),
        ("beta", lambda x: stats.beta.fit(x, floc=0, fscale=1)[:2]),
        ("pareto", lambda x: stats.pareto.fit(x, floc=0)[::2]),
        ("uniform", stats.uniform.fit),
    ],
)
def test_matches_scipy(name, scipy_fit):
    x = PLAIN[name].draw(200)
    assert_close(reference.estimate(name, x), scipy_fit(x), 1e-7)


@each_family()
def test_a_value_of_zero_weight_may_be_anything(case):
    x = case.draw(20)
    padded = case.reference(np.append(np.nan, x), weights=np.arange(21) > 0)
    assert_same_params(case, padded, case.reference(x))


@each(CASES)
def test_refuses_values_outside_the_support(case):
    for value in (np.nan, np.inf, -np.inf, *case.model.outside):
        x = case.draw((3, 9))
        x[1, 4] = value
        with pytest.raises(ValueError, match="must be"):
            case.reference(x)


@each(REFUSED)
def test_refuses_a_method_without_what_it_needs(case):
    with pytest.raises(ValueError, match=r"known|needs"):
        case.reference(case.draw(9))


def test_refuses_unknown_names_and_empty_samples():
    with pytest.raises(ValueError, match="median"):
        reference.estimate(fm.normal, [1, 2], method="median")
    with pytest.raises(TypeError, match="sigma"):
        reference.estimate(fm.normal, [1, 2], sigma=1)
    with pytest.raises(ValueError, match="empty"):
        reference.estimate(fm.normal, [])


def test_statistics():
    x = PLAIN["gamma"].draw((4, 30))
    moments = (np.full(30, 4), x.mean(0), x.var(0), (x * x).mean(0))
    assert_close(reference.stats.moments(x, axis=0), moments, 1e-13)
    assert_close(reference.stats.mean(x, axis=None), x.mean(), 1e-14)
    assert_close(reference.stats.mean_log(x), np.log(x).mean(1), 1e-14)
    assert_close(reference.stats.extremes(x), (x.min(1), x.max(1)), 0)


def test_extended_precision_with_a_known_scale():
    x = np.array([1, 2, 5, 9, 3], np.longdouble)
    expected = fm.cauchy.estimate(x, scale=2)
    assert reference.estimate("cauchy", x, scale=2) == pytest.approx(expected, rel=1e-9)
