"""The geometric family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux
from ..core.domain import Domain
from ..core.functions import Array, Functions, point
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty, mle_or_moments
from ..family import Family
from . import _pivots, _trials
from ._special import compiled


class Params(NamedTuple):
    """Geometric: the number of the first success, with mass p (1 - p)^(x - 1) on 1, 2, ...

    Both methods give 1 / mean.
    """

    p: Floats


def _logsf(x: Array, p: Array) -> Array:
    return x * np.log1p(-p)


def _tail(upper: bool, log_tail: Array, x: Array, p: Array) -> Flux:
    return _trials.flux(0, x * p * np.exp(_logsf(x, p) - log_tail), 0, x - 1, p)


FUNCTIONS = Functions(
    logpdf=lambda x, p: np.log(p) + _logsf(x - 1, p),
    cdf=compiled("geometric_cdf"),
    sf=lambda x, p: np.exp(_logsf(x, p)),
    far_logsf=_logsf,
    solved_ppf=compiled("geometric_ppf"),
    derivatives=Derivatives(
        lambda p: (_trials.unit(p),), lambda x, p: _trials.outcomes(0, 1, x - 1, p), _tail
    ),
    limits=lambda p, limit: point(p == 1, 1.0),
)


def _theory(case: Case) -> Exact | None:
    (p,) = case.truth
    return None if case.sets or case.target != "mean" else sample_mean((1 - p) / p / p, case.n)


def _intervals(at: Estimate, alpha: float) -> Ends:
    failures = at.n * ((1 - at.params.p) / at.params.p)
    return {"p": _pivots.of_chance(at.n, failures, alpha, ends_on_success=True)}


geometric = Family(
    "geometric",
    Params,
    support=Domain(1, whole=True),
    domains={"p": Domain(0, 1, "(]")},
    functions=FUNCTIONS,
    scipy=lambda fit: ("geom", {"p": fit.params.p}),
    mean=lambda p: 1 / p,
    variance=lambda p: (1 - p) / p / p,
    theory=_theory,
    uncertainty=Uncertainty(
        lambda at: {(0, 0): 1 - at.params.p}, exact=_intervals, serves=mle_or_moments
    ),
)
