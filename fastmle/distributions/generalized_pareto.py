"""The generalized Pareto family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import NON_NEGATIVE, POSITIVE, REAL, Domain
from ..core.uncertainty.records import Uncertainty
from ..core.uncertainty.wald import Link
from ..family import Family
from ._cliff import solve_generalized_pareto
from ._extremes import generalized, terrain, upper_end
from ._special import log_ratio
from ._transforms import scaled
from .exponential import STANDARD


class Params(NamedTuple):
    """Generalized Pareto: survival (1 + shape x / scale)^(-1 / shape) for excesses x >= 0.

    Subtract the threshold first. The likelihood is unbounded for a shape below -1, so "mle" is
    the best interior maximum, and NO_MLE if there is none. "moments" and "lmoments" match the
    mean and, for two unknowns, the variance or the second L-moment.
    """

    shape: Floats
    scale: Floats


FUNCTIONS = scaled(generalized(STANDARD, lambda shape: (0, upper_end(shape))))._replace(
    far_logcdf=lambda x, shape, scale: log_ratio(x, scale)
)


def _narrow(shape: float = 0.0, scale: float = np.inf) -> Domain:
    return Domain(0, -scale / shape) if shape < 0 else NON_NEGATIVE


generalized_pareto = Family(
    "generalized_pareto",
    Params,
    support=NON_NEGATIVE,
    domains={"shape": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("genpareto", {"c": fit.params.shape, "scale": fit.params.scale}),
    narrow=_narrow,
    conflict="no value can be above -scale / shape",
    summarizes=False,
    terrain=terrain(solve_generalized_pareto),
    mean=lambda shape, scale: np.where(shape >= 1, np.inf, scale / (1 - shape)),
    variance=lambda shape, scale: np.where(
        shape >= 0.5, np.inf, (scale / (1 - shape)) ** 2 / (1 - 2 * shape)
    ),
    uncertainty=Uncertainty(regular=lambda at: at.params.shape > -0.5, links={"shape": Link(-1.0)}),
)
