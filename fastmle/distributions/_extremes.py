"""What the GEV and the generalized Pareto share: a change of variable that depends on the shape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.functions import Array, Functions
from ..core.general.terrain import Cliff, Terrain
from ._near_kink import resume_near_kink
from ._special import compiled
from ._transforms import tails_at

_reduced = compiled("reduced")


def terrain(past_cliff: Callable[..., Any], *resumes: Callable[..., None]) -> Terrain:
    """Return the terrain of a family, given its solver for a known shape of -1 or less."""
    restarts = [{"shape": 0.0}, {"shape": -0.6}, {"shape": 0.7}]
    cliff, resumes = Cliff(-1.0, -0.99, past_cliff), (*resumes, resume_near_kink)
    return Terrain(multimodal=True, restarts=restarts, cliff=cliff, resumes=resumes)


def _stretched(y: Array, shape: Array) -> Array:
    return np.where(abs(shape) < 1e-100, y, np.expm1(shape * y) / shape)


# The second derivative in u of ln(1 + u) / u, highest power first.
_BEND_SERIES = [(-1) ** k * k * (k - 1) / (k + 1) for k in range(9, 1, -1)]


def _by_shape(z: Array, shape: Array) -> tuple[Array, Array, Array, Array]:
    """Return 1 + shape z, the reduced variable, and its two derivatives in the shape."""
    u, y = shape * z, _reduced(z, shape)
    w = z / (1 + u)
    first = (w - y) / shape
    second = -(w * w + 2 * first) / shape
    if (small := abs(u) < 0.01).any():
        second[small] = z[small] ** 3 * np.polyval(_BEND_SERIES, u[small])
        first[small] = -(shape[small] * second[small] + w[small] ** 2) / 2
    return 1 + u, y, first, second


def _derivatives(standard: Any) -> Standard:
    def slopes(z: Array, shape: Array) -> Slopes:
        t, y, first, second = _by_shape(z, shape)
        rise, bend, *_ = standard.slopes(y)
        w, net = z / t, rise - shape
        return Slopes(
            z=net / t,
            z_z=(bend - shape * net) / t / t,
            shape=rise * first - w,
            shape_z=(bend * first - 1 - net * w) / t,
            shape_shape=bend * first * first + rise * second + w * w,
        )

    def shape_flux(z: Array, shape: Array) -> tuple[Array, Array]:
        t, y, first, second = _by_shape(z, shape)
        return t * first, t * (standard.slopes(y).z * first * first + second)

    return Standard(slopes, shape_unit=lambda shape: 1.0, shape_flux=shape_flux)


def generalized(standard: Functions, ends: Callable[[Array], tuple[Floats, Floats]]) -> Functions:
    """Return the family (shape) in which ln(1 + shape z) / shape is `standard`."""

    def logpdf(z: Array, shape: Array) -> Array:
        y = _reduced(z, shape)
        at_end = np.where(shape > -1, -np.inf, np.where(shape == -1, 0.0, np.inf))
        # Not the standard density less shape y, which cancels for a shape near -1.
        density = -(1 + shape) * y + np.where(y < 700, standard.logpdf(y) + y, 0.0)
        return np.where(np.isinf(y), at_end, density)

    quantile: Any = standard.ppf
    return Functions(
        logpdf,
        *tails_at(standard, lambda z, shape: [_reduced(z, shape)]),
        ppf=lambda q, shape: _stretched(quantile(q), shape),
        standard=_derivatives(standard.standard),
        ends=ends,
    )


def upper_end(shape: Array) -> Array:
    """Return the top of the standard support."""
    return np.where(shape < 0, -1 / shape, np.inf)
