"""Wald intervals, on a line that the parameter's range is stretched onto."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from ..arrays import Floats


class Link(NamedTuple):
    """The identity, the logarithm of the distance to a lone end, or the logit between two."""

    low: float = -inf
    high: float = inf

    def unit(self, value: Floats) -> Floats:
        """Return how fast a value changes along the line."""
        low, high = self
        if high == inf:
            return 1.0 if low == -inf else value - low
        return high - value if low == -inf else (value - low) * ((high - value) / (high - low))

    def moved(self, value: Floats, step: Floats) -> Floats:
        low, high = self
        if high == inf:
            return value + step if low == -inf else low + (value - low) * np.exp(step)
        if low == -inf:
            return high - (high - value) * np.exp(-step)
        return low + (high - low) / (1 + (high - value) / (value - low) * np.exp(-step))


class Reciprocal(Link):
    """The line of -1 / value, for a positive parameter that can be infinite."""

    def unit(self, value: Floats) -> Floats:
        return value * value

    def moved(self, value: Floats, step: Floats) -> Floats:
        return 1 / np.maximum(1 / value - step, 0)


def once_each(function: Callable[..., Floats], *arguments: Floats) -> Floats:
    """Return a costly function of counts, which a batch mostly repeats."""
    if not any(map(np.ndim, arguments)):
        return function(*arguments)
    columns = np.broadcast_arrays(*arguments)
    order = np.lexsort([c for c, given in zip(columns, arguments, strict=True) if np.ndim(given)])
    rows = np.array([column[order] for column in columns])
    first = np.append(True, (rows[:, 1:] != rows[:, :-1]).any(axis=0))
    places = np.empty_like(order)
    places[order] = np.cumsum(first) - 1
    return np.asarray(function(*rows[:, first]))[..., places]


def critical_value(n: Floats, lost: int, alpha: float) -> Floats:
    """Return how many standard errors an interval reaches, when `lost` others are estimated too.

    It is the number that makes the interval of a normal mean exact.
    """
    from scipy import special

    if not lost:
        return -special.ndtri(alpha / 2)
    return once_each(lambda n: -special.stdtrit(n - lost, alpha / 2) * np.sqrt(n / (n - lost)), n)
