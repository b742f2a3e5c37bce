"""A fitted distribution as it was observed: within its range of truncation, if it has one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.functions import TINY, Array, evaluate
from ..core.search import first_true
from ..family import Family

# Below this, an upper tail that is taken as 1 - cdf has lost too many digits.
_SMALL_TAIL = 1e-4


class Distribution(NamedTuple):
    """All its numbers broadcast against each other and against the arguments of its functions."""

    family: Family[Any]
    params: tuple[Floats, ...]
    limit: Floats = np.nan
    ends: tuple[Floats, ...] = ()
    """The (low, high) of a truncation."""

    def map(self, change: Callable[[Any], Any]) -> "Distribution":
        """Return the distribution with each of its arrays changed, and its scalars as they are."""

        def one(value: Floats) -> Floats:
            return change(value) if np.ndim(value) else value

        params, ends = tuple(map(one, self.params)), tuple(map(one, self.ends))
        return Distribution(self.family, params, one(self.limit), ends)

    def at(self, where: Any) -> "Distribution":
        """Return the distributions under a mask, flat."""
        return self.map(lambda value: np.broadcast_to(value, where.shape)[where])

    @property
    def is_beyond(self) -> Any:
        """Where counts have become those of another family, whose parameter is `limit`."""
        beyond = self.family.terrain.beyond
        if not (beyond and self.family.has_limit and self.family.support.whole):
            return np.False_
        named = dict(zip(self.family.parameters, self.params, strict=True))
        at_top = [named[name] == self.family.domains[name].high for name in beyond.fence]
        return np.logical_and.reduce(at_top) & np.isfinite(self.limit)

    @property
    def is_proper(self) -> Any:
        """Where there is a distribution to draw from, and not a failed or a degenerate fit."""
        inside: Any = np.True_
        for value, domain in zip(self.params, self.family.domains.values(), strict=True):
            inside = inside & (value >= domain.least) & (value <= domain.greatest)
        return inside | self.is_beyond

    def source(self) -> tuple[Family[Any], list[Any]]:
        """Return the family and parameters for the samplers, if all or none are beyond."""
        if self.is_beyond.any() and (beyond := self.family.terrain.beyond):
            return beyond.family, [self.limit]
        # A method other than "mle" can estimate a number of objects by a fraction.
        pairs = zip(self.params, self.family.domains.values(), strict=True)
        return self.family, [np.rint(value) if domain.whole else value for value, domain in pairs]

    def untruncated(self, name: str, x: Floats) -> Floats:
        """Return one of the family's own functions."""
        family = self.family
        return evaluate(family.functions, family.support, name, x, self.params, self.limit)

    def _logs(self, x: Floats) -> tuple[Floats, Floats]:
        return self.untruncated("logcdf", x), self.untruncated("logsf", x)

    def cdf(self, x: Floats) -> Floats:
        return np.exp(self.log_tails(x)[0]) if self.ends else self.untruncated("cdf", x)

    @np.errstate(all="ignore")
    def log_tails(self, x: Floats) -> tuple[Array, Array]:
        """Return ln P(X <= x) and ln P(X > x), for an array x."""
        if self.ends:
            start, stop = self.ends[0] - self.family.support.whole, self.ends[1]
            first, here, last = map(self._logs, (start, np.clip(x, start, stop), stop))
            total = _log_between(first, last)
            return _log_between(first, here) - total, _log_between(here, last) - total
        cdf = self.untruncated("cdf", x)
        below, above = np.log(cdf), np.log1p(-cdf)
        for out, name, far in (
            (below, "logcdf", cdf < TINY),
            (above, "logsf", cdf > 1 - _SMALL_TAIL),
        ):
            if far.any():
                out[far] = self.at(far).untruncated(name, np.broadcast_to(x, far.shape)[far])
        return below, above

    @np.errstate(invalid="ignore")
    def invert(self, q: Array) -> Array:
        """Return the quantiles of truncated distributions, which are flat and as many as q."""

        def reached(x: Array, places: Any) -> Any:
            return self.map(lambda value: value[places]).cdf(x) >= q[places]

        start, stop = self.ends[0] - self.family.support.whole, self.ends[1]
        first, last = (self.untruncated("cdf", end) for end in (start, stop))
        guess = self.untruncated("ppf", np.clip(first + q * (last - first), 0, 1))
        low, high, guess = np.broadcast_arrays(*self.ends, guess)
        places: Any = np.arange(len(q))
        return first_true(reached, [places], low, high, guess, self.family.support.whole)


def _log_between(start: tuple[Floats, Floats], stop: tuple[Floats, Floats]) -> Floats:
    """Return ln P(a < X <= b) from the log tails at a and b, by the side that does not cancel."""
    lower = start[0] < start[1]
    more: Floats = np.where(lower, stop[0], start[1])
    less: Floats = np.where(lower, start[0], stop[1])
    return np.where(more <= less, -np.inf, more + np.log(-np.expm1(less - more)))
