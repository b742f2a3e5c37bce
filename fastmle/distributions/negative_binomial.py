"""The negative binomial family."""

from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux, Jet
from ..core.domain import COUNTS, OPEN_UNIT, POSITIVE
from ..core.fit import Fit
from ..core.functions import Array, Functions, Limit, point
from ..core.general.terrain import Beyond, Terrain
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty
from ..family import Family
from . import _pivots, _trials
from ._special import (
    beta_cdf,
    beta_log_tail,
    compiled,
    count_quantile,
    digamma_rest,
    log_binomial,
    log_ratio,
    trigamma_rest,
)
from .poisson import FUNCTIONS as POISSON
from .poisson import poisson


class Params(NamedTuple):
    """Negative binomial: the failures before success number `shape`, which may be any real > 0.

    With both parameters unknown the MLE is finite only if the variance exceeds the mean.
    Otherwise the fit is the Poisson limit: shape inf, p 1, and the rate in `Fit.limit`.
    """

    shape: Floats
    p: Floats


def _scipy(fit: Fit[Params]) -> tuple[str, dict[str, Any]]:
    shape, p = fit.params
    poisson = shape == np.inf
    if np.all(poisson):
        return "poisson", {"mu": fit.limit}
    # A batch is one SciPy family, so a Poisson in it becomes a neighbour within about 1e-8.
    q = np.where(fit.limit > 0, 2.0**-26, 0.0)
    near = np.where(fit.limit > 0, fit.limit * (2.0**26 - 1), 1.0)
    return "nbinom", {"n": np.where(poisson, near, shape)[()], "p": np.where(poisson, 1 - q, p)[()]}


def _log_tail(x: Array, shape: Array, p: Array) -> Array:
    return beta_log_tail(shape, x + 1, p, 1 - p)


def _limits(shape: Array, p: Array, limit: Array) -> list[Limit]:
    # A p of 1 with counts above 0 is a finite shape so large that p has rounded.
    return [Limit(p == 1, POISSON, [limit]), *point(shape == 0, 0.0)]


def _nearly_poisson(tops: Array, rate: Array) -> Array:
    """Return the parameters of this mean, where p is too near 1 to have digits to search in."""
    shape = tops[0]
    return np.where(rate < 1e-10 * shape, [shape, 1 / (1 + rate / shape)], np.nan)


def _density(x: Array, shape: Array, p: Array) -> Jet:
    gradient, hessian = _trials.outcomes(1, shape, x, p)
    total = shape + x
    rest = digamma_rest(shape) - digamma_rest(total)
    gradient[0] = shape * (np.log1p(x / shape) + np.log(p) + rest)
    hessian[0, 0] = shape * ((shape * trigamma_rest(total) - x) / total - trigamma_rest(shape))
    hessian[1, 0] = shape * (1 - p)
    return Jet(gradient, hessian)


def _tail(upper: bool, log_tail: Array, x: Array, shape: Array, p: Array) -> Flux:
    factor = shape * (1 - p) * np.exp(log_binomial(shape, x, p, 1 - p) - log_tail)
    flux = _trials.flux(1, factor, shape - 1, x, p)
    flux.hessian[1, 0] = _density(x, shape, p).gradient[0] + shape / (shape + x)
    return flux


FUNCTIONS = Functions(
    logpdf=lambda x, shape, p: log_binomial(shape, x, p, 1 - p) + log_ratio(shape, shape + x),
    cdf=compiled("negative_binomial_cdf"),
    sf=lambda x, shape, p: beta_cdf(x + 1, shape, 1 - p, p),
    far_logcdf=_log_tail,
    far_logsf=_log_tail,
    solved_ppf=count_quantile("negative_binomial"),
    derivatives=Derivatives(
        lambda shape, p: (shape, _trials.unit(p)),
        _density,
        _tail,
        {0: lambda shape, p: (1 + shape * (1 - p)) ** -0.5},
    ),
    limits=_limits,
)


def _theory(case: Case) -> Exact | None:
    shape, p = case.truth
    matches_mean = "p" not in case.known if case.method == "mle" else len(case.known) == 1
    if case.target == "mean" and matches_mean and not case.sets:
        return sample_mean(shape * (1 - p) / p / p, case.n)
    return None


def _intervals(at: Estimate, alpha: float) -> Ends:
    shape, p = at.params
    failures = at.n * at.kept[1, 1] / p
    return {"p": _pivots.of_chance(at.n * shape, failures, alpha, ends_on_success=True)}


negative_binomial = Family(
    "negative_binomial",
    Params,
    support=COUNTS,
    domains={"shape": POSITIVE, "p": OPEN_UNIT},
    functions=FUNCTIONS,
    scipy=_scipy,
    summarizes=False,
    has_limit=True,
    mean=lambda shape, p, rate: np.where(shape == np.inf, rate, shape * (1 - p) / p),
    variance=lambda shape, p, rate: np.where(shape == np.inf, rate, shape * (1 - p) / p / p),
    theory=_theory,
    terrain=Terrain(
        restarts=[{"shape": 3.0}], beyond=Beyond(poisson, {"p": 1 - 1e-5}, _nearly_poisson)
    ),
    uncertainty=Uncertainty(
        exact=_intervals,
        has_pivot=lambda at: "shape" not in at.free,
        serves=lambda method, free: method == "mle" or "shape" not in free,
    ),
)
