"""The logistic family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL
from ..core.functions import Functions
from ..family import Family
from ._special import log_ratio
from ._transforms import location_scale


class Params(NamedTuple):
    """Logistic: distribution function 1 / (1 + exp(-(x - loc) / scale)).

    With `loc` known, "moments" matches the mean square about it.
    """

    loc: Floats
    scale: Floats


STANDARD = Functions(
    logpdf=lambda z: -abs(z) - 2 * np.log1p(np.exp(-abs(z))),
    cdf=lambda z: np.exp(np.minimum(z, 0)) / (1 + np.exp(-abs(z))),
    sf=lambda z: np.exp(np.minimum(-z, 0)) / (1 + np.exp(-abs(z))),
    far_logcdf=np.positive,
    far_logsf=np.negative,
    ppf=lambda q: np.where(abs(q - 0.5) < 0.25, 2 * np.arctanh(2 * q - 1), log_ratio(q, 1 - q)),
    standard=Standard(lambda z: Slopes(-np.tanh(z / 2), -0.5 / np.cosh(z / 2) ** 2)),
)
FUNCTIONS = location_scale(STANDARD)

logistic = Family(
    "logistic",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("logistic", fit.params._asdict()),
    summarizes=False,
    mean=lambda loc, scale: loc,
    variance=lambda loc, scale: (np.pi * scale) ** 2 / 3,
)
