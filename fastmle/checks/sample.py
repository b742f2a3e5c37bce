"""One sample of a fit, with its own observations and its fitted distribution."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.constraints import Constraint
from ..core.fit import Fit
from ..core.functions import Array
from ..core.memory import require_memory
from ..core.observations import Observations
from ..core.search import first_true
from .distribution import Distribution


def check_whole(weights: Array) -> None:
    if (weights % 1).any():
        raise ValueError(
            "weights must be whole numbers here: a replicate draws as many values as they count"
        )


def compact(values: Array) -> Floats:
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
        self.is_weighted = bool(np.any(compact(seen.weights) != 1))
        self.is_censored = seen.lower is not seen.upper and bool((seen.lower != seen.upper).any())
        self.varies = any(np.ndim(value) for value in (*law.params, *law.ends))
        self.is_plain = not (self.is_censored or self.varies or law.ends)
        self.n = float(seen.weights.sum()) if self.is_weighted else float(len(seen.lower))

    @cached_property
    def size(self) -> int:
        """The number of values in a replicate."""
        if self.is_weighted:
            check_whole(self.seen.weights)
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


_EXTREMES = {"uniform": ("loc", "scale"), "pareto": ("scale",)}


def set_by_extremes(fit: Fit[Any]) -> list[str]:
    """Return the parameters whose estimates follow the least or the greatest value."""
    names = () if fit.method == "moments" else _EXTREMES.get(fit.family.name, ())
    return [name for name in names if name in fit.estimated]
