"""The result of an experiment."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.extras import require
from .design import Cell, Series, pick
from .experiment import Experiment
from .measures import Coverage, Floats, coverage, measures, mse_ratio
from .records import Efficiency, Ranking, Row
from .table import table

Selection = Mapping[str, float] | None


class Study:
    """What `simulate` found. Print it for a table; `rows` holds the numbers.

    Methods that take `n`, `truth` or `target` keep to the cells and targets that match. `truth`
    needs only the parameters that tell the cells apart.
    """

    def __init__(self, experiments: Sequence[Experiment], sums: Floats, kept: Floats | None):
        self._experiments = experiments
        self._design = experiments[0].design
        self._series = experiments[0].series
        self._sums = sums
        self._kept = kept

    @cached_property
    def rows(self) -> list[Row]:
        """A record for each cell, target and estimator, in that order."""
        return [
            self._row(cell, series)
            for cell in range(len(self._experiments))
            for series in self._series
        ]

    def _row(self, index: int, series: Series) -> Row:
        cell, scales = self._experiments[index].cell, self._experiments[index].scales
        place = self._series.index(series)
        exact = self._design.exact(series, cell.truth, cell.n)
        covering = self._sums[index, place - len(self._series)]
        return Row(
            truth=cell.truth,
            n=cell.n,
            estimator=series.estimator,
            target=series.target,
            true_value=cell.true_values[series.target],
            reps=self._design.reps,
            **measures(self._sums[index, place], scales[place])._asdict(),
            exact_bias=exact.bias,
            exact_variance=exact.variance,
            exact_mse=exact.mse,
            **(coverage(covering) if self._design.level else Coverage())._asdict(),
        )

    def __repr__(self) -> str:
        return table(self._design.title, self.rows)

    def to_frame(self) -> Any:
        """Return `rows` as a pandas DataFrame, with a column for each true parameter."""
        pandas = require("pandas", "pandas")
        names = [field.name for field in dataclasses.fields(Row) if field.name != "truth"]
        return pandas.DataFrame(
            {f"true_{key}" if key in names else key: value for key, value in row.truth.items()}
            | {name: getattr(row, name) for name in names}
            for row in self.rows
        )

    def rank(
        self, *, n: int | None = None, truth: Selection = None, target: str | None = None
    ) -> list[Ranking]:
        """Order the estimators by MSE, for each cell and target.

        Each pair is compared on the replications where both succeeded, and the estimator that
        wins most comparisons comes first.
        """
        return [
            self._ranking(index, name)
            for index in self._cells(n, truth)
            for name in self._targets(target)
        ]

    def _ranking(self, index: int, target: str) -> Ranking:
        rows = [self._row(index, series) for series in self._series if series.target == target]
        wins = {row.estimator: 0 for row in rows}
        for a, b in permutations(wins, 2):
            wins[a] += self._compare(index, a, b, target).ratio > 1
        rows.sort(key=lambda row: (-wins[row.estimator], np.isnan(row.mse), row.mse))
        labels, mse = zip(*((row.estimator, row.mse) for row in rows), strict=True)
        return Ranking(rows[0].truth, rows[0].n, target, labels, mse)

    def efficiency(
        self,
        a: str,
        b: str,
        *,
        n: int | None = None,
        truth: Selection = None,
        target: str | None = None,
    ) -> list[Efficiency]:
        """Return the MSE of `b` over that of `a`, for each cell and each target they share.

        The ratio is above 1 where `a` is the better. It is paired: both saw the same samples.
        """
        for label in (a, b):
            pick("estimator", label, self._design.estimators)
        if a == b:
            raise ValueError(f"efficiency compares two estimators, but both are {a!r}")
        shared = [
            name
            for name in self._targets(target)
            if (a, name) in self._series and (b, name) in self._series
        ]
        if not shared:
            raise ValueError(f"{a!r} and {b!r} have no target in common")
        return [self._compare(i, a, b, name) for i in self._cells(n, truth) for name in shared]

    def _compare(self, index: int, a: str, b: str, target: str) -> Efficiency:
        experiment = self._experiments[index]
        places = [self._series.index(Series(label, target)) for label in (a, b)]
        first, second = sorted(places)
        sums = self._sums[index, len(self._series) + experiment.pairs.index((first, second))]
        units = experiment.scales[[first, second], 2]
        ratio, se = mse_ratio(sums, units[0], units[1], swap=places[0] != first)
        return Efficiency(experiment.cell.truth, experiment.cell.n, target, ratio, se, int(sums[0]))

    def estimates(
        self,
        estimator: str,
        target: str | None = None,
        *,
        n: int | None = None,
        truth: Selection = None,
    ) -> Floats:
        """Return one cell's estimates, one a replication, from a run with `keep=True`."""
        if self._kept is None:
            raise ValueError("the estimates were not kept; pass keep=True to simulate")
        pick("estimator", estimator, self._design.estimators)
        targets = [series.target for series in self._series if series.estimator == estimator]
        if target is None and len(targets) > 1:
            raise ValueError(f"{estimator!r} has several targets; name one of {targets}")
        series = Series(
            estimator, targets[0] if target is None else pick("target", target, targets)
        )
        estimates: Floats = self._kept[self._cell(n, truth), self._series.index(series)]
        estimates.flags.writeable = False
        return estimates

    def samples(
        self,
        replications: ArrayLike | slice | None = None,
        *,
        n: int | None = None,
        truth: Selection = None,
    ) -> Any:
        """Draw again the data behind one cell's replications, a sample a row.

        `replications` indexes them like an array: an integer, a slice, integers or a mask. The
        default is all of them. If the study's `data` gives `Censored` samples, so does this.
        """
        experiment = self._experiments[self._cell(n, truth)]
        return experiment.samples(_indices(replications, self._design.reps))

    def plot(self, axes: Any = None, *, truth: Selection = None, target: str | None = None) -> Any:
        """Plot bias and MSE against n, and the sampling distributions if estimates were kept.

        Each truth and target gets a row of panels. Takes and returns the array of matplotlib axes.
        """
        from .plot import Panel, plot

        panels = []
        cells = [self._experiments[index].cell for index in self._cells(None, truth)]
        largest = max(cell.n for cell in cells)
        for values in (cell.truth for cell in cells if cell.n == largest):
            for name in self._targets(target):
                rows = [row for row in self.rows if (row.truth, row.target) == (values, name)]
                kept = {
                    row.estimator: self.estimates(row.estimator, name, n=largest, truth=values)
                    for row in rows
                    if self._kept is not None
                }
                panels.append(Panel(sorted(rows, key=lambda row: row.n), kept))
        return plot(self._design, panels, axes)

    def _targets(self, target: str | None) -> list[str]:
        targets = self._design.targets
        return list(targets) if target is None else [pick("target", target, targets)]

    def _cells(self, n: int | None, truth: Selection) -> list[int]:
        def matches(cell: Cell) -> bool:
            return n in (None, cell.n) and (truth or {}).items() <= cell.truth.items()

        found = [index for index, each in enumerate(self._experiments) if matches(each.cell)]
        if not found:
            raise ValueError(f"no cell of the study has n={n} and truth={truth}")
        return found

    def _cell(self, n: int | None, truth: Selection) -> int:
        found = self._cells(n, truth)
        if len(found) > 1:
            raise ValueError(f"{len(found)} cells match; choose one with n= and truth=")
        return found[0]


def _indices(replications: ArrayLike | slice | None, reps: int) -> NDArray[np.intp]:
    """Return `np.arange(reps)[replications]` without making the range."""
    if replications is None or isinstance(replications, slice):
        return np.arange(*(replications or slice(None)).indices(reps))
    index = np.asarray(replications)
    if index.dtype == bool and index.shape == (reps,):
        return np.flatnonzero(index)
    if index.size and (
        index.dtype.kind not in "iu" or not -reps <= index.min() <= index.max() < reps
    ):
        raise IndexError(f"replications must be integers below {reps}, or a mask of that length")
    return np.asarray(index.astype(np.intp) % reps)
