"""The general maximizer on samples that are spread over chunks: each step of it is one pass."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.constraints import Constraint
from ...core.diagnosis import contradiction, in_group
from ...core.fit import Fit
from ...core.functions import Array
from ...core.general.fitting import GeneralFit
from ...core.general.objective import Objective, Surface
from ...core.general.terms import Index, Kind, Part, Store, Terms
from ...core.options import Options
from ...core.record import FamilyRecord
from ...core.restriction import Restriction
from ...core.status import Status, one_warning
from ...family import Family
from .passes import Chunk, Spread

# About how many of a sample's terms of each kind serve to find a start.
_SKETCHED = 1024
# A climb to a regular maximum takes a third of this at most; one towards an edge takes hundreds.
_MOST_PASSES = 60


class UnsettledError(Exception):
    """Complete data has no regular maximum in sight; only its compiled solver knows the edges."""


def _thinned(terms: Terms, places: Index, most: int) -> Part:
    """Return every so many terms of each sample, and those that decide its extent."""
    kept, strides = [], []
    for start, count in zip(terms.offsets, terms.counts, strict=True):
        stride = max(count // most, 1)
        runs = [bound[start : start + count] for bound in terms.bounds if count]
        ends = np.array([end(run) for run in runs for end in (np.argmin, np.argmax)], np.intp)
        own = np.union1d(np.arange(0, count, stride), ends)
        kept.append(start + own)
        strides.append(np.where(own % stride, 1.0, stride))
    at, weights = np.concatenate(kept), np.concatenate(strides)
    return Part(
        np.repeat(places, list(map(len, kept))),
        tuple(bound[at] for bound in terms.bounds),
        weights if terms.weights is None else weights * terms.weights[at],
        None if terms.trials is None else terms.trials[at],
    )


def _sketch(family: FamilyRecord[Any], most: int, chunk: Chunk) -> tuple[Index, Array, Any]:
    objective = Objective(family, chunk.samples)
    chunk.refuse(family, np.isnan(objective.n))
    parts = {(t.kind, t.truncation): _thinned(t, chunk.places, most) for t in objective.terms}
    return chunk.places, objective.n, parts


def _by_sample(key: tuple[Kind, bool], parts: Sequence[Part], count: int) -> Terms:
    owners = np.concatenate([part.owners for part in parts])
    store = Store(count)
    for part in parts:
        store.add(part, np.arange(count))
    terms = store.terms(*key)
    order = np.argsort(owners, kind="stable")
    weights, trials = (None if a is None else a[order] for a in (terms.weights, terms.trials))
    bounds = tuple(bound[order] for bound in terms.bounds)
    return terms._replace(bounds=bounds, weights=weights, trials=trials)


def _surface(
    family: FamilyRecord[Any], points: Array, rows: Index, wanted: Any, limit: Any, chunk: Chunk
) -> tuple[Any, Surface]:
    here = np.isin(rows, chunk.places)
    own, limit = np.searchsorted(chunk.places, rows[here]), None if limit is None else limit[here]
    objective = Objective(family, chunk.samples)
    return here, objective.evaluate(points[:, here], own, wanted, limit=limit)


class PooledObjective(Objective):
    """The sum of the chunks' objectives. Its own `terms` are a sketch, for starts and extents."""

    def __init__(self, family: FamilyRecord[Any], spread: Spread, passes: Iterator[int]) -> None:
        self._passes = passes
        self.family, self.functions, self._spread = family, family.functions, spread
        self.count, self.workers = spread.count, 1
        self.n = np.zeros(self.count)
        parts = defaultdict(list)
        for places, n, own in spread.each(_sketch, family, max(_SKETCHED // spread.chunks, 1)):
            self.n[places] += n
            for key, part in own.items():
                parts[key].append(part)
        self.n[self.n == np.inf] = np.nan
        self.terms = [_by_sample(key, parts[key], self.count) for key in sorted(parts)]
        # One length for all, so that they share their passes.
        longest = np.max(sum(terms.counts for terms in self.terms), initial=1)
        self.lengths = np.full(self.count, longest)

    def evaluate(
        self,
        params: ArrayLike,
        rows: Index | None = None,
        wanted: Sequence[int] | None = None,
        *,
        limit: Array | None = None,
        workers: int | None = 1,
    ) -> Surface:
        if next(self._passes, None) is None:
            raise UnsettledError
        points = np.asarray(params, np.float64)
        rows = np.arange(self.count) if rows is None else rows
        k, count = points.shape
        (value, size), gradient = np.zeros((2, count)), np.zeros((k, count))
        bend, impossible = np.zeros((k, k, count)), np.zeros(count, bool)
        with np.errstate(all="ignore"):
            for here, part in self._spread.each(_surface, self.family, points, rows, wanted, limit):
                impossible[here] |= part.value == -np.inf
                value[here] += part.value
                size[here] += part.size
                gradient[:, here] += part.gradient
                bend[:, :, here] += part.bend
            value = np.where(np.isnan(self.n[rows]), np.nan, np.where(impossible, -np.inf, value))
            return Surface(value, gradient, bend, self.units(points), size)


class _PooledFit(GeneralFit):
    def __init__(self, restriction: Restriction, spread: Spread, complete: bool) -> None:
        # Of these samples only the shape of the batch is used.
        super().__init__(restriction, np.zeros((*spread.shape, 1)), Options(-1, errors="mark"))
        self.complete = complete
        most = _MOST_PASSES * len(list(restriction.combinations()))
        passes = iter(range(most)) if complete else itertools.count()
        self.objective = PooledObjective(restriction.family, spread, passes)

    def _in_batches(self, task: Callable[[int, int], None]) -> None:
        task(0, self.objective.count)

    def _objective(self, start: int, stop: int) -> Objective:
        return self.objective


def maximize(
    family: Family[Any],
    spread: Spread,
    known: Mapping[str, Constraint],
    errors: str,
    complete: bool,
) -> Fit[Any]:
    """Return the maximum likelihood fit of a family whose likelihood is smooth."""
    search = _PooledFit(Restriction(family, "mle", known), spread, complete)
    with one_warning():  # which drops the warning of an unsettled fit
        fit = Fit(family, "mle", *search.results(warns=True))
        failed = np.isin(fit.status, [Status.NO_MLE, Status.NOT_CONVERGED])
        if complete and failed.any():
            raise UnsettledError
    if errors == "raise" and np.any(invalid := fit.status == Status.INVALID):
        sample = tuple(map(int, np.unravel_index(np.argmax(invalid), spread.shape)))
        values = {name: float(value[sample]) for name, value in search.known.items()}
        if spread.groups is None:
            raise contradiction(family, sample, values)
        raise in_group(spread.groups[sample[0]], contradiction(family, sample[1:], values))
    return fit
