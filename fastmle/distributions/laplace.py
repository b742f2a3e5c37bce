"""The Laplace family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL
from ..core.functions import Array, Functions
from ..core.general.terrain import Terrain
from ..core.uncertainty.records import Estimate, Uncertainty
from ..family import Family
from ._kinked import solve_laplace
from ._transforms import location_scale


class Params(NamedTuple):
    """Laplace: density exp(-|x - loc| / scale) / (2 scale).

    The MLE is the median and the mean distance from it. Every `loc` between the two middle values
    of an even sample is a maximum, and the estimate is their midpoint.
    """

    loc: Floats
    scale: Floats


def _cdf(z: Array) -> Array:
    tail = 0.5 * np.exp(-abs(z))
    return np.where(z < 0, tail, 1 - tail)


def _hazard(upper: bool, z: Array) -> Array:
    hazard: Array = 1 / (2 * np.exp(np.maximum(-z if upper else z, 0)) - 1)
    return hazard


STANDARD = Functions(
    logpdf=lambda z: -abs(z) - np.log(2),
    cdf=_cdf,
    sf=lambda z: _cdf(-z),
    far_logcdf=lambda z: z - np.log(2),
    far_logsf=lambda z: -z - np.log(2),
    ppf=lambda q: np.copysign(np.log(2 * np.minimum(q, 1 - q)), q - 0.5),
    standard=Standard(lambda z: Slopes(-np.sign(z), np.zeros_like(z)), _hazard),
)


def _widening(at: Estimate) -> dict[str, Floats]:
    """The density's peak is a cusp, so the variance of the median has a term in n^(-3/2)."""
    return {"loc": np.sqrt(1 + np.sqrt(8 / np.pi / at.n))}


laplace = Family(
    "laplace",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=location_scale(STANDARD),
    scipy=lambda fit: ("laplace", fit.params._asdict()),
    mean=lambda loc, scale: loc,
    variance=lambda loc, scale: 2 * scale * scale,
    summarizes=False,
    ties={"loc": None},
    terrain=Terrain(kinked=solve_laplace),
    uncertainty=Uncertainty(
        lambda at: {(0, 0): 1.0, (1, 1): 1.0}, kinks=("loc",), widening=_widening
    ),
)
