"""How each row of observations is censored."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.functions import Array
from ..core.observations import Observations
from .rows import distinct, starts_of_runs


def open_sides(seen: Observations) -> NDArray[np.int_]:
    """Return 1 where all the censoring is on the right, -1 on the left, and otherwise 0."""
    lower, upper, low, high, *_ = seen
    exact = lower == upper
    right, left = (exact | (upper >= high)).all(-1), (exact | (lower <= low)).all(-1)
    return np.where(right, 1, -1 * left)


def are_bins(seen: Observations, whole: bool) -> Any:
    """Say which rows have no two observations that overlap in part, and no exact real values."""
    order = seen.lower.argsort()
    starts, stops = (np.take_along_axis(end, order, 1) for end in (seen.lower - whole, seen.upper))
    overlap = starts_of_runs(starts, stops)[:, 1:] & (starts[:, 1:] < stops[:, :-1])
    return (whole | (starts < stops).all(1)) & ~overlap.any(1)


def bin_edges(seen: Observations, whole: bool) -> Array:
    """Return the upper ends of all the bins and gaps but the last, padded with infinities."""
    edges = np.concatenate([seen.lower - whole, seen.upper], 1)
    return distinct(edges, (edges > seen.low[:, :1] - whole) & (edges < seen.high[:, :1]))
