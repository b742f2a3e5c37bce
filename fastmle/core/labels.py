"""Group labels of any sortable kind: turning them into integer codes, and comparing them."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .containers import adapter_for
from .memory import require_memory
from .threads import spread, usable_cpus

# In positions. The longest part is the most that a thread does between checks for Ctrl-C.
_SHORTEST_PART = 1 << 17
_LONGEST_PART = 1 << 23


class Coded(NamedTuple):
    """Labels that have codes already, as a categorical does. This is accepted as `by`.

    Position i has the label `labels[codes[i]]`, and any other code, such as -1, is missing. The
    labels are distinct and in any order. Those that never occur make no group.
    """

    codes: NDArray[np.integer[Any]]
    labels: NDArray[Any]


class Parts:
    """A division of the positions among threads, each part with a table of `span` entries."""

    def __init__(self, length: int, span: int, workers: int | None) -> None:
        wanted = length // _SHORTEST_PART
        if wanted > 1:
            threads = workers or usable_cpus()
            wanted = min(wanted, threads * -(-length // (threads * _LONGEST_PART)))
        self.count = max(1, min(wanted, length // (2 * span + 1)))
        self._length, self._workers = length, workers

    def run(self, task: Callable[[int, int, int], None], weight: int = 1) -> None:
        """Call `task(part, start, stop)` for each part; `weight` is the values at a position."""
        length, parts = self._length, self.count

        def some(first: int, stop: int) -> None:
            for part in range(first, stop):
                task(part, length * part // parts, length * (part + 1) // parts)

        spread(some, parts, max(1, weight * length // parts), self._workers)


class Tally:
    """How often each label occurs in each part of the flat `codes`.

    Code `low + k` stands for `labels[k]` and has slot k. All other codes share one last slot.
    """

    def __init__(
        self, codes: NDArray[Any], labels: NDArray[Any], workers: int | None, low: int = 0
    ) -> None:
        # More labels than the type has codes would be confused with its negative ones.
        labels = labels[: np.iinfo(codes.dtype).max - low + 1]
        self.codes, self.labels, self.low = codes, labels, low
        self.sorter = engine.Sorter(codes, low, len(labels))
        self.parts = Parts(len(codes), len(labels), workers)
        self.counts = self.new_tables()
        self.parts.run(lambda part, start, stop: self.sorter.count(start, stop, self.counts[part]))

    def new_tables(self) -> NDArray[np.intp]:
        """Return a zero for each part and slot, spaced so that threads share no cache line."""
        slots = len(self.labels) + 1
        return np.zeros((self.parts.count, slots + 32), np.intp)[:, :slots]

    def slots(self) -> NDArray[np.uint64]:
        """Return the slot of every position."""
        slots: NDArray[np.uint64] = self.codes.astype(np.uint64) - np.uint64(self.low % 2**64)
        np.minimum(slots, len(self.labels), out=slots)
        return slots


def _packed(array: NDArray[Any]) -> NDArray[Any]:
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    require_memory(0 if array.flags.c_contiguous else array.nbytes, "a copy of the labels")
    return np.require(array, native, ["C", "A"]).reshape(-1)


def as_labels(by: object) -> NDArray[Any]:
    """Return labels as an array that keeps them distinct."""
    labels = np.asarray(by)
    if labels.dtype.kind == "c":
        raise TypeError("by must hold labels that can be sorted, not complex numbers")
    if isinstance(by, list | tuple) and labels.dtype.kind in "USf":
        # NumPy makes text of NaN or numbers among text, and floats of integers of both signs.
        objects = np.array(by, object)
        if not ((objects == labels.astype(object)) | (labels != labels)).all():
            return objects
    return labels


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
        return Tally(labels, np.asarray(by.labels), workers), None
    mask = getattr(by, "mask", None)
    if not (isinstance(mask, np.ndarray) and mask.dtype == bool and mask.any()):
        mask = None
        if labels.dtype.kind in "biumM" and (tally := _tally_directly(labels, workers)):
            return tally, None
    if labels.dtype.kind == "T" or labels.dtype.hasobject:
        codes, distinct = _number_objects(labels)
    else:
        codes, distinct = _number_bytes(labels, workers)
    if mask is not None:
        mask = mask.reshape(-1)
        codes[mask] = -1
    return Tally(codes, distinct, workers), mask


def _tally_directly(labels: NDArray[Any], workers: int | None) -> Tally | None:
    """Let whole numbers be their own codes, unless they are too far apart."""
    if labels.dtype.kind == "b":
        return Tally(labels.astype(np.uint8), np.array([False, True]), workers)
    codes = labels.view(np.int64) if labels.dtype.kind in "mM" else labels
    limits = np.iinfo(codes.dtype)
    # A few of them mostly show the range, which saves a pass.
    for step in (len(codes) // 4096, 1) if len(codes) > _SHORTEST_PART else (1,):
        some = codes[::step]
        low, high = (int(some.min()), int(some.max())) if some.size else (0, 0)
        if step > 1:
            margin = (high - low) // 64 + 1024
            low, high = max(low - margin, limits.min), min(high + margin, limits.max)
        if high - low > len(codes) // 8 + 1024:
            break
        every = np.arange(low, high + 1, dtype=codes.dtype).view(labels.dtype)
        tally = Tally(codes, every, workers, low)
        if not tally.counts[:, -1].any():
            return tally
    return None


def _number_bytes(labels: NDArray[Any], workers: int | None) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return codes and their labels. Each part numbers its own, and then they agree."""
    codes = np.empty(len(labels), np.int32)
    parts = Parts(len(labels), 0, workers)
    found = [labels[:0]] * parts.count

    def number(part: int, start: int, stop: int) -> None:
        own = labels[start:stop]
        found[part] = own[engine.number_labels(own, codes[start:stop])]

    parts.run(number)
    every = np.concatenate(found)
    shared = np.empty(len(every), np.int32)
    # Equal labels can still differ in their bytes, as 0.0 and -0.0 do.
    distinct, places = np.unique(every[engine.number_labels(every, shared)], return_inverse=True)
    tables = np.split(places.astype(np.int32)[shared], np.cumsum([len(each) for each in found]))
    parts.run(lambda part, start, stop: engine.renumber(codes[start:stop], tables[part]))
    return codes, distinct + 0.0 if distinct.dtype.kind == "f" else distinct


