"""`by=`: samples of different lengths, picked out of an array by labels."""

from bisect import bisect_right
from collections.abc import Iterator
from copy import copy
from functools import partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .arrays import Floats
from .grouping import Groups
from .layout import LONGEST_PANEL, PLAIN, Effort, Grid, Samples
from .memory import require_memory
from .observations import Observations
from .options import Options
from .separate import Columns, SeparateSamples
from .threads import Task, spread

# From this many neighbouring samples on, a copy keeps them interleaved.
_WIDE_BATCH = 32
# Groups up to this long are not worth dividing among threads.
_SHARED_LENGTH = 1 << 17


def as_samples(x: object, options: Options) -> Samples:
    """Divide the data of a call into samples, by its axes and by its labels if it has any.

    Samples are returned as they are, so that a call that fits them many times sorts them once.
    """
    if isinstance(x, Samples):
        return x
    if type(x) is Columns:
        return SeparateSamples(x, options)
    samples = Samples(x, options)
    return samples if options.by is None else GroupedSamples(samples)


class RankedGrid(Grid):
    """Results whose first axis is in order of label for the caller, and of rank in the kernels."""

    def __init__(self, shape: tuple[int, ...], order: list[int], groups: Groups) -> None:
        super().__init__(shape, order)
        self._by_rank, self._ranks = groups.by_rank, groups.ranks

    def lay_out(self, value: NDArray[Any]) -> NDArray[np.float64]:
        return super().lay_out(np.broadcast_to(value, self.shape)[self._by_rank])

    def result(self, array: NDArray[Any]) -> Floats:
        return array.take(self._ranks, -len(self.shape))

    def locate(self, position: int) -> tuple[int, ...]:
        rank, *rest = super().locate(position)
        return int(self._by_rank[rank]), *rest


