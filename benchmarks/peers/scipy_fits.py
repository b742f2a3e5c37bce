"""SciPy's fit of one sample, with its parameters in fastmle's order."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import optimize, stats

Fitter = Callable[[np.ndarray], tuple[float, ...]]


def at_zero(distribution: stats.rv_continuous) -> Fitter:
    """For a family with no location: any shapes, then the scale."""

    def fit(x: np.ndarray) -> tuple[float, ...]:
        *shapes, _, scale = distribution.fit(x, floc=0)
        return *shapes, scale

    return fit


def discrete(distribution: stats.rv_discrete, **bounds: tuple[float, float]) -> Fitter:
    """For counts, which have no `fit` method of their own."""
    seeded = partial(optimize.differential_evolution, seed=0)
    return lambda x: tuple(stats.fit(distribution, x, bounds, optimizer=seeded).params[:-1])


def lognormal(x: np.ndarray) -> tuple[float, ...]:
    sigma, _, scale = stats.lognorm.fit(x, floc=0)
    return np.log(scale), sigma


def beta(x: np.ndarray) -> tuple[float, ...]:
    return stats.beta.fit(x, floc=0, fscale=1)[:2]


def inverse_gaussian(x: np.ndarray) -> tuple[float, ...]:
    ratio, _, shape = stats.invgauss.fit(x, floc=0)
    return ratio * shape, shape


def von_mises(x: np.ndarray) -> tuple[float, ...]:
    kappa, loc, _ = stats.vonmises.fit(x, fscale=1)
    return loc, kappa


def negative_binomial(x: np.ndarray) -> tuple[float, ...]:
    """Maximize the profile likelihood, since `stats.fit` tries only whole shapes."""
    mean = x.mean()

    def cost(log_shape: float) -> float:
        shape = np.exp(log_shape)
        return -stats.nbinom.logpmf(x, shape, shape / (shape + mean)).sum()

    shape = np.exp(optimize.minimize_scalar(cost, bounds=(-5, 10)).x)
    return shape, shape / (shape + mean)


def gev(x: np.ndarray) -> tuple[float, ...]:
    c, loc, scale = stats.genextreme.fit(x)
    return -c, loc, scale
