"""What the GEV and the generalized Pareto share: a change of variable that depends on the shape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.functions import Array, Functions
from ._special import compiled

_reduced = compiled("reduced")


def _stretched(y: Array, shape: Array) -> Array:
    return np.where(abs(shape) < 1e-100, y, np.expm1(shape * y) / shape)


def generalized(standard: Functions, ends: Callable[[Array], tuple[Floats, Floats]]) -> Functions:
    """Return the family (shape) in which ln(1 + shape z) / shape is `standard`."""

    def of_z(formula: Any) -> Any:
        return formula and (lambda z, shape: formula(_reduced(z, shape)))

    def logpdf(z: Array, shape: Array) -> Array:
        y = _reduced(z, shape)
        at_end = np.where(shape > -1, -np.inf, np.where(shape == -1, 0.0, np.inf))
        # Not the standard density less shape y, which cancels for a shape near -1.
        density = -(1 + shape) * y + np.where(y < 700, standard.logpdf(y) + y, 0.0)
        return np.where(np.isinf(y), at_end, density)

    quantile: Any = standard.ppf
    tails = standard.cdf, standard.sf, standard.far_logcdf, standard.far_logsf
    cdf, sf, far_logcdf, far_logsf = map(of_z, tails)
    return Functions(
        logpdf,
        cdf,
        sf,
        far_logcdf,
        far_logsf,
        ppf=lambda q, shape: _stretched(quantile(q), shape),
        ends=ends,
    )


def upper_end(shape: Array) -> Array:
    """Return the top of the standard support."""
    return np.where(shape < 0, -1 / shape, np.inf)
