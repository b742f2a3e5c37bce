"""The samples of a fit, read from its data as matrices."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.constraints import Between, Constraint, OneOf, attach_trials
from ..core.fit import Fit
from ..core.functions import Array
from ..core.groups import as_samples
from ..core.layout import is_incomplete
from ..core.memory import require_memory
from ..core.observations import Observations
from ..core.options import Options
from ..core.status import Status
from .censoring import are_bins, bin_edges, open_sides
from .distribution import Distribution
from .rows import differs, narrowed
from .sample import Sample, compact

_READ_VALUES = 1 << 17

Rows: TypeAlias = slice | NDArray[Any]


def alike(*keys: NDArray[Any]) -> list[Rows]:
    """Return the sets of rows that agree in every key."""
    if len(keys[0]) == 1 or all((key == key[0]).all() for key in keys):
        return [slice(None)]
    order = np.lexsort(keys)
    changes = np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0)
    return list(np.split(order, np.flatnonzero(changes) + 1))


@dataclass(frozen=True, eq=False)
class Batch:
    """Samples with equally many values that count, a row each."""

    places: NDArray[np.intp]
    """Where they are among the samples of the fit, in C order, rising."""
    seen: Observations
    law: Distribution
    """A column for each parameter, with each sample's first trials, and without truncation."""
    given: Mapping[str, Constraint]
    is_truncated: bool

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: Rows) -> "Batch":
        if isinstance(rows, slice) and rows == slice(None):
            return self
        seen = Observations._make(array[rows] for array in self.seen)
        law = self.law.map(lambda column: column[rows])
        return replace(self, places=self.places[rows], seen=seen, law=law)

    @property
    def width(self) -> int:
        return int(self.seen.lower.shape[1])

    @cached_property
    def is_weighted(self) -> NDArray[np.bool_]:
        return differs(self.seen.weights, 1)

    @cached_property
    def sizes(self) -> Array:
        """The number of values in a replicate of each sample."""
        if self.is_weighted.any() and (self.seen.weights % 1).any():
            raise ValueError(
                "weights must be whole numbers here: a replicate draws as many values as they count"
            )
        return np.asarray(self.seen.weights.sum(1))

    @cached_property
    def is_censored(self) -> NDArray[np.bool_]:
        lower, upper, *_ = self.seen
        return np.zeros(len(self), bool) if lower is upper else differs(lower, upper)

    def _vary(self, *matrices: Array) -> NDArray[np.bool_]:
        found = np.zeros(len(self), bool)
        for each in matrices:
            found |= differs(each, each[:, :1])
        return found

    @cached_property
    def trials_vary(self) -> NDArray[np.bool_]:
        return self._vary(self.seen.trials) if self.law.family.per_value else self._vary()

    @cached_property
    def varies(self) -> NDArray[np.bool_]:
        """Which samples have values with different trials or ranges."""
        ends = (self.seen.low, self.seen.high) if self.is_truncated else ()
        return self.trials_vary | self._vary(*ends)

    @property
    def is_plain(self) -> NDArray[np.bool_]:
        """Which samples are exact values of one whole distribution."""
        return ~(self.is_censored | self.trials_vary | self.is_truncated)

    @property
    def is_beyond(self) -> NDArray[np.bool_]:
        return np.full((len(self), 1), self.law.is_beyond)[:, 0]

    @cached_property
    def open_sides(self) -> NDArray[np.int_]:
        return open_sides(self.seen)

    @cached_property
    def are_bins(self) -> Any:
        return ~self.varies & are_bins(self.seen, self.law.family.support.whole)

    @cached_property
    def bin_edges(self) -> Array:
        return bin_edges(self.seen, self.law.family.support.whole)

    @cached_property
    def observed_law(self) -> Distribution:
        """`law` with the trials and the truncation: a column, or else one for each value."""
        family, seen = self.law.family, self.seen
        params = tuple(
            narrowed(seen.trials) if name == family.per_value else column
            for name, column in zip(family.parameters, self.law.params, strict=True)
        )
        ends = (narrowed(seen.low), narrowed(seen.high)) if self.is_truncated else ()
        return Distribution(family, params, self.law.limit, ends)

    def unroll(self, values: Array) -> Array:
        """Return each of the values as often as its weight says. The sizes must be equal."""
        return values.repeat(self.seen.weights.astype(np.intp).ravel()).reshape(len(self), -1)

    def unrolled(self) -> "Batch":
        """Return the same samples without weights. The sizes must be equal."""
        if not self.is_weighted.any():
            return self
        size = int(self.sizes[0])
        require_memory(64 * size, f"a replicate of {size:,} values")
        seen = Observations._make(map(self.unroll, self.seen))
        return replace(self, seen=seen._replace(weights=np.ones_like(seen.lower)))

    def known(self, params: tuple[Any, ...]) -> dict[str, Constraint]:
        """Return the constraints of the fit, with the known values taken from `params`."""
        own = dict(zip(self.law.family.parameters, params, strict=True))
        return {k: v if isinstance(v, OneOf | Between) else own[k] for k, v in self.given.items()}

    def sample(self, row: int) -> Sample:
        seen = Observations._make(array[row] for array in self.seen)
        return Sample(seen, self.observed_law.map(lambda matrix: compact(matrix[row])))


def read_batches(
    fit: Fit[Any],
    x: object,
    options: Options,
    given: Mapping[str, Constraint],
    wanted: Any = True,
) -> Iterator[Batch]:
    """Yield those of the `wanted` samples that have an estimate, from the arguments of the fit."""
    family, samples = fit.family, as_samples(x, options)
    shape, by_value = samples.grid.shape, family.per_value
    if shape != np.shape(fit.status):
        raise ValueError(
            f"x holds samples in the shape {shape}, but the fit has {np.shape(fit.status)}: pass "
            "the data and the options that were fitted"
        )
    if by_value:
        attach_trials(samples, by_value, given[by_value], family.domains[by_value])
    columns = {
        name: np.asarray(value).reshape(-1, 1)
        for name, value in fit.params._asdict().items()
        if name != by_value
    }
    limits = np.full(shape, np.nan if fit.limit is None else fit.limit).reshape(-1, 1)
    places = np.flatnonzero((np.asarray(fit.status) < Status.NO_MLE) & wanted)
    lengths = samples.lengths(places)

    def build(chosen: NDArray[np.intp], seen: Observations) -> Batch:
        if not seen.weights.size:
            raise ValueError("x has no values: pass the data and the options that were fitted")
        if is_incomplete(x, options):
            seen = seen.within(family.support)
        params = tuple(
            seen.trials[:, :1] if name == by_value else columns[name][chosen]
            for name in family.parameters
        )
        law = Distribution(family, params, limits[chosen])
        return Batch(chosen, seen, law, given, options.truncated is not None)

    for equally_long in alike(lengths) if places.size else ():
        group, step = places[equally_long], _READ_VALUES // max(lengths[equally_long][0], 1) + 1
        for start in range(0, len(group), step):
            chosen = group[start : start + step]
            require_memory(8 * int(lengths[equally_long][0]), "a copy of a sample")
            seen = samples.observations(partial(samples.rows, chosen=chosen))
            for rows, counting in _without_absent(seen):
                yield build(chosen[rows], counting)


def _without_absent(seen: Observations) -> Iterator[tuple[Rows, Observations]]:
    """Drop the values of weight 0, and yield the rows that are left equally long."""
    present = seen.weights != 0
    if present.all():
        yield slice(None), seen
        return
    for rows in alike(present.sum(1)):
        kept = present[rows]
        yield rows, Observations._make(array[rows][kept].reshape(len(kept), -1) for array in seen)
