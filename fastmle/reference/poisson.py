"""Poisson: the mean, or the unbiased variance."""

from fastmle.reference._sample import Estimates, Known, Sample


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    sample.require_counts()
    if method == "variance":
        return (sample.moments()[1] * sample.bessel(),)
    return (sample.mean(),)
