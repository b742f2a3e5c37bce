"""The beta family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Jet
from ..core.domain import OPEN_UNIT, POSITIVE
from ..core.functions import Array, Functions, point
from ..core.theory import Case, Exact, inverse_gamma
from ..core.uncertainty.records import PROFILE, Ends, Estimate, Triangle, Uncertainty
from ..family import Family
from . import _pivots
from ._special import beta_cdf, beta_log_tail, compiled, digamma_rest, log_binomial, trigamma_rest


class Params(NamedTuple):
    """Beta: density proportional to x^(a - 1) (1 - x)^(b - 1) for 0 < x < 1.

    With b = 1 known, "mle" is -n / sum(ln x); otherwise it is found by Newton's method.
    Constant data gives inf for both, and its value in `Fit.limit`.
    """

    a: Floats
    b: Floats


def _density(x: Array, a: Array, b: Array) -> Jet:
    total = a + b
    rest, bend = digamma_rest(total), trigamma_rest(total) / total
    shared = a * b / total

    def own(log_x: Array, shape: Array, other: Array) -> tuple[Array, Array]:
        first = shape * (log_x + np.log1p(other / shape) + (digamma_rest(shape) - rest))
        return first, shape * (shape * bend - trigamma_rest(shape)) - shared

    (by_a, a_a), (by_b, b_b) = own(np.log(x), a, b), own(np.log1p(-x), b, a)
    return Jet({0: by_a, 1: by_b}, {(0, 0): a_a, (1, 0): shared + a * b * bend, (1, 1): b_b})


def _reach(a: Array, b: Array) -> Array:
    return (1 + a * b / (a + b)) ** -0.5


def _logpdf(x: Array, a: Array, b: Array) -> Array:
    fewer, more = np.minimum(a, b), np.maximum(a, b)
    weight = log_binomial(a, b, x, 1 - x) + (np.log(fewer) - np.log1p(fewer / more))
    log: Array = weight - np.log(x) - np.log1p(-x)
    return log


def _log_tail(x: Array, a: Array, b: Array) -> Array:
    return beta_log_tail(a, b, x, 1 - x)


FUNCTIONS = Functions(
    logpdf=_logpdf,
    cdf=lambda x, a, b: beta_cdf(a, b, x, 1 - x),
    sf=lambda x, a, b: beta_cdf(b, a, 1 - x, x),
    far_logcdf=_log_tail,
    far_logsf=_log_tail,
    solved_ppf=compiled("beta_ppf"),
    derivatives=Derivatives(lambda *params: params, _density, None, {0: _reach, 1: _reach}),
    limits=lambda a, b, limit: point(a == np.inf, limit),
)


def _theory(case: Case) -> Exact | None:
    """With the other parameter known to be 1, the MLE is n over a sum of exponentials."""
    other = {"a": "b", "b": "a"}.get(case.target, "")
    if case.method == "mle" and not case.sets and other in case.known:
        value, fixed = getattr(case.truth, case.target), getattr(case.truth, other)
        return inverse_gamma(value, case.n, case.n) if fixed == 1 else None
    return None


def _information(at: Estimate) -> Triangle:
    a, b = at.params
    total = a + b
    shared, bend = a / total * b, trigamma_rest(total) / total
    own_a, own_b = a * (trigamma_rest(a) - a * bend), b * (trigamma_rest(b) - b * bend)
    both = a * bend * b
    determinant = shared * (own_a + own_b - 2 * both) + (own_a * own_b - both * both)
    return {
        (0, 0): shared + own_a,
        (1, 0): -(shared + both),
        (1, 1): shared + own_b,
        PROFILE: determinant / (shared + own_b),
    }


def _has_pivot(at: Estimate) -> Floats:
    return len(at.free) == 1 and (at.params.b if "a" in at.free else at.params.a) == 1


def _intervals(at: Estimate, alpha: float) -> Ends:
    return {name: _pivots.of_rate(getattr(at.params, name), at.n, at.n, alpha) for name in at.free}


beta = Family(
    "beta",
    Params,
    support=OPEN_UNIT,
    domains={"a": POSITIVE, "b": POSITIVE},
    functions=FUNCTIONS,
    has_limit=True,
    scipy=lambda fit: ("beta", fit.params._asdict()),
    mean=lambda a, b, limit: np.where(a == np.inf, limit, a / (a + b)),
    variance=lambda a, b, limit: np.where(a == np.inf, 0.0, a * b / (a + b) ** 2 / (a + b + 1)),
    theory=_theory,
    uncertainty=Uncertainty(_information, exact=_intervals, has_pivot=_has_pivot),
)
