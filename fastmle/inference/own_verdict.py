"""What kind of maximum the search of a user's likelihood has come to."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.functions import Array
from ..core.general.terms import Index
from ..core.status import Status
from .intervals import stretch
from .own_function import OwnFunction
from .own_search import RUNAWAY, Found, search, tie, tolerance

_RESTARTS = 5
# A set of maximizers that reaches this many first steps is taken to have no end.
_FAR = 1e6


class Verdict(NamedTuple):
    """A fit, with the finite `point` at which its search ended."""

    status: Status
    params: Array
    value: float
    point: Array
    regular: bool = False
    maximizers: Mapping[int, tuple[Any, Any]] = {}
    trouble: str = ""


def judged_maximum(function: OwnFunction, start: Array) -> Verdict:
    """Search from `start`, and again from any higher point that the checks come across."""
    point = start
    for _ in range(_RESTARTS):
        found = search(function, point, list(range(len(start))))
        if found.value == -np.inf:
            raise ValueError(
                "loglik is -inf or NaN at the start and all around it: start where the data is "
                "possible"
            )
        judge = _Judge(function, start, found)
        verdict = judge.verdict()
        if judge.higher is None:
            return verdict
        point = judge.higher.point
    return judge.nothing(Status.NOT_CONVERGED, "the search keeps finding higher points")


class _Judge:
    def __init__(self, function: OwnFunction, start: Array, found: Found) -> None:
        self.function, self.start, self.found = function, start, found
        self.higher: Found | None = None
        self.ends = np.array([each.domain[:2] for each in function.ranges], np.float64).T
        self.movable = [i for i, each in enumerate(function.ranges) if not each.discrete]

    def nothing(self, status: Status, trouble: str) -> Verdict:
        point = self.found.point
        return Verdict(status, np.full_like(point, np.nan), np.nan, point, trouble=trouble)

    def _said(self, limits: Mapping[int, float]) -> str:
        return " and ".join(f"{self.function.names[i]} goes to {limits[i]:g}" for i in limits)

    def _at_limits(self, limits: Mapping[int, float], value: float, what: str) -> Verdict:
        """A limit is the estimate, unless it takes several parameters running off together."""
        trouble = (
            f"the likelihood {what} as {self._said(limits)}" if limits else f"loglik is {value}"
        )
        if np.isinf(list(limits.values())).sum() > 1:
            return self.nothing(Status.NO_MLE, trouble)
        params = self.found.point.copy()
        params[list(limits)] = list(limits.values())
        return Verdict(Status.BOUNDARY, params, value, self.found.point, trouble=trouble)

    def verdict(self) -> Verdict:
        point, value, regular, settled = self.found
        if value == np.inf:
            edges = {i: point[i] for i in self.movable if point[i] in self.ends[:, i]}
            return self._at_limits(edges, value, "is unbounded")
        if not regular or len(self.movable) < len(point):
            runaways = self._runaways()
            if runaways and self._still_rising(runaways):
                return self._at_limits(runaways, np.inf, "is unbounded")
        if not settled:
            return self.nothing(Status.NOT_CONVERGED, "the search for the maximum did not settle")

        maximizers, limits = {}, dict[int, float]()
        for place, own in enumerate(self.function.ranges):
            if own.choices:
                low, high = self._tied_choices(place)
            elif own.discrete or not regular:
                low, high, limit = self._level_stretch(place)
                limits |= {} if limit is None else {place: limit}
            else:
                continue
            if low < high:
                maximizers[place] = np.float64(low), np.float64(high)
        if limits:
            return self._at_limits(limits, value, "rises to its supremum only")
        if maximizers:
            return Verdict(
                Status.NOT_UNIQUE, self._middle(maximizers), value, point, False, maximizers
            )
        params, on_edge = point.copy(), False
        for place in self.movable:
            for end in self.ends[:, place]:
                gap = abs(point[place] - end)
                if gap == 0 or (not regular and gap < 1e-7 * self._unit(place)):
                    params[place], on_edge = end, True
        return Verdict(Status.BOUNDARY if on_edge else Status.OK, params, value, point, regular)

    def _runaways(self) -> dict[int, float]:
        """Return the limits that parameters have all but reached."""
        found = {}
        for place, (at, start) in enumerate(zip(self.found.point, self.start, strict=True)):
            if self.function.ranges[place].choices:
                continue
            if abs(at) > RUNAWAY * max(abs(start), 1):
                found[place] = np.copysign(np.inf, at)
            # A scale need not have been declared positive.
            for end in (*self.ends[:, place], 0.0):
                near = 0 < abs(at - end) < abs(start - end) / RUNAWAY
                if near and np.isfinite(end) and not np.isfinite(self._moved({place: end})):
                    found[place] = end
        return found

    def _moved(self, values: Mapping[int, float]) -> float:
        point = self.found.point.copy()
        point[list(values)] = list(values.values())
        return self.function(point)

    def _still_rising(self, limits: Mapping[int, float]) -> bool:
        """Say whether the last factor of 64 on the way to some limits still gained."""
        point = self.found.point
        back = {
            place: np.rint(point[place] / 64) if np.isinf(end) else end + (point[place] - end) * 64
            for place, end in limits.items()
        }
        return self._moved(back) < self.found.value - 1e-2

    def _held(self, place: int, value: float) -> Found:
        point = self.found.point.copy()
        point[place] = value
        others = [other for other in range(len(point)) if other != place]
        found = search(self.function, point, others, self.found.value - tie(self.found.value))
        best = (self.higher or self.found).value
        if found.value > best + 1e3 * tolerance(best):
            self.higher = found
        return found

    def _tied_choices(self, place: int) -> tuple[float, float]:
        floor, at = self.found.value - tie(self.found.value), self.found.point[place]
        others = [each for each in self.function.ranges[place].choices if each != at]
        tied = [at, *[each for each in others if self._held(place, each).value >= floor]]
        return min(tied), max(tied)

    def _unit(self, place: int) -> float:
        return float(self.function.units(self.found.point, [place])[0])

    def _ends(self, place: int, start: float, step: float, fall: float, accuracy: float) -> Array:
        """Return the ends of the stretch in which a parameter's profile falls by less than this."""

        def profile(values: Array, _: Index) -> Array:
            return np.array(
                [-np.inf if self.higher else self._held(place, v).value for v in values]
            )

        own, peak = self.function.ranges[place], np.array([self.found.value])
        starts, steps = np.array([start]), np.array([step / np.sqrt(2 * fall)])
        far = _FAR * max(abs(start), 1) if own.discrete else _FAR
        return stretch(profile, own, starts, steps, peak, peak - fall, tolerance=accuracy, far=far)[
            :, 0
        ]

    def _level_stretch(self, place: int) -> tuple[float, float, float | None]:
        """Return the ends of a parameter's maximizers, and the limit if it has only that."""
        own, at, value = self.function.ranges[place], self.found.point[place], self.found.value
        step = 1.0 if own.discrete else self._unit(place) / 200
        fall = tie(value) if own.discrete else 10 * tolerance(value)
        # Most often the profile falls at once on both sides, as it does at a kink or a wall.
        sides = [each for each in (at - step, at + step) if own.contains(each)]
        if all(self._held(place, each).value < value - fall for each in sides):
            return at, at, None
        low, high = ends = self._ends(place, at, step, fall, 1e-5)
        if np.isinf(ends).sum() != 1:
            return low, high, None
        side, reached = int(np.isinf(low)), [at]
        for share in (1, 1, 1e3, 1e6):
            last = reached[-1]
            step = min(step, max(abs(last), 1) / 4)
            reached.append(self._ends(place, last, step, share * fall, 0.1)[side])
        # With a wider tolerance the end of a plateau first stays, while an asymptote's recedes.
        first, second = abs(np.diff(reached[2:]))
        return (at, at, ends[1 - side]) if first > second / 3 else (low, high, None)

    def _middle(self, maximizers: Mapping[int, tuple[Any, Any]]) -> Array:
        """Return a maximizer: for one interval of them, the midpoint."""
        (place, (low, high)), *others = maximizers.items()
        point = self.found.point.copy()
        if not others and place in self.movable and np.isfinite(high - low):
            return self._held(place, low / 2 + high / 2).point
        return point
