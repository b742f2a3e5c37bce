"""The result of fitting a family."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats, freeze, real_array
from .containers import adapter_for, is_lazy
from .functions import evaluate
from .lineup import SAMPLES_LAST, Lineup, line_up
from .model import P
from .status import Status
from .tables import Tabular
from .uncertainty.records import NO_EVIDENCE, Evidence

if TYPE_CHECKING:
    from ..family import Family
    from .uncertainty.derived import Derived
    from .uncertainty.errors import Errors


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Tabular, Generic[P]):
    """The fit of one sample, with scalar members, or of a batch, with an array for each."""

    family: "Family[P]"
    method: str
    params: P
    """Every parameter, the known ones too."""
    n: Floats
    """The number of values, or the sum of their weights; NaN for an invalid sample."""
    estimated: tuple[str, ...]
    """The names of the parameters that were not known."""
    loglik: Floats
    """The log-likelihood at `params`, with every constant."""
    status: Any
    """A `Status`, or an int8 array of them."""
    limit: Floats = None
    """The parameter of the family that this one becomes at its boundary, if there is one."""
    _maximizers: Mapping[str, tuple[Floats, Floats]] | None = None
    _lineup: Lineup = SAMPLES_LAST
    _evidence: Evidence = NO_EVIDENCE

    def __post_init__(self) -> None:
        if self._lineup is SAMPLES_LAST and type(self.status) is Status:
            return  # all scalars, and the search for arrays would take longer than the fit did
        ends = [end for pair in (self._maximizers or {}).values() for end in pair]
        freeze(*self.params, self.n, self.loglik, self.status, self.limit, self.groups, *ends)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, so that the arrays come back read-only.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @property
    def groups(self) -> NDArray[Any] | None:
        """The sorted labels of `by`, one for each entry of the first axis; None without `by`."""
        return self._lineup.groups

    @property
    def maximizers(self) -> Mapping[str, tuple[Floats, Floats]]:
        """{name: (low, high)}, the ends of the set of maximizers, where a sample has many."""
        return MappingProxyType(self._maximizers or {})

    @property
    def aic(self) -> Floats:
        """Akaike's information criterion, which counts the estimated parameters only."""
        return 2 * len(self.estimated) - 2 * self.loglik

    @property
    def bic(self) -> Floats:
        """The Bayesian information criterion, which counts the estimated parameters only."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return len(self.estimated) * np.log(self.n) - 2 * self.loglik

    @cached_property
    def stderr(self) -> P:
        """The standard errors: 0 for a known parameter, and NaN wherever no theory gives one."""
        stderr: P = self._errors().stderr()
        return stderr

    @cached_property
    def cov(self) -> Floats:
        """The covariance of the estimates, on two last axes that run over all the parameters."""
        return self._errors().cov()

    def interval(self, level: float = 0.95) -> P:
        """Return (low, high) for each parameter: exact if there is a pivot, else Wald's."""
        interval: P = self._errors().interval(level)
        return interval

    @property
    def interval_method(self) -> str:
        """One of "exact", "wald" and "none"; or "exact and wald" if a batch has both."""
        return self._errors().interval_method()

    def derive(self, h: str | Callable[[P], Any]) -> "Derived":
        """Return the `value`, `stderr` and `interval(level)` of a function of the parameters.

        `h` takes `Params`, elementwise for a batch, or is "mean" or "variance".
        """
        from .uncertainty.derived import Derived

        return Derived(self, h)

    def _errors(self) -> "Errors":
        from .uncertainty.errors import Errors

        return Errors(self)

    def logpdf(self, x: ArrayLike, *, workers: int | None = None) -> Floats:
        """Return the log-density, or for counts the log-mass, under each sample's fit.

        Here and in the functions below, a scalar gives one result for each sample, and a list
        goes along the axis that was fitted. Any other array is broadcast as the data would be.
        A sample with no estimate gives NaN.
        """
        return self._evaluate("logpdf", x, workers)

    def cdf(self, x: ArrayLike, *, workers: int | None = None) -> Floats:
        """Return P(X <= x)."""
        return self._evaluate("cdf", x, workers)

    def sf(self, x: ArrayLike, *, workers: int | None = None) -> Floats:
        """Return P(X > x)."""
        return self._evaluate("sf", x, workers)

    def logcdf(self, x: ArrayLike, *, workers: int | None = None) -> Floats:
        """Return ln P(X <= x), also where the probability underflows."""
        return self._evaluate("logcdf", x, workers)

    def logsf(self, x: ArrayLike, *, workers: int | None = None) -> Floats:
        """Return ln P(X > x), also where the probability underflows."""
        return self._evaluate("logsf", x, workers)

    def ppf(self, q: ArrayLike, *, workers: int | None = None) -> Floats:
        """Return the quantile: the least x of the support with cdf(x) >= q."""
        return self._evaluate("ppf", q, workers)

    def _evaluate(self, name: str, x: ArrayLike, workers: int | None) -> Floats:
        if is_lazy(x):
            return adapter_for(x).evaluate_fit(self, name, x)
        family = self.family
        values, mask = real_array(x, "q" if name == "ppf" else "x")
        if mask is not None:
            values = np.where(mask, np.nan, values)
        values, params, limit = line_up(self, values)
        return evaluate(family.functions, family.support, name, values, params, limit, workers)

    def _columns(self) -> dict[str, Any]:
        params = zip(self.family.parameters, self.params, strict=True)
        columns = {name: value for name, value in params if name not in self._lineup.by_value}
        columns |= {f"{name}_stderr": getattr(self.stderr, name) for name in self.estimated}
        return columns | {
            name: getattr(self, name) for name in ("n", "loglik", "aic", "bic", "status")
        }

    def to_scipy(self) -> Any:
        """Return the fitted distribution as a frozen `scipy.stats` one, batched like the fit."""
        lineup, fit = self._lineup, self
        if lineup.by_value:
            params: Any = self.family.Params._make(
                value if name in lineup.by_value else lineup.by_sample(value)
                for name, value in zip(self.family.parameters, self.params, strict=True)
            )
            fit = replace(self, params=params)
        return self.family.to_scipy(fit)

    def __repr__(self) -> str:
        from .report import one_line

        return one_line(self)

    def __str__(self) -> str:
        from .report import report

        return report(self).text()

    def _repr_html_(self) -> str:
        from .report import report

        return report(self).html()
