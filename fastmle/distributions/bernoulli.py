"""The Bernoulli family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives
from ..core.domain import BINARY, PROBABILITY
from ..core.functions import Functions, point
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty, mle_or_moments
from ..family import Family
from . import _pivots, _trials


class Params(NamedTuple):
    """Bernoulli: 1 with probability `p`, else 0.

    Both methods give the mean.
    """

    p: Floats


FUNCTIONS = Functions(
    logpdf=lambda x, p: np.where(x == 1, np.log(p), np.log1p(-p)),
    cdf=lambda x, p: 1 - p,
    sf=lambda x, p: p,
    ppf=lambda q, p: 1.0 * (q > 1 - p),
    derivatives=Derivatives(
        lambda p: (_trials.unit(p),),
        lambda x, p: _trials.outcomes(0, x, 1 - x, p),
        lambda upper, log_tail, x, p: _trials.flux(0, p - 1 if upper else -p, 0, 0, p),
    ),
    limits=lambda p, limit: point(p == np.rint(p), p),
)


def _theory(case: Case) -> Exact | None:
    (p,), n = case.truth, case.n
    if case.target == "variance":
        return None
    if not case.sets:
        return sample_mean(p * (1 - p), n)
    if case.sets["p"].values != (0.5, 1.0):
        return None
    # The estimate is 1 if every trial succeeds, and otherwise 1/2.
    return Exact(0.5 - p + p**n / 2, p**n * (1 - p**n) / 4)


def _intervals(at: Estimate, alpha: float) -> Ends:
    return {"p": _pivots.of_chance(at.n * at.params.p, at.n * (1 - at.params.p), alpha)}


bernoulli = Family(
    "bernoulli",
    Params,
    support=BINARY,
    domains={"p": PROBABILITY},
    functions=FUNCTIONS,
    scipy=lambda fit: ("bernoulli", {"p": fit.params.p}),
    mean=lambda p: p,
    variance=lambda p: p * (1 - p),
    theory=_theory,
    uncertainty=Uncertainty(
        lambda at: {(0, 0): _trials.unit(at.params.p)}, exact=_intervals, serves=mle_or_moments
    ),
)
