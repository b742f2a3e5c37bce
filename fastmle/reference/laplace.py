"""Laplace: the median and the mean distance from it."""

import numpy as np

from fastmle.reference._order import median
from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "moments":
        mean, variance = sample.moments()
        loc = known.get("loc", mean)
        return loc, np.sqrt((variance + (mean - loc) ** 2) / 2)
    loc = known["loc"] if "loc" in known else median(sample)
    if "scale" in known:
        require(np.isfinite(sample.sum()), "finite")
        return loc, known["scale"]
    gaps = np.subtract(sample.x, loc[..., None], dtype=np.float64)
    return loc, sample.of(np.abs(gaps, out=gaps)).mean()
