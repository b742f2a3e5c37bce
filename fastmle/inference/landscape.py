"""What profiles, intervals and tests need of a model, be it a family or the user's own."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ..core.constraints import Between, OneOf
from ..core.domain import Domain
from ..core.fit import Fit
from ..core.functions import Array
from ..core.general.objective import Surface
from ..core.general.terms import Index
from ..core.theory import RatioLaw

LARGEST_WHOLE = 2.0**53
"""Where the whole numbers of float64 end, which stands for infinity."""


class Link(NamedTuple):
    """A rising map of a parameter's range onto the real line."""

    forward: Callable[[Any], Any]
    backward: Callable[[Any], Any]
    unit: Callable[[Any], Any]
    """The parameter's change for each unit of the line."""
    least: float = -sys.float_info.max
    greatest: float = sys.float_info.max


IDENTITY = Link(np.positive, np.positive, np.ones_like)
LOG = Link(np.log, np.exp, np.positive, sys.float_info.min)
LOGIT = Link(special.logit, special.expit, lambda p: p * (1 - p), sys.float_info.min, 1 - 2.0**-53)
ARCSINH = Link(np.arcsinh, np.sinh, lambda x: np.hypot(1, x))
"""For a real parameter whose estimate is infinite."""


def link_for(domain: Domain) -> Link:
    """Return the link under which a likelihood is most nearly quadratic."""
    links = {(0.0, inf): LOG, (0.0, 1.0): LOGIT}
    return IDENTITY if domain.whole else links.get((domain.low, domain.high), IDENTITY)


class Coordinate(NamedTuple):
    """The values that a free parameter can take."""

    domain: Domain
    link: Link = IDENTITY
    choices: tuple[float, ...] = ()
    """All of them, if the set is finite."""
    angle: bool = False

    @property
    def discrete(self) -> bool:
        return self.domain.whole or bool(self.choices)

    @property
    def reach(self) -> tuple[float, float]:
        """The ends of the range on the link's line, both finite."""
        least, greatest = self.domain.least, self.domain.greatest
        if self.domain.whole:
            return max(least, -LARGEST_WHOLE), min(greatest, LARGEST_WHOLE)
        forward, _, _, first, last = self.link
        return forward(max(least, first)), forward(min(greatest, last))

    def contains(self, values: Array) -> Any:
        return np.isin(values, self.choices) if self.choices else self.domain.contains(values)

    def restricted(self, name: str, allowed: object) -> "Coordinate":
        """Return what is left under `OneOf` or `Between`."""
        if isinstance(allowed, OneOf):
            return self._replace(choices=allowed.values)
        if not isinstance(allowed, Between):
            return self
        domain = self.domain
        low, high = allowed.within(name, domain)
        left = "[" if low > domain.low else domain.ends[0]
        right = "]" if high < domain.high else domain.ends[1]
        return self._replace(domain=domain._replace(low=low, high=high, ends=left + right))


class Summit(NamedTuple):
    """Where some likelihoods are greatest, as (parameters, points), and their logarithms there."""

    params: Array
    value: Array

    def take(self, which: Any) -> "Summit":
        return Summit(self.params[:, which], self.value[which])


class Landscape(ABC):
    """The log-likelihoods of a batch. `rows` says whose each point is, counting in C order."""

    title: str
    names: tuple[str, ...]
    Params: Any
    domains: Mapping[str, Domain]
    """Where the function can be evaluated."""
    free: dict[int, Coordinate]
    """By their places in `names`."""
    known: dict[int, Array]
    """One value for each sample."""
    shape: tuple[int, ...]
    n: Array
    horizon = 1e30
    """An interval that reaches this many standard errors is taken to have no end."""
    batched = False
    """Whether many maxima cost little more than one."""
    has_corner = False
    """Whether `top` is the best local maximum of a likelihood that is unbounded in a corner."""

    @property
    @abstractmethod
    def top(self) -> Summit:
        """The maximum of each sample."""

    @abstractmethod
    def fit(self) -> Fit[Any]:
        """Return the maximum as the caller gets it."""

    @abstractmethod
    def surface(self, points: Array, rows: Index, wanted: Sequence[int] = ()) -> Surface:
        """Return the log-likelihood, and its derivatives in the `wanted` parameters."""

    @abstractmethod
    def units(self, points: Array) -> Array:
        """Return for each parameter a change that would matter, without reading the data."""

    @abstractmethod
    def pinned(self, held: Mapping[int, Array], rows: Index) -> Summit:
        """Return the maxima with some free parameters held at possible values.

        The value is -inf where these rule the data out, and NaN where there is no maximum.
        """

    def ratio_law(self, tested: Sequence[int], slopes: Array | None = None) -> RatioLaw:
        """Return the law of the test of some parameters, or of a function with these slopes."""
        return RatioLaw(len(tested) if slopes is None else 1)

    @property
    def movable(self) -> list[int]:
        """The places of the free parameters that vary continuously."""
        return [place for place, each in self.free.items() if not each.discrete]

    def profile(self, held: Mapping[int, Array], rows: Index) -> Summit:
        """As `pinned`, for any values: those outside the parameter set give -inf."""
        values = np.array(list(held.values()))
        possible = np.all([self.free[place].contains(held[place]) for place in held], axis=0)
        unknown = np.isnan(values).any(axis=0) | ~(self.n[rows] > 0)
        out = Summit(
            np.full((len(self.names), len(rows)), np.nan), np.where(unknown, np.nan, -np.inf)
        )
        # A limit that the fit has reached counts as the edge of the set.
        at_top: Any = (values == self.top.params[list(held)][:, rows]).all(axis=0)
        out.params[:, at_top], out.value[at_top] = self.top.take(rows[at_top])
        if (left := possible & ~unknown & ~at_top).any():
            part = {place: value[left] for place, value in held.items()}
            out.params[:, left], out.value[left] = self.pinned(part, rows[left])
        return out


def curvature(surface: Surface, places: Sequence[int]) -> Array:
    """Return a positive definite stand-in for the covariance, in units, as (points, k, k)."""
    information = -np.moveaxis(surface.bend[np.ix_(places, places)], -1, 0)
    usable: Any = np.isfinite(information).all(axis=(1, 2))
    sizes, axes = np.linalg.eigh(np.where(usable[:, None, None], information, 0.0))
    largest = abs(sizes).max(axis=1, keepdims=True)
    sizes = np.where(sizes > 1e-10 * largest, sizes, np.maximum(largest, 1))
    inverse: Array = axes / sizes[:, None, :] @ axes.swapaxes(1, 2)
    return inverse
