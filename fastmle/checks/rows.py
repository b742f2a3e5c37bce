"""NumPy's operations on one array, for every row of a matrix at once.

Rows of different lengths are padded with infinities.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.functions import Array


def search(ordered: Array, x: Array, side: Literal["left", "right"] = "left") -> NDArray[np.intp]:
    """Return `searchsorted` of each row of x in its own row of `ordered`."""
    if len(ordered) == 1:
        return np.searchsorted(ordered[0], x, side)
    passes, left = np.less if side == "left" else np.less_equal, ordered.shape[1]
    starts, flat = left * np.arange(len(x))[:, np.newaxis], ordered.ravel()
    places = np.repeat(starts, x.shape[1], 1)
    while half := left // 2:
        places += half * passes(flat[half:].take(places), x)
        left -= half
    found: NDArray[np.intp] = places + passes(flat.take(places), x) - starts
    return found


def packed(values: Array, kept: Any) -> Array:
    """Return the `kept` values in rising order, with at least one infinity after them."""
    ordered = np.full((len(values), values.shape[1] + 1), np.inf)
    np.copyto(ordered[:, :-1], values, where=kept)
    ordered.sort()
    return ordered[:, : np.isfinite(ordered).sum(1).max() + 1]


def starts_of_runs(*ordered: Array) -> NDArray[np.bool_]:
    """Say where any of these matrices has another value than in the column before."""
    starts = np.ones(ordered[0].shape, bool)
    starts[:, 1:] = np.any([each[:, 1:] != each[:, :-1] for each in ordered], axis=0)
    return starts


def distinct(values: Array, kept: Any = True) -> Array:
    """As `packed`, with each value once."""
    ordered = packed(values, kept)
    return packed(ordered, starts_of_runs(ordered))


def totals(places: NDArray[np.intp], weights: Array | None, width: int) -> Array:
    """Return `bincount` of each row."""
    flat = (places + width * np.arange(len(places))[:, np.newaxis]).ravel()
    each = None if weights is None else np.broadcast_to(weights, places.shape).ravel()
    return np.asarray(np.bincount(flat, each, len(places) * width), np.float64).reshape(-1, width)


def differs(values: Array, first: Any) -> NDArray[np.bool_]:
    """Say which rows have another value than `first`."""
    found: NDArray[np.bool_] = (values != first).any(1)
    return found


def narrowed(values: Array) -> Array:
    """Return just the first column if no row has another value."""
    first = values[:, :1]
    return values if values.strides[1] and differs(values, first).any() else first


def repeated(values: Array, times: int) -> Array:
    """Return each row so many times; a lone one without a copy."""
    if len(values) == 1:
        return np.broadcast_to(values, (times, values.shape[1]))
    return values.repeat(times, 0)
