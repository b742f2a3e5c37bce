"""A batch of samples as the terms of their log-likelihoods, sorted by kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..arrays import CHUNK
from ..domain import Domain
from ..functions import Array
from ..observations import Observations

Index: TypeAlias = NDArray[np.intp]
Kind: TypeAlias = Literal["exact", "below", "above", "between"]

# In shorter rows, only neighbours are compared.
_SORTED_WIDTH = 16


def runs(starts: Index, lengths: Index) -> Index:
    """Return the ranges of these starts and lengths, one after another."""
    ends = np.cumsum(lengths)
    places: Index = np.arange(lengths.sum()) + np.repeat(starts - (ends - lengths), lengths)
    return places


class Piece(NamedTuple):
    """Runs of terms that are short enough together to stay in cache."""

    points: Index
    """Whose each run is, as a place in the rows that were asked for."""
    starts: Index
    lengths: Index


class Terms(NamedTuple):
    """The terms of one kind, flat, with one sample's after another's.

    "exact" is ln f(x), "below" ln P(X <= x), "above" ln P(X > x), and "between" has two `bounds`
    and is ln P(first < X <= second). A truncation's terms are subtracted.
    """

    kind: Kind
    truncation: bool
    counts: Index
    """How many terms each sample has."""
    offsets: Index
    bounds: tuple[Array, ...]
    weights: Array | None
    trials: Array | None

    def stretches(self) -> Iterator["Terms"]:
        """Divide the bounds, for work that takes a few times their memory."""
        size, ends = 16 * max(CHUNK, len(self.counts)), self.offsets + self.counts
        for start in range(0, len(self.bounds[0]), size):
            first, last = ((at - start).clip(0, size) for at in (self.offsets, ends))
            bounds = tuple([bound[start : start + size] for bound in self.bounds])
            yield Terms(self.kind, self.truncation, last - first, first, bounds, None, None)

    def pieces(self, rows: Index) -> Iterator[Piece]:
        """Divide the terms of these samples. Where a run is cut depends on its sample alone."""
        counts = self.counts[rows]
        if 0 < counts.sum() <= CHUNK:
            points = np.flatnonzero(counts)
            yield Piece(points, self.offsets[rows[points]], counts[points])
            return
        cuts = -(-counts // CHUNK)
        points = np.repeat(np.arange(len(rows)), cuts)
        skipped = CHUNK * runs(np.zeros_like(cuts), cuts)
        starts = self.offsets[rows][points] + skipped
        lengths = np.minimum(counts[points] - skipped, CHUNK)
        edges = np.flatnonzero(np.diff((np.cumsum(lengths) - lengths) // CHUNK, prepend=-1))
        for first, last in zip(edges, [*edges[1:], None], strict=False):
            yield Piece(points[first:last], starts[first:last], lengths[first:last])


class Part(NamedTuple):
    """Terms of one kind from a part of the data."""

    owners: Index
    bounds: tuple[Array, ...]
    weights: Array
    trials: Array | None


def _part(where: Any, bounds: Sequence[Array], seen: Observations, per_value: bool) -> Part:
    """Gather the terms `where`, with equal ones as one: counts, bins and limits all repeat."""
    counts, width = where.sum(axis=1), where.shape[1]
    owners = np.repeat(np.arange(len(where)), counts)
    if width >= _SORTED_WIDTH:
        order = np.argsort(np.where(where, bounds[0], np.inf), axis=1)
        where = owners, order[np.arange(width) < counts[:, None]]
    keys = [column[where] for column in (*bounds, *[seen.trials] * per_value)]
    weights = seen.weights[where]
    fresh = np.ones(len(owners), bool)
    fresh[1:] = np.logical_or.reduce([key[1:] != key[:-1] for key in (owners, *keys)])
    if not fresh.all():
        firsts = np.flatnonzero(fresh)
        owners, weights = owners[firsts], np.add.reduceat(weights, firsts)
        keys = [key[firsts] for key in keys]
    return Part(owners, tuple(keys[: len(bounds)]), weights, keys[-1] if per_value else None)


def split(
    seen: Observations, counted: Any, support: Domain, per_value: bool
) -> Iterator[tuple[tuple[Kind, bool], Part]]:
    """Sort the valid observations of some samples, one a row, by (kind, truncation)."""
    cut = seen.within(support)
    bottom = support.least if support.whole else support.low
    top = np.minimum(seen.trials, support.high) if per_value else support.high
    for truncation, lower, upper in ((False, cut.lower, cut.upper), (True, cut.low, cut.high)):
        exact = lower == upper
        from_below, from_above = (lower > bottom) & ~exact, (upper < top) & ~exact
        before = lower - 1 if support.whole else lower
        kinds: dict[Kind, tuple[Any, list[Array]]] = {
            "exact": (exact, [lower]),
            "below": (from_above & ~from_below, [upper]),
            "above": (from_below & ~from_above, [before]),
            "between": (from_below & from_above, [before, upper]),
        }
        for kind, (where, bounds) in kinds.items():
            if (where := where & counted).any():
                yield (kind, truncation), _part(where, bounds, seen, per_value)


class Store:
    """The terms of one kind as they are read, in buffers that grow without a second copy."""

    def __init__(self, samples: int) -> None:
        self._counts = np.zeros(samples, np.intp)
        self._buffers: defaultdict[int | str, bytearray] = defaultdict(bytearray)

    def add(self, part: Part, rows: Index) -> None:
        """Append a part, whose rows are these samples. Parts come in the order of their samples."""
        buffers = self._buffers
        np.add.at(self._counts, rows, np.bincount(part.owners, minlength=len(rows)))
        columns: dict[int | str, Array | None] = {"trials": part.trials}
        if "weights" in buffers or (part.weights != 1).any():
            if "weights" not in buffers:
                buffers["weights"] = bytearray(np.float64(1).tobytes()) * (len(buffers[0]) // 8)
            columns["weights"] = part.weights
        for key, column in (*enumerate(part.bounds), *columns.items()):
            if column is not None:
                buffers[key] += column.astype(np.float64, copy=False).data

    def terms(self, kind: Kind, truncation: bool) -> Terms:
        arrays = {key: np.frombuffer(buffer) for key, buffer in self._buffers.items()}
        weights, trials = arrays.pop("weights", None), arrays.pop("trials", None)
        counts, bounds = self._counts, tuple([arrays[key] for key in range(len(arrays))])
        return Terms(kind, truncation, counts, np.cumsum(counts) - counts, bounds, weights, trials)
