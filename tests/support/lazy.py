"""Checks that a lazy result is the eager one."""

from collections.abc import Mapping

import dask
import numpy as np

import fastmle as fm

IN_PASSES = {"fastmle.largest-sample": 100}


def refuse_to_compute(*_, **__):
    raise AssertionError("this should have stayed lazy")


def lazily(function, *args, **arguments):
    with dask.config.set(scheduler=refuse_to_compute):
        return function(*args, **arguments)


def assert_same(found, expected, rtol=1e-11):
    if isinstance(expected, fm.Fit):
        assert type(found) is fm.Fit
        assert found.estimated == expected.estimated
        np.testing.assert_array_equal(found.groups, expected.groups)
        for name in ("status", "params", "n", "loglik", "maximizers"):
            assert_same(getattr(found, name), getattr(expected, name), rtol)
        assert_same(found.stderr, expected.stderr, 10 * rtol)
    elif isinstance(expected, Mapping):
        assert found.keys() == expected.keys()
        assert_same(tuple(found[key] for key in expected), tuple(expected.values()), rtol)
    elif isinstance(expected, tuple):
        assert type(found) is type(expected)
        for ours, theirs in zip(found, expected, strict=True):
            assert_same(ours, theirs, rtol)
    else:
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol / 100)


def assert_computes_to(lazy, expected, rtol=1e-11):
    """Compare the values, and the shapes and types that were promised before."""
    if isinstance(expected, np.ndarray | np.generic):
        assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_same(dask.compute(lazy)[0], expected, rtol)
