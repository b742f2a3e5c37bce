"""Sets of real numbers: the supports of families and the ranges of their parameters."""

from math import inf, nextafter
from sys import float_info
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Domain(NamedTuple):
    """The finite numbers, or whole numbers, between two ends."""

    low: float = -inf
    high: float = inf
    ends: str = "[]"
    """A bracket for an end that belongs to the set, a parenthesis for one that does not."""
    whole: bool = False
    extended: bool = False
    """Whether an infinite end with a bracket belongs to the set too."""

    @property
    def least(self) -> float:
        """The smallest float64 in the set."""
        closed = self.ends[0] == "[" and (self.extended or self.low > -inf)
        return self.low if closed else nextafter(self.low, inf)

    @property
    def greatest(self) -> float:
        """The largest float64 in the set."""
        closed = self.ends[1] == "]" and (self.extended or self.high < inf)
        return self.high if closed else nextafter(self.high, -inf)

    def contains(self, x: NDArray[Any]) -> NDArray[np.bool_]:
        """Say which of some float64 values are in the set."""
        inside: NDArray[np.bool_] = (x >= self.least) & (x <= self.greatest)
        return inside & (x == np.rint(x)) if self.whole else inside

    def holds(self, x: float) -> bool:
        """Say whether one number is finite and in the set, far quicker than `contains`."""
        return (
            abs(x) <= float_info.max
            and self.least <= x <= self.greatest
            and not (self.whole and x % 1)
        )

    def __str__(self) -> str:
        left = "(" if self.least > self.low else self.ends[0]
        right = ")" if self.greatest < self.high else self.ends[1]
        interval = f"{left}{show(self.low)}, {show(self.high)}{right}"
        return f"the whole numbers in {interval}" if self.whole else interval


def show(number: float) -> str:
    """Return a number with all its digits, and without a needless ".0"."""
    return repr(float(number)).removesuffix(".0")


REAL = Domain()
POSITIVE = Domain(0, inf, "()")
NON_NEGATIVE = Domain(0)
PROBABILITY = Domain(0, 1)
OPEN_UNIT = Domain(0, 1, "()")
COUNTS = Domain(0, whole=True)
BINARY = Domain(0, 1, whole=True)
