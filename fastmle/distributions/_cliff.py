"""The GEV and the generalized Pareto at a known shape of -1 or less.

The density no longer vanishes at the end of the support, so the likelihood has a kink wherever
that end passes an upper bound, and its maximum is often on one.
"""

import numpy as np

from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL
from ..core.functions import Array, Functions
from ..core.general.cells import bounds_of, solve_in_cells
from ..core.general.objective import Objective
from ..core.general.solution import Box, Solution, part, put
from ..core.general.terms import Index
from ._special import special
from ._transforms import location_scale


def _gev_from(offset: float) -> Functions:
    """Return the GEV in t = offset + shape z, with derivatives that hold up to its end at t = 0."""

    def hazard(z: Array, shape: Array) -> Array:
        return np.maximum(offset + shape * z, 0) ** (-1 / shape)

    def slopes(z: Array, shape: Array) -> Slopes:
        t, rise = offset + shape * z, hazard(z, shape)
        bend = (1 + shape) / t / t * (shape - rise)
        return Slopes((rise - (1 + shape)) / t, bend, 0.0, 0.0, 0.0)

    return location_scale(
        Functions(
            logpdf=lambda z, shape: (
                special.xlogy(-1 - 1 / shape, offset + shape * z) - hazard(z, shape)
            ),
            cdf=lambda z, shape: np.exp(-hazard(z, shape)),
            sf=lambda z, shape: -np.expm1(-hazard(z, shape)),
            far_logcdf=lambda z, shape: -hazard(z, shape),
            standard=Standard(slopes, shape_unit=lambda shape: 1.0),
            ends=lambda shape: (-np.inf, -offset / shape),
        )
    )


_BY_LOC, _BY_END = _gev_from(1.0), _gev_from(0.0)


def _about_cusps(kinks: Array, low: Array, slack: Array, spread: Array) -> Array:
    """Return more walls, so that a climb passes by neither a cusp nor the peak beyond it.

    Each cusp is a peak of its own, and gets a sliver of a cell. A higher peak beyond it is at least
    five times as far away as the valley between them, so one of the walls parts the two.
    """
    cusps = np.sort(np.where(kinks >= (low - slack)[:, None], kinks, np.nan))
    cusps = cusps[:, : (~np.isnan(cusps)).sum(axis=1).max()]
    gaps = np.fmin(np.diff(cusps, append=np.nan), spread[:, None])
    return np.hstack([cusps - 16 * slack[:, None], *[cusps + gaps / 4**k for k in range(1, 5)]])


def _along(
    objective: Objective, rows: Index, box: Box, i: int, origin: Array, rate: Array
) -> Solution:
    """Search a box in which the support ends at `origin` plus `rate` times parameter i."""
    extent, box = part(objective.extent, rows), box.copy()
    reach = np.maximum(abs(extent.least), abs(extent.greatest))
    slack = 4 * np.spacing(reach + abs(origin)) / rate
    box.low[i] = np.maximum(box.low[i], (extent.most_lower - origin) / rate)
    kinks = (bounds_of(objective, rows, upper=True) - origin[:, None]) / rate[:, None]
    spread = extent.greatest - extent.least
    if (cusps := box.low[0] < -1).any():
        walls = _about_cusps(kinks, box.low[i], slack, spread / rate)
        kinks = np.hstack([kinks, np.where(cusps[:, None], walls, np.nan)])
    start = np.where(spread > 0, spread, reach + (reach == 0)) * np.ones_like(box.low)
    domains = [*[REAL] * (len(start) - 1), POSITIVE]
    return solve_in_cells(
        objective, rows, box, start, {i: kinks}, domains, slack=slack, rugged=cusps
    )


def solve_generalized_pareto(objective: Objective, rows: Index, box: Box) -> Solution:
    return _along(objective, rows, box, 1, np.zeros(len(rows)), -1 / box.low[0])


def _gev_on_face(objective: Objective, rows: Index, box: Box, held: int) -> Solution:
    """With `loc` or `scale` held, the other one moves the end."""
    shape, loc, scale = box.low
    line = (2, loc, -1 / shape) if held == 1 else (1, -scale / shape, np.ones_like(shape))
    return _along(objective.under(objective.family, _BY_LOC), rows, box, *line)


def _gev_anywhere(objective: Objective, rows: Index, shape: Array) -> Solution:
    zero, one = np.zeros_like(shape), np.ones_like(shape)
    box = Box(np.array([shape, -np.inf * one, zero]), np.array([shape, np.inf * one, np.inf * one]))
    found = _along(objective.under(objective.family, _BY_END), rows, box, 1, zero, one)
    for ends, scales in zip(
        (found.params, found.lowest, found.highest),
        (found.params[2], found.highest[2], found.lowest[2]),
        strict=True,
    ):
        ends[1] += scales / shape
    return found


def _hold_data(objective: Objective, rows: Index, box: Box, solution: Solution) -> None:
    """Move out each end of the support that has rounded to below an exact value."""
    left = np.flatnonzero(solution.usable & (solution.params[2] > 0))
    for _ in range(8):
        left = left[objective.evaluate(solution.params[:, left], rows[left], ()).value == -np.inf]
        moves = np.where(solution.params[1, left] < box.high[1, left], 1, 2), left
        step = np.spacing(abs(solution.params[1:, left]).max(axis=0))
        for member in (solution.params, solution.lowest, solution.highest):
            member[moves] = np.minimum(member[moves] + step, box.high[moves])


def solve_gev(objective: Objective, rows: Index, box: Box) -> Solution:
    """The best of all if the box has it, and otherwise the best on the box's faces."""
    solution, free = Solution.none(box.low.shape), ~box.pinned[1:].any(axis=0)
    if free.any():
        put(solution, free, _gev_anywhere(objective, rows[free], box.low[0, free]))
    outside = (box.clip(solution.params) != solution.params).any(axis=0)
    outside |= ~solution.usable & (box.high[2] < np.inf)
    put(solution, outside, Solution.none((3, outside.sum())))
    for held, least in ((1, -np.inf), (2, 0)):
        for end, wanted in ((box.low[held], True), (box.high[held], ~box.pinned[held])):
            wanted = wanted & (least < end) & (end < np.inf) & (box.pinned[held] | free)
            if (where := outside & wanted).any():
                face, best = part(box, where), part(solution, where)
                face.low[held] = face.high[held] = end[where]
                found = _gev_on_face(objective, rows[where], face, held)
                best.take(found.loglik > best.loglik, found)
                put(solution, where, best)
    _hold_data(objective, rows, box, solution)
    return solution
