"""The shapes and layouts of the benchmark, and seeded data to fill them."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import prod

import numpy as np

from .harness.cases import Shape

Draw = Callable[[np.random.Generator, int], np.ndarray]

SHAPES = ((1, 20_000_000), (2_000, 10_000), (200_000, 100), (2_000_000, 10))
REALS = ("float64", "float32")
COUNTS = (*REALS, "int64", "int32")
BINARY = (*COUNTS, "bool")
_QUICK_SHARE = 500


def layouts() -> Iterator[tuple[Shape, str]]:
    """Yield each shape in each order. One sample lies the same way in both."""
    for shape in SHAPES:
        for order in "CF" if shape[0] > 1 else "C":
            yield shape, order


def sized(shape: Shape, quick: bool) -> Shape:
    """Return the shape, or for a quick run one with fewer samples or one shorter sample."""
    count, n = shape
    if not quick:
        return shape
    return (1, n // _QUICK_SHARE) if count == 1 else (max(2, count // _QUICK_SHARE), n)


def matrix(
    draw: Draw, shape: Shape, quick: bool, dtype: str = "float64", order: str = "C"
) -> np.ndarray:
    """Return independent draws, one sample a row. Shapes of one size are views of one array."""
    shape = sized(shape, quick)
    return _typed(draw, prod(shape), dtype).reshape(shape, order=order)


# Each cache holds the few arrays that neighbouring cases use, in their full and quick sizes.
@lru_cache(8)
def _drawn(draw: Draw, size: int) -> np.ndarray:
    return draw(np.random.default_rng(0), size)


@lru_cache(10)
def _typed(draw: Draw, size: int, dtype: str) -> np.ndarray:
    return _drawn(draw, size).astype(dtype, copy=False)
