"""The caller's data is never copied whole, whatever its type and layout."""

import tracemalloc

import numpy as np
import pytest
from support.arrays import LAYOUTS
from support.cases import PLAIN, each_family

import fastmle as fm

pytestmark = pytest.mark.once

SHAPE = (200, 10_000)


def assert_no_copy(call, x, returned=0, **options):
    """Even a mask of the data, at one byte a value, is too much."""
    call(x, **options)  # imports and the thread pool are no copy
    tracemalloc.start()
    try:
        call(x, **options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak - returned < x.size / 2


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
