"""Fits by the general maximizer: the data of one call, a batch of samples at a time."""

from collections.abc import Callable, Mapping

import numpy as np

from ..arrays import unwrap
from ..constraints import attach_trials
from ..diagnosis import check_not_empty, explain
from ..functions import Array
from ..groups import as_samples
from ..layout import is_incomplete
from ..options import Options
from ..restriction import Restriction
from ..results import Results
from ..status import Status
from ..threads import spread
from .objective import BATCH, Objective
from .solution import Box, Mask, Solution, part, put
from .solve import solve
from .terms import Index

# What a value costs, counted in the values of a kernel: a thread takes a few batches at a time.
_COST = 16


class GeneralFit:
    """One call's samples and parameter set."""

    def __init__(self, restriction: Restriction, x: object, options: Options) -> None:
        self.restriction, self.family = restriction, restriction.family
        self.samples = samples = as_samples(x, options)
        self.complete = not is_incomplete(x, options)
        self.known = restriction.known_by_sample(samples.grid)
        self.by_value: tuple[str, ...] = ()
        name, domains = self.family.per_value, self.family.domains
        if name and attach_trials(samples, name, restriction.given[name], domains[name]):
            self.by_value = (name,)
        check_not_empty(samples)

    def _box(self, chosen: Mapping[str, float], start: int, stop: int) -> Box:
        known = {name: value.flat[start:stop] for name, value in self.known.items()}
        return self.restriction.box({**known, **chosen}, stop - start)

    def _in_batches(self, task: Callable[[int, int], None]) -> None:
        samples, count = self.samples, self.samples.grid.count
        if count:
            length = max(int(samples.lengths(np.arange(count)).mean()), 8)
            size = max(BATCH // length, 1)

            def run(first: int, last: int) -> None:
                for start in range(first * size, min(last * size, count), size):
                    task(start, min(start + size, count))

            spread(run, -(-count // size), BATCH * _COST * 2, samples.options.workers)

    def _objective(self, start: int, stop: int) -> Objective:
        objective = Objective(self.family, self.samples, start, stop)
        # A lone batch has the threads to itself.
        if stop - start == self.samples.grid.count:
            objective.workers = self.samples.options.workers
        return objective

    def improve(self, chosen: Mapping[str, float], unsure: Mask, best: Solution) -> None:
        """Search the `unsure` samples, from their `best` fit so far among other starts."""

        def task(start: int, stop: int) -> None:
            if len(rows := np.flatnonzero(unsure[start:stop])):
                box, own = part(self._box(chosen, start, stop), rows), part(best, start + rows)
                hint = np.where(own.usable, own.params, np.nan)
                found = _informed(self._objective(start, stop), rows, box, hint)
                matched = own.ties(found, 1e-11) & ~found.on_ridge
                if not self.family.terrain.multimodal:
                    matched |= (own.loglik > found.loglik) & ~found.on_ridge
                stands = own.usable & ((own.loglik == np.inf) | matched)
                own.take(~stands, found)
                put(best, start + rows, own)

        self._in_batches(task)

    def results(self, *, warns: bool) -> Results:
        """Fit every sample."""
        samples, restriction, grid = self.samples, self.restriction, self.samples.grid
        best, n = Solution.none((len(self.family.parameters), grid.count)), np.empty(grid.count)

        def task(start: int, stop: int) -> None:
            objective, own = self._objective(start, stop), part(best, slice(start, stop))
            n[start:stop] = objective.n
            for chosen in restriction.combinations():
                box = self._box(chosen, start, stop)
                own.choose(_informed(objective, np.arange(stop - start), box))

        self._in_batches(task)
        if samples.options.errors == "raise" and (invalid := best.status == Status.INVALID).any():
            sample = tuple(map(int, np.unravel_index(invalid.argmax(), grid.shape)))
            if not np.isnan(n[invalid.argmax()]) and (restriction.ranges or restriction.sets):
                raise restriction.contradiction(sample, samples.lineup())
            raise explain(self.family, samples, sample, restriction.stated(sample))
        n[best.status == Status.INVALID] = np.nan
        known = {
            name: value if name in self.by_value else unwrap(np.broadcast_to(value, grid.shape))
            for name, value in restriction.known.items()
        }
        total = unwrap(n.reshape(grid.shape))
        lineup = samples.lineup(self.by_value)
        return restriction.results(best, known, total, lineup, self.complete, warns=warns)


def _informed(objective: Objective, rows: Index, box: Box, hint: Array | None = None) -> Solution:
    """Solve, and keep the information at each unique maximum."""
    found = solve(objective, rows, box, hint)
    wanted = np.flatnonzero(~box.pinned.all(axis=1)).tolist()
    if wanted and (unique := found.status == Status.OK).any():
        points, own = found.params[:, unique], rows[unique]
        bend = objective.evaluate(points, own, wanted, workers=objective.workers).bend
        found.information[..., unique] = -bend / objective.n[own]
    return found
