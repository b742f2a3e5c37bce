"""The binomial family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux
from ..core.domain import COUNTS, PROBABILITY
from ..core.functions import Array, Functions, point
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty, mle_or_moments
from ..family import Family
from . import _pivots, _trials
from ._special import beta_cdf, beta_log_tail, compiled, count_quantile, log_binomial


class Params(NamedTuple):
    """Binomial: the successes in `trials` independent trials, each with probability `p`.

    `trials` must be known: one number, one for each sample, or one for each value. Both methods
    give the total of successes over the total of trials.
    """

    trials: Floats
    p: Floats


def _tail(upper: bool, log_tail: Array, x: Array, trials: Array, p: Array) -> Flux:
    factor = (x - trials) * p * np.exp(log_binomial(x, trials - x, p, 1 - p) - log_tail)
    return _trials.flux(1, factor, x, trials - x - 1, p)


def _log_tail(x: Array, trials: Array, p: Array) -> Array:
    return beta_log_tail(x + 1, trials - x, p, 1 - p)


FUNCTIONS = Functions(
    logpdf=lambda x, trials, p: log_binomial(x, trials - x, p, 1 - p),
    cdf=compiled("binomial_cdf"),
    sf=lambda x, trials, p: beta_cdf(x + 1, trials - x, p, 1 - p),
    far_logcdf=_log_tail,
    far_logsf=_log_tail,
    solved_ppf=count_quantile("binomial"),
    derivatives=Derivatives(
        lambda trials, p: (1.0, _trials.unit(p)),
        lambda x, trials, p: _trials.outcomes(1, x, trials - x, p),
        _tail,
    ),
    ends=lambda trials, p: (0, trials),
    limits=lambda trials, p, limit: point((p == 0) | (p == 1) | (trials == 0), trials * p),
)


def _theory(case: Case) -> Exact | None:
    trials, p = case.truth
    if case.sets or case.target == "variance" or not trials:
        return None
    return sample_mean(p * (1 - p) * (trials if case.target == "mean" else 1 / trials), case.n)


def _mean_trials(at: Estimate) -> Floats:
    """The kernel keeps it for trials that differ within a sample."""
    trials = at.params.trials
    return np.where(np.isnan(trials), at.kept[1, 1], trials) if at.kept else trials


def _intervals(at: Estimate, alpha: float) -> Ends:
    trials, p = at.n * _mean_trials(at), at.params.p
    return {"p": _pivots.of_chance(trials * p, trials * (1 - p), alpha)}


binomial = Family(
    "binomial",
    Params,
    support=COUNTS,
    domains={"trials": COUNTS, "p": PROBABILITY},
    functions=FUNCTIONS,
    scipy=lambda fit: ("binom", {"n": fit.params.trials, "p": fit.params.p}),
    per_value="trials",
    mean=lambda trials, p: trials * p,
    variance=lambda trials, p: trials * p * (1 - p),
    theory=_theory,
    uncertainty=Uncertainty(
        lambda at: {(1, 1): _mean_trials(at) * _trials.unit(at.params.p)},
        exact=_intervals,
        serves=mle_or_moments,
        needs_kernel=True,
    ),
)
