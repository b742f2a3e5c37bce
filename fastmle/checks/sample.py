"""The samples of a fit, each with its own observations and its fitted distribution."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.constraints import Between, Constraint, OneOf, attach_trials
from ..core.fit import Fit
from ..core.functions import Array
from ..core.groups import as_samples
from ..core.layout import is_incomplete
from ..core.memory import require_memory
from ..core.observations import Observations
from ..core.options import Options
from ..core.search import first_true
from ..core.status import Status
from .distribution import Distribution

_READ_VALUES = 1 << 20


def _compact(values: Array) -> Floats:
    """Return the one value of an array that has no other."""
    return values[0] if not values.strides[0] or (values == values[0]).all() else values


class Sample:
    """What counts of one sample, as flat arrays. `place` counts the samples in C order.

    `law` has arrays only where the trials or the truncation differ between the values.
    """

    def __init__(
        self, place: int, seen: Observations, law: Distribution, known: Mapping[str, Constraint]
    ) -> None:
        self.place, self.seen, self.law, self.known = place, seen, law, known
        self.family = law.family
        self.is_weighted = bool(np.any(_compact(seen.weights) != 1))
        self.is_censored = seen.lower is not seen.upper and bool((seen.lower != seen.upper).any())
        self.varies = any(np.ndim(value) for value in (*law.params, *law.ends))
        self.is_plain = not (self.is_censored or self.varies or law.ends)
        self.n = float(seen.weights.sum()) if self.is_weighted else float(len(seen.lower))

    @cached_property
    def size(self) -> int:
        """The number of values in a replicate."""
        if self.is_weighted and (self.seen.weights % 1).any():
            raise ValueError(
                "weights must be whole numbers here: a replicate draws as many values as they count"
            )
        return int(self.n)

    def unrolled(self) -> "Sample":
        """Return the sample with each value as often as its weight says."""
        if not self.is_weighted:
            return self
        require_memory(64 * self.size, f"a replicate of {self.size:,} values")
        repeat = partial(np.repeat, repeats=self.seen.weights.astype(np.intp))
        seen = Observations._make(map(repeat, self.seen))._replace(weights=np.ones(self.size))
        return Sample(self.place, seen, self.law.map(repeat), self.known)

    @cached_property
    def open_side(self) -> int:
        """1 if all the censoring is on the right, -1 if it is on the left, and otherwise 0."""
        lower, upper, low, high, *_ = self.seen
        exact = lower == upper
        return 1 if (exact | (upper >= high)).all() else -int((exact | (lower <= low)).all())

    @cached_property
    def bin_edges(self) -> Array | None:
        """If no two observations overlap in part: the upper ends of all their bins but the last."""
        lower, upper, low, high, *_ = self.seen
        whole = self.family.support.whole
        if self.varies or not (whole or (lower < upper).all()):
            return None
        starts = lower - whole
        edges = np.union1d(starts, upper)
        if (np.searchsorted(edges, upper) - np.searchsorted(edges, starts) > 1).any():
            return None
        inner: Array = edges[(edges > low[0] - whole) & (edges < high[0])]
        return inner

    @cached_property
    def _designs(self) -> tuple[NDArray[np.intp], Array]:
        """One value for each distinct range and number of trials, and the share that has it."""
        seen = self.seen
        _, first, kinds = np.unique(
            np.stack([seen.low, seen.high, seen.trials], 1), True, True, axis=0
        )
        return first, np.bincount(kinds.ravel(), seen.weights) / self.n

    def pooled_cdf(self, law: Distribution, x: Array) -> Array:
        """Return the share of values expected up to each x, a row for each row of estimates."""
        if not self.varies:
            return np.asarray(law.cdf(x))
        first, shares = self._designs
        law = law.map(lambda value: value[first] if value.ndim == 1 else value[..., np.newaxis])
        return np.asarray((law.cdf(x[:, np.newaxis]) * shares).sum(-1))

    @np.errstate(invalid="ignore")
    def pooled_quantiles(self, q: Array) -> Array:
        """Return the inverse of `pooled_cdf` under the sample's own fit."""
        if not (self.varies or self.law.ends):
            return np.asarray(self.law.untruncated("ppf", q))
        support = self.family.support
        low, high = max(self.seen.low.min(), support.low), min(self.seen.high.max(), support.high)
        ends = np.broadcast_arrays(low, high, np.nan, q)[:3]
        return first_true(
            lambda x, q: self.pooled_cdf(self.law, x) >= q,
            [q],
            ends[0],
            ends[1],
            ends[2],
            support.whole,
        )


def read_samples(
    fit: Fit[Any],
    x: object,
    options: Options,
    given: Mapping[str, Constraint],
    wanted: Any = True,
) -> Iterator[Sample]:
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
        name: np.ravel(value) for name, value in fit.params._asdict().items() if name != by_value
    }
    limits = np.broadcast_to(np.nan if fit.limit is None else fit.limit, shape).ravel()
    places = np.flatnonzero((np.asarray(fit.status) < Status.NO_MLE) & wanted)
    lengths = samples.lengths(places)

    def build(place: int, seen: Observations) -> Sample:
        if seen.weights.size and not np.all(_compact(seen.weights)):
            seen = Observations._make(array[seen.weights != 0] for array in seen)
        if not seen.weights.size:
            raise ValueError("x has no values: pass the data and the options that were fitted")
        if is_incomplete(x, options):
            seen = seen.within(family.support)
        own = {name: column[place] for name, column in columns.items()}
        if by_value:
            own[by_value] = _compact(seen.trials)
        ends = () if options.truncated is None else (_compact(seen.low), _compact(seen.high))
        law = Distribution(family, tuple(map(own.get, family.parameters)), limits[place], ends)
        known = {k: v if isinstance(v, OneOf | Between) else own[k] for k, v in given.items()}
        return Sample(place, seen, law, known)

    for length in np.unique(lengths).tolist():
        alike, step = places[lengths == length], max(_READ_VALUES // max(length, 1), 1)
        for start in range(0, len(alike), step):
            chosen = alike[start : start + step]
            rows = samples.observations(partial(samples.rows, chosen=chosen))
            for place, *arrays in zip(chosen.tolist(), *rows, strict=True):
                yield build(place, Observations(*arrays))


_EXTREMES = {"uniform": ("loc", "scale"), "pareto": ("scale",)}


def set_by_extremes(fit: Fit[Any]) -> list[str]:
    """Return the parameters whose estimates follow the least or the greatest value."""
    names = () if fit.method == "moments" else _EXTREMES.get(fit.family.name, ())
    return [name for name in names if name in fit.estimated]
