"""The Gumbel family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL
from ..core.functions import Functions
from ..family import Family
from ._transforms import location_scale


class Params(NamedTuple):
    """Gumbel, for maxima: distribution function exp(-exp(-(x - loc) / scale)).

    For minima, fit -x and negate `loc`.
    """

    loc: Floats
    scale: Floats


STANDARD = Functions(
    logpdf=lambda z: -z - np.exp(-z),
    cdf=lambda z: np.exp(-np.exp(-z)),
    sf=lambda z: -np.expm1(-np.exp(-z)),
    far_logcdf=lambda z: -np.exp(-z),
    far_logsf=np.negative,
    ppf=lambda q: -np.log(-np.log(q)),
    standard=Standard(
        lambda z: Slopes(np.expm1(-z), -np.exp(-z)),
        hazard=lambda upper, z: None if upper else np.exp(-z),
    ),
)
FUNCTIONS = location_scale(STANDARD)

gumbel = Family(
    "gumbel",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("gumbel_r", fit.params._asdict()),
    summarizes=False,
    mean=lambda loc, scale: loc + np.euler_gamma * scale,
    variance=lambda loc, scale: (np.pi * scale) ** 2 / 6,
)
