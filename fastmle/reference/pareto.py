"""Pareto: the minimum, and the mean of ln(x / scale)."""

import numpy as np

from fastmle.reference._sample import Estimates, Known, Sample, Values, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "moments":
        _require_support(sample.min() if "scale" in known else sample.x.min(), known)
        return _moments(sample, known)

    n, low = sample.n, sample.min()
    _require_support(low, known)
    if "shape" in known:
        require(np.isfinite(sample.x.max()), "finite")
        shape = known["shape"]
        return shape, _positive(low * (1 - 1 / (n * shape))) if method == "unbiased" else low

    scale = known.get("scale", low)
    ratios = np.divide(sample.x, scale[..., None], dtype=np.float64)
    shape = 1 / sample.of(np.log(ratios, out=ratios)).mean()
    if method == "mle":
        return shape, scale
    if "scale" in known:
        return _positive(shape * (n - 1) / n), scale
    shape, scale = shape * (n - 2) / n, scale * (1 - 1 / ((n - 1) * shape))
    exists = (shape > 0) & (scale > 0)
    return np.where(exists, shape, np.nan), np.where(exists, scale, np.nan)


def _require_support(low: Values, known: Known) -> None:
    if "scale" in known:
        require(low >= known["scale"], "at least scale")
    else:
        require(low > 0, "positive")


def _positive(value: Values) -> Values:
    return np.where(value > 0, value, np.nan)


def _moments(sample: Sample, known: Known) -> Estimates:
    if "scale" in known:
        scale = known["scale"]
        excess = sample.of(np.subtract(sample.x, scale[..., None], dtype=np.float64)).mean()
        return 1 + scale / excess, scale
    if "shape" in known:
        return known["shape"], _positive(sample.mean() * (1 - 1 / known["shape"]))
    mean, variance = sample.moments()
    shape = 1 + np.sqrt(1 + mean * mean / variance)
    return shape, mean * (1 - 1 / shape)
