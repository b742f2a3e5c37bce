"""The exponential family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import NON_NEGATIVE, POSITIVE
from ..core.family import Family


class Params(NamedTuple):
    """Exponential: density exp(-x / scale) / scale for x >= 0.

    Both methods give the mean.
    """

    scale: Floats


exponential = Family(
    "exponential",
    Params,
    support=NON_NEGATIVE,
    domains={"scale": POSITIVE},
    scipy=lambda fit: ("expon", fit.params._asdict()),
)
