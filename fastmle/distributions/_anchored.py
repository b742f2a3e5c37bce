"""The GEV in coordinates that stay well conditioned far from the usual parameters.

Its distribution function is exp(-rate (1 + shape (x - anchor) / spread)^(-1 / shape)) for any
anchor within the support. With the anchor among the data, a valley that bends sharply in
(shape, loc, scale) is nearly straight in (shape, ln spread, ln rate).
"""

import numpy as np

from ..core.domain import REAL
from ..core.functions import Array
from ..core.general.cells import bounds_of
from ..core.general.climb import Outcome, Peak, climb
from ..core.general.objective import Objective, Surface
from ..core.general.solution import Box, part, put
from ..core.general.terms import Index
from ._special import compiled, special

# Beyond this ln(scale / spread), `loc` and `scale` have too few digits to place a peak.
_FURTHEST = 14.0
# As the rate vanishes, the data comes to be a generalized Pareto tail. Rounding hides the rest.
_LEAST_LOG_RATE = -9.0


def _parameters(points: Array, anchor: Array) -> Array:
    shape, log_spread, log_rate = points
    offset = np.exp(log_spread) * log_rate * special.exprel(shape * log_rate)
    return np.array([shape, anchor + offset, np.exp(log_spread + shape * log_rate)])


def _outer(left: Array, right: Array) -> Array:
    return left[:, None] * right


def _anchored(surface: Surface, points: Array) -> Surface:
    """Apply the chain rule, through ln scale and offset = (loc - anchor) / scale."""
    shape, _, log_rate = points
    u, zero, one = -shape * log_rate, np.zeros_like(shape), np.ones_like(shape)
    offset, first, second = (
        (-1) ** (k + 1) * log_rate**k * special.hyp1f1(k, k + 1, u) / k for k in (1, 2, 3)
    )
    fall = np.exp(u)
    offset_slope = np.array([first, zero, fall])
    offset_bend = np.array(
        [[second, zero, -log_rate * fall], [zero] * 3, [-log_rate * fall, zero, -shape * fall]]
    )
    scale_slope = np.array([log_rate, one, shape])
    scale_bend = _outer(scale_slope, scale_slope)
    scale_bend[[0, 2], [2, 0]] += 1
    loc_bend = offset * scale_bend + offset_bend
    loc_bend += _outer(scale_slope, offset_slope) + _outer(offset_slope, scale_slope)
    slopes = np.array([[one, zero, zero], offset * scale_slope + offset_slope, scale_slope])
    curving = surface.gradient[1] * loc_bend + surface.gradient[2] * scale_bend
    return surface.chained(slopes, curving, np.ones_like(points))


def _middle(objective: Objective, rows: Index, points: Array) -> Array:
    """Return the anchor for the valley that truncation makes."""
    extent = part(objective.extent, rows)
    return np.where(extent.truncated, extent.least / 2 + extent.greatest / 2, np.nan)


def _first_bound(objective: Objective, rows: Index, points: Array) -> Array:
    """Return the anchor for the valley in which the support begins just below a bound."""
    shape, loc, scale = points
    bounds = np.hstack([bounds_of(objective, rows, upper=upper) for upper in (False, True)])
    inside = (bounds > (loc - scale / shape)[:, None]) & (shape > 0)[:, None]
    first: Array = np.fmin.reduce(np.where(inside, bounds, np.nan), axis=1, initial=np.nan)
    return first


def resume_anchored(objective: Objective, rows: Index, box: Box, peak: Peak) -> None:
    """Carry on the stalled climbs whose `loc` and `scale` have no ends."""
    endless = (box.low[1] == -np.inf) & (box.low[2] == 0) & (box.high[1:] == np.inf).all(axis=0)
    for anchor_of in (_middle, _first_bound):
        if len(which := np.flatnonzero(endless & (peak.outcome == Outcome.STALLED))):
            anchor = anchor_of(objective, rows[which], peak.point[:, which])
            which, anchor = which[~np.isnan(anchor)], anchor[~np.isnan(anchor)]
            if len(which):
                end = _climb_on(objective, rows[which], part(box, which), part(peak, which), anchor)
                began = end.outcome != Outcome.IMPOSSIBLE
                put(peak, which[began], part(end, began))


def _climb_on(objective: Objective, rows: Index, box: Box, own: Peak, anchor: Array) -> Peak:
    shape, loc, scale = own.point
    log_rate = -compiled("reduced")((anchor - loc) / scale, shape)
    plain = objective.surface_at(rows, box)

    def surface_at(points: Array, whose: Index) -> Surface:
        return _anchored(plain(_parameters(points, anchor[whose]), whose), points)

    lines = box.copy()
    lines.low[2] = _LEAST_LOG_RATE
    start = np.array([shape, np.log(scale) - shape * log_rate, log_rate])
    end = climb(surface_at, start, lines, [REAL] * 3)
    point = _parameters(end.point, anchor)
    gone = (abs(end.point[0] * end.point[2]) > _FURTHEST) | (end.outcome == Outcome.LEVEL)
    gone |= end.point[2] <= _LEAST_LOG_RATE
    own.travel[2] += np.log(point[2] / scale)
    gone &= end.outcome != Outcome.IMPOSSIBLE
    outcome = np.where(gone, Outcome.RUNAWAY, end.outcome)
    return own._replace(point=point, value=end.value, outcome=outcome, size=end.size)
