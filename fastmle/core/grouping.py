"""The groups that labels make, and the copy of an array that has each of them in one piece.

The groups lie from the smallest to the largest. A group's place in that order is its rank.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .arrays import freeze
from .labels import is_missing, sort_order
from .options import Options
from .status import DataError
from .tally import Tally, new_table, tally_labels


class Groups:
    """The groups that labels make: sorted `labels`, and by rank their `sizes` and `starts`."""

    def __init__(self, shape: tuple[int, ...], options: Options) -> None:
        tally, mask = tally_labels(options.by, shape, options.workers)
        totals = tally.totals
        present, missing = totals[:-1] > 0, is_missing(tally.labels)
        slots = np.flatnonzero(present & ~missing)
        left_out = np.append(np.flatnonzero(present & missing), len(tally.labels))
        if options.nan_policy == "raise" and totals[left_out].any():
            _check_masked(tally, left_out, mask, shape)
        self.by, self.shape, self.tally = options.by, shape, tally
        self.slots, self.labels = slots, tally.labels[slots]
        if self.labels.dtype.kind not in "iuf" or (self.labels[1:] < self.labels[:-1]).any():
            order = sort_order(self.labels)
            self.slots, self.labels = slots[order], self.labels[order]
        freeze(self.labels)
        sizes = totals[self.slots]
        # NumPy sorts narrow integers in linear time.
        narrow = sizes.astype(np.min_scalar_type(sizes.max(initial=0)))
        self.by_rank = np.argsort(narrow, kind="stable")
        self.ranks = np.empty_like(self.by_rank)
        self.ranks[self.by_rank] = np.arange(len(sizes))
        self.sizes = sizes[self.by_rank]

        sizes = np.concatenate([self.sizes, totals[left_out]])
        starts = sizes.cumsum() - sizes
        self.starts = starts[: len(slots)]
        self._slot_starts = np.zeros_like(totals)
        self._slot_starts[self.slots] = self.starts[self.ranks]
        self._slot_starts[left_out] = starts[len(slots) :]

    @classmethod
    def of(cls, shape: tuple[int, ...], options: Options) -> "Groups":
        """Return the groups of a call, whose `by` may be groups that were counted before."""
        by: object = options.by
        if not isinstance(by, Groups):
            return cls(shape, options)
        return by if by.shape == shape else cls(shape, options._replace(by=by.by))

    def sort(self, data: engine.Data, out: NDArray[Any]) -> None:
        """Copy each sample to a row of `out`, group after group, and last what has no label."""
        tally, starts = self.tally, self._slot_starts.copy()
        sorter, cursors = engine.Sorter(tally.codes, tally.low), []
        for counts, slots in tally.shares:
            cursors.append(new_table(len(counts)))
            cursors[-1][:] = starts[slots]
            starts[slots] = cursors[-1] + counts

        def move(part: int, positions: slice) -> None:
            sorter.move(positions.start, positions.stop, cursors[part], data, out)

        tally.parts.map(move, len(out))

    def stretches(self) -> NDArray[np.intp]:
        """Return (first rank, groups, size, start) for each run of equally large groups."""
        firsts = np.flatnonzero(np.diff(self.sizes, prepend=0))
        counts = np.diff(firsts, append=len(self.sizes))
        return np.stack([firsts, counts, self.sizes[firsts], self.starts[firsts]], axis=1)


def _check_masked(
    tally: Tally, slots: NDArray[np.intp], mask: NDArray[np.bool_] | None, shape: tuple[int, ...]
) -> None:
    """Raise if a position in one of the slots for missing labels is not masked."""
    missing = np.isin(tally.slots(), slots)
    if mask is not None:
        missing &= ~mask
    if missing.any():
        index = ", ".join(map(str, np.unravel_index(missing.argmax(), shape)))
        raise DataError(f"by[{index}] is missing; pass nan_policy='omit' to leave its value out")