def _number_objects(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    items = labels if labels.dtype.names is None else labels.tolist()
    try:
        codes = np.fromiter(map(numbers.__getitem__, items), np.intp, len(labels))
    except TypeError as error:
        raise TypeError(f"by must hold labels that can be hashed and sorted: {error}") from None
    return codes, np.fromiter(numbers, object, len(numbers))


def is_missing(labels: NDArray[Any]) -> NDArray[np.bool_]:
    """Say which labels are None, or like NaN and NaT in not being equal to themselves."""
    if labels.dtype.kind not in "OT":
        missing: NDArray[np.bool_] = labels != labels
        return missing
    # A comparison with a null may give a null, which is neither true nor false.
    same = (label is not None and label == label for label in labels)
    return np.fromiter((each is not True and each is not np.True_ for each in same), bool)


def sort_order(labels: NDArray[Any]) -> NDArray[np.intp]:
    """Return the indices that sort labels, or raise if they have no order."""
    try:
        return np.argsort(labels, kind="stable")
    except TypeError as error:
        raise TypeError(f"the labels of the groups cannot be sorted: {error}") from None


def _as_objects(labels: NDArray[Any]) -> NDArray[Any]:
    objects = labels.astype(object)
    if labels.dtype.kind in "mM" and isinstance(objects[0], int):
        return np.fromiter(labels, object)  # times that Python's own types cannot hold
    return objects


def outer_join(
    left: NDArray[Any], right: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[np.intp], NDArray[np.intp]]:
    """Return the sorted union of two sets of labels, and the places of each set in it."""
    if not len(left) or not len(right):
        both = left if len(left) else right
    elif left.dtype.kind == right.dtype.kind:
        both = np.concatenate([left, right])
    else:
        # NumPy would turn numbers into text, and round large integers.
        both = np.concatenate([_as_objects(left), _as_objects(right)])
        if {left.dtype.kind, right.dtype.kind} <= set("biuf"):
            numbers = np.concatenate([left, right])
            both = numbers if (numbers.astype(object) == both).all() else both
    order = sort_order(both)
    ordered = both[order]
    is_new = np.ones(len(both), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    places = np.empty_like(order)
    places[order] = is_new.cumsum() - 1
    return ordered[is_new], places[: len(left)], places[len(left) :]


def show_label(label: Any) -> str:
    """Return a label as a message names it."""
    plain = label.item() if isinstance(label, np.str_ | np.bytes_) else label
    return repr(plain) if isinstance(plain, str | bytes) else str(plain)
