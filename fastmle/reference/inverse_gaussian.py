"""Inverse Gaussian: the mean, and the mean of reciprocals."""

import numpy as np

from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    require(sample.x.min() > 0, "positive")
    if "shape" in known:
        return sample.mean(), known["shape"]
    if method == "moments":
        average, variance = sample.moments()
        mean = known.get("mean", average)
        return mean, mean**3 / (variance + (average - mean) ** 2)
    average = sample.mean()
    mean = known.get("mean", average)
    gap = sample.of(np.reciprocal(sample.x, dtype=np.float64)).mean() - 1 / average
    gap = sample.zero_if_constant(gap, noise=1e-10 / average)
    return mean, 1 / (gap + (average / mean - 1) ** 2 / average)
