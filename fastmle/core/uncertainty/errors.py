"""The standard errors and intervals of a fit, computed a part of the batch at a time."""

from collections.abc import Callable, Sequence
from math import log
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, freeze, unwrap
from ..status import Status
from ..threads import spread
from .records import Ends, Estimate, Triangle, check_level, entries_of
from .root import Root, inverse_root
from .wald import Link, critical_value

if TYPE_CHECKING:
    from ..fit import Fit

# So many samples stay in the cache; one costs about as much as this many values in a kernel.
_PART = 1 << 14
_COST = 16
# A pick from a finite set counts as known once it is 100 times as likely as the runner-up.
_DECISIVE = log(100)


class Errors:
    """The uncertainty of one `Fit`."""

    def __init__(self, fit: "Fit[Any]") -> None:
        self.fit, self.family, self.evidence = fit, fit.family, fit._evidence
        self.theory = fit.family.uncertainty
        self.shape = np.shape(fit.status)
        self.names: tuple[str, ...] = fit.family.parameters
        self.free = tuple(name for name in fit.estimated if name not in self.evidence.chosen)
        self.places = [self.names.index(name) for name in self.free]
        self.by_formula = self.evidence.complete and self.theory.has_formula
        kinked = not self.by_formula and set(self.free) & set(self.theory.kinks)
        self.available = (
            bool(self.free) and self.theory.serves(fit.method, self.free) and not kinked
        )
        self.exact = self.theory.exact if self.evidence.complete else None
        self.links = [
            self.theory.links.get(name, Link(domain.low, domain.high))
            for name, domain in fit.family.domains.items()
        ]

    def stderr(self) -> Any:
        found = self.gather(len(self.free), lambda part: self.root(part).deviations(self.places))
        values = dict(zip(self.free, found, strict=True))
        return self.family.Params._make(
            values[name] if name in values else self._without_error(name) for name in self.names
        )

    def cov(self) -> Floats:
        pairs = entries_of(self.places)
        found = self.gather(len(pairs), lambda part: self.root(part).covariances(pairs))
        cov = np.zeros((*self.shape, len(self.names), len(self.names)))
        for (i, j), entry in zip(pairs, found, strict=True):
            cov[..., i, j] = cov[..., j, i] = entry
        for name in self.evidence.chosen:
            for other in self.fit.estimated:
                i, j = self.names.index(name), self.names.index(other)
                cov[..., i, j] = cov[..., j, i] = np.nan
        freeze(cov)
        return cov

    def interval(self, level: float) -> Any:
        check_level(level)

        def ends(part: Estimate) -> list[Floats]:
            found = self._ends(part, 1 - level)
            return [end for name in self.free for end in found[name]]

        found = self.gather(2 * len(self.free), ends)
        pairs = dict(zip(self.free, zip(found[::2], found[1::2], strict=True), strict=True))
        pairs |= {name: (self._without_error(name),) * 2 for name in self.evidence.chosen}
        return self.family.Params._make(
            pairs.get(name, (value, value))
            for name, value in zip(self.names, self.fit.params, strict=True)
        )

    def interval_method(self) -> str:
        if not self.available:
            return "none"
        pivots = self.exact is not None and self.theory.has_pivot(self._flat())
        return "exact" if np.all(pivots) else "exact and wald" if np.any(pivots) else "wald"

    def critical_value(self, n: Floats, alpha: float) -> Floats:
        # The values behind a model of the caller's need not be independent, or counted.
        lost = len(self.free) - 1 if self.family.support else 0
        return critical_value(n, lost, alpha)

    def gather(self, count: int, compute: Callable[[Estimate], Sequence[Floats]]) -> list[Floats]:
        """Return `count` results for each sample, which are NaN if no theory serves this fit."""
        size = int(np.prod(self.shape))
        results = [
            np.empty(size) if self.available else np.full(size, np.nan) for _ in range(count)
        ]
        whole = self._flat()

        def task(start: int, stop: int) -> None:
            with np.errstate(all="ignore"):
                for first in range(start, stop, _PART):
                    at = slice(first, min(first + _PART, stop))
                    found = compute(_each(whole, lambda x, at=at: x[at] if x.ndim else x))
                    for result, values in zip(results, found, strict=True):
                        result[at] = values

        if self.available and size > _PART:
            spread(task, size, _COST, None, _PART)
        elif self.available:
            task(0, size)
        shaped = [unwrap(result.reshape(self.shape)) for result in results]
        freeze(*shaped)
        return shaped

    def root(self, part: Estimate) -> Root:
        """Return the root of the covariance, which is NaN wherever the theory fails."""
        theory, units = self.theory, self.family.units(part.params)
        entries: Triangle
        if self.by_formula and theory.root:
            entries, factor = theory.root(part), 1.0
        else:
            formula = theory.information if self.by_formula else None
            entries = inverse_root(formula(part) if formula else part.kept, self.places)
            factor = 1 / np.sqrt(part.n)
        # The families with a formula have their many maximizers close together.
        worst = Status.NOT_UNIQUE if self.by_formula else Status.OK
        return Root(units, entries, _where(self._sound(part, worst), factor))

    def _ends(self, part: Estimate, alpha: float) -> Ends:
        pivots = self.exact is not None and self.theory.has_pivot(part)
        ends = {} if np.all(pivots) else self._wald(part, alpha)
        if self.exact and np.any(pivots):
            # No success at all is a count like any other; a constant continuous sample is not.
            worst = Status.BOUNDARY if self.family.support.whole else Status.NOT_UNIQUE
            sound, exact = self._sound(part, worst), self.exact(part, alpha)
            for name in self.free:
                own: Any = [_where(sound, end) for end in exact[name]]
                if name in ends:
                    own = [np.where(pivots, *both) for both in zip(own, ends[name], strict=True)]
                ends[name] = own
        for name, (low, high) in self.evidence.ranges.items():
            ends[name] = np.maximum(ends[name][0], low), np.minimum(ends[name][1], high)
        return ends

    def _wald(self, part: Estimate, alpha: float) -> Ends:
        reach, ends = self.critical_value(part.n, alpha), {}
        widening = self.theory.widening(part) if self.theory.widening else {}
        for i, error in zip(self.places, self.root(part).deviations(self.places), strict=True):
            name, link, value = self.names[i], self.links[i], part.params[i]
            step = error / link.unit(value) * (reach * widening.get(name, 1.0))
            if name in self.family.angles:
                step = np.minimum(step, np.pi)
            ends[name] = link.moved(value, -step), link.moved(value, step)
        return ends

    def _sound(self, part: Estimate, worst: Status) -> Any:
        """Say where the theory holds, if it does up to the status `worst`."""
        sound = True if part.status.max() <= worst.value else part.status <= worst.value
        if self.theory.regular:
            sound = sound & self.theory.regular(part)
        if part.rival is not None:
            sound = sound & (part.loglik - part.rival > _DECISIVE)
        for name, (low, high) in self.evidence.ranges.items():
            value, link = getattr(part.params, name), self.links[self.names.index(name)]
            sound = sound & ((value > low) | (low == link.low))
            sound = sound & ((value < high) | (high == link.high))
        return sound

    def _flat(self) -> Estimate:
        fit, evidence = self.fit, self.evidence

        def flat(values: Any) -> Any:
            values = np.asarray(values)
            shared = values.size and not any(values.strides)
            return values.flat[0] if shared else values.reshape(-1)

        # A parameter that was given for each value does not line up with the samples.
        params = fit.params._replace(**dict.fromkeys(fit._lineup.by_value, np.nan))
        members = params, fit.n, fit.loglik, fit.status, evidence.information, evidence.rival
        return _each(Estimate(fit.method, self.free, *members), flat)

    def _without_error(self, name: str) -> Floats:
        return unwrap(np.broadcast_to(np.nan if name in self.evidence.chosen else 0.0, self.shape))


def _each(estimate: Estimate, change: Callable[..., Any]) -> Estimate:
    method, free, params, n, loglik, status, kept, rival = estimate
    return Estimate(
        method,
        free,
        params._make(map(change, params)),
        change(n),
        change(loglik),
        change(status),
        {key: change(entry) for key, entry in kept.items()},
        None if rival is None else change(rival),
    )


def _where(sound: Any, values: Floats) -> Floats:
    return values if sound is True else np.where(sound, values, np.nan)
