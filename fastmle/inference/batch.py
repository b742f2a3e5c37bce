"""Between the caller's arrays and the flat cases that the searches work on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats, float_array, unwrap
from ..core.functions import Array
from ..core.general.terms import Index
from ..core.memory import require_memory
from ..core.status import warn
from .landscape import Landscape

# What a profile holds for each of its points, at the least.
_BYTES_A_CASE = 128


class Interval(NamedTuple):
    """The ends of a confidence interval, for each sample."""

    low: Floats
    high: Floats


def against_batch(land: Landscape, given: Mapping[str, ArrayLike]) -> tuple[Any, ...]:
    """Return the index of each sample and the given arrays, broadcast together."""
    arrays = {name: float_array(value, name) for name, value in given.items()}
    try:
        return np.broadcast_arrays(np.arange(len(land.n)).reshape(land.shape), *arrays.values())
    except ValueError:
        shapes = " and ".join(f"{name} of shape {array.shape}" for name, array in arrays.items())
        raise ValueError(
            f"{shapes} cannot be broadcast against the batch of shape {land.shape}; a grid needs "
            "an axis of its own, as in grid[:, None]"
        ) from None


def flat_cases(
    land: Landscape, given: Mapping[str, ArrayLike]
) -> tuple[Index, list[Array], tuple[int, ...]]:
    """Broadcast arrays against the batch; return the samples and the values flat, and the shape."""
    rows, *values = against_batch(land, given)
    require_memory(_BYTES_A_CASE * rows.size, f"working on {rows.size:,} points at once")
    return rows.ravel(), [value.ravel() for value in values], rows.shape


def shaped(values: Array, shape: tuple[int, ...]) -> Floats:
    return unwrap(values.reshape(shape))


def as_interval(ends: Array, floor: Array, shape: tuple[int, ...]) -> Interval:
    """Return the ends in the caller's shape, and warn of those that were not found."""
    ends = np.where(np.isfinite(floor), ends, np.nan)
    if lost := (np.isnan(ends).any(axis=0) & np.isfinite(floor)).sum():
        warn(
            f"{lost} of {len(floor)} intervals have an end that is NaN: on the way to it the "
            "other parameters cease to have a maximum"
        )
    return Interval(shaped(ends[0], shape), shaped(ends[1], shape))
