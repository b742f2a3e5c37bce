"""Ten times the data, both sizes out of cache, in the patterns that upset algorithms."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product
from math import prod
from typing import Any

import numpy as np

import fastmle as fm

from ..arrays import sized
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import BASELINE, within

# Each takes a matrix of values between 0 and 1.
CALLS: dict[str, Callable[[np.ndarray], Any]] = {
    "normal": fm.normal.estimate,
    "gamma": fm.gamma.estimate,
    "uniform": fm.uniform.estimate,
    "stats.median": fm.stats.median,
}

_SHAPES = ((1, 100_000_000), (1_000_000, 100))
_ORDERED = ("sorted", "reversed")
_PATTERNS = {
    "random": lambda rng, size: rng.uniform(0.1, 0.9, size),
    "sorted": lambda rng, size: np.linspace(0.1, 0.9, size),
    "reversed": lambda rng, size: np.linspace(0.9, 0.1, size),
    "constant": lambda rng, size: np.full(size, 0.3),
    "tied": lambda rng, size: rng.integers(1, 5, size) / 5,
}


@lru_cache(2)
def _arrays(pattern: str, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a tenth of the values, and all of them: the tenth ten times over."""
    tenth = _PATTERNS[pattern](np.random.default_rng(0), size // 10)
    return tenth, np.repeat(tenth, 10) if pattern in _ORDERED else np.tile(tenth, 10)


def _sides(call: Callable[..., Any], pattern: str, shape: Shape, quick: bool) -> list[Side]:
    count, n = sized(shape, quick)
    tenth, whole = _arrays(pattern, prod((count, n)))
    tenth = tenth.reshape(max(1, count // 10), -1)
    # Sorted values fall into other rows when they are repeated.
    tolerance = None if pattern in _ORDERED and count > 1 else 1e-4
    return [
        ours(partial(call, whole.reshape(count, n))),
        Side(BASELINE, partial(call, tenth), samples=slice(len(tenth)), tolerance=tolerance),
    ]


def _cases() -> Iterator[Case]:
    for (name, call), pattern, shape in product(CALLS.items(), _PATTERNS, _SHAPES):
        build = partial(_sides, call, pattern, shape)
        labels = {"shape": shape, "dtype": "float64", "order": "C", "variant": pattern}
        yield Case(name, within(BASELINE, 12), build, data=f"{pattern} values", **labels)


SECTION = Section("growth", "Growth, with a tenth of the data as the baseline", _cases, rank=82)
