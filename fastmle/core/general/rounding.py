"""Climbs that stopped on the word of derivatives that were mostly rounding.

In a truncation range far out in a tail, the terms of the log-likelihood cancel to some number of
digits, and their second derivatives to three times as many. So there the values have the last word.
"""

import numpy as np

from ..functions import Array
from .charts import moved
from .climb import Outcome, Peak
from .objective import Objective
from .solution import Box, Mask, part
from .terms import Index

_CANCELLATION = 1e3
_BESIDE = 0.01


def is_misled(objective: Objective, rows: Index, box: Box, peak: Peak) -> Mask:
    """Say where the values nearby do not bear out a peak, or a rise to a limit."""
    doubtful: Mask = peak.size > _CANCELLATION * (objective.n[rows] + abs(peak.value))
    doubtful &= objective.extent.truncated[rows] & (peak.outcome <= Outcome.LEVEL)
    if doubtful.any():
        some = rows[doubtful], part(box, doubtful), part(peak, doubtful)
        doubtful[doubtful.copy()] = ~_is_borne_out(objective, *some)
    return doubtful


def _is_borne_out(objective: Objective, rows: Index, box: Box, peak: Peak) -> Mask:
    """Look to both sides in the direction that curves least."""
    domains, noise = objective.family.domains.values(), 1e-15 * peak.size
    middle = objective.evaluate(peak.point, rows, ()).value

    def fall(step: Array | float) -> tuple[Array, Mask]:
        ways = zip(domains, peak.point, step * peak.loose, peak.units, strict=True)
        aim = np.where(peak.loose == 0, peak.point, [moved(*way) for way in ways])
        points = box.clip(aim)
        loss = middle - objective.evaluate(points, rows, ()).value
        return loss, (points == aim).all(axis=0) & (loss < np.inf)

    (left, left_is_open), (right, right_is_open) = fall(-_BESIDE), fall(_BESIDE)
    centred = (abs(right - left) < 0.02 * (right + left)) & (right > noise)
    smooth = left_is_open & right_is_open & peak.loose.any(axis=0)
    peaked = np.where(smooth, centred, np.minimum(left, right) >= -noise)
    onward = np.sign((peak.travel * peak.loose).sum(axis=0))
    rising = (fall(-onward)[0] >= -noise) & (fall(onward)[0] <= 1e3 * noise)
    return np.where(peak.outcome == Outcome.FOUND, peaked, rising)
