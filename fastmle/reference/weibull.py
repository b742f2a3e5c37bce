"""Weibull: the Gumbel's estimate on minus the logarithms."""

import numpy as np
from scipy.special import gamma, gammaln

from fastmle.reference import gumbel
from fastmle.reference._gamma_moments import bend, invert
from fastmle.reference._location_scale import shape_scale
from fastmle.reference._sample import Estimates, Known, Sample, Values, require

# Gamma(1 + c) is least here.
_TURN = 0.46163214496836236


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "mle":
        return shape_scale(gumbel.line, sample, known)
    require(sample.x.min() > 0, "positive")
    mean, variance = sample.moments()
    variation = np.log1p(variance / mean**2)
    if "shape" in known:
        c = 1 / known["shape"]
    elif "scale" in known:
        level = np.log(mean / known["scale"])
        before = np.where(level == 0, 0.0, invert(lambda c: -gammaln(1 + c), -level, 0.0, _TURN))
        after = invert(lambda c: gammaln(1 + c), level, _TURN, 200.0)
        c = np.where(variation < _variation(_TURN), before, after)
    else:
        c = np.where(variance == 0, 0.0, invert(_variation, variation, 0.0, 200.0))
    return 1 / c, mean / gamma(1 + c)


def _variation(c: Values) -> Values:
    return bend(2 * c) - 2 * bend(c)
