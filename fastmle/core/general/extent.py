"""Where each sample's observations lie, which decides the cases that need no search."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..domain import Domain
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


def exact_share_of_top(all_terms: Sequence[Terms], extent: Extent) -> Array:
    """Return how much of the weight on each sample's greatest bound is not censored above it."""
    weights = {"exact": np.zeros_like(extent.greatest), "above": np.zeros_like(extent.greatest)}
    for terms in all_terms:
        if terms.kind in weights and not terms.truncation:
            on_top = terms.bounds[0] == np.repeat(extent.greatest, terms.counts)
            own = on_top * (1.0 if terms.weights is None else terms.weights)
            _pool(np.add, weights[terms.kind], terms, own)
    exact, above = weights.values()
    return np.divide(exact, exact + above, out=np.ones_like(exact), where=above > 0)


def thresholds_of(all_terms: Sequence[Terms], count: int, support: Domain) -> Array:
    """Return the three least values at which each sample's likelihood reads the cdf, or inf.

    The outer ends of the truncation say nothing, and are left out.
    """
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    cuts: list[tuple[Terms, Array]] = []
    for terms in all_terms:
        bounds = terms.bounds
        if terms.kind == "exact" and support.whole:
            bounds = (bounds[0] - 1, bounds[0])
        if not terms.truncation:
            cuts += [(terms, bound) for bound in bounds]
            continue
        if terms.kind != "below":
            _pool(np.minimum, low, terms, bounds[0])
        if terms.kind != "above":
            _pool(np.maximum, high, terms, bounds[-1])
    found = np.full((4, count), np.inf)
    found[0] = support.least - 1 if support.whole else -np.inf
    for before, least in pairwise(found):
        for terms, cut in cuts:
            last, first_end, last_end = np.repeat([before, low, high], terms.counts, axis=1)
            fresh = (cut > last) & (cut != first_end) & (cut != last_end)
            _pool(np.minimum, least, terms, np.where(fresh, cut, np.inf))
    return found[1:]
