"""Calls that succeed or fail leave no objects, references or memory behind."""

import gc
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from support.calls import FLAGS, GAMMA, VALUES
from support.checks import allow_fit_warnings
from support.mixes import EFFORT

import fastmle as fm
from fastmle.core import threads

pytestmark = [pytest.mark.once, allow_fit_warnings]

X, LONG = VALUES[:16].copy(), VALUES[:300].copy()
BATCH, BAD, CONSTANT, LABELS = X.reshape(2, 8), -X, np.ones(4), FLAGS[:16].copy()
SHAPE, CHOICES = 2.125, fm.OneOf([1, 2])
# Not the dtype: `np.empty(3)` itself keeps a reference to it in NumPy 2.4.
HELD = X, LONG, BATCH, BAD, LABELS, SHAPE, CHOICES, fm.gamma.Params, np.float64

# The call, and how often it is repeated.
CALLS = {
    "estimate": (lambda: fm.gamma.estimate(X, shape=SHAPE), 50_000),
    "fit": (lambda: fm.weibull.fit(X), 10_000),
    "statistic": (lambda: fm.stats.moments(X), 10_000),
    "batch": (lambda: fm.gamma.fit(BATCH, weights=BATCH), 1000),
    "selection": (lambda: fm.stats.quantile(LONG, [0.1, 0.5]), 1000),
    "one of": (lambda: fm.gamma.estimate(X, shape=CHOICES), 500),
    "groups": (lambda: fm.laplace.estimate(X, by=LABELS), 500),
    "censored": (lambda: fm.weibull.estimate(fm.Censored.right(X, LABELS)), 500),
    "merge": (lambda: (fm.gamma.suffstats(X) + fm.gamma.suffstats(X)).fit(), 500),
    "function": (lambda: fm.gamma.cdf(X, **GAMMA), 500),
    "sample": (lambda: fm.gamma.sample(9, rng=1, **GAMMA), 500),
    "threads": (lambda: fm.gamma.estimate(np.broadcast_to(X, (999, 16)), workers=2), 500),
    "simulate": (lambda: fm.simulate("gamma", GAMMA, n=9, reps=9, rng=1), 200),
    "bad data": (lambda: fm.gamma.estimate(BAD), 500),
    "bad parameter": (lambda: fm.gamma.estimate(X, shape=-SHAPE), 1000),
    "bad method": (lambda: fm.gamma.estimate(X, method="best"), 500),
    "failed draw": (lambda: fm.poisson.sample(9, rng=1, rate=1e30), 500),
    "warning": (lambda: fm.gamma.estimate(CONSTANT), 1000),
}


def usage_after(call, times):
    for _ in range(times):
        with suppress(ValueError, OverflowError):
            call()
    # A helper that was not needed in the end keeps its task until the pool gets to it.
    threads._pool(2).submit(int).result()
    gc.collect()
    pages = Path("/proc/self/statm")
    resident = int(pages.read_text().split()[1]) if pages.exists() else 0
    return np.array([resident, sys.getallocatedblocks(), *map(sys.getrefcount, HELD)])


@pytest.fixture(autouse=True, scope="module")
def quick_collections():
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.parametrize("name", CALLS)
def test_repeated_calls(name):
    call, times = CALLS[name]
    before = usage_after(call, times)
    pages, blocks, *references = usage_after(call, times * EFFORT) - before
    assert max(map(abs, references)) < 20
    # Caches go on filling for a while, but a leak is an object for every call.
    assert blocks < 100 + times * EFFORT / 10
    assert pages < 500
