"""The negative binomial family."""

from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import COUNTS, OPEN_UNIT, POSITIVE
from ..core.family import Family
from ..core.fit import Fit


class Params(NamedTuple):
    """Negative binomial: the failures before success number `shape`, which may be any real > 0.

    With both parameters unknown the MLE is finite only if the variance exceeds the mean.
    Otherwise the fit is the Poisson limit: shape inf, p 1, and the rate in `Fit.limit`.
    """

    shape: Floats
    p: Floats


def _scipy(fit: Fit[Params]) -> tuple[str, dict[str, Any]]:
    shape, p = fit.params
    poisson = shape == np.inf
    if np.all(poisson):
        return "poisson", {"mu": fit.limit}
    # A batch is one SciPy family, so a Poisson in it becomes a neighbour within about 1e-8.
    q = np.where(fit.limit > 0, 2.0**-26, 0.0)
    near = np.where(fit.limit > 0, fit.limit * (2.0**26 - 1), 1.0)
    return "nbinom", {"n": np.where(poisson, near, shape)[()], "p": np.where(poisson, 1 - q, p)[()]}


negative_binomial = Family(
    "negative_binomial",
    Params,
    support=COUNTS,
    domains={"shape": POSITIVE, "p": OPEN_UNIT},
    scipy=_scipy,
    summarizes=False,
    has_limit=True,
)