class GroupedSamples(Samples):
    """The samples of `whole`, each divided by labels.

    `shape` has a new first axis for the groups. The arrays are sorted along the sample axes, taken
    flat in C order, where each group has only its own range of the `length` positions.
    """

    groups: NDArray[Any]

    def __init__(self, whole: Samples) -> None:
        vars(self).update(vars(whole))
        self._whole = whole
        self._groups = Groups.of(tuple([whole.shape[axis] for axis in whole.axes]), whole.options)
        self.groups = self._groups.labels
        self.values = self._sorted(whole.values)
        self.weights = None if whole.weights is None else self._sorted(whole.weights)
        self.masks = [self._sorted(mask) for mask in whole.masks]
        self.bounds = {name: self._sorted(bound) for name, bound in whole.bounds.items()}
        self.shape = (len(self.groups), *whole.shape)
        self.axes = tuple([axis + 1 for axis in whole.axes])
        self.kept = [0, *[axis + 1 for axis in whole.kept]]
        self._within = list(self.axes)
        self._between = [0, *[axis + 1 for axis in whole._between]]
        self.grid = RankedGrid(
            (len(self.groups), *whole.grid.shape),
            [self.kept.index(axis) for axis in self._between],
            self._groups,
        )

    def _sorted(self, array: NDArray[Any]) -> NDArray[Any]:
        """Return one of the caller's arrays sorted by group, copying nothing that it repeats."""
        whole = self._whole
        array = np.broadcast_to(array, whole.shape)
        steps = whole._strides(array)
        varies = any(steps[axis] for axis in whole.axes)
        if not varies or not array.size:
            return array
        once = [axis for axis in whole.kept if not steps[axis]]
        array = array[tuple([slice(1 if axis in once else None) for axis in range(array.ndim)])]
        rows = whole._joined([axis for axis in whole._between if axis not in once], [steps])
        within = whole._joined(list(whole.axes), [steps])
        strided = array, tuple([steps[a] for a in rows]), tuple([steps[a] for a in within])
        data = engine.Data(
            tuple(rows.values()), tuple(within.values()), strided, None, None, [], False
        )
        count, inner = prod(rows.values()), next(reversed(rows))
        interleaved = rows[inner] >= _WIDE_BATCH and steps[inner] == array.itemsize
        require_memory(count * whole.length * array.itemsize, "the copy that is sorted by group")
        out = np.empty((count, whole.length), array.dtype, order="F" if interleaved else "C")
        self._groups.sort(data, out)
        order = [*whole._between, *whole.axes]
        return out.reshape([array.shape[axis] for axis in order]).transpose(np.argsort(order))

    @property
    def given(self) -> Samples:
        return self._whole

    def set_trials(self, trials: NDArray[Any], *, by_value: bool) -> None:
        if by_value:
            self._whole.trials, self.trials = trials, self._sorted(trials)
        else:
            self.trials = trials[self._groups.by_rank] if len(trials) > 1 else trials

    def reduce(self, ufunc: np.ufunc, array: NDArray[Any]) -> NDArray[Any]:
        array = np.array(array, copy=False, ndmin=len(self.shape))
        flat = array.transpose(*self.kept, *self.axes)
        flat = flat.reshape(*flat.shape[: len(self.kept)], -1)
        if flat.shape[-1] == 1:
            by_rank = flat[..., 0]
        else:
            labelled = flat[0, ..., : self._groups.sizes.sum()]
            by_rank = np.moveaxis(ufunc.reduceat(labelled, self._groups.starts, -1), -1, 0)
        return by_rank

    def lengths(self, chosen: NDArray[np.intp]) -> NDArray[np.intp]:
        ranks = self._groups.ranks[chosen // self._whole.grid.count]
        lengths: NDArray[np.intp] = self._groups.sizes[ranks]
        return lengths

    def rows(self, array: NDArray[Any], chosen: NDArray[np.intp]) -> NDArray[Any]:
        return self.pick(chosen, np.arange(self.lengths(chosen[:1])[0]), array)

    def blocks(
        self, chosen: NDArray[np.intp], size: int
    ) -> Iterator[tuple[NDArray[np.intp], Observations]]:
        """Yield some samples in matrices of about `size` values, with each row's place in `chosen`.

        A sample takes as many rows as it needs, and fills its last with weights of 0.
        """
        if not len(chosen):
            return
        lengths = self.lengths(chosen)
        width = min(int(lengths.mean()) // 4 + 1, size)
        heights = -(-lengths // width)
        owners = np.repeat(np.arange(len(chosen)), heights)
        starts = (np.arange(len(owners)) - (heights.cumsum() - heights)[owners]) * width
        for first in range(0, len(owners), size // width):
            some = slice(first, first + size // width)
            within = starts[some, np.newaxis] + np.arange(width)
            last = lengths[owners[some], np.newaxis] - 1
            seen = self.observations(partial(self.pick, chosen[owners[some]], within.clip(0, last)))
            yield owners[some], seen._replace(weights=np.where(within > last, 0.0, seen.weights))

    def pick(
        self, chosen: NDArray[np.intp], within: NDArray[np.intp], array: NDArray[Any]
    ) -> NDArray[Any]:
        """Return a row for each chosen sample: an array's values at some places within it."""
        lined = np.broadcast_to(array, self.shape).transpose(*self.kept, *self.axes)
        group, *rest = np.unravel_index(chosen[:, np.newaxis], self.grid.shape)
        rank = self._groups.ranks[group]
        flat = lined.reshape(*self.grid.shape, self.length)
        picked: NDArray[Any] = flat[rank, *rest, self._groups.starts[rank] + within]
        return picked

    def alone(self, group: int) -> Samples:
        """Return the caller's arrays, with everything masked that is not in one group."""
        whole, groups = copy(self._whole), self._groups
        others = groups.tally.slots() != groups.slots[group]
        others = others.reshape([whole.shape[axis] for axis in whole.axes])
        others = np.expand_dims(others.transpose(np.argsort(whole.axes)), whole.kept)
        whole.masks = [*whole.masks, others]
        if self.trials is not None and whole.trials is None:
            whole.trials = self.trials[groups.ranks[group] if len(self.trials) > 1 else 0]
        return whole

    def _joined(self, axes: list[int], strides: list[list[int]]) -> dict[int, int]:
        if axes is not self._between:
            return super()._joined(axes, strides)
        batch = super()._joined(axes[1:], strides)
        return {0: self.shape[0]} | (batch if self._whole.grid.count != 1 else {})

    def for_kernels(self) -> engine.Data:
        return engine.RaggedData(super().for_kernels(), self._groups.stretches())

    def run(self, job: Task, data: engine.Data, effort: Effort = PLAIN) -> None:
        """Run a job on threads, which share out the short groups and each of the long ones."""
        assert isinstance(data, engine.RaggedData)
        if not self.grid.count:
            return
        batch, workers = self._whole.grid.count, self.options.workers
        firsts, counts, sizes, _ = self._groups.stretches().T
        firsts, counts = [*(firsts * batch).tolist(), self.grid.count], counts * batch
        costs = effort.cost(sizes)
        spent = [0, *(counts * costs).cumsum().tolist()]
        # Dividing each pass over a panel pays only if it is a large share of the work.
        most = min(spent[-1] // 8, LONGEST_PANEL)
        too_long = (
            at
            for at in np.flatnonzero(sizes > _SHARED_LENGTH)
            if sizes[at] * min(counts[at], data.panel_at(firsts[at])) > most
        )
        divided = spent[next(too_long, -1)]

        def sample_at(cost: int) -> int:
            """Return the start of the panel that is reached at this cost."""
            at = bisect_right(spent, cost) - 1
            done = cost > spent[at] and (cost - spent[at]) // int(costs[at])
            return int(firsts[at] + (done and done - done % data.panel_at(firsts[at])))

        def from_cost(origin: int, start: int, stop: int) -> None:
            job(sample_at(origin + start), sample_at(origin + stop))

        spread(partial(from_cost, 0), divided, 1, workers)
        data.share_scans(lambda task, blocks: spread(task, blocks, _SHARED_LENGTH, workers))
        spread(partial(from_cost, divided), spent[-1] - divided, 1, 1)
