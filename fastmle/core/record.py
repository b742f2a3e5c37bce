"""The record of a family: its formulas and its theory."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats
from .censored import Data
from .constraints import Constraint, check_parameter
from .estimation import estimate_from_data
from .fit import Fit
from .functions import Functions
from .general.terrain import Terrain
from .model import Model, P
from .options import Options
from .registry import as_family
from .results import Results
from .theory import Case, Exact, RatioLaws, Theory


class FamilyRecord(Model[P]):
    """What is known of a family of distributions. `Family` adds the calls.

    Beyond the record of a `Model`, `scipy` gives the name and the arguments of the same
    distribution in `scipy.stats`, `functions` its formulas, and `summarizes` says whether a
    summary of fixed size is sufficient. The docstring of `params` describes the family. `mean` and
    `variance` take the parameters, then `Fit.limit` if the family has one. `theory` knows the exact
    bias and variance of some estimators. `angles` names the parameters and moments that are the
    same a whole turn on. `terrain` guides the general maximizer.
    `ratio_law` is for a family with a parameter that bounds its support.
    """

    def __init__(
        self,
        name: str,
        params: Callable[..., P],
        *,
        scipy: Callable[[Fit[P]], tuple[str, dict[str, Any]]],
        functions: Functions,
        mean: Callable[..., Floats],
        variance: Callable[..., Floats],
        theory: Theory | None = None,
        ratio_law: RatioLaws | None = None,
        angles: tuple[str, ...] = (),
        summarizes: bool = True,
        terrain: Terrain | None = None,
        **record: Any,
    ) -> None:
        super().__init__(name, params, **record)
        self.__doc__ = params.__doc__
        self._scipy = scipy
        self.functions = functions
        self._moments = {"mean": mean, "variance": variance}
        self._theory = theory
        self.ratio_law = ratio_law
        self.angles = angles
        self.summarizes = summarizes
        self.terrain = terrain or Terrain()

    def check_params(self, given: Mapping[str, ArrayLike]) -> dict[str, NDArray[np.float64]]:
        """Return all the parameters as arrays, in order; raise if one is missing or impossible."""
        if given.keys() != self.domains.keys():
            self.check_names(given)
            missing = [name for name in self.parameters if name not in given]
            raise TypeError(f"{self.name} needs a value for {' and '.join(missing)}")
        params = {
            name: check_parameter(name, given[name], domain)
            for name, domain in self.domains.items()
        }
        self.check_together(params)
        return params

    def fit_quietly(self, x: Data, weights: Floats, known: Mapping[str, Constraint]) -> Results:
        """Return the maximum for each row of x, with every kind of trouble left to the status."""
        options = Options(-1, errors="mark", workers=1, weights=weights)
        return estimate_from_data(self, x, "mle", known, options, loglik=True, warns=False)

    def moment(self, name: str, params: P, limit: Floats) -> Floats:
        """Return the distribution's "mean" or "variance" at parameters that are NumPy values."""
        return self._moments[name](*params, *[limit] * self.has_limit)

    def units(self, params: P) -> Sequence[Floats]:
        """Return the unit of each parameter in which its information is kept."""
        derivatives = self.functions.derivatives
        return derivatives.units(*params) if derivatives else [1.0] * len(params)

    def exact(self, case: Case) -> Exact | None:
        """Return the bias and variance of an estimator, if theory gives them."""
        return self._theory(case) if self._theory else None

    def to_scipy(self, fit: Fit[P]) -> Any:
        """Return a fit of this family as a frozen `scipy.stats` distribution."""
        from scipy import stats

        name, arguments = self._scipy(fit)
        return getattr(stats, name)(**arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return as_family, (self.name,)

    def __repr__(self) -> str:
        return f"<fastmle.{self.name}({', '.join(self.parameters)})>"
