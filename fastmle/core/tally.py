"""Turning group labels into integer codes, and counting those on threads."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from math import inf, isqrt
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .containers import adapter_for
from .labels import Coded, as_labels, sort_distinct
from .memory import require_memory
from .threads import spread, usable_cpus

T = TypeVar("T")

# In positions. The longest part is the most that a thread does between checks for Ctrl-C.
_SHORTEST_PART = 1 << 17
_LONGEST_PART = 1 << 23
# Entries after a thread's table, so that it shares no cache line with another's.
_PADDING = 32


class Parts:
    """A division of the positions among threads, each part with a table of `span` entries."""

    def __init__(self, length: int, span: int, workers: int | None) -> None:
        wanted, self._threads = length // _SHORTEST_PART, 1
        if wanted > 1:
            self._threads = workers or usable_cpus()
            wanted = min(wanted, self._threads * -(-length // (self._threads * _LONGEST_PART)))
        self._count = max(1, min(wanted, length // (2 * span + 1)))
        self._length = length

    def __iter__(self) -> Iterator[slice]:
        length, parts = self._length, self._count
        return (slice(length * k // parts, length * (k + 1) // parts) for k in range(parts))

    def map(self, task: Callable[[int, slice], T], weight: int = 1) -> list[T]:
        """Return `task(part, positions)` for each part; `weight` is the values at a position."""
        results: list[Any] = list(self)

        def some(first: int, stop: int) -> None:
            for part in range(first, stop):
                results[part] = task(part, results[part])

        spread(some, self._count, max(1, weight * self._length // self._count), self._threads)
        return results


class Share(NamedTuple):
    """How often each code occurs in one part, and the slots that those codes stand for there."""

    counts: NDArray[np.intp]
    slots: NDArray[np.intp] | slice


def new_table(size: int) -> NDArray[np.intp]:
    """Return zeros for one thread to count in."""
    return np.zeros(size + _PADDING, np.intp)[:size]


class Tally:
    """How often each label occurs. `labels[k]` has slot k, and what has no label one last slot.

    In each part, code `low + k` has the share's slot k, and any other code its last.
    """

    def __init__(
        self, codes: NDArray[Any], low: int, labels: NDArray[Any], parts: Parts, shares: list[Share]
    ) -> None:
        self.codes, self.low, self.labels = codes, low, labels
        self.parts, self.shares = parts, shares
        self.totals = np.zeros(len(labels) + 1, np.intp)
        for counts, slots in shares:
            self.totals[slots] += counts

    @classmethod
    def of_codes(
        cls, codes: NDArray[Any], labels: NDArray[Any], workers: int | None, low: int = 0
    ) -> "Tally":
        """Count flat codes, of which `low + k` stands for `labels[k]` throughout."""
        # More labels than the type has codes would be confused with its negative ones.
        labels = labels[: np.iinfo(codes.dtype).max - low + 1]
        sorter, parts = engine.Sorter(codes, low), Parts(len(codes), len(labels), workers)

        def count_part(_: int, positions: slice) -> Share:
            counts = new_table(len(labels) + 1)
            sorter.count(positions.start, positions.stop, counts)
            return Share(counts, slice(None))

        return cls(codes, low, labels, parts, parts.map(count_part))

    def slots(self) -> NDArray[np.intp]:
        """Return the slot of every position."""
        own = self.codes.astype(np.uint64)
        own -= np.uint64(self.low % 2**64)
        found = own.view(np.intp)
        for positions, (counts, slots) in zip(self.parts, self.shares, strict=True):
            np.minimum(own[positions], len(counts) - 1, out=own[positions])
            if not isinstance(slots, slice):
                found[positions] = slots[found[positions]]
        return found


def _packed(array: NDArray[Any]) -> NDArray[Any]:
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    require_memory(0 if array.flags.c_contiguous else array.nbytes, "a copy of the labels")
    return np.require(array, native, ["C", "A"]).reshape(-1)


def tally_labels(
    by: object, shape: tuple[int, ...], workers: int | None
) -> tuple[Tally, NDArray[np.bool_] | None]:
    """Count the labels, which must have this shape. Return their flat mask too, if any."""
    if adapter := adapter_for(by):
        by = adapter.codes(by)
    labels = np.asarray(by.codes) if isinstance(by, Coded) else as_labels(by)
    if labels.shape != shape:
        raise ValueError(
            f"by has shape {labels.shape}, but it needs one label for each position on the sample "
            f"{'axis' if len(shape) == 1 else 'axes'}, of shape {shape}"
        )
    labels = _packed(labels)
    if isinstance(by, Coded):
        return Tally.of_codes(labels, np.asarray(by.labels), workers), None
    if labels.dtype.kind == "T" or labels.dtype.hasobject:
        tally = _tally_objects(labels, workers)
    else:
        tally = _tally_directly(labels, workers) or _tally_bytes(labels, workers)
    mask = getattr(by, "mask", None)
    if not (isinstance(mask, np.ndarray) and mask.dtype == bool and mask.any()):
        return tally, None
    codes, mask = tally.slots(), mask.reshape(-1)
    codes[mask] = -1
    return Tally.of_codes(codes, tally.labels, workers), mask


def _tally_directly(labels: NDArray[Any], workers: int | None) -> Tally | None:
    """Let whole numbers be their own codes, unless they are too far apart."""
    if labels.dtype.kind == "b":
        return Tally.of_codes(labels.astype(np.uint8), np.array([False, True]), workers)
    if labels.dtype.kind not in "iumM":
        return None
    codes = labels.view(np.int64) if labels.dtype.kind in "mM" else labels
    limits, widest = np.iinfo(codes.dtype), len(codes) // 8 + 1024
    # A few of them mostly show the range, which saves a pass.
    for step in (len(codes) // 4096, 1) if len(codes) > _SHORTEST_PART else (1,):
        some = codes[::step]
        low, high = (int(some.min()), int(some.max())) if some.size else (0, 0)
        if step > 1:
            margin = (high - low) // 64 + 1024
            low, high = max(low - margin, limits.min), min(high + margin, limits.max)
        if widest < high - low <= 2 * len(codes) and _companions(codes) < 10:
            widest = 2 * len(codes)  # a hash table of so many labels would be larger still
        if high - low > widest:
            break
        every = np.arange(low, high + 1, dtype=codes.dtype).view(labels.dtype)
        tally = Tally.of_codes(codes, every, workers, low)
        if not tally.totals[-1]:
            return tally
    return None


def _companions(labels: NDArray[Any]) -> float:
    """Estimate how many others share a position's label, if that is few, from scattered pairs."""
    if len(labels) <= _SHORTEST_PART:
        return inf
    steps = np.arange(2 * isqrt(len(labels)), dtype=np.uint64)
    positions = (steps * steps * np.uint64(0x9E3779B97F4A7C15) >> 20) % len(labels)
    codes = np.empty(len(steps), np.int32)
    places, names = (
        engine.number_labels(each, codes)[0] for each in (positions, labels[positions])
    )
    return (len(places) - len(names)) / 2


