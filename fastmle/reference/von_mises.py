"""Von Mises: the mean sine and cosine, and Newton's method on I1 / I0."""

import numpy as np
from scipy.special import i0e, i1e

from fastmle.reference._sample import Estimates, Known, Sample, Values


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    sine, cosine = (sample.of(f(sample.x, dtype=np.float64)).mean() for f in (np.sin, np.cos))
    direction, resultant = np.arctan2(sine, cosine), np.hypot(sine, cosine)
    if "kappa" in known:
        return np.where((resultant < 1e-15) | (known["kappa"] == 0), 0, direction), known["kappa"]
    resultant = 1 - sample.zero_if_constant(1 - resultant, noise=1e-10)
    if "loc" in known:
        return known["loc"], _kappa(resultant * np.cos(direction - known["loc"]))
    return np.where(resultant < 1e-15, 0, direction), _kappa(resultant)


def _kappa(r: Values) -> Values:
    """The kappa with I1 / I0 = r."""
    kappa = start = r * (2 - r * r) / (1 - r * r)
    # The start is within 7%.
    for _ in range(4):
        ratio = i1e(kappa) / i0e(kappa)
        kappa = kappa - (ratio - r) / (1 - ratio / kappa - ratio * ratio)
    # For a large kappa the series is closer than the steps, which cancel, can get.
    return np.where(r < 1e-15, 0, np.where(start > 1e5, 0.5 / (1 - r) + 0.25, kappa))
