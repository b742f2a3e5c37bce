"""Rayleigh: the root mean square, or the mean."""

import numpy as np

from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    require(sample.x.min() > 0, "positive")
    if method == "moments":
        return (sample.mean() * np.sqrt(2 / np.pi),)
    square = sample.sum_of_squares() / sample.n
    require(np.isfinite(square), "finite")
    return (np.sqrt(square / 2),)
