"""The geometric family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import Domain
from ..core.family import Family


class Params(NamedTuple):
    """Geometric: the number of the first success, with mass p (1 - p)^(x - 1) on 1, 2, ...

    Both methods give 1 / mean.
    """

    p: Floats


geometric = Family(
    "geometric",
    Params,
    support=Domain(1, whole=True),
    domains={"p": Domain(0, 1, "(]")},
    scipy=lambda fit: ("geom", {"p": fit.params.p}),
)
