"""The first number at which a rising condition holds: every quantile that has no formula."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SIGN = np.uint64(1 << 63)
# From here on every float64 is whole, and neighbours are at least 1 apart.
_SPARSE = np.float64(2**52)
_SKIPPED = _SPARSE.view(np.uint64) - np.uint64(2**52)


def _rank(x: NDArray[Any], whole: bool) -> NDArray[np.uint64]:
    """Number the floats in rising order, or the counts from 1 up."""
    x = x.astype(np.float64) + 0.0
    bits = x.view(np.uint64)
    if whole:
        return np.where(x < _SPARSE, x.astype(np.uint64), bits - _SKIPPED) + np.uint64(1)
    return np.where(x < 0, _SIGN - (bits ^ _SIGN), bits | _SIGN)


def _unrank(rank: NDArray[np.uint64], whole: bool) -> NDArray[np.float64]:
    if whole:
        count = rank - np.uint64(1)
        return np.where(count < _SPARSE, count, (count + _SKIPPED).view(np.float64))
    return np.where(rank < _SIGN, (_SIGN - rank) | _SIGN, rank ^ _SIGN).view(np.float64)


def first_true(
    holds: Callable[..., NDArray[np.bool_]],
    arguments: Sequence[NDArray[np.float64]],
    low: NDArray[Any],
    high: NDArray[Any],
    guess: NDArray[Any],
    whole: bool,
) -> NDArray[np.float64]:
    """Return the least float, or count, from `low` to `high` where `holds(x, *arguments)`.

    Growing steps from a guess that is not NaN, then bisection of the floats themselves: a good
    guess takes a few evaluations, and none takes more than 86.
    """
    one = np.uint64(1)
    below, above = _rank(low, whole) - one, _rank(high, whole)
    guessed = ~np.isnan(guess)
    probe = np.where(guessed, _rank(np.clip(guess, low, high), whole), below + (above - below) // 2)
    step = np.where(guessed, one, _SIGN)
    while (open_ := np.flatnonzero(above - below > 1)).size:
        at = np.clip(probe[open_], below[open_] + one, above[open_] - one)
        true = holds(_unrank(at, whole), *[argument[open_] for argument in arguments])
        above[open_[true]], below[open_[~true]] = at[true], at[~true]
        move = np.minimum(step[open_], (above[open_] - below[open_]) // 2)
        probe[open_] = np.where(true, at - move, at + move)
        step[open_] = np.minimum(step[open_], _SIGN // 8) * 8
    return _unrank(above, whole)
