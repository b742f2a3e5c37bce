"""The Cauchy family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL
from ..core.functions import Array, Functions
from ..core.general.terrain import Terrain
from ..family import Family
from ._far_out import resume_far_out
from ._transforms import location_scale


class Params(NamedTuple):
    """Cauchy: density 1 / (pi scale (1 + z^2)) at z = (x - loc) / scale. It has no moments.

    With `scale` known the likelihood has many local maxima, and the estimate is the global one.
    Otherwise half of the data tied at one value draws `scale` to 0.
    """

    loc: Floats
    scale: Floats


def _ppf(q: Array) -> Array:
    tail = np.copysign(1 / np.tan(np.pi * np.minimum(q, 1 - q)), q - 0.5)
    return np.where(abs(q - 0.5) < 0.25, np.tan(np.pi * (q - 0.5)), tail)


def _far_log_tail(z: Array) -> Array:
    log: Array = -np.log(abs(z)) - np.log(np.pi)
    return log


def _slopes(z: Array) -> Slopes:
    root = 1 / np.hypot(1, z)
    p = root * root
    return Slopes(-2 * (z * root) * root, 2 * p * (1 - 2 * p))


STANDARD = Functions(
    logpdf=lambda z: -2 * np.log(np.hypot(1, z)) - np.log(np.pi),
    cdf=lambda z: np.arctan2(1, -z) / np.pi,
    sf=lambda z: np.arctan2(1, z) / np.pi,
    far_logcdf=_far_log_tail,
    far_logsf=_far_log_tail,
    ppf=_ppf,
    standard=Standard(_slopes),
)

cauchy = Family(
    "cauchy",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=location_scale(STANDARD),
    scipy=lambda fit: ("cauchy", fit.params._asdict()),
    mean=lambda loc, scale: loc * np.nan,
    variance=lambda loc, scale: scale * np.nan,
    summarizes=False,
    terrain=Terrain(multimodal=True, resumes=[resume_far_out]),
    ties={"loc": None, "scale": None},
)
