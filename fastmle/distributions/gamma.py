"""The gamma family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import POSITIVE
from ..core.family import Family


class Params(NamedTuple):
    """Gamma: density proportional to x^(shape - 1) exp(-x / scale) for x > 0.

    There is no location: "mle" is SciPy's `gamma.fit(x, floc=0)`.
    """

    shape: Floats
    scale: Floats


gamma = Family(
    "gamma",
    Params,
    support=POSITIVE,
    domains={"shape": POSITIVE, "scale": POSITIVE},
    scipy=lambda fit: ("gamma", {"a": fit.params.shape, "scale": fit.params.scale}),
)
