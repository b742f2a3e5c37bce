"""The Gumbel family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL
from ..core.family import Family


class Params(NamedTuple):
    """Gumbel, for maxima: distribution function exp(-exp(-(x - loc) / scale)).

    For minima, fit -x and negate `loc`.
    """

    loc: Floats
    scale: Floats


gumbel = Family(
    "gumbel",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    scipy=lambda fit: ("gumbel_r", fit.params._asdict()),
    summarizes=False,
)
