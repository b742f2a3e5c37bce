"""From a fall in log-likelihood to a p-value, and from a confidence level to a fall."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..core.functions import Array
from ..core.theory import RatioLaw


def allowed_fall(law: RatioLaw, level: float, n: Array) -> Array:
    """Return how far below its maximum the log-likelihood at the truth stays, that often."""
    if law.lost is None:
        return np.full(n.shape, special.gammaincinv(law.degrees / 2, level))
    fall: Array = -n * np.log1p(-special.betaincinv(law.degrees / 2, n - law.lost, level))
    return fall


def p_value(law: RatioLaw, fall: Array, n: Array, *, on_edge: NDArray[np.bool_]) -> Array:
    """Return the probability of so great a fall, if the hypothesis holds."""
    if law.lost is not None:
        return np.asarray(special.betainc(n - law.lost, law.degrees / 2, np.exp(-fall / n)))
    tail = special.gammaincc(law.degrees / 2, fall)
    # Half the estimates would lie beyond an edge, and lose a degree of freedom there.
    fewer = special.gammaincc(law.degrees / 2 - 0.5, fall) if law.degrees > 1 else 0.0
    return np.where(on_edge & (fall > 0), (tail + fewer) / 2, tail)
