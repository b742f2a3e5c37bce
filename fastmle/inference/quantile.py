"""A quantile as something to estimate, with its profile and its interval."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..core.functions import Array
from .batch import Interval, flat_cases, shaped
from .family_landscape import FamilyLandscape
from .induced import function_interval, induced_profile
from .targets import QuantileTarget


@dataclass(frozen=True, repr=False, eq=False)
class Quantile:
    """A quantile of each sample's distribution, with the likelihood that it induces."""

    _land: FamilyLandscape
    q: Array

    @property
    def value(self) -> Floats:
        """The maximum likelihood estimate."""
        rows, (q,), shape = flat_cases(self._land, {"q": self.q})
        points = self._land.top.params[:, rows]
        values = QuantileTarget(self._land, q, rows).value(points, np.arange(len(rows)))
        return shaped(np.where(np.isnan(self._land.top.value[rows]), np.nan, values), shape)

    def profile(self, values: ArrayLike) -> Floats:
        """Return the greatest log-likelihood at which the quantile has each value."""
        rows, (q, wanted), shape = flat_cases(self._land, {"q": self.q, "values": values})
        with np.errstate(all="ignore"):
            return shaped(induced_profile(QuantileTarget(self._land, q, rows), wanted), shape)

    def interval(self, level: float = 0.95) -> Interval:
        """Return the profile likelihood interval."""
        rows, (q,), shape = flat_cases(self._land, {"q": self.q})
        return function_interval(QuantileTarget(self._land, q, rows), level, shape)

    def __repr__(self) -> str:
        return f"<{self.q} quantile of {self._land.title}: {self.value}>"
