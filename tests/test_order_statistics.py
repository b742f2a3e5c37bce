"""Medians, quantiles, order statistics and L-moments, on every path through the selection."""

from fractions import Fraction
from functools import partial
from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastmle as fm
from fastmle.stats import lmoments, median, order_statistics, quantile

METHODS = [
    *("inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf"),
    *("hazen", "weibull", "linear", "median_unbiased", "normal_unbiased"),
    *("lower", "higher", "midpoint", "nearest"),
]
# The network, the partition of a copied group, and the brackets of a long sample.
SHAPES = [(19, 7), (11, 100), (1, 100), (9, 257), (9, 600), (3, 5003), (2, 70_001), (1, 300_000)]
PATTERNS = {
    "random": lambda x: x,
    "sorted": lambda x: np.sort(x),
    "reversed": lambda x: np.sort(x)[..., ::-1],
    "constant": np.ones_like,
    "two values": np.sign,
    "tied": lambda x: np.round(3 * x),
    "runs": lambda x: np.repeat(x, 64, -1)[..., : x.shape[-1]],
    "organ pipe": lambda x: abs(np.sort(x)),
    "infinite": lambda x: np.where(abs(x) > 0.5, np.inf * x, x),
}


def normal(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def test_every_rank_of_every_short_length():
    for n in [*range(1, 300), 511, 512, 513, 1000]:
        x = normal((9, n), n)
        assert_array_equal(order_statistics(x, np.arange(n), axis=1), np.sort(x).T)
        for k in {0, n // 3, n - 1, 7 * n // 9}:
            assert_array_equal(order_statistics(x, k, axis=1), np.sort(x)[:, k])
        assert_array_equal(median(x, axis=1), np.median(x, -1))


@pytest.mark.parametrize("dtype", ["f8", "f4", "i4"])
def test_each_single_rank_from_sorted_halves(dtype):
    for n in (17, 18, 33, 64, 101, 257, 512):
        # The last sample has integers that float32 would round.
        x = (normal((17, n), n) * np.r_[[100] * 16, 2**27][:, None]).astype(dtype)
        found = [order_statistics(x, k, axis=1) for k in range(n)]
        assert_array_equal(found, np.sort(x).T)
        hidden = np.arange(n) % 3 == np.arange(17)[:, None] % 2 * (n % 3 == 0)
        kept = x[~hidden].reshape(17, -1).astype(float)
        assert_array_equal(median(np.ma.array(x, mask=hidden)), np.median(kept, -1))


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2", ">i8", "?"])
@pytest.mark.parametrize("n", [1, 10, 1000])
def test_one_plain_sample_agrees_with_a_batch(dtype, n):
    x = (normal(2 * n) * 100).clip(0).astype(dtype)[::2]
    for call in (median, partial(quantile, q=0.3), partial(order_statistics, kth=-1)):
        assert_array_equal(call(x), call(x[np.newaxis])[0], strict=True)
    with pytest.raises(ValueError, match="out of bounds"):
        order_statistics(x, n)
    with pytest.raises(fm.DataError, match="NaN"):
        median(np.append(x, np.nan))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("order", "CF")
def test_ranks_of_patterned_data(shape, pattern, order):
    x = np.array(PATTERNS[pattern](normal(shape)), order=order)
    x.flags.writeable = False
    n, expected = shape[1], np.sort(x).T
    for kth in (n // 2, [-1, 0, n // 3, -2, n // 3], np.linspace(0, n - 1, 40).astype(int)):
        assert_array_equal(order_statistics(x, kth), expected[kth])


@pytest.mark.parametrize("method", METHODS)
def test_quantile_methods_match_numpy(method):
    q = np.r_[np.linspace(0, 1, 101), 1 / 3, 1e-300, 0.125]
    for n in [1, 2, 3, 4, 5, 10, 20, 100, 101, 400]:
        x = normal((3, n), n)
        found = quantile(x, q, method=method, axis=1)
        assert_array_equal(found, np.quantile(x, q, -1, method=method))


@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2), (2, 1), None])
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", ">f8", "i1", "u2", ">i4", "i8"])
def test_axes_and_types(axis, dtype):
    x = abs(30 * normal((6, 40, 34))).astype(dtype).transpose(2, 0, 1)[::-1, :, ::2]
    q = [[0.1, 0.5], [0.9, 0.3]]
    assert_array_equal(quantile(x, q, axis=axis), np.quantile(x.astype(float), q, axis))
    assert_array_equal(order_statistics(x, [0, -1], axis=axis), [x.min(axis), x.max(axis)])


