"""The GEV and the generalized Pareto, with the end of the support near a bound of an interval.

For a shape below -1/2 or a large one, the likelihood bends sharply as the end passes the bound,
along a curve in the usual parameters. With the gap between the two in place of the second
parameter, that curve is a wall, and either side of it can be climbed.
"""

import numpy as np

from ..core.domain import POSITIVE, REAL, Domain
from ..core.functions import Array
from ..core.general.cells import bounds_of
from ..core.general.climb import Outcome, Peak, climb
from ..core.general.objective import Objective, Surface
from ..core.general.solution import Box, part, put
from ..core.general.terms import Index

# With a shape nearer to 0, the end recedes too fast to be a coordinate.
_LEAST_SHAPE = 0.3


def _parameters(points: Array, bound: Array) -> Array:
    """The gap is positive where the support holds the bound."""
    shape, gap, *scale = points
    end = bound - np.sign(shape) * gap
    return np.array([shape, end + scale[0] / shape if scale else -shape * end, *scale])


def _by_gap(surface: Surface, shape: Array, unit: Array) -> Surface:
    """Apply the chain rule, given the gap's unit."""
    count, share = len(surface.units), -np.sign(shape) * unit / surface.units[1]
    slopes, second = np.eye(count)[..., None] * np.ones_like(shape), np.zeros_like(surface.bend)
    if count == 3:
        slopes[1] = -1 / shape**2, share, 1 / shape
        second[0, 0], second[[0, 2], [2, 0]] = 2 / shape**3, -1 / shape**2
    else:
        slopes[1], second[[0, 1], [1, 0]] = (1 / shape, -shape * share), -share
    units = np.array([surface.units[0], unit, *surface.units[2:]])
    return surface.chained(slopes, surface.gradient[1] * second, units)


def _nearest_kink(objective: Objective, rows: Index, shape: Array, end: Array) -> Array:
    """Return the bound nearest to the end, of those that it can pass; or else inf."""
    extent = part(objective.extent, rows)
    lower, upper = (bounds_of(objective, rows, upper=upper) for upper in (False, True))
    kinks = [
        np.where((shape > 0)[:, None] & (lower < extent.least_upper[:, None]), lower, np.inf),
        np.where((shape < 0)[:, None] & (upper > extent.most_lower[:, None]), upper, np.inf),
    ]
    bounds = np.column_stack([*kinks, np.full_like(end, np.inf)])
    nearest: Array = bounds[np.arange(len(rows)), abs(bounds - end[:, None]).argmin(axis=1)]
    return nearest


def resume_near_kink(objective: Objective, rows: Index, box: Box, peak: Peak) -> None:
    """Carry on the stalled climbs whose second parameter has no ends."""
    domains = list(objective.family.domains.values())
    # The generalized Pareto begins at 0 whatever its parameters.
    steep = abs(peak.point[0]) if len(domains) == 3 else -peak.point[0]
    where = (peak.outcome == Outcome.STALLED) & (steep > _LEAST_SHAPE)
    where &= (box.low[1] == domains[1].low) & (box.high[1] == np.inf)
    if not len(which := np.flatnonzero(where)):
        return
    shape, *loc, scale = start = peak.point[:, which]
    end = sum(loc) - scale / shape
    bound = _nearest_kink(objective, rows[which], shape, end)
    near = abs(bound - end) < 0.1 * scale
    if not len(which := which[near]):
        return
    start, bound, scale, own = start[:, near], bound[near], scale[near], part(box, which)
    plain = objective.surface_at(rows[which], own)
    own.low[0] = np.maximum(own.low[0], np.where(start[0] > 0, _LEAST_SHAPE, -np.inf))
    own.high[0] = np.minimum(own.high[0], np.where(start[0] < 0, -_LEAST_SHAPE, np.inf))

    def climb_side(domain: Domain, gap: Array, high: Array | float) -> Peak:
        def surface_at(points: Array, whose: Index) -> Surface:
            surface = plain(_parameters(points, bound[whose]), whose)
            return _by_gap(surface, points[0], points[1] if domain is POSITIVE else scale[whose])

        start[1], own.low[1], own.high[1] = gap, domain.low, high
        return climb(surface_at, start, own, [domains[0], domain, *domains[2:]])

    wall = -16 * np.spacing(abs(bound) + scale)
    best, beyond = climb_side(REAL, wall, wall), climb_side(POSITIVE, 1e-3 * scale, np.inf)
    # The peak beyond the wall can be too close to it to be told from it.
    found = beyond.outcome == Outcome.FOUND
    higher = beyond.value > best.value + np.where(found, 0, 1e-9 * best.size)
    put(best, higher, part(beyond, higher))
    point = _parameters(best.point, bound)
    best = best._replace(point=point, units=objective.units(point), travel=peak.travel[:, which])
    taken = (best.outcome != Outcome.STALLED) & (abs(point[0]) > _LEAST_SHAPE)
    taken &= best.value >= peak.value[which] - 1e-9 * best.size
    put(peak, which[taken], part(best, taken))
