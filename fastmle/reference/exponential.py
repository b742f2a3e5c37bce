"""Exponential: the mean."""

from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    require(sample.x.min() >= 0, "non-negative")
    return (sample.mean(),)
