"""Sizes, layouts and instruction sets that nothing is tuned to: a seeded part of their cross.

Each family and statistic meets every size with one thread and with all. Its layouts and
instruction sets are dealt out evenly over those rows, in an order that its name seeds.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from zlib import crc32

import numpy as np

from fastmle import kernels

from ..arrays import Draw, sized
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import NUMPY, Target, faster
from ..peers.floor import floors
from ..subjects import ITERATIVE, ONE_PASS, Subject, drawing
from ..truths import EXTREMES
from . import one_pass, selection

_SIZES = (2, 3, 7, 33, 257, 100_003)
_LAYOUTS = ("plain", "strided", "transposed", "3-D", "float32", "integers", "extreme")
_PLANES = 2
# The most values, and the most samples, of a row.
_ONE_PASS, _ITERATIVE, _SEARCH = (10_000_000, 500_000), (400_012, 2_000), (200_006, 200)
# NumPy takes a millisecond for each tiny sample of these.
_SEARCHED = ("student_t", "gev", "generalized_pareto")
# Drawing costs more than the rest of a row, so longer arrays repeat this prime number of values.
_PERIOD = 1_000_003
# In tiny or extreme samples the peers' plain formulas cancel, and their grids miss a shallow peak.
_LOOSELY = {"tolerance": 1e-4, "exceptions": 0.01}

Sides = Callable[[np.ndarray, int | None], list[Side]]


@lru_cache(4)
def _pool(draw: Draw, size: int) -> np.ndarray:
    return draw(np.random.default_rng(0), size)


def _array(name: str, draw: Draw, layout: str, shape: Shape) -> np.ndarray:
    """Return samples along the last axis, however they lie in memory."""
    count, n = shape
    if layout == "extreme" and name in EXTREMES:
        draw = drawing(name, extreme=True)
    values = _pool(draw, _PERIOD if count * n > _ITERATIVE[0] else count * n)
    match layout:
        case "strided":
            wide = np.zeros((count, 2 * n), values.dtype)
            wide[:, ::2] = np.resize(values, shape)
            return wide[:, ::2]
        case "transposed":
            return np.resize(values, (n, count)).T
        case "3-D":
            return np.resize(values, (_PLANES, n, count // _PLANES)).swapaxes(1, 2)
        case "float32":
            values = values.astype(np.float32)
        case "integers":
            whole = np.ceil(1e4 * values).clip(-2e9, 2e9) if values.dtype == float else values
            values = whole.astype(np.int32)
        case "extreme" if name not in EXTREMES:
            # All but centred, so that the sum cancels.
            x = np.resize(values, shape)
            if name == "stats.mean_log":
                return x / (np.exp(np.log(x).mean(-1, keepdims=True) - 1e-8))
            return x - (x.mean(-1, keepdims=True) - 1e-8)
    return np.resize(values, shape)


def _one_pass(subject: Subject, x: np.ndarray, workers: int | None) -> list[Side]:
    sides = [
        ours(subject.estimate(x, workers=workers)),
        Side(NUMPY, subject.numpy(x), **_LOOSELY),
        *floors(x, subject.outputs, workers),
    ]
    if workers is None:
        sides.append(replace(one_pass.numba_loop(subject, x), **_LOOSELY))
    return sides


def _iterative(subject: Subject, x: np.ndarray, workers: int | None) -> list[Side]:
    numpy = Side(NUMPY, subject.numpy(x), **_LOOSELY)
    return [ours(subject.estimate(x, workers=workers)), numpy]


def _deal(rng: np.random.Generator, levels: Sequence[str], count: int) -> list[str]:
    return rng.permutation(np.resize(rng.permutation(levels), count)).tolist()


def _rows(
    subject: Subject, sides: Sides, limits: tuple[int, int], target: Target, alone: Target
) -> Iterator[Case]:
    def build(layout: str, shape: Shape, workers: int | None, quick: bool) -> list[Side]:
        return sides(_array(subject.name, subject.draw, layout, sized(shape, quick)), workers)

    rng = np.random.default_rng(crc32(f"{subject.name}{subject.variant}".encode()))
    # No whole number lies inside the beta's support.
    layouts = [each for each in _LAYOUTS if (subject.name, each) != ("beta", "integers")]
    slots = list(product(_SIZES, (None, 1)))
    dealt = (_deal(rng, levels, len(slots)) for levels in (layouts, kernels.available()))
    for (n, workers), layout, simd in zip(slots, *dealt, strict=True):
        shape = min(limits[0] // n, limits[1]) // _PLANES * _PLANES, n
        yield Case(
            subject.name,
            alone if workers else target,
            partial(build, layout, shape, workers),
            shape=shape,
            variant=subject.variant,
            kind=layout,
            workers=workers,
            simd=simd,
        )


def _cases() -> Iterator[Case]:
    for subject in ONE_PASS:
        sides = partial(_one_pass, subject)
        yield from _rows(subject, sides, _ONE_PASS, one_pass.TARGET, one_pass.TARGET_ALONE)
    for name in selection.CALLS:
        alone = faster(NUMPY, 5) & faster(selection.ORDERING, 1)
        subject = Subject(name, drawing("laplace"))
        yield from _rows(
            subject, partial(selection.sides, name), _ONE_PASS, selection.TARGET, alone
        )
    for subject in ITERATIVE:
        sides = partial(_iterative, subject)
        limits = _SEARCH if subject.name in _SEARCHED else _ITERATIVE
        yield from _rows(subject, sides, limits, faster(NUMPY, 10), faster(NUMPY, 5))


SECTION = Section(
    "spread",
    "Odd sizes and layouts, on each instruction set",
    _cases,
    rank=23,
    summaries=("n", "kind", "simd", "threads"),
)
