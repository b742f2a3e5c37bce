"""The normal family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL
from ..core.functions import Functions
from ..core.theory import Case, Exact, root_chi_squared, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Triangle, Uncertainty
from ..family import Family
from . import _pivots
from ._special import special
from ._transforms import location_scale


class Params(NamedTuple):
    """Normal: mean `loc` and standard deviation `scale`.

    "mle" and "moments" divide by n, "bessel" by n - 1. With `loc` known, all three give the root
    mean square about it.
    """

    loc: Floats
    scale: Floats


STANDARD = Functions(
    logpdf=lambda z: -0.5 * z * z - 0.5 * np.log(2 * np.pi),
    cdf=lambda z: special.ndtr(z),
    sf=lambda z: special.ndtr(-z),
    far_logcdf=lambda z: special.log_ndtr(z),
    far_logsf=lambda z: special.log_ndtr(-z),
    ppf=lambda q: special.ndtri(q),
    standard=Standard(
        lambda z: Slopes(-z, -1.0),
        hazard=lambda upper, z: np.sqrt(2 / np.pi) / special.erfcx((z if upper else -z) / 2**0.5),
    ),
)
FUNCTIONS = location_scale(STANDARD)


def _theory(case: Case) -> Exact | None:
    scale, n = case.truth.scale, case.n
    freedom = n if "loc" in case.known else n - 1
    divisor = freedom if case.method == "bessel" else n
    if case.sets or not divisor:
        return None
    variance = scale * scale
    if case.target in ("loc", "mean"):
        return Exact(0.0, 0.0) if "loc" in case.known else sample_mean(variance, n)
    if "scale" in case.known:
        return Exact(0.0, 0.0)
    if case.target == "scale":
        return root_chi_squared(scale, freedom, divisor)
    share = variance / divisor
    return Exact((freedom - divisor) * share, 2 * freedom * share * share)


def information(_at: Estimate) -> Triangle:
    return {(0, 0): 1.0, (1, 1): 2.0}


def _intervals(at: Estimate, alpha: float) -> Ends:
    (loc, scale), free = at.params, ("loc" in at.free, "scale" in at.free)
    if at.method == "bessel" and all(free):
        scale = scale * np.sqrt(1 - 1 / at.n)
    return dict(zip(Params._fields, _pivots.of_normal(loc, scale, at.n, free, alpha), strict=True))


normal = Family(
    "normal",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("norm", fit.params._asdict()),
    mean=lambda loc, scale: loc,
    variance=lambda loc, scale: scale * scale,
    theory=_theory,
    uncertainty=Uncertainty(information, exact=_intervals, serves=lambda method, free: True),
)
