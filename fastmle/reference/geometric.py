"""Geometric on 1, 2, ...: the reciprocal of the mean."""

from fastmle.reference._sample import Estimates, Known, Sample


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    sample.require_counts(start=1)
    return (1 / sample.mean(),)
