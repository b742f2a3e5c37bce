"""The Pareto family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import POSITIVE, Domain
from ..core.family import Family
from ._transforms import log_location_scale
from .exponential import STANDARD


class Params(NamedTuple):
    """Pareto: density shape scale^shape / x^(shape + 1) for x >= scale.

    "mle" takes the minimum for the scale; "unbiased" removes the exact bias of both estimates.
    """

    shape: Floats
    scale: Floats


FUNCTIONS = log_location_scale(STANDARD)

pareto = Family(
    "pareto",
    Params,
    support=POSITIVE,
    domains={"shape": POSITIVE, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("pareto", {"b": fit.params.shape, "scale": fit.params.scale}),
    narrow=lambda scale=None, **_: POSITIVE if scale is None else Domain(scale),
    conflict="no value can be below the scale",
)
