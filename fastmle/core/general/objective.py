"""The log-likelihood, score and Hessian of a batch of samples, for every family."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels import engine
from ..functions import Array, Functions, Law
from ..groups import GroupedSamples
from ..layout import Samples
from ..memory import require_memory
from ..observations import Observations
from ..threads import spread
from .extent import Extent, exact_share_of_top, extent_of, thresholds_of
from .pointwise import Formulas
from .solution import Box
from .terms import Index, Kind, Piece, Store, Terms, runs, split

if TYPE_CHECKING:
    from ..record import FamilyRecord

BATCH = 1 << 16
"""How many values are read at a time."""
# What a term costs, counted in the values of a kernel.
_COST = 128


class Surface(NamedTuple):
    """The log-likelihood about some points. The last axis of each member runs over the points."""

    value: Array
    gradient: Array
    """(parameters, points), each times its unit, so that it is free of the data's units."""
    bend: Array
    """(parameters, parameters, points): the Hessian, times the units of both."""
    units: Array
    size: Array
    """The sum of the terms' magnitudes, of which the rounding of `value` is a share."""

    @property
    def score(self) -> Array:
        """The gradient in the parameters themselves."""
        return self.gradient / self.units

    @property
    def hessian(self) -> Array:
        """The Hessian in the parameters themselves."""
        hessian: Array = self.bend / self.units / self.units[:, None]
        return hessian

    def chained(self, slopes: Array, curving: Array, units: Array) -> "Surface":
        """Return the surface in other coordinates, which have these `units`.

        `slopes` is (parameters, coordinates, points), and `curving` the parameters' second
        derivatives weighted by the gradient.
        """
        bend = np.einsum("iam,ijm,jbm->abm", slopes, self.bend, slopes) + curving
        gradient = (slopes * self.gradient[:, None]).sum(axis=0)
        return self._replace(gradient=gradient, bend=bend, units=units)


