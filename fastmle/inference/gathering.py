"""Chosen samples, in any order and with repeats, as matrices that can be fitted again."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.censored import Censored, Data
from ..core.functions import Array
from ..core.general.terms import Index
from ..core.groups import GroupedSamples
from ..core.layout import Samples
from ..core.options import Options

# How many values go into one matrix.
_MOST_VALUES = 1 << 21


def gathered(samples: Samples, rows: Index) -> Iterator[tuple[Index, Data, Options, Array]]:
    """Yield (places in `rows`, x, options, trials) until all the rows are given."""
    lengths = samples.lengths(rows)
    # Groups within a factor of two share a matrix, padded with weights of 0.
    classes = np.frexp(lengths)[1]
    for each in np.unique(classes):
        places = np.flatnonzero(classes == each)
        height = max(1, _MOST_VALUES // max(1, lengths[places].max()))
        for start in range(0, len(places), height):
            part = places[start : start + height]
            yield part, *_matrix(samples, rows[part], lengths[part, None])


def _matrix(samples: Samples, rows: Index, lengths: Index) -> tuple[Data, Options, Array]:
    shape, ragged = (len(rows), lengths.max()), lengths.min() < lengths.max()

    def take(array: NDArray[Any]) -> NDArray[Any]:
        if not any(array.strides):
            return np.broadcast_to(array.flat[0], shape)
        if ragged and isinstance(samples, GroupedSamples):
            return samples.pick(rows, np.minimum(np.arange(shape[1]), lengths - 1), array)
        if len(rows) == 1 and not isinstance(samples, GroupedSamples):
            # A long sample is read where it lies.
            lined = array.transpose(*samples.kept, *samples.axes)
            return lined[np.unravel_index(rows[0], samples.grid.shape)].reshape(shape)
        return np.broadcast_to(samples.rows(array, rows if np.ptp(rows) else rows[:1]), shape)

    seen, given = samples.observations(take), samples.options
    weights = np.where(np.arange(shape[1]) < lengths, seen.weights, 0) if ragged else seen.weights
    plain = not any(weights.strides) and weights.flat[0] == 1
    x: Data = seen.lower
    if "partner" in samples.bounds:
        x = Censored(x if plain else np.where(weights > 0, seen.lower, np.nan), seen.upper)
    options = Options(
        axis=-1,
        errors="mark",
        workers=given.workers,
        weights=None if plain else weights,
        truncated=None if given.truncated is None else (seen.low, seen.high),
    )
    return x, options, seen.trials if samples.trials is None else np.nan_to_num(seen.trials)
