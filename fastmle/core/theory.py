"""The terms in which a family states the exact sampling theory of its estimators."""

from collections.abc import Callable, Mapping
from math import expm1, inf, lgamma, log, log1p
from typing import Any, NamedTuple, TypeAlias

from .constraints import OneOf


class Case(NamedTuple):
    """An estimator of a parameter, or of the "mean" or "variance", on samples of `n`."""

    method: str
    target: str
    known: frozenset[str]
    """The parameters that it is given at their true values."""
    sets: Mapping[str, OneOf]
    truth: Any
    n: int


class Exact(NamedTuple):
    """The bias and variance of an estimator; either can be infinite."""

    bias: float
    variance: float

    @property
    def mse(self) -> float:
        return self.bias * self.bias + self.variance


Theory: TypeAlias = Callable[[Case], Exact | None]


class RatioLaw(NamedTuple):
    """The law of a likelihood ratio statistic: in large samples, chi-squared with `degrees`."""

    degrees: int
    lost: int | None = None
    """If given, the nth root of the ratio is exactly Beta(n - lost, degrees / 2)."""


RatioLaws: TypeAlias = Callable[[set[str], set[str], Any], RatioLaw | None]
"""(tested, free, slopes): the law where it is not the usual one. The test is of the parameters
`tested`, or with `slopes` of a function of them, which has that gradient in the free ones."""


def over(top: float, *factors: float) -> float:
    """Divide by each factor. Where one is not positive, the moment is infinite."""
    for factor in factors:
        if factor <= 0:
            return inf
        top /= factor
    return top


def sample_mean(variance: float, n: int) -> Exact:
    """The mean of `n` independent draws."""
    return Exact(0.0, variance / n)


def inverse_gamma(value: float, numerator: float, terms: float) -> Exact:
    """The estimate value * numerator / G of `value`, for G gamma with the shape `terms`."""
    mean = over(value * numerator, terms - 1)
    return Exact(over(value * (numerator - terms + 1), terms - 1), over(mean * mean, terms - 2))


def root_chi_squared(scale: float, freedom: int, divisor: int) -> Exact:
    """The estimate scale * sqrt(X / divisor) of `scale`, for X chi-squared."""
    if freedom == 0:
        return Exact(-scale, 0.0)
    # The logarithm of the mean of sqrt(X / freedom). For many degrees the gammas would cancel.
    if freedom < 100:
        shrink = lgamma((freedom + 1) / 2) - lgamma(freedom / 2) - log(freedom / 2) / 2
    else:
        shrink = -1 / (4 * freedom) + 1 / (24 * freedom**3) - 1 / (20 * freedom**5)
    bias = expm1(shrink + log1p((freedom - divisor) / divisor) / 2)
    return Exact(scale * bias, -expm1(2 * shrink) * freedom / divisor * scale * scale)