def _blocks(samples: Samples, start: int, stop: int) -> Iterator[tuple[Index, Observations]]:
    """Yield parts of some samples, in order, as rows; each with the place of every row's sample."""
    if isinstance(samples, GroupedSamples):
        yield from samples.blocks(np.arange(start, stop), BATCH)
        return
    height = max(1, BATCH // max(samples.length, 1))
    order, shape = [*samples.kept, *samples.axes], samples.grid.shape or (1,)

    for row in range(start, stop, height):
        end = min(row + height, stop)
        for first in range(0, samples.length, BATCH):

            def take(array: NDArray[Any], row: int = row, end: int = end, at: int = first) -> Any:
                lined = array.transpose(order) if samples.kept else array.transpose(order)[None]
                if samples.length > BATCH:
                    return lined[np.unravel_index(row, shape)].flat[at : at + BATCH][None]
                return lined[np.unravel_index(np.arange(row, end), shape)].reshape(end - row, -1)

            yield np.arange(row, end) - start, samples.observations(take)


class Objective:
    """The log-likelihoods of the samples from `start` to `stop`, counted in C order.

    It holds a copy of their values. For a family with a `per_value` parameter, `attach_trials`
    comes first; that parameter's entry in `params` is then ignored.
    """

    def __init__(
        self, family: "FamilyRecord[Any]", samples: Samples, start: int = 0, stop: int | None = None
    ) -> None:
        stop = samples.grid.count if stop is None else stop
        self.family, self.functions = family, family.functions
        self.count = stop - start
        self.lengths = samples.lengths(np.arange(start, stop))
        self.workers: int | None = 1
        """The threads that a search may use."""
        self.n = np.zeros(self.count)
        """Each sample's total weight: 0 if it is empty, NaN if it is invalid."""
        require_memory(8 * int(self.lengths.sum()), "a copy of the values to fit")
        stores: dict[tuple[Kind, bool], Store] = defaultdict(lambda: Store(self.count))
        with np.errstate(all="ignore"):
            for rows, seen in _blocks(samples, start, stop):
                bad = seen.impossible(family.support)
                np.add.at(self.n, rows, np.where(bad.any(axis=1), np.nan, seen.weights.sum(axis=1)))
                counted = (seen.weights > 0) & ~bad
                for key, part in split(seen, counted, family.support, bool(family.per_value)):
                    stores[key].add(part, rows)
        self.n[self.n == np.inf] = np.nan
        self.terms = [stores[key].terms(*key) for key in sorted(stores)]

    def _stretches(self) -> list[Terms]:
        return [stretch for terms in self.terms for stretch in terms.stretches()]

    @cached_property
    def extent(self) -> Extent:
        return extent_of(self._stretches(), self.count)

    @cached_property
    def thresholds(self) -> Array:
        return thresholds_of(self._stretches(), self.count, self.family.support)

    @cached_property
    def exact_on_top(self) -> Array:
        return exact_share_of_top(self.terms, self.extent)

    def under(self, family: "FamilyRecord[Any]", functions: Functions | None = None) -> "Objective":
        """Return the same data's objective under another family of the same support."""
        other = copy(self)
        other.family, other.functions = family, functions or family.functions
        return other

    def units(self, points: Array) -> Array:
        """Return, for each parameter at some points, a change that would matter."""
        units, derivatives = np.ones_like(points), self.functions.derivatives
        for i, unit in enumerate(derivatives.units(*points) if derivatives else ()):
            units[i] = unit
        return units

    def surface_at(self, rows: Index, box: Box) -> Callable[[Array, Index], Surface]:
        """Return what `climb` takes, for starts that belong to these samples."""
        wanted = np.flatnonzero(~box.pinned.all(axis=1)).tolist()

        def surface_at(points: Array, whose: Index) -> Surface:
            surface = self.evaluate(points, rows[whose], wanted, workers=self.workers)
            # A value that is heading for 0 is never lost in rounding, and has to end somewhere.
            return surface._replace(size=surface.size + 1e-6 * self.n[rows[whose]])

        return surface_at

    def evaluate(
        self,
        params: ArrayLike,
        rows: Index | None = None,
        wanted: Sequence[int] | None = None,
        *,
        limit: Array | None = None,
        workers: int | None = 1,
    ) -> Surface:
        """Return the log-likelihood at some points, with its derivatives.

        Parameters
        ----------
        params
            (parameters, points): within their domains, at a limit that a fit can give, or NaN.
        rows
            The sample of each point, in any order and with repeats. None is each sample once.
        wanted
            The places of the parameters to differentiate in; the other entries are 0. None is all
            but the whole numbers, and () gives the value alone.
        limit
            `Fit.limit` for each point, if a limit needs it.
        workers
            The number of threads, which never changes a result. None picks by the work.

        The value is -inf where the data is impossible and NaN for an invalid sample. Derivatives
        mean something only where it is finite, and at a kink are those of one side.
        """
        engine.raise_if_stopped()
        points = np.asarray(params, np.float64)
        rows = np.arange(self.count) if rows is None else rows
        if wanted is None:
            wanted = [i for i, each in enumerate(self.family.domains.values()) if not each.whole]
        k, count = points.shape
        totals = np.zeros((2 + k + k * k, count))
        impossible = np.zeros(count, bool)
        with np.errstate(all="ignore"):
            units = self.units(points)
            for terms in [] if self.family.drawn_from else self.terms:
                sums = self._sums(terms, points, rows, tuple(wanted), limit, workers)
                impossible |= sums[0] == -np.inf
                if terms.truncation:
                    sums[0] *= -1
                    sums[2:] *= -1
                totals += sums
        if self.family.drawn_from:
            totals[0] = self._dependent_draws(points, rows)
        value = np.where(impossible, -np.inf, totals[0])
        value[np.isnan(self.n[rows])] = np.nan
        bend = totals[2 + k :].reshape(k, k, count)
        for i in range(k):
            bend[:i, i] = bend[i, :i]
        return Surface(value, totals[2 : 2 + k], bend, units, totals[1])

    def _sums(
        self,
        terms: Terms,
        points: Array,
        rows: Index,
        wanted: tuple[int, ...],
        limit: Array | None,
        workers: int | None,
    ) -> Array:
        """Return the value, its size, the gradient and the Hessian, summed over one kind."""
        k, law = len(points), Law(self.functions, self.family.support)
        limits = np.full(len(rows), np.nan) if limit is None else limit
        unusual = _at_limit(self.functions, points, limits) | (terms.trials is not None)
        pieces = list(terms.pieces(rows))
        found: dict[int, Array] = {}

        def add_up(piece: Piece) -> Array:
            at, lengths = runs(piece.starts, piece.lengths), piece.lengths
            params = list(np.repeat(points[:, piece.points], lengths, axis=1))
            if terms.trials is not None:
                params[self.family.parameters.index(str(self.family.per_value))] = terms.trials[at]
            own = np.repeat(limits[piece.points], lengths) if unusual[piece.points].any() else None
            bounds = [bound[at] for bound in terms.bounds]
            each = Formulas(law, wanted, own).terms(terms.kind, bounds, params)
            # A log-density can be near 0 by chance, and is rounded none the less.
            entries = {0: each.value, 1: abs(each.value) + (terms.kind == "exact")}
            entries |= {2 + i: entry for i, entry in each.gradient.items()}
            entries |= {2 + k + i * k + j: entry for (i, j), entry in each.hessian.items()}
            weights = None if terms.weights is None else terms.weights[at]
            sums, firsts = np.zeros((2 + k + k * k, len(lengths))), np.cumsum(lengths) - lengths
            for place, entry in entries.items():
                weighted = entry if weights is None else entry * weights
                if np.shape(weighted) != at.shape:
                    weighted = np.broadcast_to(weighted, at.shape)
                sums[place] = np.add.reduceat(weighted, firsts)
            return sums

        def task(start: int, stop: int) -> None:
            with np.errstate(all="ignore"):
                found.update({place: add_up(pieces[place]) for place in range(start, stop)})

        if len(pieces) > 1:
            spread(task, len(pieces), int(pieces[0].lengths.sum()) * _COST, workers)
        else:
            task(0, len(pieces))
        totals = np.zeros((2 + k + k * k, len(rows)))
        if pieces:
            sums = np.concatenate([found[place] for place in range(len(pieces))], axis=1)
            owners = np.concatenate([piece.points for piece in pieces])
            if len(firsts := np.flatnonzero(np.diff(owners, prepend=-1))) < len(owners):
                owners, sums = owners[firsts], np.add.reduceat(sums, firsts, axis=1)
            totals[:, owners] = sums
        return totals

    def _dependent_draws(self, points: Array, rows: Index) -> Array:
        """Return the log-likelihood of 0/1 draws without replacement, which is no sum of terms."""
        counts = np.zeros((self.count, 2))
        for terms in self.terms:
            owners = np.repeat(np.arange(self.count), terms.counts)
            weights = 1.0 if terms.weights is None else terms.weights
            np.add.at(counts, (owners, terms.bounds[0].astype(np.intp)), weights)
        domains = self.family.domains
        usable = points[1] <= points[0]
        for point, domain in zip(points, domains.values(), strict=True):
            usable &= domain.contains(point)
        known: dict[str, Any] = dict(zip(domains, np.where(usable, points, 1.0), strict=True))
        loglik = self.family.fit_quietly([0, 1], counts[rows], known).loglik
        value = np.where(usable & ~np.isnan(loglik), loglik, -np.inf)
        return np.where(np.isnan(points).any(axis=0), np.nan, np.where(self.n[rows], value, 0.0))


def _at_limit(functions: Functions, points: Array, limit: Array) -> NDArray[np.bool_]:
    """Say at which points the plain formulas do not apply."""
    unusual: NDArray[np.bool_] = np.isnan(points).any(axis=0)  # type: ignore[assignment]
    for where, _, _ in functions.limits(*points, limit=limit) if functions.limits else ():
        unusual |= where
    return unusual
