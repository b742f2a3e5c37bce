"""Where the likelihoods of the Laplace, the Pareto and the uniform have their kinks."""

import numpy as np

from ..core.derivatives import Derivatives, Flux, Jet
from ..core.domain import POSITIVE, REAL
from ..core.functions import Array, Functions
from ..core.general.cells import bounds_of, solve_in_cells
from ..core.general.objective import Objective
from ..core.general.solution import Box, Solution, part, put
from ..core.general.terms import Index
from ..core.status import Status


def _both_bounds(objective: Objective, rows: Index) -> list[Array]:
    return [bounds_of(objective, rows, upper=upper) for upper in (False, True)]


def solve_laplace(objective: Objective, rows: Index, box: Box, start: Array) -> Solution:
    """The density has its kink at `loc`; the tails change their curvature there."""
    kinks = {0: np.hstack(_both_bounds(objective, rows))}
    return solve_in_cells(objective, rows, box, start, kinks, [REAL, POSITIVE])


def solve_pareto(objective: Objective, rows: Index, box: Box, start: Array) -> Solution:
    """The scale can rise past lower bounds, but past no upper one."""
    box = box.copy()
    box.high[1] = np.minimum(box.high[1], objective.extent.least_upper[rows])
    # Only an interval with an upper end can lose probability as the scale rises.
    rising = objective.extent.exact[rows] > 0
    for terms in objective.terms:
        if not terms.truncation and terms.kind in ("below", "between"):
            rising &= terms.counts[rows] == 0
    kinks = {1: bounds_of(objective, rows, upper=False)}
    return solve_in_cells(objective, rows, box, start, kinks, [POSITIVE, POSITIVE], rising=rising)


def _tail(upper: bool, log_tail: Array, x: Array, low: Array, high: Array) -> Flux:
    below, above = (x - low) / (high - low), (high - x) / (high - low)
    hessian = {(0, 0): -2 * above, (1, 0): above - below, (1, 1): 2 * below}
    return Flux(1 / (above if upper else below), {0: -above, 1: -below}, hessian)


# The uniform by its two ends, along which its kinks run.
_BY_ENDS = Functions(
    logpdf=lambda x, low, high: -np.log(high - low),
    cdf=lambda x, low, high: (x - low) / (high - low),
    sf=lambda x, low, high: (high - x) / (high - low),
    ends=lambda low, high: (low, np.where(low < high, high, np.nan)),
    derivatives=Derivatives(
        lambda low, high: (high - low, high - low),
        lambda x, low, high: Jet({0: 1.0, 1: -1.0}, {(0, 0): 1.0, (1, 0): -1.0, (1, 1): 1.0}),
        _tail,
    ),
)


def _with_any_scale(objective: Objective, rows: Index, box: Box, start: Array) -> Solution:
    extent = part(objective.extent, rows)
    top = np.minimum(box.high[0], extent.least_upper)
    ends = Box(
        np.array([box.low[0], extent.most_lower]), np.array([top, np.full_like(top, np.inf)])
    )
    by_ends, kinks = objective.under(objective.family, _BY_ENDS), _both_bounds(objective, rows)
    solution = solve_in_cells(
        by_ends, rows, ends, np.cumsum(start, axis=0), dict(enumerate(kinks)), [REAL, REAL]
    )
    (loc, top), lowest, highest = solution.params.copy(), solution.lowest, solution.highest
    # The upper end must not round to below where it was found.
    scale = np.where(loc + (top - loc) < top, np.nextafter(top - loc, np.inf), top - loc)
    many = solution.status == Status.NOT_UNIQUE
    solution.params[1] = scale
    lowest[1], highest[1] = np.where(many, [lowest[1] - highest[0], highest[1] - lowest[0]], scale)
    # Neighbouring bins fix only the share that lies on each side of their common edge.
    ridge = (extent.exact == 0) & (extent.most_lower == extent.least_upper) & ~box.pinned[0]
    ridge &= solution.status <= Status.NOT_UNIQUE
    solution.status[ridge], lowest[:, ridge], highest[:, ridge] = Status.NOT_UNIQUE, np.nan, np.nan
    return solution


def _with_scale(objective: Objective, rows: Index, box: Box, scale: Array) -> Solution:
    extent, box = part(objective.extent, rows), box.copy()
    box.low[1] = box.high[1] = scale
    bottom = extent.most_lower - scale
    bottom = np.where(bottom + scale < extent.most_lower, np.nextafter(bottom, np.inf), bottom)
    box.low[0], box.high[0] = np.fmax(box.low[0], bottom), np.fmin(box.high[0], extent.least_upper)
    lower, upper = _both_bounds(objective, rows)
    slack = 4 * np.spacing(np.maximum(abs(extent.least), abs(extent.greatest)) + scale)
    start, kinks = np.array([extent.least, scale]), {0: np.hstack([lower, upper - scale[:, None]])}
    return solve_in_cells(objective, rows, box, start, kinks, [REAL, POSITIVE], slack=slack)


def solve_uniform(objective: Objective, rows: Index, box: Box, start: Array) -> Solution:
    """The best scale of all if the box has it, and otherwise the better of the box's own."""
    solution, free = Solution.none(box.low.shape), ~box.pinned[1]
    if free.any():
        found = _with_any_scale(objective, rows[free], part(box, free), start[:, free])
        put(solution, free, found)
    scale = solution.params[1]
    outside = ~((box.low[1] <= scale) & (scale <= box.high[1]))
    outside |= ~solution.usable & (box.high[1] < np.inf)
    put(solution, outside, Solution.none((2, outside.sum())))
    for end, wanted in ((box.low[1], box.low[1] > 0), (box.high[1], free & (box.high[1] < np.inf))):
        if (where := outside & wanted).any():
            best = part(solution, where)
            best.choose(_with_scale(objective, rows[where], part(box, where), end[where]))
            put(solution, where, best)
    return solution
