"""The Weibull family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE
from ..core.functions import Functions
from ..core.uncertainty.records import Ends, Estimate, Uncertainty
from ..family import Family
from . import _pivots
from ._special import compiled, special
from ._transforms import log_location_scale


class Params(NamedTuple):
    """Weibull: survival exp(-(x / scale)^shape) for x > 0.

    There is no location: "mle" is SciPy's `weibull_min.fit(x, floc=0)`. With `scale` known, two
    shapes can match the mean; "moments" takes the one on the side that the variance points to.
    """

    shape: Floats
    scale: Floats


# The Gumbel distribution for minima.
STANDARD = Functions(
    logpdf=lambda z: z - np.exp(z),
    cdf=lambda z: -np.expm1(-np.exp(z)),
    sf=lambda z: np.exp(-np.exp(z)),
    far_logcdf=np.positive,
    far_logsf=lambda z: -np.exp(z),
    ppf=lambda q: np.log(-np.log1p(-q)),
    standard=Standard(
        lambda z: Slopes(-np.expm1(z), -np.exp(z)),
        hazard=lambda upper, z: np.exp(z) if upper else None,
    ),
)
FUNCTIONS = log_location_scale(STANDARD)


def _mean(shape: Floats, scale: Floats) -> Floats:
    factor = special.gamma(1 + 1 / shape)
    # The factor overflows for a shape below 1/170, where a small scale keeps the mean finite.
    by_logs = np.exp(np.log(scale) + special.gammaln(1 + 1 / shape))
    return np.where(factor < np.inf, scale * factor, by_logs)[()]


def _variance(shape: Floats, scale: Floats) -> Floats:
    variation = np.where(shape == np.inf, 0.0, compiled("weibull_variation")(shape))
    return _mean(shape, scale) ** 2 * np.expm1(variation)


def _intervals(at: Estimate, alpha: float) -> Ends:
    return {"scale": _pivots.of_scale(at.params.scale, at.n, at.n, alpha, 1 / at.params.shape)}


weibull = Family(
    "weibull",
    Params,
    support=POSITIVE,
    domains={"shape": POSITIVE, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("weibull_min", {"c": fit.params.shape, "scale": fit.params.scale}),
    summarizes=False,
    mean=_mean,
    variance=_variance,
    uncertainty=Uncertainty(exact=_intervals, has_pivot=lambda at: "shape" not in at.free),
)
