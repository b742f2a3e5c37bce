"""The lognormal family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL
from ..core.family import Family


class Params(NamedTuple):
    """Lognormal: ln x is normal with mean `mu` and standard deviation `sigma`.

    "mle" fits the normal to ln x; "moments" matches the mean and variance of x.
    """

    mu: Floats
    sigma: Floats


lognormal = Family(
    "lognormal",
    Params,
    support=POSITIVE,
    domains={"mu": REAL, "sigma": POSITIVE},
    scipy=lambda fit: ("lognorm", {"s": fit.params.sigma, "scale": np.exp(fit.params.mu)}),
)
