"""`fastmle.stats` in plain NumPy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastmle.reference._sample import Axis, Sample, Values, require

__all__ = ["extremes", "mean", "mean_log", "moments"]


class Moments(NamedTuple):
    n: Values
    mean: Values
    variance: Values
    second: Values


class Extremes(NamedTuple):
    min: Values
    max: Values


def mean(x: ArrayLike, *, axis: Axis = -1) -> Values:
    """The mean of each sample."""
    return Sample.along(x, axis).mean()


def moments(x: ArrayLike, *, axis: Axis = -1) -> Moments:
    """The size, the mean, the variance with divisor n and the mean square of each sample."""
    sample = Sample.along(x, axis)
    first, variance = sample.moments()
    return Moments(sample.one_each(sample.n), first, variance, variance + first * first)


def mean_log(x: ArrayLike, *, axis: Axis = -1) -> Values:
    """The mean of the natural logarithms of each sample."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return Sample.along(x, axis).mean_log()


def extremes(x: ArrayLike, *, axis: Axis = -1) -> Extremes:
    """The smallest and the largest value of each sample."""
    sample = Sample.along(x, axis)
    low, high = sample.min(), sample.max()
    require(low <= high, "free of NaN")
    return Extremes(low, high)
