"""A covariance as its triangular root, in units that keep every step from overflowing."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .records import PROFILE, Triangle

# A pivot that cancels to this share of its entry is rounding.
_SINGULAR = 1e-13


class Root(NamedTuple):
    """The covariance is R R', where R[i, j] is units[i] * entries[i, j] * factor."""

    units: Sequence[Floats]
    entries: Triangle
    factor: Floats

    def deviations(self, places: Iterable[int]) -> list[Floats]:
        return [self.units[i] * (self._length(i) * self.factor) for i in places]

    def covariances(self, pairs: Iterable[tuple[int, int]]) -> list[Floats]:
        units, factor = self.units, self.factor
        return [(units[i] * factor) * self._product(i, j) * (units[j] * factor) for i, j in pairs]

    def entry(self, i: int, j: int) -> Floats:
        return self.units[i] * (self.entries.get((i, j), 0.0) * self.factor)

    def _length(self, i: int) -> Floats:
        alone = all(row != i or column == i for row, column in self.entries)
        return self.entries[i, i] if alone else np.sqrt(self._product(i, i))

    def _product(self, i: int, j: int) -> Floats:
        entries = self.entries
        shared = [k for k in range(j + 1) if (i, k) in entries and (j, k) in entries]
        return reduce(add, [entries[i, k] * entries[j, k] for k in shared] or [0.0])


def inverse_root(information: Triangle, places: Sequence[int]) -> Triangle:
    """Return the root of the inverse of a block; NaN unless that is positive definite."""
    rest = {key: entry for key, entry in information.items() if set(key) <= set(places)}
    slopes: Triangle = {}
    root: Triangle = {}
    # Each parameter in turn, from the last, is maximized out of those before it.
    for k in reversed(places):
        pivot, least = rest[k, k], 0.0
        if k == 0 and len(places) > 1 and PROFILE in information:
            pivot = information[PROFILE]
        elif pivot is not information[k, k]:
            least = _SINGULAR * abs(information[k, k])
        if not np.all(positive := pivot > least):
            pivot = np.where(positive, pivot, np.nan)
        root[k, k] = 1 / np.sqrt(pivot)
        linked = [i for i in places if i < k and (k, i) in rest]
        for at, i in enumerate(linked):
            slopes[k, i] = -rest[k, i] / pivot
            for j in linked[: at + 1]:
                rest[i, j] = rest.get((i, j), 0.0) + slopes[k, i] * rest[k, j]
    for k in places:
        for j in places:
            terms = [
                slopes[k, i] * root[i, j] for i in places if (k, i) in slopes and (i, j) in root
            ]
            if terms:
                root[k, j] = reduce(add, terms)
    return root
