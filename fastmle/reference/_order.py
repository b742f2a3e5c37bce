"""Order statistics of weighted samples."""

from collections.abc import Sequence

import numpy as np

from fastmle.reference._sample import Sample, Values


def cuts(sample: Sample, shares: Sequence[float]) -> tuple[Values, Values]:
    """The least and the greatest value that cuts off each share of the weight, shares leading."""
    if sample.weights is None:
        places = np.multiply(shares, sample.n)
        ranks = np.array([np.ceil(places) - 1, np.floor(places)], int).clip(0, sample.n - 1)
        low, high = np.moveaxis(np.sort(sample.x)[..., ranks], (-2, -1), (0, 1)).astype(np.float64)
        return low, high
    x, weights = np.broadcast_arrays(sample.x, sample.weights)
    order = x.argsort()
    x, passed = np.take_along_axis(x, order, -1), np.take_along_axis(weights, order, -1).cumsum(-1)
    places = np.multiply.outer(shares, passed[..., -1:])
    found = [(passed < places * (1 - 1e-14)).sum(-1), (passed <= places * (1 + 1e-14)).sum(-1)]
    ranks = np.minimum(found, x.shape[-1] - 1)[..., None]
    low, high = np.take_along_axis(x[None, None], ranks, -1)[..., 0].astype(np.float64)
    return low, high


def median(sample: Sample) -> Values:
    low, high = cuts(sample, [0.5])
    return (low[0] + high[0]) / 2