def test_one_sample_gives_scalars_and_no_levels_give_nothing():
    assert type(median([3, 1, 2])) is type(quantile([3, 1, 2], 0.5)) is np.float64
    assert type(order_statistics(np.int16([3, 1, 2]), 1)) is np.int16
    assert order_statistics([True, False, True], 0) is np.False_
    assert quantile(normal((4, 300)), []).shape == (0, 4)
    assert median(np.empty((0, 5))).shape == (0,)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", "CF")
def test_omitted_and_masked_values(shape, order):
    x = np.array(normal(shape), order=order)
    hidden = normal(shape, 1) > 0.3
    hidden[:, 0] = False
    holes = np.where(hidden, np.nan, x).copy(order)
    expected = np.nanquantile(holes, [0, 0.3, 0.5, 1], -1)
    assert_array_equal(quantile(holes, [0, 0.3, 0.5, 1], nan_policy="omit"), expected)
    assert_array_equal(quantile(np.ma.array(holes, mask=hidden), [0, 0.3, 0.5, 1]), expected)
    assert_array_equal(order_statistics(holes, [0, -1], nan_policy="omit"), expected[[0, -1]])


@pytest.mark.parametrize("n", [5, 300, 70_000])
def test_bad_and_empty_samples_leave_their_neighbours_alone(n):
    x = normal((3, n))
    x[0], x[2, 3] = np.nan, np.nan
    assert_array_equal(median(x, errors="mark"), [np.nan, np.median(x[1]), np.nan])
    assert_array_equal(order_statistics(x, n - 1, nan_policy="omit"), [np.nan, x[1].max(), np.nan])
    with pytest.raises(fm.DataError, match=r"x\[1, 3\] is NaN"):
        median(x[1:])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", "CF")
def test_whole_weights_are_repeats(shape, order):
    x = np.array(np.round(normal(shape), 3), order=order)
    weights = np.random.default_rng(1).integers(0, 4, shape[1])
    repeated = np.repeat(x, weights, -1)
    q = [0, 0.07, 0.25, 0.5, 1]
    for method in ("inverted_cdf", "averaged_inverted_cdf"):
        assert_array_equal(
            quantile(x, q, method=method, weights=weights),
            np.quantile(repeated, q, -1, method=method),
        )
    for unit in (1.0, 0.1, 1e-200, 1e200):
        assert_array_equal(median(x, weights=weights * unit), np.median(repeated, -1))
    assert_allclose(lmoments(x, weights=weights), lmoments(repeated), atol=1e-13)


def test_one_heavy_weight_that_the_pilot_misses():
    x = normal(200_000)
    weights = np.ones_like(x)
    weights[x.argmax()] = 1e6
    assert median(x, weights=weights) == x.max()


@pytest.mark.parametrize("dtype", ["i8", "u8", ">i8"])
def test_large_integers_are_exact(dtype):
    info = np.iinfo(dtype)
    rng = np.random.default_rng(0)
    x = (info.max - rng.integers(0, 3000, (4, 300, 3)).astype(dtype)).astype(dtype)
    x[0], x[1, :5] = 7, info.min + 1
    for kth in (1, [0, 150, -1]):
        expected = np.moveaxis(np.sort(x, 1), 1, 0)[kth]
        assert_array_equal(order_statistics(x, kth, axis=1), expected, strict=False)
    assert order_statistics(x, -2, axis=None) == np.sort(x, None)[-2]
    masked = np.ma.array(x[2, :3], mask=[[0, 1, 0], [0, 0, 0], [1, 1, 1]])
    found = order_statistics(masked, -1)
    assert found.tolist() == [int(x[2, 0, ::2].max()), int(x[2, 1].max()), None]


