"""The uniform family."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL, Domain
from ..core.family import Family
from ..core.functions import Array, Functions, point
from ._special import log_ratio


class Params(NamedTuple):
    """Uniform on [loc, loc + scale].

    "mle" spans the data. With `scale` known it is not unique, and gives the middle of the
    maximizers. "unbiased" removes the exact bias; "minimum", for `loc` known, is n + 1 times the
    distance to the smallest value.
    """

    loc: Floats
    scale: Floats


def _room_above(x: Array, loc: Array, scale: Array) -> Array:
    """Return loc + scale - x, with what rounding x - loc leaves out."""
    below = x - loc
    part = below - x
    return np.maximum((scale - below) - ((x - (below - part)) - (loc + part)), 0)


FUNCTIONS = Functions(
    logpdf=lambda x, loc, scale: -np.log(scale),
    cdf=lambda x, loc, scale: (x - loc) / scale,
    sf=lambda x, loc, scale: _room_above(x, loc, scale) / scale,
    far_logcdf=lambda x, loc, scale: log_ratio(x - loc, scale),
    far_logsf=lambda x, loc, scale: log_ratio(_room_above(x, loc, scale), scale),
    ppf=lambda q, loc, scale: loc + q * scale,
    ends=lambda loc, scale: (loc, loc + scale),
    limits=lambda loc, scale, limit: point(scale == 0, loc),
)

uniform = Family(
    "uniform",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("uniform", fit.params._asdict()),
    requires={"minimum": "loc"},
    narrow=lambda loc=None, scale=inf: REAL if loc is None else Domain(loc, loc + scale),
    conflict="all values must fit between loc and loc + scale",
    ties={"loc": "scale"},
)