def _tally_bytes(labels: NDArray[Any], workers: int | None) -> Tally:
    """Each part numbers and counts its own labels, in a hash table, and keeps its own codes."""
    if _companions(labels) < 3:  # the tables would leave nearly as many to sort
        distinct, places = sort_distinct(labels)
        return Tally.of_codes(places, distinct, workers)
    codes = np.empty(len(labels), np.int32)
    parts = Parts(len(labels), 0, workers)
    found = parts.map(lambda _, some: engine.number_labels(labels[some], codes[some]))
    sizes = [len(own) for own, _ in found]
    every = np.concatenate([own for own, _ in found])
    if len(every) > 2 * max(sizes):  # which may be mostly repeats, and those are slow to sort
        shared = np.empty(len(every), np.int32)
        distinct, places = sort_distinct(engine.number_labels(every, shared)[0])
        places = places[shared]
    else:
        distinct, places = sort_distinct(every)
    shares = [
        Share(counts, np.append(slots, len(distinct)))
        for (_, counts), slots in zip(
            found, np.split(places, np.cumsum(sizes[:-1], dtype=int)), strict=True
        )
    ]
    tally = Tally(codes, 0, distinct, parts, shares)
    if tally.totals.sum() == len(labels):
        return tally
    # A part has two codes for one slot: equal labels can differ in their bytes, as 0.0 and -0.0 do.
    return Tally.of_codes(tally.slots(), distinct, workers)


def _tally_objects(labels: NDArray[Any], workers: int | None) -> Tally:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    items = labels if labels.dtype.names is None else labels.tolist()
    try:
        codes = np.fromiter(map(numbers.__getitem__, items), np.intp, len(labels))
    except TypeError as error:
        raise TypeError(f"by must hold labels that can be hashed and sorted: {error}") from None
    return Tally.of_codes(codes, np.fromiter(numbers, object, len(numbers)), workers)
