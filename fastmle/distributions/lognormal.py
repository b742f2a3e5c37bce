"""The lognormal family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL
from ..core.family import Family
from ._special import log_less
from ._transforms import transformed
from .normal import STANDARD


class Params(NamedTuple):
    """Lognormal: ln x is normal with mean `mu` and standard deviation `sigma`.

    "mle" fits the normal to ln x; "moments" matches the mean and variance of x.
    """

    mu: Floats
    sigma: Floats


FUNCTIONS = transformed(
    STANDARD,
    2,
    forward=lambda x, mu, sigma: log_less(x, mu) / sigma,
    backward=lambda z, mu, sigma: np.exp(mu + sigma * z),
    log_slope=lambda x, mu, sigma: -np.log(sigma) - np.log(x),
    collapse=lambda mu, sigma: (sigma == 0, np.exp(mu)),
)

lognormal = Family(
    "lognormal",
    Params,
    support=POSITIVE,
    domains={"mu": REAL, "sigma": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("lognorm", {"s": fit.params.sigma, "scale": np.exp(fit.params.mu)}),
)
