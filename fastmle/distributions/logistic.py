"""The logistic family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL
from ..core.family import Family


class Params(NamedTuple):
    """Logistic: distribution function 1 / (1 + exp(-(x - loc) / scale)).

    With `loc` known, "moments" matches the mean square about it.
    """

    loc: Floats
    scale: Floats


logistic = Family(
    "logistic",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    scipy=lambda fit: ("logistic", fit.params._asdict()),
    summarizes=False,
)
