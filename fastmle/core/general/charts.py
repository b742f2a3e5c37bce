"""Coordinates in which a range has no ends: the logarithm, the logit, or the number itself."""

import numpy as np

from ..arrays import Floats
from ..domain import Domain


def moved(domain: Domain, x: Floats, step: Floats, unit: Floats = 1.0) -> Floats:
    """Return x after a step. Only on the whole line is the step measured in `unit`."""
    if domain.low == -np.inf:
        return x + step * unit
    grown = x * np.exp(step)
    return grown if domain.high == np.inf else np.where(step == 0, x, grown / ((1 - x) + grown))


def distance(domain: Domain, x: Floats, to: Floats, unit: Floats = 1.0) -> Floats:
    """Return the step that leads from x to another number."""
    if domain.low == -np.inf:
        return (to - x) / unit
    step = np.where(abs(to - x) < x / 2, np.log1p((to - x) / x), np.log(to) - np.log(x))
    return step if domain.high == np.inf else step - np.log1p((x - to) / (1 - x))


def curl(domain: Domain, x: Floats) -> Floats:
    """Return what the gradient is multiplied by, to add to a second derivative in the chart."""
    return 0.0 if domain.low == -np.inf else 1.0 if domain.high == np.inf else 1 - 2 * x
