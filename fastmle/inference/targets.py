"""Functions of the parameters whose likelihood is wanted."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.domain import REAL, Domain
from ..core.functions import Array, evaluate
from ..core.general.terms import Index
from .family_landscape import FamilyLandscape
from .landscape import Coordinate, Landscape, link_for


class Target:
    """A function of `Params`, for some cases: case i is of the sample `rows[i]`."""

    coordinate = Coordinate(REAL)
    monotone = False
    """Whether each of its level sets is known to be in one piece."""

    def __init__(self, land: Landscape, function: Callable[[Any], Any], rows: Index) -> None:
        self.land, self.function, self.rows = land, function, rows

    def value(self, points: Array, cases: Index) -> Array:
        try:
            values = self.function(self.land.Params._make(points.copy()))
        except (TypeError, ValueError, DeprecationWarning):
            # It may be written for numbers alone: older NumPy only deprecates `float` of an array
            # of one value. If it is at fault, it fails here too.
            values = [self.function(self.land.Params._make(point)) for point in points.T]
        if np.shape(values) not in ((), cases.shape):
            raise ValueError("a function of the parameters must give one number for each Params")
        return np.broadcast_to(np.asarray(values, np.float64), cases.shape)

    def values(self, points: Array, cases: Index) -> Array:
        """As `value`, for (parameters, several, cases), leaving out the points that are NaN."""
        out = np.full(points.shape[1:], np.nan)
        which, lanes = np.nonzero(~np.isnan(points[list(self.land.free)]).any(axis=0))
        out[which, lanes] = self.value(points[:, which, lanes], cases[lanes])
        return out

    def fall(self, values: Array, cases: Index) -> Array | None:
        """Return how far the profile is below the maximum, if a formula gives that."""
        return None

    def gap(self, points: Array, cases: Index, values: Array, rising: Any) -> Array:
        """Return a smooth function that is 0 where the target just rises or falls to `values`."""
        forward = self.coordinate.link.forward
        gap: Array = forward(self.value(points, cases)) - forward(values)
        return gap


class QuantileTarget(Target):
    """A family's quantile, with a probability for each case."""

    monotone = True

    def __init__(self, land: FamilyLandscape, q: Array, rows: Index) -> None:
        self.land, self.q, self.rows = land, q, rows
        self.family, self._limits = land.family, land.limits
        self._formula = land.family.terrain.quantile_fall if land.is_plain else None
        self._at_ends = ((q == 0) | (q == 1)).any()
        support = land.family.support
        ends = Domain(support.low, support.high, whole=support.whole)
        self.coordinate = Coordinate(ends, link_for(ends))

    def _evaluate(self, name: str, x: Array, points: Array, cases: Index) -> Array:
        functions, support = self.family.functions, self.family.support
        limit = self._limits(points, self.rows[cases])
        values: Array = evaluate(functions, support, name, x, list(points), limit)
        return values

    def value(self, points: Array, cases: Index) -> Array:
        return self._evaluate("ppf", self.q[cases], points, cases)

    def fall(self, values: Array, cases: Index) -> Array | None:
        if not self._formula:
            return None
        rows = self.rows[cases]
        each: Array = self._formula(self.q[cases], values, *self.land.top.params[:, rows])
        return self.land.n[rows] * each

    def gap(self, points: Array, cases: Index, values: Array, rising: Any) -> Array:
        functions, whole, q = self.family.functions, self.family.support.whole, self.q[cases]
        if not whole and (functions.ppf or self._at_ends):
            return super().gap(points, cases, values, rising)
        # The cdf is smooth where a quantile of counts steps, and quick where one is searched for.
        x = values - rising * whole
        if functions.periodic and functions.ends:
            turns = np.floor((x - functions.ends(*points)[0]) / (2 * np.pi))
            return np.asarray(q - self._evaluate("cdf", x, points, cases) - turns)
        odds = self._evaluate("logsf", x, points, cases) - self._evaluate(
            "logcdf", x, points, cases
        )
        gap: Array = odds - np.log((1 - q) / q)
        return gap
