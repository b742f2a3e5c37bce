"""From the end of a climb to a status."""

from itertools import repeat

import numpy as np

from ..status import Status
from .charts import moved
from .climb import Outcome, Peak
from .objective import Objective
from .rounding import is_misled
from .solution import Box, Mask, Solution, middle, part
from .terms import Index

FAR = 6.0
"""A climb that has levelled off this far from its start, in a chart, is heading for an edge."""


def _are_chances(objective: Objective, rows: Index) -> Mask:
    """Say where the likelihood is a probability, with no density in it."""
    chances: Mask = (objective.extent.exact[rows] == 0) | objective.family.support.whole
    return chances


def is_certain(objective: Objective, rows: Index, peak: Peak, doubt: float = 1e-9) -> Mask:
    """Say where a climb has made the observations certain, which only a limit can."""
    certain: Mask = _are_chances(objective, rows) & (peak.value > -doubt * objective.n[rows])
    return certain


def spare_parameters(objective: Objective, rows: Index, box: Box) -> Index:
    """Return how many more parameters are free than the data has distinct thresholds."""
    chances, free = _are_chances(objective, rows), (~box.pinned).sum(axis=0)
    if not (chances & (free > 1)).any():
        return np.zeros(len(rows), np.intp)
    extent, thresholds = part(objective.extent, rows), objective.thresholds[:, rows]
    seen = thresholds < np.inf
    # With nothing seen beyond a threshold, only a support that ends there can be the best.
    spanned = extent.most_lower >= np.where(seen, thresholds, -np.inf).max(axis=0)
    spanned &= extent.least_upper <= thresholds[0]
    attained = chances & (spanned | bool(objective.family.conflict))
    return np.where(attained, np.maximum(free - np.maximum(seen.sum(axis=0), 1), 0), 0)


def _is_flat(objective: Objective, rows: Index, box: Box, peak: Peak, where: Mask) -> Mask:
    """Say where the likelihood is the same far to both sides in every free parameter."""
    flat, domains = where.copy(), objective.family.domains.values()
    for step in (-FAR, FAR):
        if flat.any():
            own = part(peak, flat)
            ways = zip(domains, own.point, repeat(step), own.units)
            points = part(box, flat).clip(np.array([moved(*way) for way in ways]))
            loss = own.value - objective.evaluate(points, rows[flat], ()).value
            flat[flat.copy()] = abs(loss) <= 1e-14 * own.size
    return flat


def judge(objective: Objective, rows: Index, box: Box, peak: Peak) -> Solution:
    """Return what some climbs mean. An estimate on an end of the box is left as OK."""
    # Terms that cancel this much have grown without end, and what looks like a peak is rounding.
    swamped = peak.size > 1e10 * (objective.n[rows] + abs(peak.value))
    swamped &= (abs(peak.travel) > FAR).any(axis=0)
    outcome = np.where(swamped, Outcome.RUNAWAY, peak.outcome)
    level, runaway = outcome == Outcome.LEVEL, outcome == Outcome.RUNAWAY
    far, free = abs(peak.travel) > FAR, (~box.pinned).sum(axis=0)
    edge = np.where(peak.travel > 0, box.high, box.low)
    certain = is_certain(objective, rows, peak)

    # There is a single limit if one parameter runs to an edge while the others stay.
    alone = (far.sum(axis=0) == 1) & (far | (abs(peak.loose) < 1e-3)).all(axis=0)
    finite = np.isfinite(np.where(far, edge, 0)).all(axis=0)
    limit = level & alone & np.where(certain, finite & (free == 1), True)
    if objective.family.incomplete_kernel:
        # As in the compiled fits, a density that only the truncation keeps proper is no estimate.
        limit &= certain | ~objective.extent.truncated[rows]
    unbounded = runaway & (far.sum(axis=0) == 1) & (np.where(far, edge, 0) == 0).all(axis=0)
    unbounded &= (free == 1) & ~_are_chances(objective, rows)
    ridge = level & ~certain & (spare_parameters(objective, rows, box) > 0)
    ridge &= ~far.any(axis=0) | bool(objective.family.conflict)
    # With the location known at the only threshold, the scale is of no account.
    on_end = ((peak.point == box.low) | (peak.point == box.high)).all(axis=0)
    flat = (level | on_end & (outcome == Outcome.FOUND)) & ~certain & (free == 1)
    flat &= ~far.any(axis=0) & _are_chances(objective, rows)
    flat = _is_flat(objective, rows, box, peak, flat)
    contradicted = Status.INVALID if objective.family.conflict else Status.NO_MLE
    misled = is_misled(objective, rows, box, peak) & (limit | (outcome == Outcome.FOUND))
    cases = [
        (misled & is_certain(objective, rows, peak, 1e-4), Status.NO_MLE),
        (misled, Status.NOT_CONVERGED),
        (flat, Status.NOT_UNIQUE),
        (outcome == Outcome.FOUND, Status.OK),
        (outcome == Outcome.IMPOSSIBLE, contradicted),
        (ridge, Status.NOT_UNIQUE),
        (limit | unbounded, Status.BOUNDARY),
        (level | runaway | far.any(axis=0), Status.NO_MLE),
    ]
    status = np.select(*zip(*cases, strict=True), Status.NOT_CONVERGED)  # type: ignore[call-overload]
    solution = Solution.at(
        np.where(far & (status == Status.BOUNDARY), edge, peak.point),
        np.select([unbounded, limit & certain], [np.inf, 0.0], peak.value),
        status,
    )
    # A ridge is a curve, which has no ends to report.
    solution.lowest[ridge & ~box.pinned] = solution.highest[ridge & ~box.pinned] = np.nan
    solution.lowest[:, flat], solution.highest[:, flat] = part(box, flat)
    solution.params[:, flat] = middle(*part(box, flat), peak.point[:, flat])
    return solution
