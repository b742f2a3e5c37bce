"""Tail probabilities as integrals of positive functions, where a closed form would cancel."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..core.functions import Array

DECAY = 40
"""An integrand that has fallen by a factor of exp(DECAY) has nothing more to add."""


@cache
def _rule() -> list[tuple[float, float]]:
    nodes, weights = np.polynomial.legendre.leggauss(36)
    return list(zip((nodes + 1) / 2, weights / 2, strict=True))


def average(smooth: Callable[[float], Array]) -> Array:
    """Return the integral over [0, 1] of a function that falls by no more than about `DECAY`."""
    return np.asarray(sum(weight * smooth(node) for node, weight in _rule()))
