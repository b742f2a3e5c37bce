"""The object that users call: one for each family of distributions."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats
from .censored import Data
from .constraints import Constraint, check_parameter
from .containers import Call, adapter_for, is_lazy, takes_containers
from .estimation import estimate_from_data
from .fit import Fit
from .functions import Functions, evaluate
from .general.terrain import Terrain
from .model import Model, P
from .options import HARMLESS, LAST, Axis, Errors, NanPolicy, Options, Range
from .registry import as_family
from .results import Results
from .status import Status
from .suffstats import Suffstats, summarize
from .theory import Case, Exact, RatioLaws, Theory
from .uncertainty.records import NO_EVIDENCE, Evidence

if TYPE_CHECKING:
    from ..inference import Likelihood

_STATUSES = tuple(Status)


def _adapted(method: Callable[..., Any], x: Data, options: Options, /, **others: Any) -> Any:
    # What `takes_containers` does. As a decorator it would slow the call for one short sample.
    return adapter_for(x).apply(Call(method), x, options._asdict() | others, True)


class Family(Model[P]):
    """A family of distributions.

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

    def estimate(
        self,
        x: Data,
        *,
        method: str = "mle",
        axis: Axis = LAST,
        nan_policy: NanPolicy = "raise",
        errors: Errors = "raise",
        workers: int | None = None,
        weights: ArrayLike | None = None,
        by: ArrayLike | None = None,
        truncated: Range | None = None,
        **known: Constraint,
    ) -> P:
        """Return every parameter for each sample of `x`, as a named tuple.

        Parameters
        ----------
        x
            Real numbers of any type and layout, or `Censored`; never changed or copied whole. A
            table is fitted column by column, and a DataArray takes `dim` in place of `axis`.
        method
            One of `methods`.
        axis
            The axis or axes that hold one sample; None pools everything. The results have the
            remaining shape, and are scalars for one sample.
        nan_policy
            "raise", or "omit" to leave NaN out of its sample. Masked values are always left out.
        errors
            "raise" a `DataError` for data outside the support, or "mark" that sample with NaN.
        workers
            The number of threads, which never changes a result. None picks by the work.
        weights
            How often each value occurred, broadcast against `x`. Fractions are allowed.
        by
            A label for each position on the sample axis. The results gain a first axis, with one
            entry for each distinct label, in sorted order.
        truncated
            (low, high): only values in this closed range could have been seen. Arrays give each
            value its own range; None or an infinity is an open end.
        **known
            Parameters that are not estimated freely: a number, an array with one for each
            sample, `OneOf` or `Between`.

        Warns
        -----
        FitWarning
            If valid data gives an estimate that is not finite, or an unbounded likelihood.
        """
        params: P | None = None
        if (
            type(x) is np.ndarray
            and weights is None
            and by is None
            and truncated is None
            and (axis, nan_policy, errors, workers) in HARMLESS
        ):
            params = self.plan(method, False, *known).quick(x, known)
        if params is None:
            options = Options(axis, nan_policy, errors, workers, weights, truncated, by)
            if adapter_for(x):
                return cast(P, _adapted(self.estimate, x, options, method=method, **known))
            params = estimate_from_data(self, x, method, known, options).params
        return params

    def fit(
        self,
        x: Data,
        *,
        method: str = "mle",
        axis: Axis = LAST,
        nan_policy: NanPolicy = "raise",
        errors: Errors = "raise",
        workers: int | None = None,
        weights: ArrayLike | None = None,
        by: ArrayLike | None = None,
        truncated: Range | None = None,
        **known: Constraint,
    ) -> Fit[P]:
        """Return the estimates with their status and log-likelihood. Arguments as `estimate`."""
        if (
            type(x) is np.ndarray
            and weights is None
            and by is None
            and truncated is None
            and (axis, nan_policy, errors, workers) in HARMLESS
        ):
            found = self.plan(method, True, *known).quick(x, known)
            if found is not None:
                params, n, loglik, status, limit, information = found
                estimated = tuple([name for name in self.parameters if name not in known])
                limit = limit if self.has_limit else None
                members = params, n, estimated, loglik, _STATUSES[status], limit
                evidence = Evidence(information) if information else NO_EVIDENCE
                return Fit(self, method, *members, _evidence=evidence)
        options = Options(axis, nan_policy, errors, workers, weights, truncated, by)
        if adapter_for(x):
            return cast(Fit[P], _adapted(self.fit, x, options, method=method, **known))
        results = estimate_from_data(self, x, method, known, options, loglik=True, count=True)
        return Fit(self, method, *results)

    def fit_quietly(self, x: Data, weights: Floats, known: Mapping[str, Constraint]) -> Results:
        """Return the maximum for each row of x, with every kind of trouble left to the status."""
        options = Options(-1, errors="mark", workers=1, weights=weights)
        return estimate_from_data(self, x, "mle", known, options, loglik=True, warns=False)

    @takes_containers(1)
    def likelihood(
        self,
        x: Data,
        *,
        axis: Axis = LAST,
        nan_policy: NanPolicy = "raise",
        errors: Errors = "raise",
        workers: int | None = None,
        weights: ArrayLike | None = None,
        by: ArrayLike | None = None,
        truncated: Range | None = None,
        **known: Constraint,
    ) -> "Likelihood":
        """Return each sample's likelihood function, with a copy of the data. As `estimate`."""
        from ..inference import family_likelihood

        options = Options(axis, nan_policy, errors, workers, weights, truncated, by)
        return family_likelihood(self, x, options, known)

    @takes_containers(1, joins=True)
    def suffstats(
        self,
        x: ArrayLike,
        *,
        axis: Axis = LAST,
        nan_policy: NanPolicy = "raise",
        errors: Errors = "raise",
        workers: int | None = None,
        weights: ArrayLike | None = None,
        by: ArrayLike | None = None,
        truncated: Range | None = None,
        **trials: ArrayLike,
    ) -> Suffstats[P]:
        """Return a summary of each sample that can be merged, stored and fitted later.

        The options are those of `estimate`. The binomial takes `trials` here; all other known
        parameters wait for the fit. An empty sample is allowed, and merges as the identity.
        """
        options = Options(axis, nan_policy, errors, workers, weights, truncated, by)
        return summarize(self, x, trials, options)

    def logpdf(self, x: ArrayLike, *, workers: int | None = None, **params: ArrayLike) -> Floats:
        """Return the log-density, or for counts the log-mass, broadcast over x and `params`."""
        return self._evaluate("logpdf", x, params, workers)

    def cdf(self, x: ArrayLike, *, workers: int | None = None, **params: ArrayLike) -> Floats:
        """Return P(X <= x)."""
        return self._evaluate("cdf", x, params, workers)

    def sf(self, x: ArrayLike, *, workers: int | None = None, **params: ArrayLike) -> Floats:
        """Return P(X > x)."""
        return self._evaluate("sf", x, params, workers)

    def logcdf(self, x: ArrayLike, *, workers: int | None = None, **params: ArrayLike) -> Floats:
        """Return ln P(X <= x), also where the probability underflows."""
        return self._evaluate("logcdf", x, params, workers)

    def logsf(self, x: ArrayLike, *, workers: int | None = None, **params: ArrayLike) -> Floats:
        """Return ln P(X > x), also where the probability underflows."""
        return self._evaluate("logsf", x, params, workers)

    def ppf(self, q: ArrayLike, *, workers: int | None = None, **params: ArrayLike) -> Floats:
        """Return the quantile: the least x of the support with cdf(x) >= q."""
        return self._evaluate("ppf", q, params, workers)

    def _evaluate(
        self, name: str, x: ArrayLike, given: Mapping[str, ArrayLike], workers: int | None
    ) -> Floats:
        if lazy := list(filter(is_lazy, (x, *given.values()))):
            return adapter_for(lazy[0]).evaluate_family(self, name, x, given)
        params = self.check_params(given)
        return evaluate(self.functions, self.support, name, x, list(params.values()), None, workers)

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

    def sample(
        self,
        size: int | tuple[int, ...] | None,
        *,
        rng: Any = None,
        workers: int | None = None,
        **params: ArrayLike,
    ) -> Any:
        """Return random draws: int64 for counts, otherwise float64.

        Parameters
        ----------
        size
            The shape of the result; None takes that of the parameters. The hypergeometric's draws
            are without replacement along the last axis.
        rng
            Whatever `np.random.default_rng` takes. It seeds the library's own generator.
        workers
            The number of threads, which never changes a result.
        **params
            Every parameter: a number, or an array that broadcasts to `size`.
        """
        from .sampling import draw

        return draw(self, size, params, rng, workers)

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
