"""The log-logistic family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE
from ..family import Family
from ._special import compiled
from ._transforms import log_location_scale
from .logistic import STANDARD


class Params(NamedTuple):
    """Log-logistic: survival 1 / (1 + (x / scale)^shape) for x > 0.

    There is no location: "mle" is SciPy's `fisk.fit(x, floc=0)`. The mean exists for shape > 1
    and the variance for shape > 2, so "moments" never gives less.
    """

    shape: Floats
    scale: Floats


FUNCTIONS = log_location_scale(STANDARD)
_log_mean = compiled("log_logistic_log_mean")


def _mean(shape: Floats, scale: Floats) -> Floats:
    return np.where(shape <= 1, np.inf, scale * np.exp(_log_mean(shape)))


def _variance(shape: Floats, scale: Floats) -> Floats:
    variation = np.expm1(_log_mean(shape / 2) - 2 * _log_mean(shape))
    return np.where(shape <= 2, np.inf, _mean(shape, scale) ** 2 * variation)


log_logistic = Family(
    "log_logistic",
    Params,
    support=POSITIVE,
    domains={"shape": POSITIVE, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("fisk", {"c": fit.params.shape, "scale": fit.params.scale}),
    summarizes=False,
    mean=_mean,
    variance=_variance,
)
