"""Likelihoods with kinks: between neighbouring kinks they are smooth, and can be climbed."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..domain import Domain
from ..functions import Array
from ..status import Status
from .charts import moved
from .climb import Outcome, Peak, climb, highest
from .objective import Objective
from .outcomes import FAR, is_certain, judge
from .solution import Box, Mask, Solution, part, put
from .terms import Index, runs

# How many cells a round tries. Truncation can make many peaks; without it there is one.
_FEW, _MANY = 3, 128


def bounds_of(objective: Objective, rows: Index, *, upper: bool) -> Array:
    """Return the lower or upper bounds of all terms, a sample a row, padded with NaN."""
    columns = [np.empty((len(rows), 0))]
    for terms in objective.terms:
        if terms.kind != ("above" if upper else "below"):
            counts = terms.counts[rows]
            columns.append(np.full((len(rows), counts.max()), np.nan))
            values = terms.bounds[-upper][runs(terms.offsets[rows], counts)]
            columns[-1][np.arange(counts.max()) < counts[:, None]] = values
    return np.hstack(columns)


def _walls(kinks: Array, low: Array, high: Array) -> tuple[Array, Index]:
    """Return the ends of the cells in rising order, a sample a row, and the number of cells."""
    kinks = np.sort(np.where((kinks > low[:, None]) & (kinks < high[:, None]), kinks, np.nan))
    kinks[:, 1:][kinks[:, 1:] == kinks[:, :-1]] = np.nan
    counts = (~np.isnan(kinks)).sum(axis=1) + 1
    return np.sort(np.column_stack([low, kinks, high]))[:, : counts.max() + 1], counts


def _zoom(attempt: Callable[[Index, Index], Peak], first: Index, last: Index, tries: Index) -> Peak:
    """Try evenly spaced cells, then those around the best, until none is skipped."""
    best, left = None, np.arange(len(first))
    while len(left):
        span = last[left] - first[left] + 1
        taken = np.where(span <= tries[left] + 1, span, tries[left])
        spacing = (span + 1) / (taken + 1)
        owners = np.repeat(np.arange(len(left)), taken)
        cells = first[left][owners] - 1 + np.rint(runs(0 * taken + 1, taken) * spacing[owners])
        peaks = attempt(left[owners], cells.astype(np.intp))
        winners = highest(peaks, owners)
        if best is None:
            best = part(peaks, winners)
        put(best, left, part(peaks, winners))
        margin = np.ceil(spacing * np.maximum(tries[left] // 16, 1)) - 1
        first[left] = np.maximum(first[left], cells[winners] - margin)
        last[left] = np.minimum(last[left], cells[winners] + margin)
        left = left[taken < span]
    assert best is not None
    return best


class _Cells:
    """A search over the cells into which the kinks of some parameters divide a box."""

    def __init__(
        self,
        objective: Objective,
        rows: Index,
        box: Box,
        kinks: Mapping[int, Array],
        domains: Sequence[Domain],
        slack: Array,
        rugged: Mask,
        rising: Mask,
    ) -> None:
        self.objective, self.rows, self.box, self.domains = objective, rows, box, domains
        self.walls = {i: _walls(each, box.low[i], box.high[i]) for i, each in kinks.items()}
        self.slack, self.rising = slack, rising
        rugged = objective.extent.truncated[rows] | rugged
        self.tries = np.where(rugged, _MANY // len(kinks) ** 3, _FEW)

    def _climb(self, whose: Index, cell: Box, start: Array) -> Peak:
        inner, start = cell.copy(), start.copy()
        units = self.objective.units(start)
        for i in self.walls:
            # On a kink itself the derivatives may be those of the next cell.
            low, high, slack = cell.low[i], cell.high[i], self.slack[whose]
            domain = self.domains[i]
            middle = np.select(
                [(low > domain.low) & (high < np.inf), low > domain.low, high < np.inf],
                [
                    low / 2 + high / 2,
                    moved(domain, low, 0.1, units[i]),
                    moved(domain, high, -0.1, units[i]),
                ],
                start[i],
            )
            start[i] = middle
            inner.low[i] = np.where(low > domain.low, np.nextafter(low + slack, np.inf), low)
            inner.high[i] = np.where(high < np.inf, np.nextafter(high - slack, -np.inf), high)
            thin = inner.low[i] >= inner.high[i]
            inner.low[i, thin] = inner.high[i, thin] = middle[thin]
        surface_at = self.objective.surface_at(self.rows[whose], inner)
        peak = climb(surface_at, start, inner, self.domains)
        within = peak.point.copy()
        for end, wall in zip(inner, cell, strict=True):
            np.copyto(peak.point, wall, where=within == end)
        # Far from 0, even the step to the next float is more than rounding.
        if (far := (abs(peak.point - within) > 1e-15 * peak.units).any(axis=0)).any():
            value = self.objective.evaluate(peak.point[:, far], self.rows[whose[far]], ()).value
            peak.value[far] = np.fmax(peak.value[far], np.where(value < np.inf, value, np.nan))
        return peak

    def _search(self, whose: Index, box: Box, start: Array, kinked: Sequence[int]) -> Peak:
        if not kinked:
            return self._climb(whose, box, start)
        walls, counts = self.walls[i := kinked[0]]

        def attempt(owners: Index, cells: Index) -> Peak:
            cell, own = part(box, owners), whose[owners]
            cell.low[i], cell.high[i] = walls[own, cells], walls[own, cells + 1]
            return self._search(own, cell, start[:, owners], kinked[1:])

        last = counts[whose] - 1
        return _zoom(attempt, np.where(self.rising[whose], last, 0), last, self.tries[whose])

    def _level_until(self, peak: Peak, i: int, side: int) -> Array:
        """Return how far to one side a parameter can go, wall by wall, at no loss."""
        (walls, counts), end = self.walls[i], peak.point[i].copy()
        at = (
            (walls <= end[:, None]).sum(axis=1)
            if side > 0
            else (walls < end[:, None]).sum(axis=1) - 1
        )
        left, domain = np.flatnonzero(np.isfinite(peak.value)), self.domains[i]
        while len(left := left[(at[left] >= 0) & (at[left] <= counts[left])]):
            wall, points = walls[left, at[left]], peak.point[:, left]
            further = moved(domain, end[left], float(side), peak.units[i, left])
            is_open = (wall == domain.low) | (wall == np.inf)
            points[i] = np.where(is_open, further, wall - side * self.slack[left])
            loss = peak.value[left] - self.objective.evaluate(points, self.rows[left], ()).value
            # A wall that is very near costs nothing for that reason alone.
            span = np.fmin(abs(points[i] - peak.point[i, left]) / peak.units[i, left], 1.0)
            same = (abs(loss) <= 1e-14 * peak.size[left]) & (span > 1e-9)
            left = left[same]
            end[left], at[left] = wall[same], at[left] + side
        return np.asarray(end)

    def solve(self, start: Array) -> Solution:
        """Return the best of all cells, and the whole stretch where the top is level."""
        whose, box = np.arange(len(self.rows)), self.box
        peak = self._search(whose, box, box.clip(start), list(self.walls))
        solution = judge(self.objective, self.rows, box, peak)
        settled = (peak.outcome <= Outcome.LEVEL) & (abs(peak.travel) <= FAR).all(axis=0)
        settled &= ~is_certain(self.objective, self.rows, peak)
        for i, domain in [(i, self.domains[i]) for i in self.walls]:
            low, high = self._level_until(peak, i, -1), self._level_until(peak, i, 1)
            tied = settled & (low < high)
            has_low, has_high = low > domain.low, high < np.inf
            choices = [low / 2 + high / 2, low, high]
            middle = np.select([has_low & has_high, has_low, has_high], choices, peak.point[i])
            solution.params[i, tied], solution.status[tied] = middle[tied], Status.NOT_UNIQUE
            solution.lowest[i, tied], solution.highest[i, tied] = low[tied], high[tied]
        return solution


def solve_in_cells(
    objective: Objective,
    rows: Index,
    box: Box,
    start: Array,
    kinks: Mapping[int, Array],
    domains: Sequence[Domain],
    *,
    slack: Array | float = 0.0,
    rugged: Mask | bool = False,
    rising: Mask | bool = False,
) -> Solution:
    """Return the maximum within each box that is not empty, given some parameters' kinks.

    `slack` is how far rounding can have moved a sample's kinks. `rugged` says where there can be
    many peaks even without truncation, and `rising` where no cell can beat the last.
    """
    solution, some = Solution.none(box.low.shape), np.asarray((box.low <= box.high).all(axis=0))
    if some.any():
        own = {i: each[some] for i, each in kinks.items()}
        traits = [np.broadcast_to(each, rows.shape)[some] for each in (slack, rugged, rising)]
        cells = _Cells(objective, rows[some], part(box, some), own, domains, *traits)
        put(solution, some, cells.solve(start[:, some]))
    return solution
