"""A request that cannot fit in memory is refused before it fills any."""

import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from support.calls import FLAGS, GAMMA, VALUES, censored, rows

import fastmle as fm
from fastmle.core import memory

pytestmark = pytest.mark.once

PAIR, RANGE = VALUES[:2], fm.Between(1, 2)


def simulate(truth=GAMMA, **options):
    return fm.simulate("gamma", truth, **{"n": 5, "reps": 9} | options)


def sliding(count):
    """Rows that differ but share their memory."""
    return as_strided(np.ones(count // 1000 + 2100), (count // 1000 + 1, 1000, 1024), (8, 8, 8))


def square(size):
    side = np.linspace(1, 2, int(size**0.5) + 1)
    return {"shape": side[:, None], "scale": side}


# Each asks for at least as many float64 as it is given.
REQUESTS = {
    "results": lambda size: fm.gamma.estimate(rows(size, PAIR)),
    "results that each fit": lambda size: fm.gamma.fit(rows(size // 3, PAIR)),
    "summaries": lambda size: fm.gamma.suffstats(rows(size // 3, PAIR)),
    "quantiles": lambda size: fm.stats.quantile(rows(size // 99), np.linspace(0, 1, 100)),
    "between": lambda size: fm.gamma.fit(rows(size // 3, PAIR), shape=RANGE),
    "known values": lambda size: fm.gamma.estimate(PAIR, shape=np.broadcast_to(2, size)),
    "general": lambda size: fm.rayleigh.fit(censored(size // 1000), axis=None),
    "likelihood": lambda size: fm.gamma.likelihood(rows(size // 1000), axis=None),
    "likelihood grid": lambda size: fm.gamma.likelihood(PAIR)(**square(size)),
    "tests": lambda size: fm.gamma.likelihood(PAIR).test(**square(size // 8)),
    "groups": lambda size: fm.gamma.fit(sliding(size // 1000), by=FLAGS),
    "labels": lambda size: fm.gamma.fit(rows(size // 99), by=rows(size // 99, FLAGS), axis=None),
    "function": lambda size: fm.gamma.ppf(np.broadcast_to(0.5, size), **GAMMA),
    "sample": lambda size: fm.gamma.sample(size, **GAMMA),
    "one of a range": lambda size: fm.OneOf(range(size)),
    "combinations": lambda size: fm.gamma.fit(
        PAIR, **{name: fm.OneOf(values.ravel()) for name, values in square(size).items()}
    ),
    "bootstrap": lambda size: fm.bootstrap("gamma", VALUES, reps=size),
    "replicate": lambda size: fm.bootstrap("gamma", PAIR, weights=size),
    "kept estimates": lambda size: simulate(reps=size, keep=True),
    "simulated sample": lambda size: simulate(n=size),
    "grid": lambda size: simulate({name: each.ravel() for name, each in square(size).items()}),
}


@pytest.fixture
def small_machine(monkeypatch):
    monkeypatch.setattr(memory, "capacity", lambda: 16_000_000)


@pytest.mark.parametrize("name", REQUESTS)
def test_a_little_too_much(small_machine, name):
    with pytest.raises(MemoryError, match=r"needs at least .* but this machine has"):
        REQUESTS[name](2_100_000)


@pytest.mark.parametrize("name", REQUESTS)
def test_far_too_much(name):
    with pytest.raises(MemoryError):
        REQUESTS[name](10**12)


def test_what_shows_its_size_late(small_machine):
    with pytest.raises(MemoryError, match="OneOf"):
        fm.OneOf(itertools.count())
    with pytest.raises(MemoryError, match="OneOf"):
        fm.OneOf(range(10**30))
    with pytest.raises(MemoryError, match="a copy of the labels"):
        fm.stats.mean(np.broadcast_to(1, (2100, 1024)), by=rows(2100), axis=None)
    with pytest.raises(MemoryError, match="a copy of a sample"):
        fm.goodness_of_fit("gamma", rows(2100), axis=None)


@pytest.mark.parametrize(("limit", "smaller"), [("1000000\n", True), ("max\n", False)])
def test_the_limit_of_a_container_counts(tmp_path, monkeypatch, limit, smaller):
    (tmp_path / "memory.max").write_text(limit)
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "absent", tmp_path / "memory.max"])
    assert (memory.capacity.__wrapped__() == 10**6) == smaller
