"""The beta family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import OPEN_UNIT, POSITIVE
from ..core.family import Family


class Params(NamedTuple):
    """Beta: density proportional to x^(a - 1) (1 - x)^(b - 1) for 0 < x < 1.

    With b = 1 known, "mle" is -n / sum(ln x); otherwise it is found by Newton's method.
    """

    a: Floats
    b: Floats


beta = Family(
    "beta",
    Params,
    support=OPEN_UNIT,
    domains={"a": POSITIVE, "b": POSITIVE},
    scipy=lambda fit: ("beta", fit.params._asdict()),
)
