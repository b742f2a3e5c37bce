"""The caller's data is copied only by the calls that say so, and then once."""

import tracemalloc

import numpy as np
import pytest
from support.arrays import LAYOUTS
from support.cases import PLAIN, each_family

import fastmle as fm

pytestmark = pytest.mark.once

SHAPE = (200, 10_000)


def peak_of(call, *arguments, **options):
    tracemalloc.start()
    try:
        call(*arguments, **options)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def assert_no_copy(call, x, returned=0, **options):
    """Even a mask of the data, at one byte a value, is too much."""
    call(x, **options)  # imports and the thread pool are no copy
    assert peak_of(call, x, **options) - returned < x.size / 2


def bytes_for_each(call, size):
    """How the peak grows with the size, which leaves out the room that any call takes."""
    call(9)
    return (peak_of(call, 2 * size) - peak_of(call, size)) / size


@pytest.fixture(scope="module")
def counts():
    return np.resize(np.arange(1, 98, dtype=np.float32), SHAPE)


@each_family()
def test_families(case):
    x = np.resize(case.draw(1001).astype(np.float32), SHAPE)
    assert_no_copy(case.fit, x)
    assert_no_copy(case.fit, x, axis=None)


@pytest.mark.parametrize("dtype", ["u1", "i4", "i8", "f2", "g", ">f8"])
def test_dtypes(counts, dtype):
    assert_no_copy(fm.gamma.fit, counts.astype(dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(counts, layout):
    x = LAYOUTS[layout](counts)
    assert_no_copy(fm.gamma.estimate, x)
    assert_no_copy(fm.gamma.estimate, x, axis=None)


@pytest.mark.parametrize("axis", [1, (0, 1), (0, 2)])
def test_axes_that_do_not_flatten(counts, axis):
    assert_no_copy(fm.gamma.estimate, counts.reshape(50, 1000, 40)[:, 1:, 1:], axis=axis)


def test_options(counts):
    assert_no_copy(fm.gamma.fit, counts, weights=counts > 3)
    assert_no_copy(fm.gamma.fit, counts, weights=counts[0])
    assert_no_copy(fm.gamma.fit, np.where(counts > 3, counts, np.nan), nan_policy="omit")
    assert_no_copy(fm.gamma.fit, np.ma.masked_less(counts, 3))
    assert_no_copy(fm.gamma.fit, np.ma.masked_less(counts, 3), weights=counts)
    assert_no_copy(fm.gamma.suffstats, counts)
    assert_no_copy(fm.stats.moments, counts)


def test_trials_for_each_value(counts):
    returned = 8 * counts.size  # they come back among the parameters, as float64
    assert_no_copy(fm.binomial.fit, counts, returned, trials=counts + 1)


def test_data_that_needs_care():
    assert_no_copy(fm.gamma.fit, np.resize(PLAIN["gamma"].draw(1001, (1e8, 1e200)), SHAPE))


def test_between_holds_little_more_than_its_results(counts):
    def call(count):
        x = counts.reshape(-1, 4)[:count]
        return fm.normal.estimate(x, loc=fm.Between(10, 30), workers=1)

    assert bytes_for_each(call, 2**16) < 32


def test_the_general_maximizer_copies_a_long_sample_once(counts):
    def call(n):
        x = counts.ravel()[:n]
        return fm.rayleigh.estimate(fm.Censored.right(x, np.broadcast_to(x > 50, n)), workers=1)

    assert bytes_for_each(call, 10**6) < 11


def test_a_likelihood_on_a_grid_holds_little_more_than_its_result():
    likelihood, scales = fm.normal.likelihood([1.0, 2.0, 4.0], workers=1), np.arange(1, 257)
    assert bytes_for_each(lambda k: likelihood(loc=np.arange(k)[:, None], scale=scales), 256) < 3e3


@pytest.mark.parametrize("name", ["cdf", "ppf"])
def test_distribution_functions(counts, name):
    call, x = getattr(fm.exponential, name), np.ma.masked_less(counts / 100, 0.1)
    assert_no_copy(call, x, 8 * x.size, scale=2, workers=1)
