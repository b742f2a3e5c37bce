"""The Pareto family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE, Domain
from ..core.functions import Array
from ..core.general.terrain import Terrain
from ..core.theory import Case, Exact, RatioLaw, inverse_gamma, over
from ..core.uncertainty.records import Ends, Estimate, Triangle, Uncertainty
from ..family import Family
from . import _pivots
from ._kinked import solve_pareto
from ._special import log_ratio
from ._transforms import log_location_scale
from .exponential import STANDARD


class Params(NamedTuple):
    """Pareto: density shape scale^shape / x^(shape + 1) for x >= scale.

    "mle" takes the minimum for the scale; "unbiased" removes the exact bias of both estimates.
    """

    shape: Floats
    scale: Floats


FUNCTIONS = log_location_scale(STANDARD)


def _theory(case: Case) -> Exact | None:
    (shape, scale), n = case.truth, case.n
    if case.sets or case.method == "moments":
        return None
    if case.target == "shape":
        terms = n if "scale" in case.known else n - 1
        numerator = n if case.method == "mle" else terms - 1
        return inverse_gamma(shape, numerator, terms) if min(terms, numerator) > 0 else None
    if case.target != "scale":
        return None
    # The minimum is Pareto, with n times the shape.
    steep = n * shape
    if case.method == "mle":
        bias = over(scale, steep - 1)
        return Exact(bias, over(bias * bias * steep, steep - 2))
    if "shape" in case.known and steep > 1:
        return Exact(0.0, over(scale * scale, steep, steep - 2))
    return None


def _quantile_fall(q: Array, value: Array, shape: Array, least: Array) -> Array:
    """The best shape is the stationary one, unless that would put the scale above the data."""
    hazard, reach = -np.log1p(-q), shape * log_ratio(value, least)
    flattening = np.fmax(1 - reach, reach / hazard)
    return np.log(flattening) + (1 - reach) / flattening + hazard - 1


def _ratio_law(tested: set[str], free: set[str], slopes: object) -> RatioLaw | None:
    """The gap below the minimum brings two degrees of freedom, unless the shape drowns it out."""
    if "scale" not in tested or slopes is not None:
        return None
    return RatioLaw(3) if "shape" in tested else RatioLaw(2, lost=len(free) - 1)


def _terms(at: Estimate) -> Floats:
    """Return how many exponential terms the estimate of the shape rests on."""
    return at.n - (len(at.free) == 2)


def _root(at: Estimate) -> Triangle:
    n, steep = at.n, at.n * at.params.shape
    spare = np.maximum(steep - 2, 0)
    if at.method == "mle":
        return {(0, 0): 1 / np.sqrt(n), (1, 1): np.sqrt(steep / spare) / abs(steep - 1)}
    terms = _terms(at)
    shape, scale = (
        1 / np.sqrt(np.maximum(terms - 2, 0)),
        np.sqrt(n / terms / steep) / np.sqrt(spare),
    )
    if len(at.free) == 1:
        return {(0, 0): shape, (1, 1): scale}
    # The MLEs are independent, but the scale's correction reads the shape.
    shared = 1 / (terms * (steep - 1) * shape)
    return {(0, 0): shape, (1, 0): shared, (1, 1): scale * np.sqrt(1 - (shared / scale) ** 2)}


def _intervals(at: Estimate, alpha: float) -> Ends:
    (shape, least), n, terms = at.params, at.n, _terms(at)
    if at.method == "unbiased":
        shape = shape * (n / (terms - 1)) if "shape" in at.free else shape
        least = least / (1 - 1 / (terms * shape))
    gap = np.expm1(-np.log(alpha) / terms) if "shape" in at.free else -np.log(alpha) / n
    return {
        "shape": _pivots.of_rate(shape, n, terms, alpha),
        "scale": (least * np.exp(-gap / shape), least),
    }


pareto = Family(
    "pareto",
    Params,
    support=POSITIVE,
    domains={"shape": POSITIVE, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("pareto", {"b": fit.params.shape, "scale": fit.params.scale}),
    narrow=lambda scale=None, **_: POSITIVE if scale is None else Domain(scale),
    conflict="no value can be below the scale",
    mean=lambda shape, scale: np.where(shape <= 1, np.inf, scale / (1 - 1 / shape)),
    variance=lambda shape, scale: np.where(
        shape <= 2, np.inf, (scale / (shape - 1)) ** 2 / (1 - 2 / shape)
    ),
    theory=_theory,
    terrain=Terrain(kinked=solve_pareto, quantile_fall=_quantile_fall),
    ratio_law=_ratio_law,
    uncertainty=Uncertainty(
        root=_root,
        exact=_intervals,
        serves=lambda method, free: method != "moments",
        kinks=("scale",),
    ),
)
