"""The generalized extreme value family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL, Domain
from ..core.uncertainty.records import Uncertainty
from ..family import Family
from ._anchored import resume_anchored
from ._cliff import solve_gev
from ._extremes import generalized, terrain, upper_end
from ._special import compiled
from ._transforms import location_scale
from .gumbel import STANDARD


class Params(NamedTuple):
    """GEV: distribution function exp(-(1 + shape z)^(-1 / shape)) with z = (x - loc) / scale.

    A positive `shape` is a heavy tail; SciPy's `c` is its negative. The likelihood is unbounded
    in two corners, so "mle" is the best interior maximum, and NO_MLE if there is none. "moments"
    and "lmoments" take the shape from the skewness, the scale from the spread and the location
    from the mean; a single unknown matches the mean.
    """

    shape: Floats
    loc: Floats
    scale: Floats


FUNCTIONS = location_scale(
    generalized(STANDARD, lambda shape: (-upper_end(-shape), upper_end(shape)))
)


def _narrow(**known: float) -> Domain:
    if len(known) < 3 or known["shape"] == 0:
        return REAL
    end = known["loc"] - known["scale"] / known["shape"]
    return Domain(end) if known["shape"] > 0 else Domain(high=end)


def _mean(shape: Floats, loc: Floats, scale: Floats) -> Floats:
    return np.where(shape >= 1, np.inf, loc + scale * compiled("gev_mean")(shape))


def _variance(shape: Floats, loc: Floats, scale: Floats) -> Floats:
    return np.where(shape >= 0.5, np.inf, (scale * compiled("gev_deviation")(shape)) ** 2)


gev = Family(
    "gev",
    Params,
    support=REAL,
    domains={"shape": REAL, "loc": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: (
        "genextreme",
        {"c": -fit.params.shape, "loc": fit.params.loc, "scale": fit.params.scale},
    ),
    narrow=_narrow,
    conflict="no value can be beyond loc - scale / shape",
    summarizes=False,
    terrain=terrain(solve_gev, resume_anchored),
    mean=_mean,
    variance=_variance,
    uncertainty=Uncertainty(regular=lambda at: at.params.shape > -0.5),
)
