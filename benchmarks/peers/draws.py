"""How a NumPy user draws from each family. Numba compiles the same functions.

Each family of `truths.TRUTHS` has a function of its name.
"""

import numpy as np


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


def weibull(rng, size, shape, scale):
    return np.exp(np.log(rng.standard_exponential(size)) * (1 / shape)) * scale


def gumbel(rng, size, loc, scale):
    return loc - np.log(rng.standard_exponential(size)) * scale


def logistic(rng, size, loc, scale):
    u = rng.random(size)
    return np.log(u / (1 - u)) * scale + loc


def log_logistic(rng, size, shape, scale):
    u = rng.random(size)
    return np.exp(np.log(u / (1 - u)) * (1 / shape)) * scale


def laplace(rng, size, loc, scale):
    return (rng.standard_exponential(size) - rng.standard_exponential(size)) * scale + loc


def cauchy(rng, size, loc, scale):
    return np.tan((rng.random(size) - 0.5) * np.pi) * scale + loc


def student_t(rng, size, df, loc, scale):
    return rng.standard_t(df, size) * scale + loc


def gev(rng, size, shape, loc, scale):
    return np.expm1(np.log(rng.standard_exponential(size)) * -shape) * (scale / shape) + loc


def generalized_pareto(rng, size, shape, scale):
    return np.expm1(rng.standard_exponential(size) * shape) * (scale / shape)