@pytest.mark.parametrize("dtype", ["i8", "u8", ">i8"])
@pytest.mark.parametrize("stray", [2**60, 0, 3, 2**63 - 1, -1, -(2**63), -(2**62)])
@pytest.mark.parametrize("n", [7, 70_000])
def test_times_in_nanoseconds_are_exact(dtype, stray, n):
    x = 1_700_000_000 * 10**9 + np.random.default_rng(0).integers(0, 10**4, (2, n))
    x[1, 3] = stray
    x, kth = x.astype(dtype), [[0, n // 2], [1, -1]]
    found = order_statistics(x, kth, nan_policy="omit")
    assert_array_equal(found, np.sort(x).T[kth].astype(found.dtype), strict=True)
    grouped = order_statistics(x[1], 1, by=np.arange(n) > 0)
    assert grouped.tolist() == [None, int(np.sort(x[1, 1:])[1])]


def test_extreme_values_do_not_overflow():
    assert median([1.5e308, 1.7e308]) == 1.6e308
    assert quantile([-1.6e308, 1.6e308], 0.75) == pytest.approx(0.8e308)
    assert_array_equal(quantile([1, 2, np.inf], [0.25, 0.5, 0.75, 1]), [1.5, 2, np.inf, np.inf])
    assert lmoments([-1.6e308, 1.6e308]).scale == 1.6e308


def test_threads_do_not_change_a_bit():
    x, weights = normal(600_000), np.exp(normal(600_000, 1))

    def results(workers):
        return [
            median(x, weights=weights, workers=workers),
            *quantile(x, np.linspace(0, 1, 50), workers=workers),
            *lmoments(x, weights=weights, workers=workers),
            *median(x.reshape(-1, 1000), workers=workers),
        ]

    assert results(1) == results(3)


@pytest.mark.parametrize("n", [3, 10, 100, 257, 2000, 70_001])
def test_lmoments_match_their_definition(n):
    x = 1e9 + np.exp(normal(n))
    ordered = list(map(Fraction, np.sort(x)))
    b0, b1, b2 = (
        sum(comb(i, r) * value for i, value in enumerate(ordered)) / (n * comb(n - 1, r))
        for r in range(3)
    )
    expected = [b0, 2 * b1 - b0, (6 * b2 - 6 * b1 + b0) / (2 * b1 - b0)]
    assert_allclose(lmoments(x), np.array(expected, float), rtol=1e-12)


@pytest.mark.parametrize("n", [9, 300])
@pytest.mark.parametrize("heavy", [0, 4, -1])
def test_lmoments_with_one_weight_that_dominates(n, heavy):
    x, weights = np.sort(normal(n)), np.full(n, 0.3)
    weights[heavy] = 1e14
    total = weights.sum()
    half_mean_difference = weights @ abs(x - x[:, None]) @ weights / (2 * total * (total - 1))
    assert_allclose(lmoments(x, weights=weights).scale, half_mean_difference, rtol=1e-13)


@pytest.mark.parametrize("n", [100, 400, 600])
def test_weights_on_a_value_that_is_broadcast_along_its_sample(n):
    x, weights = np.broadcast_to(np.full((9, 1), 6.25), (9, n)), np.arange(n)
    assert_array_equal(lmoments(x[0], weights=weights), [6.25, 0, np.nan])
    assert_array_equal(lmoments(x, weights=weights).mean, x[:, 0])
    assert_array_equal(median(x, weights=weights), x[:, 0])


def test_lmoments_that_do_not_exist():
    assert_array_equal(lmoments([2.0]), [2, np.nan, np.nan])
    assert_array_equal(lmoments([1.0, 4.0]), [2.5, 1.5, np.nan])
    assert_array_equal(lmoments([2.0] * 5), [2, 0, np.nan])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: quantile([1, 2], 50), ValueError, r"q must be in \[0, 1\], not 50"),
        (lambda: quantile([1, 2], np.nan), ValueError, "q must be in"),
        (lambda: quantile([1, 2], 0.5, method="lineer"), ValueError, "did you mean 'linear'"),
        (lambda: quantile([1, 2], 0.5, weights=[1, 2]), ValueError, "does not take weights"),
        (lambda: order_statistics([1, 2], 2), ValueError, "kth 2 is out of bounds"),
        (lambda: order_statistics([1, 2], [0, -3]), ValueError, "kth -3 is out of bounds"),
        (lambda: order_statistics([1, 2], 0.5), TypeError, "kth must hold integers"),
        (lambda: order_statistics([1, 2], 0, weights=[1, 2]), TypeError, "no weights"),
        (lambda: median(fm.Censored([1], [2])), TypeError, "exact values"),
        (lambda: median([]), fm.DataError, "empty"),
        (lambda: median([1, 2], weights=[1, -1]), fm.DataError, r"weights\[1\] is -1"),
        (lambda: median([np.inf, np.nan]), fm.DataError, r"x\[1\] is NaN"),
        (lambda: median([1j]), TypeError, "complex"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("n", [9, 100, 300])
def test_a_repeated_value_whose_first_weight_is_zero(n):
    found = fm.stats.lmoments(np.broadcast_to(6.25, n), weights=np.arange(n))
    assert (found.mean, found.scale) == (6.25, 0)
