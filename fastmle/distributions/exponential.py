"""The exponential family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import NON_NEGATIVE, POSITIVE
from ..core.functions import Functions
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty, mle_or_moments
from ..family import Family
from . import _pivots
from ._special import log_ratio
from ._transforms import scaled


class Params(NamedTuple):
    """Exponential: density exp(-x / scale) / scale for x >= 0.

    Both methods give the mean.
    """

    scale: Floats


STANDARD = Functions(
    logpdf=np.negative,
    cdf=lambda z: -np.expm1(-z),
    sf=lambda z: np.exp(-z),
    far_logsf=np.negative,
    ppf=lambda q: -np.log1p(-q),
    standard=Standard(lambda z: Slopes(-1.0, 0.0), hazard=lambda upper, z: 1.0 if upper else None),
    ends=lambda: (0, np.inf),
)
FUNCTIONS = scaled(STANDARD)._replace(far_logcdf=log_ratio)


def _theory(case: Case) -> Exact | None:
    (scale,) = case.truth
    return None if case.sets or case.target == "variance" else sample_mean(scale * scale, case.n)


def _intervals(at: Estimate, alpha: float) -> Ends:
    return {"scale": _pivots.of_scale(at.params.scale, at.n, at.n, alpha)}


exponential = Family(
    "exponential",
    Params,
    support=NON_NEGATIVE,
    domains={"scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("expon", fit.params._asdict()),
    mean=lambda scale: scale,
    variance=lambda scale: scale * scale,
    theory=_theory,
    uncertainty=Uncertainty(lambda at: {(0, 0): 1.0}, exact=_intervals, serves=mle_or_moments),
)
