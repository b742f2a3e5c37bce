"""The Rayleigh family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux, Jet
from ..core.domain import POSITIVE
from ..core.functions import Array, Functions
from ..core.theory import Case, Exact, root_chi_squared, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty
from ..family import Family
from . import _pivots
from ._special import log_ratio, special


class Params(NamedTuple):
    """Rayleigh: density x exp(-x^2 / (2 scale^2)) / scale^2 for x > 0.

    "mle" is the root mean square over sqrt(2), "moments" the mean over sqrt(pi / 2).
    """

    scale: Floats


def _logsf(x: Array, scale: Array) -> Array:
    z = x / scale
    return -0.5 * z * z


def _density(x: Array, scale: Array) -> Jet:
    square = (x / scale) ** 2
    return Jet({0: square - 2}, {(0, 0): 2 - 3 * square})


def _tail(upper: bool, log_tail: Array, x: Array, scale: Array) -> Flux:
    square = (x / scale) ** 2
    return Flux(
        square if upper else 2 / special.exprel(square / 2), {0: -1.0}, {(0, 0): 3 - square}
    )


FUNCTIONS = Functions(
    logpdf=lambda x, scale: log_ratio(x, scale) - np.log(scale) + _logsf(x, scale),
    cdf=lambda x, scale: -np.expm1(_logsf(x, scale)),
    sf=lambda x, scale: np.exp(_logsf(x, scale)),
    far_logcdf=lambda x, scale: 2 * log_ratio(x, scale) - np.log(2),
    far_logsf=_logsf,
    ppf=lambda q, scale: scale * np.sqrt(-2 * np.log1p(-q)),
    derivatives=Derivatives(lambda scale: (scale,), _density, _tail),
)


def _theory(case: Case) -> Exact | None:
    (scale,) = case.truth
    if case.sets or case.target != "scale":
        return None
    if case.method == "moments":
        return sample_mean((4 / np.pi - 1) * scale * scale, case.n)
    return root_chi_squared(scale, 2 * case.n, 2 * case.n)


def _intervals(at: Estimate, alpha: float) -> Ends:
    return {"scale": _pivots.of_scale(at.params.scale, at.n, at.n, alpha, 0.5)}


rayleigh = Family(
    "rayleigh",
    Params,
    support=POSITIVE,
    domains={"scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("rayleigh", fit.params._asdict()),
    mean=lambda scale: scale * np.sqrt(np.pi / 2),
    variance=lambda scale: (2 - np.pi / 2) * scale * scale,
    theory=_theory,
    uncertainty=Uncertainty(lambda at: {(0, 0): 4.0}, exact=_intervals),
)
