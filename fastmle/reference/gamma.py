"""Gamma: Newton's method on the shape, from Minka's starting values."""

import numpy as np
from scipy.special import digamma

from fastmle.reference._sample import Estimates, Known, Sample, Values, require
from fastmle.reference._solve import trigamma


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "mle" and "shape" not in known:
        mean_log = sample.mean_log()
        if "scale" in known:
            return _inverse_digamma(mean_log - np.log(known["scale"])), known["scale"]
        mean = sample.mean()
        shape = _shape(sample.zero_if_constant(np.log(mean) - mean_log, noise=1e-10))
        return shape, mean / shape

    require(sample.x.min() > 0, "positive")
    if "shape" in known:
        return known["shape"], sample.mean() / known["shape"]
    if "scale" in known:
        return sample.mean() / known["scale"], known["scale"]
    mean, variance = sample.moments()
    return mean * mean / variance, variance / mean


def _shape(gap: Values) -> Values:
    """The k with ln k - digamma(k) = gap."""
    k = start = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    # The start is within 1.5%, and the equation is nearly linear in 1 / k.
    for _ in range(3):
        k = 1 / (1 / k + (np.log(k) - digamma(k) - gap) / (k - k * k * trigamma(k)))
    # For a large shape the start is closer than the steps, which cancel, can get.
    return np.where(start > 3e4, start, k)


def _inverse_digamma(y: Values) -> Values:
    k = np.where(y >= -2.22, np.exp(y) + 0.5, -1 / (y + np.euler_gamma))
    for _ in range(5):
        k = k - (digamma(k) - y) / trigamma(k)
    return k
