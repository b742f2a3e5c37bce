"""One sample of a fit, with its own observations and its fitted distribution."""

from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.fit import Fit
from ..core.functions import Array
from ..core.observations import Observations
from .censoring import are_bins, open_sides
from .distribution import Distribution
from .pooled import Pooled


def compact(values: Array) -> Floats:
    """Return the one value of an array that has no other."""
    return values[0] if not values.strides[0] or (values[1:] == values[0]).all() else values


class Sample:
    """What counts of one sample, as flat arrays.

    `law` has arrays only where the trials or the truncation differ between the values.
    """

    def __init__(self, seen: Observations, law: Distribution) -> None:
        self.seen, self.law = seen, law
        self.family = law.family
        self.is_weighted = bool(np.any(compact(seen.weights) != 1))
        self.is_censored = seen.lower is not seen.upper and bool((seen.lower != seen.upper).any())
        self.varies = any(np.ndim(value) for value in (*law.params, *law.ends))
        self.is_plain = not (self.is_censored or self.varies or law.ends)
        self.n = float(seen.weights.sum()) if self.is_weighted else float(len(seen.lower))

    @property
    def open_side(self) -> int:
        """1 if all the censoring is on the right, -1 if it is on the left, and otherwise 0."""
        return int(open_sides(self.seen))

    @property
    def is_binned(self) -> bool:
        row = Observations._make(array[np.newaxis] for array in self.seen)
        return not self.varies and bool(are_bins(row, self.family.support.whole)[0])

    @cached_property
    def _pooled(self) -> Pooled:
        return Pooled.of(self.law.map(np.atleast_2d), self.seen.weights[np.newaxis])

    def pooled_cdf(self, x: Array) -> Array:
        """Return the share of values that the fit expects up to each x."""
        return self._pooled.cdf(x[np.newaxis]).ravel()

    def pooled_quantiles(self, q: Array) -> Array:
        """Return the inverse of `pooled_cdf`."""
        return self._pooled.quantiles(q).ravel()


_EXTREMES = {"uniform": ("loc", "scale"), "pareto": ("scale",)}


def set_by_extremes(fit: Fit[Any]) -> list[str]:
    """Return the parameters whose estimates follow the least or the greatest value."""
    names = () if fit.method == "moments" else _EXTREMES.get(fit.family.name, ())
    return [name for name in names if name in fit.estimated]
