"""Generalized Pareto: Newton's method from the shape that the moments give."""

import numpy as np

from fastmle.reference._extremes import maximize
from fastmle.reference._lmoments import lmoments
from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    require(sample.x.min() >= 0, "at least 0")
    mean, variance = sample.moments()
    if "shape" in known:
        shape = known["shape"]
    elif "scale" in known:
        shape = 1 - known["scale"] / mean
    elif method == "lmoments":
        shape = np.minimum(2 - mean / lmoments(sample)[0], 1)
    else:
        shape = (1 - mean**2 / variance) / 2
    if method == "mle":
        shape, _, scale = maximize(sample, {**known, "loc": 0.0}, False, np.clip(shape, -0.5, 1))
        return shape, scale
    shape = np.where(np.isfinite(shape) & ((shape < 1) | ("shape" not in known)), shape, np.nan)
    return shape, mean * (1 - shape)
