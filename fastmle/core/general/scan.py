"""More starts for a heavy-tailed family of location and scale, whose likelihood has many peaks."""

import numpy as np

from ..functions import Array
from .objective import BATCH, Objective
from .solution import Box, Mask
from .starts import stand_ins, widths
from .terms import Index

FEW_VALUES = 16
"""In a sample this short, censoring or truncation often makes a second peak."""
_LADDER = np.linspace(-1, 1, 25)[:, None]


def _values(objective: Objective, rows: Index, most: int) -> Array:
    """Return evenly ranked values of the data, (places, samples), in rising order."""
    data = stand_ins(objective, rows)
    values = np.sort(np.where(data.weights > 0, data.values, np.nan), axis=1)
    counts, tried = (data.weights > 0).sum(axis=1), min(values.shape[1], most)
    return np.take_along_axis(values, np.arange(tried) * counts[:, None] // tried, axis=1).T


def _limits(objective: Objective, rows: Index) -> Array:
    """Return some ends of the truncation ranges, (places, samples), padded with NaN."""
    tried, found = min(int(widths(objective, rows).max()), 32), []
    for terms in objective.terms:
        if terms.truncation:
            counts = terms.counts[rows]
            at = terms.offsets[rows] + np.arange(tried)[:, None] * counts // tried
            found += [np.where(counts, each.take(at, mode="clip"), np.nan) for each in terms.bounds]
    return np.vstack(found)


def _distinct(values: Array) -> Array:
    """Return each column's values once, in rising order and padded with NaN."""
    values = np.sort(values, axis=0)
    values[1:][values[1:] == values[:-1]] = np.nan
    return np.sort(values, axis=0)


def _logliks(objective: Objective, rows: Index, start: Array, places: Array) -> Array:
    """Return the log-likelihood with `loc` at each place; -inf if it or the scale is NaN."""
    logliks = np.full(places.shape, -np.inf)
    ranks, owners = np.nonzero(~np.isnan(places + start[-1]))
    step = max(BATCH // int(widths(objective, rows).max()), 1)
    for first in range(0, len(ranks), step):
        at = ranks[first : first + step], owners[first : first + step]
        points = start[:, at[1]]
        points[-2] = places[at]
        logliks[at] = objective.evaluate(points, rows[at[1]], (), workers=objective.workers).value
    return logliks


def _likeliest(start: Array, places: Array, logliks: Array, count: int) -> list[Array]:
    order = np.argsort(-logliks, axis=0, kind="stable")[:count]
    chosen = np.take_along_axis(np.where(logliks > -np.inf, places, np.nan), order, axis=0)
    return [np.vstack([start[:-2], place, start[-1]]) for place in chosen]


def starts_on_values(objective: Objective, rows: Index, box: Box, start: Array) -> list[Array]:
    """Return the likeliest few starts among those with `loc` on a value of the data, or NaN."""
    places = _distinct(np.clip(_values(objective, rows, 128), box.low[-2], box.high[-2]))
    return _likeliest(start, places, _logliks(objective, rows, start, places), 6)


def wants_grid(objective: Objective, rows: Index, box: Box) -> Mask:
    """Say where truncation is likely to add peaks. A free scale smooths those of many values."""
    ranges = sum(terms.counts[rows] for terms in objective.terms if terms.truncation)
    few = objective.lengths[rows] <= np.where(np.greater(ranges, 1), 64, FEW_VALUES)
    wanted: Mask = objective.extent.truncated[rows] & (few | (box.high[-1] < np.inf))
    return wanted


def starts_on_grid(objective: Objective, rows: Index, box: Box, start: Array) -> list[Array]:
    """Return, for each of a few scales, the highest peaks along `loc`, or NaN.

    Truncation makes peaks where there is no data too: between its ranges, and far outside them.
    """
    values = _values(objective, rows, 32)
    centre, marks = values[len(values) // 2], np.vstack([values, _limits(objective, rows)])
    spread = np.sort(abs(values - centre), axis=0)[len(values) // 2]
    unit = np.where(spread > 0, spread, start[-1])
    steps = _distinct(np.arcsinh((marks - centre) / unit))
    ladder = _LADDER * (np.nanmax(abs(steps), axis=0) + 3)
    between = centre + unit * np.sinh(np.vstack([ladder, steps[1:] / 2 + steps[:-1] / 2]))
    places = _distinct(np.clip(np.vstack([marks, between]), box.low[-2], box.high[-2]))

    scales = unit * np.array([[1 / 16], [1 / 4], [1], [4], [16]])
    scales[0] = np.where(box.low[-1] > 0, box.low[-1], scales[0])
    scales[-1] = np.where(box.high[-1] < np.inf, box.high[-1], scales[-1])
    starts = []
    for scale in _distinct(np.clip(scales, box.low[-1], box.high[-1])):
        if not np.isnan(scale).all():
            own = np.vstack([start[:-1], scale])
            logliks = _logliks(objective, rows, own, places)
            beside = np.pad(logliks, [(1, 1), (0, 0)], constant_values=-np.inf)
            logliks[logliks < np.maximum(beside[:-2], beside[2:])] = -np.inf
            likeliest = _likeliest(own, places, logliks, 6)
            # A scale that is free to grow merges the lesser peaks.
            starts += likeliest[:3]
            starts += [np.where(box.high[-1] < np.inf, each, np.nan) for each in likeliest[3:]]
    return starts
