"""Gumbel: Newton's method on the reciprocal of the scale, with the location profiled out."""

import numpy as np

from fastmle.reference._ascent import average
from fastmle.reference._location_scale import location_scale
from fastmle.reference._sample import Estimates, Known, Sample, Values
from fastmle.reference._solve import positive_root

_DEVIATION = np.pi / np.sqrt(6)


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    loc, scale = known.get("loc"), known.get("scale")
    if method == "mle":
        return location_scale(line, sample, loc, scale)
    mean, variance = sample.moments()
    if loc is not None:
        return loc, np.where(mean >= loc, (mean - loc) / np.euler_gamma, np.nan)
    scale = np.sqrt(variance) / _DEVIATION if scale is None else scale
    return mean - np.euler_gamma * scale, scale


def line(u: Values, shares: Values, free_shift: bool, rate: Values) -> tuple[Values, Values]:
    start = np.where(u.any(1), _DEVIATION, np.nan)
    if not free_shift:
        mean = average(shares, u)
        return 0.0, positive_root(_score, start, u, shares, mean) if rate is None else rate
    low = u.min(1)
    u = u - low[:, None]
    if rate is None:
        rate = positive_root(_profile_score, start, u, shares, average(shares, u))
    return rate * low - np.log(average(shares, np.exp(-rate[:, None] * u))), rate


def _score(rate: Values, u: Values, shares: Values, mean: Values) -> tuple[Values, Values]:
    pull = u * np.exp(-rate[:, None] * u)
    return 1 / rate - mean + average(shares, pull), -1 / rate**2 - average(shares, pull, u)


def _profile_score(rate: Values, u: Values, shares: Values, mean: Values) -> tuple[Values, Values]:
    tilt = np.exp(-rate[:, None] * u)
    mass = average(shares, tilt)
    tilt *= u
    first, second = average(shares, tilt) / mass, average(shares, tilt, u) / mass
    return 1 / rate - mean + first, -1 / rate**2 - second + first**2
