"""Cauchy: Student's t with one degree of freedom."""

import numpy as np

from fastmle.reference import student_t
from fastmle.reference._sample import Estimates, Known, Sample


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    return student_t.estimate(sample, method, {**known, "df": np.float64(1)})[1:]
