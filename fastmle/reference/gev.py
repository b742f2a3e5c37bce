"""GEV: Newton's method from Hosking's approximation to the L-moment shape."""

import numpy as np
from scipy.special import exprel, gamma

from fastmle.reference._extremes import maximize
from fastmle.reference._gamma_moments import bend, invert
from fastmle.reference._lmoments import lmoments
from fastmle.reference._sample import Estimates, Known, Sample, Values


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "mle":
        c = 2 / (3 + lmoments(sample)[1]) - np.log(2) / np.log(3)
        guess = np.nan_to_num(-7.859 * c - 2.9554 * c * c, nan=0.1).clip(-0.5, 1)
        return maximize(sample, known, True, guess)

    mean, variance = sample.moments()
    alone = len(known) == 2
    if "shape" in known:
        limit = 0.5 if method == "moments" and not alone else 1
        shape = np.where(known["shape"] < limit, known["shape"], np.nan)
    elif alone:
        shape = invert(_mean, (mean - known["loc"]) / known["scale"], -100.0, 1.0)
    elif method == "moments":
        cubes = sample.of((sample.x - mean[..., None]) ** 3).sum() / sample.n
        shape = invert(_skewness, np.where(variance, cubes / variance**1.5, np.nan), -30.0, 1 / 3)
    else:
        skewness = lmoments(sample)[1]
        shape = invert(
            _lskewness, np.where(abs(skewness) < 1 - 1e-14, skewness, np.nan), -60.0, 1.0
        )

    if "scale" in known:
        scale = known["scale"]
    elif alone:
        scale = (mean - known["loc"]) / _mean(shape)
        scale = np.where(scale >= 0, scale, np.nan)
    elif method == "moments":
        scale = np.sqrt(variance / _variance(shape))
    else:
        scale = lmoments(sample)[0] / (gamma(1 - shape) * np.log(2) * exprel(np.log(2) * shape))
    return shape, mean - scale * _mean(shape), scale


def _mean(shape: Values) -> Values:
    shape = np.where(shape == 0, 1e-100, shape)
    return np.expm1(bend(-shape) + np.euler_gamma * shape) / shape


def _excess(power: int, shape: Values) -> Values:
    """Gamma(1 - power shape) / Gamma(1 - shape)^power - 1."""
    return np.expm1(bend(-power * shape) - power * bend(-shape))


def _variance(shape: Values) -> Values:
    shape = np.where(shape == 0, 1e-100, shape)
    return _excess(2, shape) * (gamma(1 - shape) / shape) ** 2


def _skewness(shape: Values) -> Values:
    second = _excess(2, shape)
    return np.sign(shape) * (_excess(3, shape) - 3 * second) / second**1.5


def _lskewness(shape: Values) -> Values:
    return 2 * np.log2(3) * exprel(np.log(3) * shape) / exprel(np.log(2) * shape) - 3
