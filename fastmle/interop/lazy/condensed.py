"""Short weighted samples that give the same answer as ones that are spread over chunks.

Counts condense to a tally. For order statistics, runs of neighbouring values condense to their
means, and passes cut the runs around the wanted ranks finer until they are single values. That also
keeps the sum of the distances from any of those values, which is all that the Laplace needs.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.functions import Array
from ...core.model import Model
from .passes import Chunk, Spread

# Into how many runs a chunk first cuts a window. Each pass doubles it, so that the passes end.
_RUNS = 256
_EVERYTHING = np.array([[-np.inf], [np.inf]])


class Runs(NamedTuple):
    """Stretches of a chunk's sorted values."""

    mean: Array
    weight: Array
    low: Array
    high: Array


_INVALID = Runs(*np.array([[np.nan], [1.0], [np.nan], [np.nan]]))
_NONE = Runs(*np.zeros((4, 0)))


def _read(model: Model[Any], chunk: Chunk, check: bool) -> Iterator[tuple[int, Any, Any]]:
    """Yield each sample's place with its sorted values and their weights; None if invalid."""
    for place, values, weights in chunk.contents(model, check):
        if np.isnan(values).any():
            yield place, None, None
        elif chunk.samples.weights is None:
            yield place, np.sort(values), weights
        else:
            order = np.argsort(values, kind="stable")
            yield place, values[order], weights[order]


def _runs(values: Array, weights: Array, cuts: Any) -> Runs:
    starts = np.union1d([0], cuts).astype(np.intp)
    starts = starts[starts < len(values)]
    if not len(starts):
        return _NONE
    lengths = np.diff(starts, append=len(values))
    low, high, weight = (
        values[starts],
        values[starts + lengths - 1],
        np.add.reduceat(weights, starts),
    )
    with np.errstate(invalid="ignore"):
        above = (values - np.repeat(low, lengths)) * (weights / np.repeat(weight, lengths))
        mean = np.clip(low + np.add.reduceat(above, starts), low, high)
    return Runs(np.where(low == high, low, mean), weight, low, high)


def _tally(model: Model[Any], chunk: Chunk) -> dict[int, Runs]:
    return {
        place: _INVALID if x is None else _runs(x, weights, np.flatnonzero(np.diff(x)) + 1)
        for place, x, weights in _read(model, chunk, True)
    }


def _cut(
    model: Model[Any], windows: dict[int, Array], marks: Array, count: int, chunk: Chunk
) -> dict[int, Runs]:
    """Return runs that end at each mark and each end of a window, and are short inside those."""
    found = {}
    for place, x, weights in _read(model, chunk, count == _RUNS):
        if x is None:
            found[place] = _INVALID
        elif place in windows:
            low, high = windows[place]
            # With a cut at 0, no difference within a run overflows.
            ends = np.concatenate([low, high, marks[place], [-np.inf, 0, np.inf]])
            inside = zip(x.searchsorted(low, "right"), x.searchsorted(high), strict=True)
            cuts = [np.arange(a, b, max((b - a) // count, 1)) for a, b in inside]
            cuts += [x.searchsorted(ends), x.searchsorted(ends, "right")]
            found[place] = _runs(x, weights, np.concatenate(cuts))
    return found


def _pooled(parts: Sequence[dict[int, Runs]], place: int) -> Runs:
    own = [_NONE, *[part[place] for part in parts if place in part]]
    runs = Runs(*map(np.concatenate, zip(*own, strict=True)))
    return _INVALID if np.isnan(runs.mean).any() else runs


def _value_at(values: Array, weights: Array, positions: Array) -> Array:
    order = np.argsort(values)
    places = np.cumsum(weights[order]).searchsorted(positions)
    found: Array = values[order][places.clip(0, len(values) - 1)]
    return found


def _as_matrices(spread: Spread, samples: Sequence[Runs]) -> tuple[Array, Array]:
    values, weights = np.zeros((2, spread.count, max([1, *[len(runs.mean) for runs in samples]])))
    for place, runs in enumerate(samples):
        values[place, : len(runs.mean)], weights[place, : len(runs.mean)] = runs.mean, runs.weight
    shape = *spread.shape, values.shape[1]
    return values.reshape(shape), weights.reshape(shape)


def tallied(spread: Spread) -> tuple[Array, Array]:
    """Return each chunk's distinct values and their weights, with a sample on the last axis."""
    parts = spread.each(_tally, spread.model)
    return _as_matrices(spread, [_pooled(parts, place) for place in range(spread.count)])


def exact_around(
    spread: Spread, positions: Callable[[float], Any], weighted: bool, marks: Sequence[Any] = ()
) -> tuple[Array, Array]:
    """Return values and weights that are exact around `positions(total weight)` in sorted order.

    No run crosses one of the `marks`, each of which is one value or has one for each sample.
    """
    by_sample = np.array([np.broadcast_to(mark, spread.shape).ravel() for mark in marks], float)
    by_sample = by_sample.reshape(len(marks), spread.count).T
    samples, count = [_NONE] * spread.count, _RUNS
    windows = dict.fromkeys(range(spread.count), _EVERYTHING)
    while windows:
        parts = spread.each(_cut, spread.model, windows, by_sample, count)
        for place in list(windows):
            runs = samples[place] = _pooled(parts, place)
            del windows[place]
            if runs is _INVALID or not (total := runs.weight.sum()):
                continue
            # Room for rounding, or for the neighbours that a quantile interpolates between.
            wanted, slack = np.ravel(positions(total)), 1e-9 * total if weighted else 2.5
            low = _value_at(runs.low, runs.weight, wanted - slack)
            high = _value_at(runs.high, runs.weight, wanted + slack)
            coarse = runs.low < runs.high
            lows, highs = runs.low[coarse], runs.high[coarse]
            if any(((highs > a) & (lows < b)).any() for a, b in zip(low, high, strict=True)):
                windows[place] = np.array([low, high])
        count *= 2
    return _as_matrices(spread, samples)
