"""The Poisson family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux, Jet
from ..core.domain import COUNTS, NON_NEGATIVE
from ..core.functions import Array, Functions, point
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty, mle_or_moments
from ..family import Family
from . import _pivots
from ._special import compiled, count_quantile, gamma_cdf, gamma_log_tail, log_poisson


class Params(NamedTuple):
    """Poisson: counts with mean `rate`.

    "mle" and "moments" give the mean, "variance" the variance with divisor n - 1.
    """

    rate: Floats


def _tail(upper: bool, log_tail: Array, x: Array, rate: Array) -> Flux:
    return Flux(-rate * np.exp(log_poisson(x, rate, 1.0) - log_tail), {0: 1.0}, {(0, 0): x - rate})


def _log_tail(x: Array, rate: Array) -> Array:
    return gamma_log_tail(rate, x + 1, 1.0)


# More than x events have happened by the time `rate` if event number x + 1 has.
FUNCTIONS = Functions(
    logpdf=lambda x, rate: log_poisson(x, rate, 1.0),
    cdf=compiled("poisson_cdf"),
    sf=lambda x, rate: gamma_cdf(rate, x + 1, 1.0),
    far_logcdf=_log_tail,
    far_logsf=_log_tail,
    solved_ppf=count_quantile("poisson"),
    derivatives=Derivatives(
        lambda rate: (rate,), lambda x, rate: Jet({0: x - rate}, {(0, 0): -x}), _tail
    ),
    limits=lambda rate, limit: point(rate == 0, 0.0),
)


def _theory(case: Case) -> Exact | None:
    (rate,), n = case.truth, case.n
    if case.sets:
        return None
    if case.method != "variance":
        return sample_mean(rate, n)
    return Exact(0.0, rate / n + 2 * rate * rate / (n - 1)) if n > 1 else None


def _intervals(at: Estimate, alpha: float) -> Ends:
    total = _pivots.as_count(at.n * at.params.rate)
    low, high = _pivots.gamma_ends(total, alpha)[0], _pivots.gamma_ends(total + 1, alpha)[1]
    return {"rate": (np.where(total == 0, 0.0, low) / at.n, high / at.n)}


poisson = Family(
    "poisson",
    Params,
    support=COUNTS,
    domains={"rate": NON_NEGATIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("poisson", {"mu": fit.params.rate}),
    mean=lambda rate: rate,
    variance=lambda rate: rate,
    theory=_theory,
    uncertainty=Uncertainty(
        lambda at: {(0, 0): at.params.rate}, exact=_intervals, serves=mle_or_moments
    ),
)
