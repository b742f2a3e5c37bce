"""The uniform family."""

from math import inf
from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL, Domain
from ..core.family import Family


class Params(NamedTuple):
    """Uniform on [loc, loc + scale].

    "mle" spans the data. With `scale` known it is not unique, and gives the middle of the
    maximizers. "unbiased" removes the exact bias; "minimum", for `loc` known, is n + 1 times the
    distance to the smallest value.
    """

    loc: Floats
    scale: Floats


uniform = Family(
    "uniform",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    scipy=lambda fit: ("uniform", fit.params._asdict()),
    requires={"minimum": "loc"},
    narrow=lambda loc=None, scale=inf: REAL if loc is None else Domain(loc, loc + scale),
    conflict="all values must fit between loc and loc + scale",
    ties={"loc": "scale"},
)
