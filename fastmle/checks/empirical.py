"""Estimates of a distribution that assume no family."""

import numpy as np
from numpy.typing import NDArray

from ..core.functions import Array

_EM_STEPS = 500


def tally(values: Array, weights: Array | None) -> tuple[Array, Array]:
    """Return the distinct values in rising order, and the total weight of each."""
    if weights is None:
        distinct, counts = np.unique(values, return_counts=True)
        return distinct, counts.astype(np.float64)
    distinct, kinds = np.unique(values, return_inverse=True)
    return distinct, np.asarray(np.bincount(kinds, weights, len(distinct)), np.float64)


def hazards(
    times: Array, events: NDArray[np.bool_], weights: Array | None, entries: Array | None
) -> tuple[Array, Array]:
    """Return the times of `events`, and the share of those at risk that has one at each.

    A unit is at risk from its entry to its time, both included. These are Kaplan and Meier's.
    """
    when, count = tally(times[events], None if weights is None else weights[events])

    def weight_after(values: Array, own: Array | None, *, including: bool) -> Array:
        distinct, totals = tally(values, own)
        later = np.append(totals[::-1].cumsum()[::-1], 0.0)
        return later[np.searchsorted(distinct, when, "left" if including else "right")]

    others = weight_after(
        times[~events], None if weights is None else weights[~events], including=True
    )
    at_risk = count[::-1].cumsum()[::-1] + others
    if entries is not None:
        at_risk -= weight_after(np.minimum(entries, times), weights, including=False)
    return when, count / np.maximum(at_risk, count)


def turnbull(first: NDArray[np.intp], last: NDArray[np.intp], weights: Array, cells: int) -> Array:
    """Return the most likely mass of each cell, for values in the cells from `first` to `last`."""
    totals = np.bincount(first * cells + last, weights)
    pairs = np.flatnonzero(totals)
    starts, stops, shares = pairs // cells, pairs % cells + 1, totals[pairs] / totals.sum()
    masses = np.full(cells, 1 / cells)
    for _ in range(_EM_STEPS):
        below = np.append(0.0, masses.cumsum())
        claims = shares / np.maximum(below[stops] - below[starts], 1e-12 * shares)
        steps = np.bincount(starts, claims, cells + 1) - np.bincount(stops, claims, cells + 1)
        masses *= np.maximum(steps.cumsum()[:-1], 0)
    return np.asarray(masses / masses.sum())
