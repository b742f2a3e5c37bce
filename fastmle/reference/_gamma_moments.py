"""For moments that are gamma functions of a shape, and the shapes that give them."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln, zeta

from fastmle.reference._sample import Values

_POWERS = np.arange(2, 28)
_SERIES = zeta(_POWERS) / _POWERS


def bend(c: Values) -> Values:
    """ln Gamma(1 + c) less its tangent at 0."""
    series = c * c * np.polynomial.polynomial.polyval(-c, _SERIES)
    return np.where(abs(c) < 0.25, series, gammaln(1 + c) + np.euler_gamma * c)


def invert(rising: Callable[[Values], Values], target: Values, low: float, high: float) -> Values:
    """Where a rising function meets the target, by bisection; NaN if not between the two ends."""
    below, above = np.full(np.shape(target), low), np.full(np.shape(target), high)
    for _ in range(75):
        middle = (below + above) / 2
        short = rising(middle) < target
        below, above = np.where(short, middle, below), np.where(short, above, middle)
    return np.where((below > low) & (above < high), middle, np.nan)
