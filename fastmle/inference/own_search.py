"""The search for the maximum of a log-likelihood that the user wrote, on `scipy.optimize`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize

from ..core.functions import Array
from .own_function import OwnFunction, magnitude

_ROUNDS = 30
RUNAWAY = 1e12
"""A parameter that has grown by this factor, or neared a bound by it, is on its way there."""


class Found(NamedTuple):
    """Where a search ended."""

    point: Array
    value: float
    regular: bool = False
    """The score is 0 and the Hessian negative definite, in the parameters not held by a bound."""
    settled: bool = True


def tolerance(value: float) -> float:
    """Return the difference in log-likelihood that is none."""
    return 1e-10 + 1e-14 * abs(value) if np.isfinite(value) else 0.0


def tie(value: float) -> float:
    """Return the same for two choices of a discrete parameter, where only rounding separates."""
    return tolerance(value) / 100


def search(function: OwnFunction, start: Array, places: list[int], enough: float = np.inf) -> Found:
    """Maximize in the parameters at `places`: over each discrete one, the best of the others.

    The search among real numbers may stop once the value is `enough`.
    """
    discrete = [place for place in places if function.ranges[place].discrete]
    if not discrete:
        return _ascend(function, start, places, enough)
    place, tried = discrete[0], dict[float, Found]()
    others, own = [each for each in places if each != place], function.ranges[place]

    def value_at(choice: float) -> float:
        if choice not in tried:
            near = [each for each in tried if np.isfinite(tried[each].value)]
            point = tried[min(near, key=lambda each: abs(each - choice))].point if near else start
            point = start.copy() if own.choices else point.copy()
            point[place] = choice
            tried[choice] = search(function, point, others, enough)
        return tried[choice].value

    for choice in own.choices:
        value_at(choice)
    if not own.choices:
        _walk(value_at, start[place], *own.reach)
    best = max(each.value for each in tried.values())
    return tried[max(key for key in tried if tried[key].value >= best - tie(best))]


def _walk(value_at: Callable[[float], float], start: float, low: float, high: float) -> None:
    """Visit whole numbers until the top of a function with one peak is among them."""
    best = start
    for way in (1, -1):
        step = 1.0
        while (there := min(max(start + way * step, low), high)) != best:
            if value_at(there) < value_at(best):
                low, high = (low, there) if way > 0 else (there, high)
                break
            best = there if value_at(there) > value_at(best) else best
            if there in (low, high):
                break
            step *= 2
    value_at(best)
    while max(best - low, high - best) > 1:
        there = best + np.trunc((high - best if high - best > best - low else low - best) / 2)
        if value_at(there) > value_at(best):
            low, high, best = (best, high, there) if there > best else (low, best, there)
        else:
            low, high = (low, there) if there > best else (there, high)
    value_at(low), value_at(high)


def _possible(function: OwnFunction, start: Array, places: list[int]) -> tuple[Array, float]:
    """Return a point near `start` at which the data is possible, if one is found."""
    value = function(start)
    for size in 4.0 ** np.arange(-5, 12) if value == -np.inf else ():
        for way in (*np.eye(len(places)), np.ones(len(places))):
            for sign in (1, -1):
                point = start.copy()
                point[places] += sign * size * way * np.where(start == 0, 1, abs(start))[places]
                point = np.clip(point, function.low, function.high)
                if (there := function(point)) > -np.inf:
                    return point, there
    return start, value


def _ascend(function: OwnFunction, start: Array, places: list[int], enough: float) -> Found:
    """Truncated Newton steps, then a simplex for kinks and walls, in new units each round."""
    if not places:
        return Found(start, value := function(start), bool(np.isfinite(value)))
    point, value = _possible(function, start, places)
    for _ in range(_ROUNDS):
        if not np.isfinite(value):
            return Found(point, value)
        before = value
        for method in ("TNC", "Nelder-Mead"):
            if value < enough:
                point, value = _minimize(function, point, value, places, method)
            if value >= enough:
                return Found(point, value)
            if (found := _polished(function, point, value, places)).regular:
                return found
            point, value = found.point, found.value
        if value - before <= tolerance(value):
            return Found(point, value)
        if (abs(point) > RUNAWAY**2 * np.maximum(abs(start), 1)).any():
            break
    return Found(point, value, settled=False)


def _minimize(
    function: OwnFunction, origin: Array, value: float, places: list[int], method: str
) -> tuple[Array, float]:
    units, best = function.units(origin, places), [(value, origin)]
    low, high = function.low[places], function.high[places]
    ends = (np.clip((end - origin[places]) / units, -1e9, 1e9) for end in (low, high))
    bounds = optimize.Bounds(*ends)

    def fall(z: Array) -> float:
        point, own = origin.copy(), np.clip(origin[places] + z * units, low, high)
        point[places] = np.where((z <= bounds.lb) & (z > -1e9), low, own)
        if (there := function(point)) > best[0][0]:
            best[0] = there, point
        # Finite, because a line search cannot step back from infinity.
        return (
            float(np.clip((value - there) / magnitude(value), -1e300, 1e6))
            if there == there
            else 1e6
        )

    zero = np.zeros(len(places))
    if method == "TNC":
        options = {"gtol": 1e-5, "eps": 1e-6, "maxfun": 300, "scale": zero + 1, "offset": zero}
    else:
        edges = np.where(
            bounds.ub > -bounds.lb, np.minimum(bounds.ub, 1), np.maximum(bounds.lb, -1)
        )
        simplex = np.vstack([zero, np.diag(edges / 2)])
        options = {
            "initial_simplex": simplex,
            "xatol": 1e-9,
            "fatol": 1e-11 + 1e-15 * min(abs(value), 1e6),
        }
    optimize.minimize(fall, zero, method=method, bounds=bounds, options=options)  # type: ignore[call-overload]
    # Without a gain the point stays, and so does not wander along a ridge.
    return (
        (best[0][1], best[0][0]) if best[0][0] - value > tolerance(value) / 1e3 else (origin, value)
    )


def _polished(function: OwnFunction, point: Array, value: float, places: list[int]) -> Found:
    """Finish with Newton steps, if the conditions of the first and second order hold."""
    if not np.isfinite(value):
        return Found(point, value)
    units, size = function.units(point, places), magnitude(value)
    for _ in range(4):
        score, hessian, smooth = function.refined(point, places, units)
        own, low, high = point[places], function.low[places], function.high[places]
        free = ~(((own == low) & (score < -1e-4 * size)) | ((own == high) & (score > 1e-4 * size)))
        if not smooth or not np.isfinite(score).all():
            break
        information = -hessian[np.ix_(free, free)]
        if (np.linalg.eigvalsh(information) < 1e-6 * size).any():
            break
        step = np.zeros(len(places))
        step[free] = np.linalg.solve(information, score[free])
        trial = point.copy()
        trial[places] = np.clip(own + step * units, low, high)
        if not (there := function(trial)) >= value - tolerance(value):
            break
        point, value = trial, there
        if abs(step).max() < 1e-5:
            return Found(point, value, regular=True)
    return Found(point, value)
