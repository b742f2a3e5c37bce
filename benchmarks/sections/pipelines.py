"""The same fit through each container, and one sample from inside a Numba loop."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numba
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import xarray as xr

import fastmle as fm
import fastmle.numba

from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import BASELINE, NO_TARGET, within
from ..subjects import ONE_PASS, Subject

_SHAPES = ((1_000_000, 10), (10_000, 1_000), (100, 10))
_NAMES = [f"c{place}" for place in range(1000)]
_CALLS = 2000
_BUDGET = 200e-9


def _columns(x: np.ndarray) -> dict[str, np.ndarray]:
    """Copies, since the columns of a real table lie apart."""
    return {name: column.copy() for name, column in zip(_NAMES, x.T, strict=False)}


_CONTAINERS: dict[str, tuple[Callable[[np.ndarray], Any], dict[str, Any]]] = {
    "pandas": (lambda x: pd.DataFrame(_columns(x)), {}),
    "Polars": (lambda x: pl.DataFrame(_columns(x)), {}),
    "Arrow": (lambda x: pa.table(_columns(x)), {}),
    "xarray": (
        lambda x: xr.DataArray(x, {"site": np.arange(x.shape[1])}, ["time", "site"]),
        {"dim": "time"},
    ),
}


def _through(container: str, shape: tuple[int, int], quick: bool) -> list[Side]:
    wrap, options = _CONTAINERS[container]
    x = np.random.default_rng(0).gamma(2, 3, (3, 50) if quick else shape[::-1]).T
    data = wrap(x)
    return [
        ours(lambda: fm.gamma.estimate(data, **options)),
        Side(BASELINE, lambda: fm.gamma.estimate(x, axis=0)),
    ]


def _container_cases() -> Iterator[Case]:
    for container in _CONTAINERS:
        for shape in _SHAPES:
            target = within(BASELINE, 1.2) if np.prod(shape) >= 1e7 else NO_TARGET
            sides = partial(_through, container, shape)
            yield Case("gamma", target, sides, shape=shape, variant=container)


@numba.njit
def _repeat(function: Any, x: np.ndarray, known: tuple[float, ...]) -> float:
    total = 0.0
    for call in range(_CALLS):
        total += function(x[call % len(x)], *known)[-1]
    return total


def _from_numba(subject: Subject, quick: bool) -> list[Side]:
    x = subject.draw(np.random.default_rng(0), (16, 100)).astype(np.float64)
    function = getattr(fastmle.numba, f"{subject.name}_mle")
    known = tuple(map(float, subject.known.values()))
    return [
        ours(lambda: _repeat(function, x, known)),
        Side(BASELINE, lambda: _CALLS * _BUDGET, self_timed=True, tolerance=None),
    ]


def _numba_cases() -> Iterator[Case]:
    # The plain statistics have no such function, and these three solve an equation.
    closed = fm.families.keys() - {"beta", "gamma", "negative_binomial"}
    for subject in ONE_PASS:
        if subject.name in closed:
            sides = partial(_from_numba, subject)
            yield Case(subject.name, within(BASELINE, 1), sides, shape=(_CALLS, 100))


CONTAINERS = Section(
    "containers", "`estimate` of each column; the baseline is the bare array", _container_cases, 60
)
NUMBA = Section("numba", "Calls from Numba; the baseline is 200 ns a call", _numba_cases, 61)
