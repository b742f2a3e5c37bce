"""The calls that users make on a family of distributions."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from .core.arrays import Floats
from .core.censored import Data
from .core.constraints import Constraint
from .core.containers import Call, adapter_for, is_lazy, takes_containers
from .core.estimation import estimate_from_data
from .core.fit import Fit
from .core.functions import evaluate
from .core.model import P
from .core.options import LAST, Axis, Errors, NanPolicy, Options, Range
from .core.record import FamilyRecord
from .core.status import Status
from .core.suffstats import Suffstats, summarize
from .core.uncertainty.records import NO_EVIDENCE, Evidence

if TYPE_CHECKING:
    from .inference import Likelihood

_STATUSES = tuple(Status)
_PLAIN = (np.ndarray, list)


def _adapted(method: Callable[..., Any], x: Data, options: Options, /, **others: Any) -> Any:
    # What `takes_containers` does. As a decorator it would slow the call for one short sample.
    return adapter_for(x).apply(Call(method), x, options._asdict() | others, True)


class Family(FamilyRecord[P]):
    """A family of distributions."""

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
        if type(x) in _PLAIN and by is None and truncated is None:
            plan = self.plan(method, False, *known)
            params = plan.quick(x, known, axis, nan_policy, errors, workers, weights)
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
        if type(x) in _PLAIN and by is None and truncated is None:
            plan = self.plan(method, True, *known)
            found = plan.quick(x, known, axis, nan_policy, errors, workers, weights)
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
        from .inference import family_likelihood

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
        from .core.sampling import draw

        return draw(self, size, params, rng, workers)
