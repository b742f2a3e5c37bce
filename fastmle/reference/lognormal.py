"""Lognormal: the normal's estimates on ln x, or the moments of x itself."""

import numpy as np

from fastmle.reference import normal
from fastmle.reference._sample import Estimates, Known, Sample, require

_NORMAL_NAMES = {"mu": "loc", "sigma": "scale"}


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    require(sample.x.min() > 0, "positive")
    if method == "mle":
        renamed = {_NORMAL_NAMES[name]: value for name, value in known.items()}
        return normal.estimate(sample.log(), method, renamed)
    if "sigma" in known:
        return np.log(sample.mean()) - known["sigma"] ** 2 / 2, known["sigma"]
    if "mu" in known:
        return known["mu"], np.sqrt(2 * (np.log(sample.mean()) - known["mu"]))
    mean, variance = sample.moments()
    log_variance = np.log1p(variance / mean**2)
    return np.log(mean) - log_variance / 2, np.sqrt(log_variance)
