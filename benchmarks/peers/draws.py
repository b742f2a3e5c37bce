"""How a NumPy user draws from each family. Numba compiles the same functions.

An entry in TRUTHS and a function of that name give a family its `sample` and `simulate` rows.
"""

import numpy as np

TRUTHS = {
    "bernoulli": {"p": 0.3},
    "binomial": {"trials": 20, "p": 0.3},
    "geometric": {"p": 0.3},
    "negative_binomial": {"shape": 3.0, "p": 0.3},
    "poisson": {"rate": 4.0},
    "hypergeometric": {"population": 100_000_000, "marked": 30_000_000},
    "normal": {"loc": 5.0, "scale": 2.0},
    "lognormal": {"mu": 1.0, "sigma": 0.5},
    "exponential": {"scale": 2.0},
    "gamma": {"shape": 2.5, "scale": 2.0},
    "beta": {"a": 2.0, "b": 5.0},
    "pareto": {"shape": 3.0, "scale": 2.0},
    "uniform": {"loc": 1.0, "scale": 3.0},
    "rayleigh": {"scale": 2.0},
    "inverse_gaussian": {"mean": 2.0, "shape": 5.0},
    "von_mises": {"loc": 0.0, "kappa": 3.0},
}


def bernoulli(rng, size, p):
    return rng.random(size) < p


def binomial(rng, size, trials, p):
    return rng.binomial(trials, p, size)


def geometric(rng, size, p):
    return rng.geometric(p, size)


def negative_binomial(rng, size, shape, p):
    return rng.negative_binomial(shape, p, size)


def poisson(rng, size, rate):
    return rng.poisson(rate, size)


def hypergeometric(rng, size, population, marked):
    count, n = size
    hits, left = np.empty((n, count), np.bool_), np.full(count, float(marked))
    for drawn in range(n):
        hits[drawn] = rng.random(count) * (population - drawn) < left
        left -= hits[drawn]
    return hits.T


def normal(rng, size, loc, scale):
    return rng.normal(loc, scale, size)


def lognormal(rng, size, mu, sigma):
    return np.exp(rng.normal(mu, sigma, size))


def exponential(rng, size, scale):
    return rng.standard_exponential(size) * scale


def gamma(rng, size, shape, scale):
    return rng.gamma(shape, scale, size)


def beta(rng, size, a, b):
    return rng.beta(a, b, size)


def pareto(rng, size, shape, scale):
    return np.exp(rng.standard_exponential(size) * (1 / shape)) * scale


def uniform(rng, size, loc, scale):
    return rng.random(size) * scale + loc


def rayleigh(rng, size, scale):
    return rng.rayleigh(scale, size)


def inverse_gaussian(rng, size, mean, shape):
    return rng.wald(mean, shape, size)


def von_mises(rng, size, loc, kappa):
    return rng.vonmises(loc, kappa, size)


def von_mises_in_numba(rng, size, loc, kappa):
    """Numba has this one only on its own generator, of which each thread has one."""
    return np.random.vonmises(loc, kappa, size)  # noqa: NPY002
