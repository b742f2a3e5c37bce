"""The normal family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL
from ..core.family import Family


class Params(NamedTuple):
    """Normal: mean `loc` and standard deviation `scale`.

    "mle" and "moments" divide by n, "bessel" by n - 1. With `loc` known, all three give the root
    mean square about it.
    """

    loc: Floats
    scale: Floats


normal = Family(
    "normal",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    scipy=lambda fit: ("norm", fit.params._asdict()),
)
