"""The parameters that the sweep draws for each family, and SciPy's fit of the same model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..peers.scipy_fits import Fitter, at_zero, gev, inverse_gaussian, von_mises

Draw = Callable[[np.random.Generator, np.ndarray], np.ndarray]
"""A parameter for each sample, from the unit of each."""


class Design(NamedTuple):
    truth: dict[str, Draw]
    scipy: Fitter
    unbounded: bool = False
    """Whether the likelihood has corners without a bound, so that only interior maxima count."""


def between(low: float, high: float) -> Draw:
    return lambda rng, unit: rng.uniform(low, high, unit.shape)


def log_between(low: float, high: float) -> Draw:
    return lambda rng, unit: np.exp(rng.uniform(np.log(low), np.log(high), unit.shape))


def in_units(draw: Draw) -> Draw:
    return lambda rng, unit: unit * draw(rng, unit)


def _location(rng: np.random.Generator, unit: np.ndarray) -> np.ndarray:
    return unit * rng.normal(size=unit.shape) * 10 ** rng.uniform(-1, 4, unit.shape)


_SCALE = in_units(log_between(0.5, 2))
_PLACED = {"loc": _location, "scale": _SCALE}

DESIGNS = {
    "weibull": Design(
        {"shape": log_between(0.1, 200), "scale": _SCALE}, at_zero(stats.weibull_min)
    ),
    "gumbel": Design(_PLACED, stats.gumbel_r.fit),
    "logistic": Design(_PLACED, stats.logistic.fit),
    "log_logistic": Design({"shape": log_between(0.2, 200), "scale": _SCALE}, at_zero(stats.fisk)),
    "laplace": Design(_PLACED, stats.laplace.fit),
    "cauchy": Design(_PLACED, stats.cauchy.fit),
    "student_t": Design({"df": log_between(0.5, 100), **_PLACED}, stats.t.fit, unbounded=True),
    "gev": Design({"shape": between(-0.8, 1.5), **_PLACED}, gev, unbounded=True),
    "generalized_pareto": Design(
        {"shape": between(-0.8, 2), "scale": _SCALE}, at_zero(stats.genpareto), unbounded=True
    ),
    "inverse_gaussian": Design(
        {"mean": _SCALE, "shape": in_units(log_between(0.01, 1e4))}, inverse_gaussian
    ),
    "rayleigh": Design({"scale": _SCALE}, at_zero(stats.rayleigh)),
    "von_mises": Design({"loc": between(-3, 3), "kappa": log_between(0.05, 1e4)}, von_mises),
}
