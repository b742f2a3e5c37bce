"""The Bernoulli family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import BINARY, PROBABILITY
from ..core.family import Family
from ..core.functions import Functions, point


class Params(NamedTuple):
    """Bernoulli: 1 with probability `p`, else 0.

    Both methods give the mean.
    """

    p: Floats


FUNCTIONS = Functions(
    logpdf=lambda x, p: np.where(x == 1, np.log(p), np.log1p(-p)),
    cdf=lambda x, p: 1 - p,
    sf=lambda x, p: p,
    ppf=lambda q, p: 1.0 * (q > 1 - p),
    limits=lambda p, limit: point((p == 0) | (p == 1), p),
)

bernoulli = Family(
    "bernoulli",
    Params,
    support=BINARY,
    domains={"p": PROBABILITY},
    functions=FUNCTIONS,
    scipy=lambda fit: ("bernoulli", {"p": fit.params.p}),
)
