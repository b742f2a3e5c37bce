"""What censored and truncated observations say, for NumPy code that reads a part at a time."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .domain import NON_NEGATIVE, Domain

_Array: TypeAlias = NDArray[np.float64]


class Observations(NamedTuple):
    """`lower <= X <= upper`, seen `weights` times and only because `low <= X <= high`.

    The arrays have one shape. Where the weight is 0, as it is for whatever is masked or omitted,
    the others hold anything. Equal `lower` and `upper` are an exact value.
    """

    lower: _Array
    upper: _Array
    low: _Array
    high: _Array
    weights: _Array
    trials: _Array

    def within(self, support: Domain) -> "Observations":
        """Return the range cut to the support, and the interval to that; whole for counts."""
        low = np.maximum(self.low, support.least if support.whole else support.low)
        high = np.minimum(np.minimum(self.high, support.high), self.trials)
        lower, upper = np.maximum(self.lower, low), np.minimum(self.upper, high)
        if support.whole:
            lower, upper, low, high = np.ceil(lower), np.floor(upper), np.ceil(low), np.floor(high)
        return self._replace(lower=lower, upper=upper, low=low, high=high)

    def impossible(self, support: Domain) -> NDArray[np.bool_]:
        """Say which observations count and make their sample invalid."""
        cut = self.within(support)
        if support.whole:
            possible = (cut.lower <= cut.upper) & (cut.lower < np.inf)
        else:
            point = (self.lower == self.upper) & (cut.lower == cut.upper) & (cut.low < cut.high)
            possible = (cut.lower < cut.upper) | (point & support.contains(self.lower))
        counts: NDArray[np.bool_] = self.weights != 0
        bad: NDArray[np.bool_] = counts & ~(possible & NON_NEGATIVE.contains(self.weights))
        return bad
