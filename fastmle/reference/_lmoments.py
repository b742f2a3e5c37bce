"""The unbiased sample L-moments, with a weight of 3 counting as three ties."""

import numpy as np

from fastmle.reference._sample import Sample, Values


def lmoments(sample: Sample) -> tuple[Values, Values]:
    """The second L-moment and the L-skewness; NaN for too few values."""
    n = sample.n
    if sample.weights is None:
        x, share = np.sort(sample.x.astype(np.float64, copy=False)), np.arange(1, n) / n
    else:
        x = np.broadcast_to(sample.x, sample.weights.shape)
        order = x.argsort()
        x = np.take_along_axis(x, order, -1).astype(np.float64)
        share = np.take_along_axis(sample.weights, order, -1).cumsum(-1)[..., :-1] / n[..., None]
    gaps = np.diff(x)
    second = np.einsum("...i,...i", gaps, share * (1 - share))
    third = np.einsum("...i,...i", gaps, share * (1 - share) * (2 * share - 1))
    return second * sample.bessel(), np.where(n > 2, third / second * np.divide(n, n - 2), np.nan)
