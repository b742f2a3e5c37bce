"""Student's t family."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL, Domain
from ..core.functions import Array, Functions, Limit
from ..core.general.terrain import Beyond, Terrain
from ..core.uncertainty.records import Uncertainty
from ..core.uncertainty.wald import Reciprocal
from ..family import Family
from . import normal
from ._far_out import resume_far_out
from ._special import compiled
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


_slope, _bend = compiled("student_slope"), compiled("student_bend")
_cdf, _log_tail = compiled("student_cdf"), compiled("student_log_tail")
_log_kernel = compiled("student_log_kernel")
"""(z, df): ln(1 + z^2 / df)."""


def _slopes(z: Array, df: Array) -> Slopes:
    df = np.where(df == inf, 1e30, df)  # derivatives have no other formula for the normal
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


STANDARD = Functions(
    logpdf=compiled("student_logpdf"),
    cdf=_cdf,
    sf=lambda z, df: _cdf(-z, df),
    far_logcdf=_log_tail,
    far_logsf=_log_tail,
    solved_ppf=compiled("student_ppf"),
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
        resumes=[resume_far_out],
    ),
    ties={"loc": None, "scale": "df"},
    uncertainty=Uncertainty(links={"df": Reciprocal(0)}),
)
