"""Log-logistic: the logistic's estimate on the logarithms."""

import numpy as np

from fastmle.reference import logistic
from fastmle.reference._gamma_moments import bend, invert
from fastmle.reference._location_scale import shape_scale
from fastmle.reference._sample import Estimates, Known, Sample, Values, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "mle":
        return shape_scale(logistic.line, sample, known)
    require(sample.x.min() > 0, "positive")
    mean, variance = sample.moments()
    if "shape" in known:
        c = np.where(known["shape"] > 1, 1 / known["shape"], np.nan)
    elif "scale" in known:
        level = np.log(mean / known["scale"])
        c = np.where(level == 0, 0.0, invert(_log_mean, level, 0.0, 1.0))
    else:
        level = np.log1p(variance / mean**2)
        c = invert(lambda c: _log_mean(2 * c) - 2 * _log_mean(c), level, 0.0, 0.5)
        c = np.where(level == 0, 0.0, c)
    return 1 / c, mean * np.sinc(c)


def _log_mean(c: Values) -> Values:
    return bend(c) + bend(-c)
