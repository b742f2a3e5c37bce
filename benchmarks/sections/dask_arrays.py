"""A Dask array that is in memory, on the threaded scheduler, against the bare array."""

from collections.abc import Iterator
from functools import partial
from math import ceil

import dask
import dask.array as da
import numpy as np

import fastmle as fm

from ..arrays import matrix
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import BASELINE, within

# Dask's own choice for an array this large is 128 MiB.
_CHUNK_VALUES = 1 << 24
_ROWS = (
    ("gamma", (100_000, 100)),
    ("gamma", (1, 10_000_000)),
    ("gamma", (600_000, 100)),
    ("gamma", (1, 60_000_000)),
    ("weibull", (100_000, 100)),
    ("weibull", (1, 10_000_000)),
)


def _draw(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.standard_exponential(size)


def _sides(family: str, shape: Shape, quick: bool) -> list[Side]:
    x, estimate = matrix(_draw, shape, quick), fm.families[family].estimate
    axis, parts = int(len(x) == 1), max(dask.system.CPU_COUNT, ceil(x.size / _CHUNK_VALUES))
    chunks = {axis: ceil(x.shape[axis] / parts), 1 - axis: -1}
    lazy = da.from_array(x, chunks, name=False).persist()
    return [
        ours(lambda: dask.compute(estimate(lazy), scheduler="threads")[0]),
        Side(BASELINE, lambda: estimate(x)),
    ]


def _cases() -> Iterator[Case]:
    for family, shape in _ROWS:
        yield Case(family, within(BASELINE, 2), partial(_sides, family, shape), shape=shape)


SECTION = Section(
    "dask", "`estimate` of a Dask array, computed; the baseline is the bare array", _cases, 62
)
