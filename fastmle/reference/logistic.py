"""Logistic: Newton's method in (loc / scale, 1 / scale), where the likelihood is concave."""

from typing import Any

import numpy as np

from fastmle.reference._ascent import ascend, average
from fastmle.reference._location_scale import location_scale
from fastmle.reference._sample import Estimates, Known, Sample, Values

_DEVIATION = np.pi / np.sqrt(3)


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "mle":
        return location_scale(line, sample, known.get("loc"), known.get("scale"))
    mean, variance = sample.moments()
    return mean, np.sqrt(variance + (mean - known.get("loc", mean)) ** 2) / _DEVIATION


def line(u: Values, shares: Values, free_shift: bool, rate: Values) -> tuple[Values, Values]:
    free = [0] * free_shift + [1] * (rate is None)
    if not free:
        return 0.0, rate
    start = np.where(u.any(1), _DEVIATION, np.nan) if rate is None else rate
    shift, rate = ascend(_derivatives, (0.0, start), free, u, shares)[0]
    return shift, rate


def _derivatives(shift: Values, rate: Values, u: Values, shares: Values) -> Any:
    z = rate * u - shift
    pull = np.tanh(z / 2)
    bend = 1 - pull * pull
    rate = rate[:, 0]
    value = np.log(rate) + average(shares, 2 * np.log1p(abs(pull)) - abs(z))
    gradient = average(shares, pull), 1 / rate - average(shares, pull, u)
    moments = (
        average(shares, bend) / 2,
        average(shares, bend, u) / 2,
        average(shares, bend, u, u) / 2,
    )
    return value, gradient, [[moments[0]], [-moments[1], moments[2] + 1 / rate**2]]
