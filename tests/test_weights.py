import mpmath as mp
import numpy as np
import pytest
from support.arrays import DTYPES, LAYOUTS, SHAPES
from support.cases import CASES, PLAIN, each, each_family, seeded
from support.checks import (
    allow_fit_warnings,
    assert_close,
    assert_matches_reference,
    assert_same_fit,
)

import fastmle as fm

pytestmark = allow_fit_warnings


@each(CASES)
def test_against_the_reference(case):
    for shape in SHAPES[:3] if case.given or case.method != "mle" else SHAPES:
        x, weights = case.draw(shape), case.weights(shape)
        weights[..., ::4] = 0
        assert_matches_reference(case, x, weights=weights)
        assert_close(case.fit(x, weights=weights).n, weights.sum(-1), 1e-13)


@each_family()
def test_broadcasting(case):
    x = case.draw((11, 40))
    for shape in [(40,), (11, 1), (), (3, 1, 40)]:
        assert_matches_reference(case, x, weights=case.weights(shape))
    assert_matches_reference(case, x, weights=case.weights((11, 1)), axis=0)
    assert_matches_reference(case, x, weights=case.weights(40), axis=None)


@each_family()
def test_one_sample_under_many_weights(case):
    for n in (40, 2500):
        assert_matches_reference(case, case.draw(n), weights=case.weights((9, n)))


def test_types_and_layouts_of_weights():
    case = PLAIN["gamma"]
    for shape in SHAPES[:3]:
        x, weights = case.draw(shape), seeded().integers(0, 5, shape)
        for dtype in DTYPES:
            assert_matches_reference(case, x, weights=weights.astype(dtype))
        for arrange in LAYOUTS.values():
            assert_matches_reference(case, x, weights=arrange(weights * 0.7))
            assert_matches_reference(case, arrange(x), weights=weights * 0.7)


@each(CASES)
def test_a_value_of_zero_weight_may_be_anything(case):
    junk = [np.nan, np.inf, -np.inf, 1e308, -1e308, 5e-324, *case.model.outside]
    for shape in SHAPES[:3]:
        x = case.draw(shape)
        padding = np.broadcast_to(junk, (*shape[:-1], len(junk)))
        padded = np.concatenate([padding, x, padding], -1)
        weights = np.pad(np.ones(shape[-1]), len(junk))
        assert_same_fit(case, case.fit(padded, weights=weights), case.fit(x))


@pytest.mark.parametrize("bad", [-1, -1e-300, np.inf, -np.inf, np.nan])
@each_family()
def test_bad_weights(case, bad):
    x, weights = case.draw((3, 40)), case.weights((3, 40))
    weights[1, 17] = bad
    with pytest.raises(fm.DataError, match=r"(?i)weight"):
        case.estimate(x, weights=weights)
    status = case.fit(x, weights=weights, errors="mark").status
    assert (status == fm.Status.INVALID).tolist() == [False, True, False]


def test_a_nan_weight_can_be_omitted():
    fit = fm.exponential.fit([1, 50, 3], weights=[1, np.nan, 3], nan_policy="omit")
    assert (fit.params.scale, fit.n) == (2.5, 4)


def test_a_masked_weight_is_missing():
    weights = np.ma.array([1, 7, 3], mask=[0, 1, 0])
    assert fm.exponential.estimate([1, 50, 3], weights=weights).scale == 2.5


def test_weights_of_the_wrong_shape_or_type():
    with pytest.raises(ValueError, match="weights"):
        fm.normal.estimate(np.ones((3, 5)), weights=np.ones(3))
    with pytest.raises(TypeError):
        fm.normal.estimate([1, 2], weights=[1j, 2])


@pytest.mark.parametrize("light", [1e-12, 1e-21, 1e-40, 1e-200])
def test_nearly_all_the_weight_on_the_least_value(light):
    x, weights = [3.7, 11.3], [5, 5 * light]
    shape = (1 + light) / (light * np.log(11.3 / 3.7))
    assert fm.pareto.estimate(x, weights=weights).shape == pytest.approx(shape, rel=1e-13)
    unbiased = fm.pareto.estimate(x, weights=weights, method="unbiased")
    assert unbiased.shape == pytest.approx(shape * (1 - 2 / sum(weights)), rel=1e-13)


@pytest.mark.parametrize("count", [7, 2341, 10**9])
@pytest.mark.parametrize("light", [1e-12, 1e-27, 1e-60])
@pytest.mark.parametrize("p", [None, 0.5, 0.999996])
def test_nearly_all_the_weight_on_a_count_of_zero(count, light, p):
    known = {"p": p} if p else {}
    shape = fm.negative_binomial.estimate([0, count], weights=[1, light], **known).shape
    with mp.workdps(100):
        share = light / (1 + mp.mpf(light))

        def score(shape):
            log_p = mp.log(p) if p else -mp.log1p(share * count / shape)
            return share * (mp.digamma(count + shape) - mp.digamma(shape)) + log_p

        assert score(mp.mpf(shape) * (1 - 1e-12)) > 0 > score(mp.mpf(shape) * (1 + 1e-12))
