"""Order statistics against NumPy's own, and against its vectorized sort and partition."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import fastmle as fm

from ..arrays import REALS, layouts, matrix
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import NUMPY, faster

ORDERING = "sort or partition"
TARGET = faster(NUMPY, 10) & faster(ORDERING, 2)
_QUARTILES = [0.25, 0.5, 0.75]


def _draw(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.laplace(30, 2, size)


def _median_first(ours: Any, median: np.ndarray) -> bool:
    return np.allclose(ours.loc, median, rtol=1e-6)


def _close(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.allclose(ours, theirs, rtol=1e-6)


def _middle(x: np.ndarray, workers: int | None) -> np.ndarray:
    return fm.stats.order_statistics(x, x.shape[-1] // 2, workers=workers)


_median = partial(np.median, axis=-1)
# Each has fastmle's call, NumPy's, and the check of one against the other.
CALLS: dict[str, tuple[Callable[..., Any], ...]] = {
    "stats.median": (fm.stats.median, _median, _close),
    "stats.quantile": (
        partial(fm.stats.quantile, q=_QUARTILES),
        partial(np.quantile, q=_QUARTILES, axis=-1),
        _close,
    ),
    "stats.order_statistics": (
        _middle,
        partial(np.quantile, q=0.5, axis=-1, method="higher"),
        _close,
    ),
    "laplace": (fm.laplace.estimate, _median, _median_first),
}


def sides(name: str, x: np.ndarray, workers: int | None = None, key: Hashable = None) -> list[Side]:
    """Return the contenders. Calls with one `key` have the same `x`, and share their peers."""
    call, numpy_call, agrees = CALLS[name]
    n = x.shape[-1]
    ranks = [n // 4, n // 2, 3 * n // 4] if name == "stats.quantile" else [n // 2]
    ordering = {"sort": partial(np.sort, x), "partition": partial(np.partition, x, ranks)}
    return [
        ours(partial(call, x, workers=workers)),
        Side(NUMPY, partial(numpy_call, x), agrees=agrees, shared=key and (numpy_call, key)),
        *(
            Side(ORDERING, peer, name=way, tolerance=None, shared=key and (way, len(ranks), key))
            for way, peer in ordering.items()
        ),
    ]


def _sides(name: str, shape: Shape, dtype: str, order: str, quick: bool) -> list[Side]:
    return sides(name, matrix(_draw, shape, quick, dtype, order), key=(shape, dtype, order, quick))


def _cases() -> Iterator[Case]:
    for name, dtype, (shape, order) in product(CALLS, REALS, layouts()):
        build = partial(_sides, name, shape, dtype, order)
        yield Case(name, TARGET, build, shape=shape, dtype=dtype, order=order, data="selection")


SECTION = Section("selection", "Medians, quantiles and Laplace", _cases, rank=19)
