"""The inverse Gaussian family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux, Jet
from ..core.domain import POSITIVE
from ..core.functions import Array, Functions, point
from ..core.theory import Case, Exact, inverse_gamma, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty
from ..family import Family
from . import _pivots
from ._special import compiled, special


class Params(NamedTuple):
    """Inverse Gaussian, or Wald: x > 0 with the given `mean` and the variance mean^3 / shape.

    "mle" has 1 / shape = mean(1 / x) - 1 / mean(x). "moments" matches the mean and the mean
    square about it. Constant data gives the shape inf.
    """

    mean: Floats
    shape: Floats


def _arguments(x: Array, mean: Array, shape: Array) -> tuple[Array, Array]:
    """Return z and gap, with which the tails are exp(-z^2) (erfcx(∓z) ± erfcx(z + gap)) / 2."""
    root = np.sqrt(shape) * np.sqrt(0.5)
    return (x - mean) / np.sqrt(x) / mean * root, 2 * root / np.sqrt(x)


def _far_end(z: Array, gap: Array) -> Array:
    scaled: Array = special.erfcx(np.where(z == -np.inf, np.inf, z + gap))
    return scaled


def _density(x: Array, mean: Array, shape: Array) -> Jet:
    z, _ = _arguments(x, mean, shape)
    by_mean = shape / mean * ((x - mean) / mean)
    hessian = {(0, 0): -3 * by_mean - shape / mean, (1, 0): by_mean, (1, 1): -0.5}
    return Jet({0: by_mean, 1: 0.5 - z * z}, hessian)


def _tail(upper: bool, log_tail: Array, x: Array, mean: Array, shape: Array) -> Flux:
    z, gap = _arguments(x, mean, shape)
    ratio, relative = shape / mean, x / mean
    # Over x f(x), the fall of the cdf with ln mean. A change of units gives that with ln shape.
    fall = 2 * np.sqrt(np.pi) * ratio * _far_end(z, gap) / gap
    cross = ratio * (relative + 1) - 2 * ratio * fall
    hessian = {
        (0, 0): 2 * (fall + ratio * (fall - relative)),
        (1, 0): cross - fall,
        (1, 1): 0.5 + z * z - cross,
    }
    factor = gap / (2 * np.sqrt(np.pi)) * np.exp(-z * z - log_tail)
    return Flux(factor, {0: -fall, 1: fall - 1}, hessian)


FUNCTIONS = Functions(
    logpdf=compiled("inverse_gaussian_logpdf"),
    cdf=compiled("inverse_gaussian_cdf"),
    sf=compiled("inverse_gaussian_sf"),
    far_logcdf=compiled("inverse_gaussian_log_tail"),
    far_logsf=compiled("inverse_gaussian_log_tail"),
    solved_ppf=compiled("inverse_gaussian_ppf"),
    derivatives=Derivatives(lambda *params: params, _density, _tail),
    limits=lambda mean, shape, limit: point(shape == np.inf, mean),
)


def _theory(case: Case) -> Exact | None:
    mean, shape = case.truth
    if case.sets:
        return None
    if case.target == "mean":
        return sample_mean(mean * (mean / shape) * mean, case.n)
    if case.target == "shape" and case.method == "mle":
        # n shape over the estimate is chi-squared.
        freedom = case.n if "mean" in case.known else case.n - 1
        return inverse_gamma(shape, case.n / 2, freedom / 2)
    return None


def _intervals(at: Estimate, alpha: float) -> Ends:
    (mean, shape), free = at.params, ("mean" in at.free, "shape" in at.free)
    # The estimate over the truth, less 1, behaves like the error of a normal mean.
    (_, reach), _ = _pivots.of_normal(0.0, np.sqrt(mean / shape), at.n, free, alpha)
    return {
        "mean": (mean / (1 + reach), mean / np.maximum(1 - reach, 0)),
        "shape": _pivots.of_rate(shape, at.n / 2, (at.n - free[0]) / 2, alpha),
    }


inverse_gaussian = Family(
    "inverse_gaussian",
    Params,
    support=POSITIVE,
    domains={"mean": POSITIVE, "shape": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: (
        "invgauss",
        {"mu": fit.params.mean / fit.params.shape, "scale": fit.params.shape},
    ),
    mean=lambda mean, shape: mean,
    variance=lambda mean, shape: mean * (mean / shape) * mean,
    theory=_theory,
    uncertainty=Uncertainty(
        lambda at: {(0, 0): at.params.shape / at.params.mean, (1, 1): 0.5},
        exact=_intervals,
        serves=lambda method, free: method == "mle" or "shape" not in free,
    ),
)
