"""Normal: the mean and the root mean square about it."""

import numpy as np

from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if "scale" in known:
        return sample.mean(), known["scale"]
    if "loc" in known:
        squares = sample.sum_of_squares(known["loc"])
        require(np.isfinite(squares), "finite")
        return known["loc"], np.sqrt(squares / sample.n)
    mean, variance = sample.moments()
    if method == "bessel":
        variance = variance * sample.bessel()
        mean = np.where(np.isnan(variance), np.nan, mean)
    return mean, np.sqrt(variance)
