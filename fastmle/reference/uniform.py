"""Uniform: the extremes, or the first two moments."""

import numpy as np

from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "minimum" and "loc" not in known:
        raise ValueError('the method "minimum" needs loc')
    if method == "moments" and not known:
        mean, variance = sample.moments()
        half = np.sqrt(3 * variance)
        return mean - half, 2 * half

    n, low, high = sample.n, sample.min(), sample.max()
    require(np.isfinite(high - low), "finite")
    loc = known.get("loc", low)
    width = high - loc
    if "loc" in known:
        require(low >= loc, "at least loc")
    if "scale" in known:
        scale = known["scale"]
        require((width <= scale) | (high <= loc + scale), "within a range of scale")
        centre = sample.mean() if method == "moments" else (low + high) / 2
        return centre - scale / 2, scale

    if method == "mle":
        # The rounded width can leave the largest value outside the fitted range.
        return loc, np.where(loc + width < high, np.nextafter(width, np.inf), width)
    if method == "moments":
        return loc, 2 * (sample.mean() - loc)
    if method == "minimum":
        return loc, (n + 1) * (low - loc)
    if "loc" in known:
        return loc, width * (n + 1) / n
    margin = width * sample.bessel() / n
    return low - margin, width + 2 * margin
