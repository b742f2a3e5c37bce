"""The gamma family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux, Jet
from ..core.domain import POSITIVE
from ..core.functions import Array, Functions, point
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import PROFILE, Ends, Estimate, Triangle, Uncertainty
from ..family import Family
from . import _pivots
from ._special import (
    compiled,
    digamma_rest,
    gamma_cdf,
    gamma_log_tail,
    log_poisson,
    log_ratio,
    trigamma_rest,
)


class Params(NamedTuple):
    """Gamma: density proportional to x^(shape - 1) exp(-x / scale) for x > 0.

    There is no location: "mle" is SciPy's `gamma.fit(x, floc=0)`. Constant data gives the
    shape inf, the scale 0, and its value in `Fit.limit`.
    """

    shape: Floats
    scale: Floats


def _density(x: Array, shape: Array, scale: Array) -> Jet:
    z = x / scale
    by_shape = shape * (log_ratio(x, shape * scale) + digamma_rest(shape))
    hessian = {(0, 0): -shape * (1 + trigamma_rest(shape)), (1, 0): -shape, (1, 1): shape - 2 * z}
    return Jet({0: by_shape, 1: z - shape}, hessian)


def _tail(upper: bool, log_tail: Array, x: Array, shape: Array, scale: Array) -> Flux:
    gradient = _density(x, shape, scale).gradient
    factor = np.exp(np.log(shape) + log_poisson(shape, x, scale) - log_tail)
    return Flux(factor, {1: -1.0}, {(1, 0): -gradient[0], (1, 1): 1 - gradient[1]})


FUNCTIONS = Functions(
    logpdf=lambda x, shape, scale: np.log(shape) + log_poisson(shape, x, scale) - np.log(x),
    cdf=gamma_cdf,
    sf=compiled("gamma_sf"),
    far_logcdf=gamma_log_tail,
    far_logsf=gamma_log_tail,
    solved_ppf=compiled("gamma_ppf"),
    derivatives=Derivatives(
        lambda *params: params, _density, _tail, {0: lambda shape, scale: (1 + shape) ** -0.5}
    ),
    limits=lambda shape, scale, limit: point(shape == np.inf, limit),
)


def _theory(case: Case) -> Exact | None:
    shape, scale = case.truth
    if case.sets:
        return None
    if case.target == "mean" and (case.method == "moments" or "scale" not in case.known):
        return sample_mean(shape * scale * scale, case.n)
    if case.target == "scale" and "shape" in case.known:
        return sample_mean(scale * scale / shape, case.n)
    return None


def _information(at: Estimate) -> Triangle:
    shape = at.params.shape
    if "shape" not in at.free:
        return {(1, 1): shape}
    profile = shape * trigamma_rest(shape)
    return {(0, 0): shape + profile, (1, 0): shape, (1, 1): shape, PROFILE: profile}


def _intervals(at: Estimate, alpha: float) -> Ends:
    terms = at.n * at.params.shape
    return {"scale": _pivots.of_scale(at.params.scale, terms, terms, alpha)}


gamma = Family(
    "gamma",
    Params,
    support=POSITIVE,
    domains={"shape": POSITIVE, "scale": POSITIVE},
    functions=FUNCTIONS,
    has_limit=True,
    scipy=lambda fit: ("gamma", {"a": fit.params.shape, "scale": fit.params.scale}),
    mean=lambda shape, scale, limit: np.where(shape == np.inf, limit, shape * scale),
    variance=lambda shape, scale, limit: np.where(shape == np.inf, 0.0, shape * scale * scale),
    theory=_theory,
    uncertainty=Uncertainty(
        _information,
        exact=_intervals,
        has_pivot=lambda at: "shape" not in at.free,
        serves=lambda method, free: method == "mle" or "shape" not in free,
    ),
)
