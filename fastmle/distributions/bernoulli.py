"""The Bernoulli family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import BINARY, PROBABILITY
from ..core.family import Family


class Params(NamedTuple):
    """Bernoulli: 1 with probability `p`, else 0.

    Both methods give the mean.
    """

    p: Floats


bernoulli = Family(
    "bernoulli",
    Params,
    support=BINARY,
    domains={"p": PROBABILITY},
    scipy=lambda fit: ("bernoulli", {"p": fit.params.p}),
)
