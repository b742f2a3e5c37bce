"""The normal family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL
from ..core.family import Family
from ..core.functions import Functions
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
)
FUNCTIONS = location_scale(STANDARD)

normal = Family(
    "normal",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("norm", fit.params._asdict()),
)
