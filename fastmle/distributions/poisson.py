"""The Poisson family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import COUNTS, NON_NEGATIVE
from ..core.family import Family


class Params(NamedTuple):
    """Poisson: counts with mean `rate`.

    "mle" and "moments" give the mean, "variance" the variance with divisor n - 1.
    """

    rate: Floats


poisson = Family(
    "poisson",
    Params,
    support=COUNTS,
    domains={"rate": NON_NEGATIVE},
    scipy=lambda fit: ("poisson", {"mu": fit.params.rate}),
)
