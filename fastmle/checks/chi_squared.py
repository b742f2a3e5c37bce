"""Pearson's statistic, for counts and for binned data."""

import numpy as np

from ..core.functions import Array
from ..core.observations import Observations
from .distribution import Distribution
from .sample import Sample

# What a cell should expect: the first of these that leaves the test something to compare.
_LEAST_EXPECTED = (5.0, 1.0, 0.1, 0.0)


def _possible_edges(sample: Sample) -> Array:
    if sample.is_censored and sample.bin_edges is not None:
        return sample.bin_edges
    if sample.is_censored or not sample.family.support.whole:
        raise ValueError(
            "the statistic 'chi2' needs counts, or data in bins that do not overlap; for exact "
            "values of a continuous family, censored on one side or not, use 'ad', 'ks' or 'cvm'"
        )
    # About 2 n^(2/5) equally likely cells, and ever smaller ones towards either end.
    cells = max(int(2 * sample.n**0.4), 4)
    tails = 0.25 ** np.arange(1, np.log2(sample.n) / 2 + 2) / cells
    edges = sample.pooled_quantiles(np.concatenate([np.arange(1, cells) / cells, tails, 1 - tails]))
    return np.union1d(edges - 1, edges)


def _merged(below: list[float], n: float, least: float) -> list[int]:
    """Return the edges to keep, so that each cell expects more than `least` of n values."""
    kept, taken = [], 0.0
    for place, share in enumerate(below):
        if n * min(share - taken, 1 - share) > least:
            kept.append(place)
            taken = share
    return kept


class ChiSquared:
    """The statistic in cells that are chosen once, from the sample's own fit."""

    def __init__(self, sample: Sample, estimated: int) -> None:
        edges = _possible_edges(sample)
        below = sample.pooled_cdf(sample.law, edges).tolist()
        for least in _LEAST_EXPECTED:
            if len(kept := _merged(below, sample.n, least)) > estimated:
                break
        # A distribution of one value has no cells to merge, and is refuted by any other value.
        self.edges = edges[kept] if kept else edges

    @np.errstate(all="ignore")
    def __call__(self, law: Distribution, seen: Observations, model: Sample) -> Array:
        cells = len(self.edges) + 1
        places, weights = np.broadcast_arrays(np.searchsorted(self.edges, seen.upper), seen.weights)
        places = places + cells * np.arange(len(places))[:, np.newaxis]
        counts = np.bincount(places.ravel(), weights.ravel(), len(places) * cells).reshape(
            -1, cells
        )
        expected = model.n * np.diff(model.pooled_cdf(law, self.edges), prepend=0, append=1).clip(0)
        terms = np.where(counts == expected, 0, (counts - expected) ** 2 / expected)
        return np.asarray(terms.sum(1))
