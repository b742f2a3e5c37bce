"""Where each sample's observations lie, which decides the cases that need no search."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..functions import Array
from .solution import Mask
from .terms import Terms


class Extent(NamedTuple):
    """One entry for each sample. Only `truncated` is about the truncation."""

    least: Array
    """With `greatest`, the range of the finite bounds."""
    greatest: Array
    inner: Mask
    """Whether a bound lies strictly between those."""
    most_lower: Array
    least_upper: Array
    exact: Array
    """How many terms are exact values."""
    truncated: Mask


def _pool(operation: np.ufunc, totals: Any, terms: Terms, values: Any) -> None:
    some = terms.counts > 0
    totals[some] = operation(totals[some], operation.reduceat(values, terms.offsets[some]))


def extent_of(all_terms: Sequence[Terms], count: int) -> Extent:
    """Return the extent of `count` samples."""
    least, greatest, least_upper, most_lower = np.full((count, 4), [np.inf, -np.inf] * 2).T.copy()
    (inner, truncated), exact = np.zeros((2, count), bool), np.zeros(count)
    for terms in all_terms:
        if terms.truncation:
            truncated |= terms.counts > 0
            continue
        _pool(np.minimum, least, terms, terms.bounds[0])
        _pool(np.maximum, greatest, terms, terms.bounds[-1])
        if terms.kind != "below":
            _pool(np.maximum, most_lower, terms, terms.bounds[0])
        if terms.kind != "above":
            _pool(np.minimum, least_upper, terms, terms.bounds[-1])
        exact += terms.counts * (terms.kind == "exact")
    for terms in all_terms:
        for bound in () if terms.truncation or terms.kind == "exact" else terms.bounds:
            low, high = np.repeat(least, terms.counts), np.repeat(greatest, terms.counts)
            _pool(np.logical_or, inner, terms, (low < bound) & (bound < high))
    return Extent(least, greatest, inner, most_lower, least_upper, exact, truncated)
