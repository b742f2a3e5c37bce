"""Student's t family."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL, Domain
from ..core.family import Family
from ..core.functions import Array, Functions, Limit, fill
from ..core.general.terrain import Beyond, Terrain
from ..core.uncertainty.records import Uncertainty
from ..core.uncertainty.wald import Reciprocal
from . import normal
from ._incomplete import beta_cdf, log_beta_cdf
from ._special import compiled, special
from ._transforms import location_scale


class Params(NamedTuple):
    """Student's t: density proportional to (1 + z^2 / df)^(-(df + 1) / 2), z = (x - loc) / scale.

    With `df` unknown the likelihood has no bound as `df` and `scale` go to 0, so the estimate is
    the best local maximum. If that is the normal, `df` is inf and the status BOUNDARY. "moments"
    takes `df` from the kurtosis, or from the variance if `scale` is known.
    """

    df: Floats
    loc: Floats
    scale: Floats


_constant, _slope, _bend = (compiled(f"student_{part}") for part in ("constant", "slope", "bend"))
# Beyond this many times sqrt(df), the square would overflow, and the tail is a plain power.
_FAR = 1e100


def _log_kernel(z: Array, df: Array) -> Array:
    """Return ln(1 + z^2 / df)."""
    u = abs(z) / np.sqrt(df)
    return np.where(u < _FAR, np.log1p(u * u), 2 * np.log(abs(z)) - np.log(df))


def _finite(df: Array) -> Array:
    """Return df, with a stand-in for inf: derivatives have no other formula for the normal."""
    return np.where(df == inf, 1e30, df)


def _logpdf(z: Array, df: Array) -> Array:
    df = _finite(df)
    log: Array = _constant(df) - 0.5 * (np.log(df) + (df + 1) * _log_kernel(z, df))
    return log


def _slopes(z: Array, df: Array) -> Slopes:
    df = _finite(df)
    root = 1 / np.hypot(np.sqrt(df), z)
    p, q, pull = df * root * root, np.square(z * root), z * root * root
    gap = _log_kernel(z, df) - q
    shape = _slope(df) + 0.5 * (q - df * gap)
    return Slopes(
        z=-(df + 1) * pull,
        z_z=(df + 1) * root * root * (q - p),
        shape=shape,
        shape_z=pull * (p - df * q),
        shape_shape=_bend(df) - 0.5 * (p * q - df * (q * q - gap)) - shape,
    )


def _as_beta(z: Array, df: Array) -> tuple[Array, Array, Array, Array]:
    """Return the arguments of the beta probability that equals both tails beyond z."""
    square = np.square(z / np.sqrt(df))
    return df / 2, np.full_like(df, 0.5), 1 / (1 + square), square / (1 + square)


def _log_power_tail(z: Array, df: Array) -> Array:
    log: Array = _constant(df) - np.log(df) - df * (np.log(abs(z)) - 0.5 * np.log(df))
    return log


def _far_log_tail(z: Array, df: Array) -> Array:
    near = abs(z) < _FAR * np.sqrt(df)
    out = fill(np.empty_like(z), ~near, _log_power_tail, z, df)
    return fill(out, near, lambda *own: log_beta_cdf(*_as_beta(*own)) - np.log(2), z, df)


def _cdf(z: Array, df: Array) -> Array:
    near = abs(z) < _FAR * np.sqrt(df)
    tail = fill(np.empty_like(z), ~near, lambda *own: np.exp(_log_power_tail(*own)), z, df)
    fill(tail, near, lambda *own: 0.5 * beta_cdf(*_as_beta(*own)), z, df)
    return np.where(z < 0, tail, 1 - tail)


STANDARD = Functions(
    logpdf=_logpdf,
    cdf=_cdf,
    sf=lambda z, df: _cdf(-z, df),
    far_logcdf=_far_log_tail,
    far_logsf=_far_log_tail,
    guess=lambda q, df: special.stdtrit(df, q),
    limits=lambda df, limit: [Limit(df == inf, normal.STANDARD, [])],
    standard=Standard(_slopes, shape_unit=lambda df: df),
)


def _variance(df: Floats, loc: Floats, scale: Floats) -> Floats:
    finite = scale * scale / (1 - 2 / np.where(df > 2, df, inf))
    return np.where(df > 2, finite, np.where(df > 1, inf, np.nan))[()]


student_t = Family(
    "student_t",
    Params,
    support=REAL,
    domains={"df": Domain(0, inf, "(]", extended=True), "loc": REAL, "scale": POSITIVE},
    functions=location_scale(STANDARD),
    scipy=lambda fit: ("t", fit.params._asdict()),
    mean=lambda df, loc, scale: np.where(df > 1, loc, np.nan)[()],
    variance=_variance,
    summarizes=False,
    terrain=Terrain(
        multimodal=True,
        restarts=[{"df": 30.0}, {"df": 1.5}],
        beyond=Beyond(normal.normal, {"df": 1e5}),
    ),
    ties={"loc": None, "scale": "df"},
    uncertainty=Uncertainty(links={"df": Reciprocal(0)}),
)
