"""Bernoulli: the share of ones."""

from fastmle.reference._sample import Estimates, Known, Sample


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    sample.require_binary()
    return (sample.mean(),)
