"""What a fit keeps for its errors, and the terms in which a family states their theory."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..arrays import Floats
from ..domain import show
from .wald import Link

Triangle: TypeAlias = dict[tuple[int, int], Floats]
"""A matrix over the parameters, by (row, column) with column <= row. An absent entry is 0."""
Ends: TypeAlias = dict[str, tuple[Floats, Floats]]

PROFILE = (-1, -1)
"""In an information: the first parameter's, with the second maximized out, where that cancels."""


class Evidence(NamedTuple):
    """What the errors of a fit need beyond its estimates."""

    information: Triangle = {}  # noqa: RUF012
    """Observed, per unit of weight and in the units of `Derivatives`, if it needs the data."""
    complete: bool = True
    """Whether the data was neither censored nor truncated."""
    ranges: Mapping[str, tuple[float, float]] = {}
    chosen: tuple[str, ...] = ()
    """The parameters that were picked from finite sets."""
    rival: Floats = None
    """The log-likelihood of the runner-up among those."""


NO_EVIDENCE = Evidence()


class Estimate(NamedTuple):
    """Some samples of a fit. Each number is a flat array, or a scalar that they share."""

    method: str
    free: tuple[str, ...]
    params: Any
    n: Floats
    loglik: Floats
    status: Any
    kept: Triangle
    """`Evidence.information`; for a family with a formula, whatever its kernel puts there."""
    rival: Floats


def only_mle(method: str, free: Collection[str]) -> bool:
    return method == "mle"


def mle_or_moments(method: str, free: Collection[str]) -> bool:
    return method in ("mle", "moments")


class Uncertainty(NamedTuple):
    """A family's theory of errors. The formulas are for complete data."""

    information: Callable[[Estimate], Triangle] | None = None
    """As `Evidence.information`, at the maximum. Without it or `root`, the kernel keeps that."""
    root: Callable[[Estimate], Triangle] | None = None
    """R with the covariance R R' in the same units, from exact theory."""
    exact: Callable[[Estimate, float], Ends] | None = None
    """Intervals that miss with the given probability."""
    has_pivot: Callable[[Estimate], Any] = lambda estimate: True
    """Where `exact` applies."""
    serves: Callable[[str, Collection[str]], bool] = only_mle
    """(method, free): whether all this holds for that method."""
    regular: Callable[[Estimate], Any] | None = None
    """Where the information means what it usually does, if not at every unique maximum."""
    kinks: tuple[str, ...] = ()
    """The parameters in which the log-likelihood has no second derivative at its maximum."""
    widening: Callable[[Estimate], Mapping[str, Floats]] | None = None
    """Factors on Wald intervals, where the variance approaches its limit slowly."""
    links: Mapping[str, Link] = {}
    """For parameters whose estimates are closer to normal on another line than the usual."""
    needs_kernel: bool = False
    """Whether the formulas read `Estimate.kept`."""

    @property
    def has_formula(self) -> bool:
        return bool(self.information or self.root)


FROM_KERNEL = Uncertainty()


def entries_of(places: Collection[int]) -> tuple[tuple[int, int], ...]:
    """Return the keys of a `Triangle` over some parameters."""
    return tuple((i, j) for i in places for j in places if j <= i)


def check_level(level: float) -> None:
    """Raise unless this is a confidence level."""
    if np.ndim(level) or not 0 < level < 1:
        said = level if np.ndim(level) else show(level)
        raise ValueError(f"level must be one number between 0 and 1, such as 0.95, not {said}")
