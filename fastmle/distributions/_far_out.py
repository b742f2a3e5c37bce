"""The truncated Cauchy and t, with `loc` many scales away from the data.

A peak out there is as wide as it is far, so it seems level unless that distance is the unit.
"""

import numpy as np

from ..core.functions import Array
from ..core.general.climb import Outcome, Peak, climb
from ..core.general.objective import Objective, Surface
from ..core.general.solution import Box, part, put
from ..core.general.terms import Index

# In spreads of the data. Further out, the probability of a range has too few digits.
_FURTHEST = 1e5


def _climb_about(objective: Objective, rows: Index, box: Box, start: Array, middle: Array) -> Peak:
    plain = objective.surface_at(rows, box)

    def surface_at(points: Array, whose: Index) -> Surface:
        surface, stretch = plain(points, whose), np.ones_like(points)
        stretch[-2] = np.hypot(1, (points[-2] - middle[whose]) / surface.units[-2])
        bend, units = surface.bend * stretch * stretch[:, None], surface.units * stretch
        return surface._replace(gradient=surface.gradient * stretch, bend=bend, units=units)

    extent, fenced = part(objective.extent, rows), box.copy()
    reach = _FURTHEST * (extent.greatest - extent.least + start[-1])
    fenced.low[-2], fenced.high[-2] = np.clip(
        [middle - reach, middle + reach], box.low[-2], box.high[-2]
    )
    end = climb(surface_at, start, fenced, list(objective.family.domains.values()))
    for fence, own in zip(fenced, box, strict=True):
        stopped = (end.point[-2] == fence[-2]) & (fence[-2] != own[-2])
        end.outcome[stopped & (end.outcome == Outcome.FOUND)] = Outcome.LEVEL
    return end


def resume_far_out(objective: Objective, rows: Index, box: Box, peak: Peak) -> None:
    """Carry on the climbs that came to no peak far from the data."""
    extent, stopped, travel = part(objective.extent, rows), peak.point.copy(), peak.travel.copy()
    middle = extent.least / 2 + extent.greatest / 2
    left = (peak.outcome == Outcome.LEVEL) | (peak.outcome == Outcome.STALLED)
    left &= extent.truncated & ~box.pinned[-2] & (abs(stopped[-2] - middle) > 10 * peak.units[-2])

    def attempt(which: Index, own: Box, start: Array) -> None:
        if len(which):
            end = _climb_about(objective, rows[which], own, start, middle[which])
            taken = end.outcome == Outcome.FOUND
            taken |= (end.outcome == Outcome.LEVEL) & (end.value > peak.value[which])
            taken &= end.value >= peak.value[which] - 1e-9 * peak.size[which]
            end.travel[:] += travel[:, which]
            put(peak, which[taken], part(end, taken))
            left[which] = peak.outcome[which] != Outcome.FOUND

    # Both ways lead to one limit: what rises towards it on one side goes on rising on the other.
    mirrored = np.vstack([stopped[:-2], 2 * middle - stopped[-2], stopped[-1]])
    for start in (stopped, mirrored):
        which = np.flatnonzero(left)
        attempt(which, part(box, which), start[:, which])
    # The scale may matter too little to be steered to the end of its range.
    for end in (box.low[-1], box.high[-1]):
        which = np.flatnonzero(left & (end > 0) & (end < np.inf) & ~box.pinned[-1])
        face = part(box, which)
        face.low[-1] = face.high[-1] = end[which]
        attempt(which, face, peak.point[:, which])
