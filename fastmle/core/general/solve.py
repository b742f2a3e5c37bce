"""The maximum of any family's likelihood within a box."""

from collections.abc import Sequence
from itertools import combinations, repeat

import numpy as np

from ..functions import Array
from ..status import Status
from .climb import Outcome, Peak, climb, highest
from .objective import BATCH, Objective
from .outcomes import FAR, judge, spare_parameters
from .scan import FEW_VALUES, starts_on_grid, starts_on_values, wants_grid
from .solution import Box, Mask, Solution, part, put
from .starts import first_start, known_in, possible_start, stand_ins, widths
from .terms import Index


def whole_box(objective: Objective, count: int) -> Box:
    """Return the box that restricts nothing but a `per_value` parameter, which is never free."""
    family = objective.family
    ends = [(0, 0) if name == family.per_value else d[:2] for name, d in family.domains.items()]
    return Box(*np.repeat(np.array(ends, np.float64).T[:, :, None], count, axis=2))


@np.errstate(all="ignore")
def solve(objective: Objective, rows: Index, box: Box, hint: Array | None = None) -> Solution:
    """Return the estimate for each of `rows`, which may repeat, within its own box.

    The box lies within the closure of the domains. `hint` is one more start, or NaN. An estimate on
    an end of the box is OK, unless it is a limit.
    """
    solution, n = Solution.none(box.low.shape), objective.n[rows]
    solution.status[n == 0] = Status.EMPTY
    left = np.flatnonzero((n > 0) & (box.low <= box.high).all(axis=0))
    sizes = widths(objective, rows[left])
    # With kinks and truncation, each sample is climbed in many cells at once.
    crowded = objective.family.terrain.kinked and objective.extent.truncated.any()
    for size in np.unique(sizes):
        alike, most = (
            left[sizes == size],
            max(2 * BATCH // max(size, 16) // (8 if crowded else 1), 1),
        )
        for some in np.array_split(alike, -(-len(alike) // most)):
            hints = [] if hint is None else [hint[:, some]]
            found = _solve_some(objective, rows[some], own := part(box, some), hints)
            _settle_ridges(objective, rows[some], own, found)
            put(solution, some, found)
    return solution


def _solve_some(objective: Objective, rows: Index, box: Box, hints: Sequence[Array]) -> Solution:
    if box.pinned.all():
        value = objective.evaluate(box.low, rows, (), workers=objective.workers).value
        status = np.where((value == -np.inf) & bool(objective.family.conflict), Status.INVALID, 0)
        return Solution.at(box.low, value, status)
    collapsed, extent = _collapsed(objective, rows, box), part(objective.extent, rows)
    solution, collapses = Solution.none(box.low.shape), collapsed.loglik == np.inf
    solution.take(collapses, collapsed)
    if len(left := np.flatnonzero(~collapses | (extent.exact == 0))):
        rows, box = rows[left], part(box, left)
        if kinked := objective.family.terrain.kinked:
            put(solution, left, kinked(objective, rows, box, first_start(objective, rows, box)))
        else:
            solver = _beside_cliff if objective.family.terrain.cliff else _smooth
            put(solution, left, solver(objective, rows, box, [hint[:, left] for hint in hints]))
    # Neighbouring bins are fitted ever better as the distribution closes in on their common edge.
    closing = collapses & (extent.exact == 0) & ~extent.truncated
    closing &= solution.status == Status.NO_MLE
    solution.take(closing, collapsed._replace(loglik=solution.loglik))
    return solution


def _settle_ridges(objective: Objective, rows: Index, box: Box, solution: Solution) -> None:
    """Replace each solution that is matched with the spare parameters held at their start.

    Along a level ridge a climb drifts, and rounding alone decides how it ends.
    """
    spare = spare_parameters(objective, rows, box) * (solution.status != Status.NOT_UNIQUE)
    places = range(len(box.low))
    for held in map(list, [*combinations(places, 1), *combinations(places, 2)]):
        which = np.flatnonzero((spare == len(held)) & ~box.pinned[held].any(axis=0))
        if not len(which):
            continue
        own, free = part(box, which), ~box.pinned[:, which]
        own.low[held] = own.high[held] = first_start(objective, rows[which], own)[held]
        near = solve(objective, rows[which], own)
        inside = own.pinned | (own.low < near.params) & (near.params < own.high)
        level = (near.status == Status.OK) & inside.all(axis=0)
        level &= near.loglik * (1 - 1e-9) >= solution.loglik[which]
        near.status[:] = Status.NOT_UNIQUE
        near.lowest[free] = near.highest[free] = np.nan
        put(solution, which[level], part(near, level))
        spare[which[level]] = 0


def _collapsed(objective: Objective, rows: Index, box: Box) -> Solution:
    """Where all observations allow just one value, return the family's fit of constant data."""
    extent, family = part(objective.extent, rows), objective.family
    solution = Solution.none(box.low.shape)
    where = (extent.most_lower == extent.least_upper) & (extent.inner | (extent.exact > 0))
    if where.any() and not family.support.whole:
        box = part(box, where)
        fit = family.fit_quietly(extent.least_upper[where, None], None, known_in(objective, box))
        params = np.array(fit.params)
        loglik = np.where((box.clip(params) == params).all(axis=0), fit.loglik, -np.inf)
        limit = fit.limit if family.has_limit else 0.0
        put(solution, where, Solution.at(params, loglik, fit.status, limit))
    return solution


def _follow_runaways(objective: Objective, rows: Index, box: Box, peak: Peak) -> None:
    """Follow a lone parameter to the end of float64: beside a tiny shape its peak is that far."""
    which = np.flatnonzero((peak.outcome == Outcome.RUNAWAY) & ((~box.pinned).sum(axis=0) == 1))
    start, domains = peak.point[:, which], list(objective.family.domains.values())
    while len(which):
        own = part(box, which)
        further = climb(objective.surface_at(rows[which], own), start, own, domains)
        found = (further.outcome == Outcome.FOUND) & (further.value > peak.value[which])
        put(peak, which[found], part(further, found))
        going = further.outcome == Outcome.RUNAWAY
        which, start = which[going], further.point[:, going]


def _best(objective: Objective, rows: Index, peak: Peak, owners: Index) -> Peak:
    """Return each owner's best climb. A peak beats a corner that has no bound, but not a limit."""
    terrain = objective.family.terrain
    limits = (peak.outcome == Outcome.LEVEL) & objective.extent.truncated[rows]
    if terrain.cliff:
        return part(peak, highest(peak, owners, local=~(limits & (peak.travel[-1] < -FAR))))
    best = highest(peak, owners, local=terrain.multimodal)
    if terrain.multimodal:
        beaten = limits[highest(peak, owners, local=~limits)]
        best = np.where(beaten, highest(peak, owners), best)
    return part(peak, best)


def _climb_from(objective: Objective, rows: Index, box: Box, starts: Sequence[Array]) -> Peak:
    """Return each sample's best climb."""
    family = objective.family
    domains, owners = list(family.domains.values()), np.tile(np.arange(len(rows)), len(starts))
    rows, box, start = rows[owners], part(box, owners), np.hstack(starts)
    peak = climb(objective.surface_at(rows, box), start, box, domains)
    lost = (peak.outcome == Outcome.IMPOSSIBLE) & ~np.isnan(start).any(axis=0)
    if family.conflict and lost.any():
        own = part(box, lost)
        start = possible_start(objective, rows[lost], own, start[:, lost])
        put(peak, lost, climb(objective.surface_at(rows[lost], own), start, own, domains))
    _follow_runaways(objective, rows, box, peak)
    for resume in family.terrain.resumes:
        resume(objective, rows, box, peak)
    if cliff := family.terrain.cliff:
        # Towards the floor, the way narrows to nothing along the end of the support.
        value, free = peak.point[0] * objective.exact_on_top[rows], ~box.pinned[0]
        stuck = (peak.outcome == Outcome.STALLED) & (value < cliff.floor + 0.1)
        on_floor = (peak.outcome == Outcome.FOUND) & (value <= cliff.floor * (1 - 1e-15))
        peak.outcome[(stuck | on_floor) & free | stuck & (value < cliff.edge)] = Outcome.RUNAWAY
    return _best(objective, rows, peak, owners)


def _smooth(objective: Objective, rows: Index, box: Box, hints: Sequence[Array]) -> Solution:
    names, terrain = objective.family.parameters, objective.family.terrain
    fenced, reaches_limit = box.copy(), _reaches_limit(objective, box)
    if terrain.cliff:
        # Values censored at the top keep the support from ending there, and so move the cliff.
        floor = terrain.cliff.floor / objective.exact_on_top[rows]
        fenced.low[0] = np.where(floor < box.high[0], np.maximum(floor, box.low[0]), box.low[0])
    for name, fence in terrain.beyond.fence.items() if terrain.beyond else ():
        i = names.index(name)
        fenced.high[i, reaches_limit] = np.maximum(fence, box.low[i, reaches_limit])

    starts = [first_start(objective, rows, fenced), *hints]
    peak = _climb_from(objective, rows, fenced, starts)

    def try_also(where: Mask, starts: Sequence[Array]) -> None:
        other = _climb_from(objective, rows[where], part(fenced, where), starts)
        both = Peak._make(map(np.append, part(peak, where), other, repeat(-1)))
        owners = np.tile(np.arange(where.sum()), 2)
        put(peak, where, _best(objective, rows[where][owners], both, owners))

    heavy_tailed = terrain.multimodal and not terrain.cliff
    # A scale that cannot grow leaves a peak at each cluster of the data.
    if heavy_tailed and (where := (box.high[-1] < np.inf) & ~box.pinned[-2]).any():
        some = rows[where], part(fenced, where), peak.point[:, where]
        try_also(where, starts_on_values(objective, *some))
    # Intervals that are all open on one side may become certain far beyond a peak.
    extent, lengths = part(objective.extent, rows), objective.lengths[rows]
    one_sided = (extent.least_upper == np.inf) | (extent.most_lower == -np.inf)
    if (where := one_sided & extent.truncated & (peak.outcome == Outcome.FOUND)).any():
        positive = [[domain[:2] == (0, np.inf)] for domain in objective.family.domains.values()]
        try_also(where, [peak.point[:, where] * np.where(positive, far, 1) for far in (1e-3, 1e3)])
    for pins in terrain.restarts:
        free = ~box.pinned[[names.index(name) for name in pins]].all(axis=0)
        on_end = ((peak.point == fenced.low) | (peak.point == fenced.high)) & ~box.pinned
        doubtful = (peak.outcome != Outcome.FOUND) | on_end.any(axis=0)
        doubtful |= extent.truncated | (extent.exact < lengths) & (lengths <= FEW_VALUES)
        if (where := free & doubtful & terrain.multimodal).any():
            try_also(where, [first_start(objective, rows[where], part(fenced, where), pins)])
    if heavy_tailed and (where := wants_grid(objective, rows, box)).any():
        some = rows[where], part(fenced, where), starts[0][:, where]
        try_also(where, starts_on_grid(objective, *some))

    solution = judge(objective, rows, box, peak)
    if reaches_limit.any():
        own = part(solution, reaches_limit)
        limit = _at_limit(objective, rows[reaches_limit], part(box, reaches_limit))
        at_fence = ((peak.point == fenced.high) & (fenced.high < box.high)).any(axis=0)
        as_likely = limit.loglik >= own.loglik - 1e-12 * peak.size[reaches_limit]
        own.take(at_fence[reaches_limit] | as_likely, limit)
        put(solution, reaches_limit, own)
    _approach_limit(objective, rows, box, peak, solution)
    _close_on_ties(objective, rows, box, peak, solution)
    return solution


def _beside_cliff(objective: Objective, rows: Index, box: Box, hints: Sequence[Array]) -> Solution:
    """Search above the floor, and on an end of the box that is below it but has a maximum."""
    cliff, low = objective.family.terrain.cliff, box.low[0]
    assert cliff is not None
    solution = Solution.none(box.low.shape)
    bounded = (low == cliff.edge) | (low < cliff.edge) & (objective.extent.exact[rows] == 0)
    if (kinked := box.pinned[0] & bounded).any():
        put(solution, kinked, cliff.solve(objective, rows[kinked], part(box, kinked)))
    if (rest := ~kinked).any():
        hints = [hint[:, rest] for hint in hints]
        put(solution, rest, _smooth(objective, rows[rest], part(box, rest), hints))
    if (where := ~box.pinned[0] & (cliff.edge <= low) & (low <= cliff.floor)).any():
        face, best = part(box, where), part(solution, where)
        face.high[0] = face.low[0]
        found = solve(objective, rows[where], face)
        best.take(found.usable & (found.loglik > best.loglik), found)
        put(solution, where, best)
    return solution


def _close_on_ties(
    objective: Objective, rows: Index, box: Box, peak: Peak, solution: Solution
) -> None:
    """Where the scale fell without end, see if ties at the nearest value draw it to 0."""
    names = objective.family.parameters
    if names[-2:] != ("loc", "scale"):
        return
    where = (solution.status >= Status.BOUNDARY) & (peak.travel[-1] < -FAR)
    where &= box.pinned[:-2].all(axis=0) & ~box.pinned[-2] & (objective.extent.exact[rows] > 0)
    if not len(which := np.flatnonzero(where)):
        return
    data, own = stand_ins(objective, rows[which]), part(box, which)
    gaps = np.where(data.weights > 0, abs(data.values - peak.point[-2, which, None]), np.inf)
    nearest = data.values[np.arange(len(which)), gaps.argmin(axis=1)]
    own.low[-2] = own.high[-2] = np.clip(nearest, own.low[-2], own.high[-2])
    held = solve(objective, rows[which], own)
    closes = (held.status == Status.BOUNDARY) & (held.params[-1] == 0)
    closes &= held.loglik >= peak.value[which] - 1e-8 * peak.size[which]
    put(solution, which[closes], part(held, closes))


def _approach_limit(
    objective: Objective, rows: Index, box: Box, peak: Peak, solution: Solution
) -> None:
    """Take the fit of the family beyond, where the box ends within rounding of it."""
    beyond, names = objective.family.terrain.beyond, objective.family.parameters
    if not (beyond and beyond.approach):
        return
    fenced = np.isin(names, list(beyond.fence))
    fences = np.array([[beyond.fence.get(name, np.inf)] for name in names])
    where = (solution.status != Status.OK) | (peak.point > fences).any(axis=0)
    where &= (box.high < np.inf).all(axis=0) & ~box.pinned[fenced].any(axis=0)
    if not len(which := np.flatnonzero(where)):
        return
    own, other = part(box, which), objective.under(beyond.family)
    found = solve(other, rows[which], whole_box(other, len(which)))
    params = beyond.approach(own.high, found.params[0])
    as_likely = found.loglik >= peak.value[which] - 1e-9 * peak.size[which]
    taken = found.usable & (own.clip(params) == params).all(axis=0)
    taken &= own.pinned[~fenced].all(axis=0) | as_likely & (found.status == Status.OK)
    near = Solution.at(params, found.loglik, found.status, found.params[0])
    put(solution, which[taken], part(near, taken))


def _reaches_limit(objective: Objective, box: Box) -> Mask:
    """Say where the box lets the family become the one that is beyond it."""
    family, beyond = objective.family, objective.family.terrain.beyond
    reaches = np.full(box.low.shape[1], beyond is not None)
    for i, (name, domain) in enumerate(family.domains.items()):
        if beyond and name not in beyond.family.domains:
            reaches &= (box.high[i] == domain.high) & ~box.pinned[i]
    return reaches


def _at_limit(objective: Objective, rows: Index, box: Box) -> Solution:
    """Return the fit of the family that is beyond this one, in the parameters of this one."""
    names, beyond = objective.family.parameters, objective.family.terrain.beyond
    assert beyond is not None
    other = objective.under(beyond.family)
    shared = [
        (i, names.index(name)) for i, name in enumerate(beyond.family.domains) if name in names
    ]
    theirs = whole_box(other, len(rows))
    for i, own in shared:
        theirs.low[i], theirs.high[i] = box.low[own], box.high[own]
    found, params = solve(other, rows, theirs), box.high.copy()
    for i, own in shared:
        params[own] = found.params[i]
    status = np.maximum(found.status, Status.BOUNDARY)
    return Solution.at(params, found.loglik, status, 0.0 if shared else found.params[0])
