"""The likelihood of a model that the user wrote."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import float_array
from ..core.constraints import Between, OneOf
from ..core.domain import Domain, show
from ..core.functions import Array
from ..core.general.objective import Surface
from ..core.general.terms import Index
from ..core.model import suggest
from ..core.status import Status, warn
from ..core.uncertainty.records import Evidence, entries_of
from .landscape import Coordinate, Landscape, Summit
from .own_fit import OwnFit, OwnModel, params_type
from .own_function import OwnFunction
from .own_search import search
from .own_verdict import Verdict, judged_maximum


class OwnLandscape(Landscape):
    """A batch of one. The maximum is searched for when it is first needed."""

    horizon = 1e5

    def __init__(
        self,
        loglik: Callable[..., Any],
        start: Mapping[str, float],
        within: Mapping[str, Between | OneOf],
        integers: Collection[str],
        n: float | None,
    ) -> None:
        if not callable(loglik) or not isinstance(start, Mapping) or not start:
            raise TypeError(
                "Likelihood takes a function and a dict of starting values for its parameters; "
                "for a built-in family, call family.likelihood(x)"
            )
        if n is not None and not 0 < n < np.inf:
            raise ValueError(f"n must be a positive number of observations, not {n}")
        self.title, self.names = getattr(loglik, "__name__", "model").strip("<>"), tuple(start)
        integers = [integers] if isinstance(integers, str) else integers
        for name in (*within, *integers):
            if name not in start:
                raise TypeError(f"{name!r} has no starting value; {suggest(name, start)}")
        ranges = [_range(name, start[name], within.get(name), name in integers) for name in start]
        self.Params, self.free, self.known = params_type(self.names), dict(enumerate(ranges)), {}
        self.domains = {name: each.domain for name, each in zip(start, ranges, strict=True)}
        self.shape, self.n, self._count = (), np.ones(1), np.float64(np.nan if n is None else n)
        self._arguments = loglik, dict(start), dict(within), tuple(integers), n
        self._function = OwnFunction(loglik, self.names, ranges)
        self._start = np.array(list(start.values()), np.float64)
        with np.errstate(all="ignore"):
            self._function(self._start)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    @cached_property
    def _verdict(self) -> Verdict:
        with np.errstate(all="ignore"):
            return judged_maximum(self._function, self._start)

    @property
    def top(self) -> Summit:
        return Summit(self._verdict.params[:, None], np.array([self._verdict.value]))

    def fit(self) -> OwnFit:
        verdict, size = self._verdict, len(self.names)
        if verdict.trouble:
            warn(f"{self.title}: {verdict.trouble} ({verdict.status.name})")
        hessian, point = np.full((size, size), np.nan), verdict.point
        bend, units = hessian.copy(), np.ones(size)
        inner = [
            i for i in self.movable if self._function.low[i] < point[i] < self._function.high[i]
        ]
        if verdict.regular and verdict.status != Status.NOT_UNIQUE and inner:
            with np.errstate(all="ignore"):
                own = np.ix_(inner, inner)
                surface = self.surface(point[:, None], np.zeros(1, np.intp), inner)
                hessian[own], bend[own] = surface.hessian[own][..., 0], surface.bend[own][..., 0]
                units = surface.units[:, 0]
        model: Any = OwnModel(self.title, self.names, self.domains, tuple(units))
        return OwnFit(
            model,
            "mle",
            self.Params._make(verdict.params),
            self._count,
            self.names,
            np.float64(verdict.value),
            verdict.status,
            _maximizers={self.names[place]: ends for place, ends in verdict.maximizers.items()},
            _evidence=Evidence({key: -bend[key] for key in entries_of(range(size))}),
            hessian=hessian,
        )

    def surface(self, points: Array, rows: Index, wanted: Sequence[int] = ()) -> Surface:
        size, places, value = len(points), list(wanted), self._function.at(points)
        gradient, bend = np.zeros(points.shape), np.zeros((size, *points.shape))
        units = self._units_of(points)
        for lane in np.flatnonzero(np.isfinite(value)) if places else ():
            own = self._function.units(points[:, lane], places)
            score, hessian, _ = self._function.refined(points[:, lane], places, own)
            ratio = units[places, lane] / own
            gradient[places, lane] = score * ratio
            bend[..., lane][np.ix_(places, places)] = hessian * ratio * ratio[:, None]
        return Surface(value, gradient, bend, units, 100 * abs(value))

    def _units_of(self, points: Array) -> Array:
        # Evaluating the function must not start a search.
        return self.units(points) if "_verdict" in vars(self) else np.ones_like(points)

    @cached_property
    def _units(self) -> Array:
        units = np.ones(len(self.names))
        if np.isfinite(self._verdict.value):
            units[self.movable] = self._function.units(self._verdict.point, self.movable)
        return units

    def units(self, points: Array) -> Array:
        return np.broadcast_to(self._units[:, None], points.shape)

    def pinned(self, held: Mapping[int, Array], rows: Index) -> Summit:
        others, verdict = [place for place in self.free if place not in held], self._verdict
        places, targets = list(held), np.array(list(held.values())).T
        out = Summit(np.empty((len(self.names), len(rows))), np.empty(len(rows)))
        solved = [verdict.point if np.isfinite(verdict.value) else self._start]
        scale = self._units[places]
        # Outward from the maximum, each search starting where the nearest one ended.
        for lane in np.argsort(abs((targets - solved[0][places]) / scale).max(axis=1)):
            apart = abs((np.array(solved)[:, places] - targets[lane]) / scale).max(axis=1)
            point = solved[apart.argmin()].copy()
            point[places] = targets[lane]
            found = search(self._function, point, others)
            out.params[:, lane], out.value[lane] = (
                found.point,
                found.value if found.settled else np.nan,
            )
            if others and found.regular:
                solved.append(found.point)
        return out


def _range(name: str, start: float, allowed: object, whole: bool) -> Coordinate:
    """Return a parameter's range, or raise if it does not hold its starting value."""
    if allowed is not None and not isinstance(allowed, Between | OneOf):
        raise TypeError(f"within[{name!r}] must be a Between or a OneOf, not {allowed!r}")
    coordinate = Coordinate(Domain(whole=whole)).restricted(name, allowed)
    value = float_array(start, f"start[{name!r}]")
    if value.ndim:
        raise ValueError(f"start[{name!r}] must be one number; give each its own name")
    if not coordinate.contains(value):
        where = allowed if coordinate.choices else coordinate.domain
        raise ValueError(f"start[{name!r}] must be in {where}, not {show(float(value))}")
    return coordinate
