"""Pearson's statistic, for counts and for binned data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.functions import Array
from ..core.observations import Observations
from .batch import Batch
from .distribution import Distribution
from .pooled import Pooled
from .rows import distinct, packed, repeated, search, totals

# What a cell should expect: the first of these that leaves the test something to compare.
_LEAST_EXPECTED = np.array([[5.0], [1.0], [0.1], [0.0]])


def _possible_edges(batch: Batch, pooled: Pooled) -> Array:
    if batch.is_censored[0] and batch.are_bins[0]:
        return batch.bin_edges
    if batch.is_censored[0] or not batch.law.family.support.whole:
        raise ValueError(
            "the statistic 'chi2' needs counts, or data in bins that do not overlap; for exact "
            "values of a continuous family, censored on one side or not, use 'ad', 'ks' or 'cvm'"
        )
    # About 2 n^(2/5) equally likely cells, and ever smaller ones towards either end.
    n = batch.sizes[0]
    cells = max(int(2 * n**0.4), 4)
    tails = 0.25 ** np.arange(1, np.log2(n) / 2 + 2) / cells
    edges = pooled.quantiles(np.concatenate([np.arange(1, cells) / cells, tails, 1 - tails]))
    return distinct(np.concatenate([edges - 1, edges], 1))


def _below(pooled: Pooled, edges: Array) -> Array:
    """Return the share up to each edge, which is exactly 1 in the padding."""
    below = np.ones(edges.shape)
    np.copyto(below[:, :-1], pooled.cdf(edges[:, :-1]), where=edges[:, :-1] < np.inf)
    return below


def _merged(below: Array, n: Array, estimated: int) -> Any:
    """Say which edges to keep, so that each cell expects enough of the n values."""
    kept = n * (1 - below.T[:, np.newaxis]) > _LEAST_EXPECTED
    taken = np.zeros(kept.shape[1:])
    for keeps, share in zip(kept, below.T, strict=True):
        keeps &= n * (share - taken) > _LEAST_EXPECTED
        np.copyto(taken, share, where=keeps)
    enough = kept.sum(0) > estimated
    enough[-1] = True
    chosen = kept[:, enough.argmax(0), np.arange(len(n))].T
    # A distribution of one value has no cells to merge, and is refuted by any other value.
    return chosen | ~chosen.any(1, keepdims=True)


class ChiSquared:
    """The statistic in cells that are chosen once for each sample, from its own fit."""

    def __init__(self, batch: Batch, estimated: int) -> None:
        self.places, self.sizes = batch.places, batch.sizes
        self.pooled = Pooled.of(batch.observed_law, batch.seen.weights)
        edges = _possible_edges(batch, self.pooled)
        self.edges = packed(edges, _merged(_below(self.pooled, edges), self.sizes, estimated))

    @np.errstate(all="ignore")
    def __call__(self, law: Distribution, seen: Observations, places: NDArray[np.intp]) -> Array:
        """Measure equally many rows for each of the samples at `places`."""
        rows, reps = np.searchsorted(self.places, places), len(seen.upper) // len(places)
        edges, own, family = self.edges[rows], self.pooled[rows], law.family
        cells = search(edges, seen.upper.reshape(len(rows), -1)).reshape(seen.upper.shape)
        counts = totals(cells, seen.weights if seen.weights.ndim > 1 else None, edges.shape[1])
        designs = own.law.map(lambda each: repeated(each, reps))
        both = zip(family.parameters, designs.params, law.params, strict=True)
        params = tuple(given if name == family.per_value else new for name, given, new in both)
        refitted = Pooled(
            law._replace(params=params, ends=designs.ends), repeated(own.shares, reps)
        )
        masses = np.diff(_below(refitted, repeated(edges, reps)), prepend=0).clip(0)
        expected = self.sizes[rows].repeat(reps)[:, np.newaxis] * masses
        terms = np.where(counts == expected, 0, (counts - expected) ** 2 / expected)
        return np.asarray(terms.sum(1))
