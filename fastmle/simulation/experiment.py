"""One cell of a study, piloted and ready to run anywhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.censored import Censored
from ..core.memory import require_memory
from ..core.sampling import kernel
from .design import Cell, Design, Series, cell_key
from .drawing import FromFamily, FromFunction
from .measures import SUMS, Floats, count_covering, scaling
from .runner import Runner
from .tiling import Tiling

PILOT_REPS = 256
PILOT_VALUES = 1 << 14


class Block(NamedTuple):
    """The result of one block: its sums, and a row of estimates a series if they are kept."""

    sums: Floats
    estimates: Floats | None


@dataclass(frozen=True)
class Experiment:
    """All that a thread or another process needs to run any block of a cell."""

    design: Design
    cell: Cell
    key: list[int]
    tiling: Tiling
    series: list[Series]
    scales: Floats
    pairs: list[tuple[int, int]]
    is_fused: bool
    inherited: int = 0
    """How many of the first replications were drawn by the samplers of another release."""

    @classmethod
    def pilot(cls, design: Design, cell: Cell, key: list[int]) -> tuple["Experiment", Runner]:
        """Run a few replications, to refuse what cannot work and to scale the sums.

        The runner that did so can go on to serve a `worker`.
        """
        require_memory(8 * cell.n, f"a sample of {cell.n:,}")
        key = cell_key(key, design.family, cell)
        tiling = Tiling.of(design, cell.n)
        reps = min(PILOT_REPS, max(PILOT_VALUES // cell.n, 2), tiling.batch_reps)
        # A square block would hide an estimator that reduces the wrong axis.
        reps -= reps == cell.n
        runner = Runner(design, cell, key, tiling)
        estimates, _ = runner.estimate(0, reps)
        series = list(estimates)
        _check_complete(design, series)
        scales = [scaling(x, cell.true_values[each.target]) for each, x in estimates.items()]
        pairs = [
            (i, j) for (i, a), (j, b) in combinations(enumerate(series), 2) if a.target == b.target
        ]
        fused = runner.fused is not None
        return cls(design, cell, key, tiling, series, np.array(scales), pairs, fused), runner

    @property
    def rows_of_sums(self) -> int:
        """One for each series, then for each pair, then with a level for each series again."""
        return len(self.series) * (2 if self.design.level else 1) + len(self.pairs)

    def blocks_after(self, done: int) -> range:
        """Return where the blocks start that are left after `done` replications."""
        return range(done, self.design.reps, self.tiling.block_reps)

    def can_go_on_from(self, done: float) -> bool:
        """Say whether a run can have stopped there: at the end, or where a generator is seeded."""
        step = self.tiling.block_reps if self.design.data else self.tiling.batch_reps
        return done == self.design.reps or (0 <= done < self.design.reps and done % step == 0)

    def reps_in(self, start: int) -> int:
        return min(self.tiling.block_reps, self.design.reps - start)

    def worker(self, keep: bool, runner: Runner | None = None) -> Callable[[int], Block]:
        """Return a function that runs the block from a start, for one thread to use."""
        runner = runner or Runner(self.design, self.cell, self.key, self.tiling)
        tally = kernel.Tally(self.scales, np.array(self.pairs, np.intp).reshape(-1, 2))

        def run(start: int) -> Block:
            reps = self.reps_in(start)
            sums = np.zeros((self.rows_of_sums, SUMS))
            if runner.fused is not None:
                kept = np.empty((len(self.series), reps)) if keep else None
                runner.fused.run(start, reps, tally, sums, kept)
                return Block(sums, kept)
            found, intervals = runner.estimate(start, reps)
            estimates = self._as_rows(found)
            tally.add(estimates, self.tiling.width, sums)
            for series, ends in intervals.items():
                row = self.series.index(series) - len(self.series)
                true_value = self.cell.true_values[series.target]
                sums[row, :2] = count_covering(found[series], ends, true_value)
            return Block(sums, estimates if keep else None)

        return run

    def _as_rows(self, estimates: Mapping[Series, Floats]) -> Floats:
        if changed := estimates.keys() ^ set(self.series):
            label, target = min(changed)
            raise ValueError(f"the estimator {label!r} returns {target!r} for some samples only")
        return np.array(list(estimates.values()))

    def samples(self, replications: NDArray[np.intp]) -> Any:
        """Draw the samples of some replications again."""
        design, n = self.design, self.cell.n
        if (replications < self.inherited).any():
            raise ValueError(
                f"the first {self.inherited:,} replications come from a checkpoint of a fastmle "
                "with other samplers, and cannot be drawn again"
            )
        require_memory(8 * n * replications.size, f"{replications.size:,} samples")
        origin = (
            FromFunction(design, self.cell, self.key, [])
            if design.data
            else FromFamily(design, self.cell, self.key, self.tiling, [])
        )
        blocks, rows = np.divmod(replications.ravel(), self.tiling.block_reps)
        order = np.argsort(blocks, kind="stable")
        wanted, starts = np.unique(blocks[order], return_index=True)
        out = np.empty((rows.size, n))
        upper = None
        for block, places in zip(wanted.tolist(), np.split(order, starts[1:]), strict=False):
            start = block * self.tiling.block_reps
            drawn = origin.draw(start, self.reps_in(start), samples=True).samples
            if isinstance(drawn, Censored):
                upper = out.copy() if upper is None else upper
                part = drawn[rows[places]]
                out[places], upper[places] = part.lower, part.upper
                continue
            if np.ma.isMaskedArray(drawn) and not np.ma.isMaskedArray(out):
                out = np.ma.asarray(out)
            out[places] = np.asanyarray(drawn)[rows[places]]
            if upper is not None:
                upper[places] = out[places]
        shape = (*replications.shape, n)
        if upper is None:
            return out.reshape(shape)
        return Censored(out.reshape(shape), upper.reshape(shape))


def _check_complete(design: Design, series: list[Series]) -> None:
    for label in design.estimators:
        if all(each.estimator != label for each in series):
            raise ValueError(
                f"the estimator {label!r} estimates none of the targets, {list(design.targets)}"
            )
    for label in design.targets:
        if all(each.target != label for each in series):
            raise ValueError(f"no estimator estimates the target {label!r}")
