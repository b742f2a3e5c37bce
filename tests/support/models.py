"""What the tests know of each family. A new family adds one `Model` to `MODELS`."""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
import numpy as np

import fastmle as fm
from support import exact, exact_extremes, exact_symmetric

TINY = 1e-305


@dataclass(frozen=True)
class Model:
    typical: tuple  # ordinary values of the parameters, in order
    draw: Callable  # (rng, size, *parameters) -> data
    logpdf: Callable | None  # (x, *parameters) in mpmath
    exact: Callable  # see support.exact
    extreme: tuple = ()  # parameters that strain the arithmetic
    outside: tuple = ()  # finite values outside the support
    impossible: tuple = ()  # for each parameter, finite values that it cannot take
    rescale: Callable | None = None  # (c, *parameters) -> the parameters of c * x
    location: tuple = ()  # a location, and the scale in whose units it is accurate
    signed: tuple = ()  # parameters without a unit that are accurate in absolute terms near 0
    irregular: tuple = ()  # parameters whose maximum is no root of the score
    needs: Callable = lambda method, known: True  # whether the method works with these known
    joint: Callable | None = None  # (sample, *parameters) -> log-likelihood of dependent draws
    discrete: bool = False
    circular: bool = False
    iterative: bool = False
    iterative_moments: bool = False  # the other methods solve for a shape too
    local: bool = False  # the MLE is the best local maximum, and small samples may have none
    summary: bool = True  # has `suffstats`

    def loglik(self, sample, *parameters):
        parameters = [mp.mpf(value) for value in parameters]
        if self.joint:
            return self.joint(sample, *parameters)
        return sample.sum(lambda x: self.logpdf(x, *parameters))


def xlog(x, y):
    return x * mp.log(y) if x else 0


def xlog1m(x, y):
    return x * mp.log1p(-y) if x else 0


def log_choose(n, k):
    return mp.loggamma(n + 1) - mp.loggamma(k + 1) - mp.loggamma(n - k + 1)


def log_falling(top, count):
    return mp.loggamma(top + 1) - mp.loggamma(top - count + 1) if count <= top else -mp.inf


def normal_logpdf(x, loc, scale):
    return -(((x - loc) / scale) ** 2) / 2 - mp.log(scale * mp.sqrt(2 * mp.pi))


def uniform_logpdf(x, loc, scale):
    # The upper end as float64 holds it counts as inside.
    inside = loc <= x <= max(loc + scale * (1 + 16 * mp.eps), float(loc + scale))
    return -mp.log(scale) if inside else -mp.inf


def draws_in_order(sample, population, marked):
    hits = sample.sum(lambda x: x)
    misses = log_falling(population - marked, sample.n - hits)
    return log_falling(marked, hits) + misses - log_falling(population, sample.n)


def draw_angles(rng, size, loc, kappa):
    """Within [-pi, pi] if `loc` is, so that angles near either end wrap around."""
    x = loc + (rng.vonmises(0, kappa, size) if kappa < 1e5 else rng.normal(0, kappa**-0.5, size))
    return x - 2 * np.pi * np.sign(x) * (abs(x) > np.pi) * (abs(loc) <= np.pi)


def gumbel_logpdf(x, loc, scale):
    z = (x - loc) / scale
    return -z - mp.exp(-z) - mp.log(scale)


def logistic_logpdf(x, loc, scale):
    z = abs(x - loc) / scale
    return -z - 2 * mp.log1p(mp.exp(-z)) - mp.log(scale)


def of_logs(logpdf):
    return lambda x, shape, scale: logpdf(-mp.log(x / scale), 0, 1 / shape) - mp.log(x)


def stretched(y, shape):
    return np.expm1(shape * y) / shape if shape else y


NOT_POSITIVE = (0.0, -1.0)
NOT_PROBABILITY = (-0.1, 1.1)

MODELS = {
    "bernoulli": Model(
        typical=(0.3,),
        draw=lambda rng, size, p: rng.random(size) < p,
        logpdf=lambda x, p: xlog(x, p) + xlog1m(1 - x, p),
        exact=exact.mean_only,
        extreme=((0.9,),),
        outside=(-1, 2, 0.5, 1e-300),
        impossible=(NOT_PROBABILITY,),
        discrete=True,
    ),
    "binomial": Model(
        typical=(20, 0.3),
        draw=lambda rng, size, trials, p: rng.binomial(int(trials), p, size),
        logpdf=lambda x, trials, p: log_choose(trials, x) + xlog(x, p) + xlog1m(trials - x, p),
        exact=exact.binomial,
        extreme=((1, 0.5), (3000, 0.4), (1e12, 0.3), (1e15, 1e-14), (1e9, 1 - 3e-9)),
        outside=(-1, 21, 2.5),
        impossible=((-1, 20.5), NOT_PROBABILITY),
        irregular=("trials",),
        needs=lambda method, known: "trials" in known,
        discrete=True,
    ),
    "geometric": Model(
        typical=(0.25,),
        draw=lambda rng, size, p: rng.geometric(p, size),
        logpdf=lambda x, p: mp.log(p) + xlog1m(x - 1, p),
        exact=exact.geometric,
        extreme=((0.8,), (1e-6,), (1e-17,)),
        outside=(0, -1, 2.5),
        impossible=((0.0, *NOT_PROBABILITY),),
        discrete=True,
    ),
    "negative_binomial": Model(
        typical=(2.5, 0.3),
        draw=lambda rng, size, shape, p: rng.negative_binomial(shape, p, size),
        logpdf=lambda x, k, p: log_choose(x + k - 1, x) + k * mp.log(p) + xlog1m(x, p),
        exact=exact.negative_binomial,
        extreme=((0.1, 0.001), (40, 0.1), (5, 1e-12), (1e9, 0.01), (300, 0.9)),
        outside=(-1, 2.5),
        impossible=(NOT_POSITIVE, (0.0, *NOT_PROBABILITY)),
        discrete=True,
        iterative=True,
        summary=False,
    ),
    "poisson": Model(
        typical=(4.5,),
        draw=lambda rng, size, rate: rng.poisson(rate, size),
        logpdf=lambda x, rate: xlog(x, rate) - rate - mp.loggamma(x + 1),
        exact=exact.poisson,
        extreme=((0.3,), (250,), (3e4,), (1e8,), (1e15,)),
        outside=(-1, 2.5, 1e-300, 2.0**51 + 0.5),
        impossible=((-1.0,),),
        discrete=True,
    ),
    "normal": Model(
        typical=(3.0, 2.0),
        draw=lambda rng, size, loc, scale: rng.normal(loc, scale, size),
        logpdf=normal_logpdf,
        exact=exact.normal,
        extreme=((0, 1), (300, 1), (-1e5, 1), (1e9, 0.1), (1e15, 1), (1e300, 1e290), (0, 3e307)),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, loc, scale: (c * loc, c * scale),
        location=("loc", "scale"),
    ),
    "lognormal": Model(
        typical=(0.5, 0.75),
        draw=lambda rng, size, mu, sigma: np.exp(mu) * rng.lognormal(0, sigma, size),
        logpdf=lambda x, mu, sigma: normal_logpdf(mp.log(x), mu, sigma) - mp.log(x),
        exact=exact.lognormal,
        extreme=((0, 1e-9), (5, 1e-3), (20, 1e-12), (-600, 0.01), (0, 150)),
        outside=(0, -1),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, mu, sigma: (mu + np.log(c), sigma),
        location=("mu", "sigma"),
    ),
    "exponential": Model(
        typical=(2.0,),
        draw=lambda rng, size, scale: rng.exponential(scale, size),
        logpdf=lambda x, scale: -x / scale - mp.log(scale),
        exact=exact.mean_only,
        extreme=((2e307,),),
        outside=(-1, -5e-324),
        impossible=(NOT_POSITIVE,),
        rescale=lambda c, scale: (c * scale,),
    ),
    "gamma": Model(
        typical=(2.5, 1.5),
        draw=lambda rng, size, shape, scale: rng.gamma(shape, scale, size).clip(TINY),
        logpdf=lambda x, k, b: k * mp.log(x / b) - x / b - mp.log(x) - mp.loggamma(k),
        exact=exact.gamma,
        extreme=((0.01, 1), (0.3, 1), (60, 1), (1e4, 1e200), (1e8, 3), (1e20, 1e-9), (4, 8e306)),
        outside=(0, -0.0, -1),
        impossible=(NOT_POSITIVE, NOT_POSITIVE),
        rescale=lambda c, shape, scale: (shape, c * scale),
        iterative=True,
    ),
    "beta": Model(
        typical=(2.5, 4.0),
        draw=lambda rng, size, a, b: rng.beta(a, b, size).clip(TINY, 1 - 2**-53),
        logpdf=lambda x, a, b: xlog(a - 1, x) + xlog1m(b - 1, x) - mp.log(mp.beta(a, b)),
        exact=exact.beta,
        extreme=((3, 1), (0.1, 0.05), (0.2, 50), (300, 700), (2e7, 4e7), (2, 1e12), (1e9, 3)),
        outside=(0, 1, -0.5, 1.5),
        impossible=(NOT_POSITIVE, NOT_POSITIVE),
        iterative=True,
    ),
    "pareto": Model(
        typical=(3.5, 2.0),
        draw=lambda rng, size, shape, scale: scale * (1 + rng.pareto(shape, size)),
        logpdf=lambda x, a, b: mp.log(a / x) - a * mp.log(x / b) if x >= b else -mp.inf,
        exact=exact.pareto,
        extreme=((0.02, 1e-200), (0.7, 1), (300, 1e250), (1e5, 1), (1e10, 3.7)),
        outside=(0, -1),
        impossible=(NOT_POSITIVE, NOT_POSITIVE),
        rescale=lambda c, shape, scale: (shape, c * scale),
        irregular=("scale",),
    ),
    "uniform": Model(
        typical=(1.0, 4.0),
        draw=lambda rng, size, loc, scale: loc + scale * rng.uniform(0.001, 0.999, size),
        logpdf=uniform_logpdf,
        exact=exact.uniform,
        extreme=((0, 1), (-1, 2), (1e9, 1), (-1e15, 64), (1e308, 5e307), (-6e307, 1.2e308)),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, loc, scale: (c * loc, c * scale),
        location=("loc", "scale"),
        irregular=("loc", "scale"),
        needs=lambda method, known: method != "minimum" or "loc" in known,
    ),
    "rayleigh": Model(
        typical=(2.0,),
        draw=lambda rng, size, scale: rng.rayleigh(scale, size),
        logpdf=lambda x, scale: mp.log(x / scale**2) - (x / scale) ** 2 / 2,
        exact=exact.rayleigh,
        extreme=((1.0,), (1e154,), (3e307,)),
        outside=(0, -1),
        impossible=(NOT_POSITIVE,),
        rescale=lambda c, scale: (c * scale,),
    ),
    "inverse_gaussian": Model(
        typical=(2.0, 5.0),
        draw=lambda rng, size, mean, shape: mean * rng.wald(1, shape / mean, size),
        logpdf=lambda x, mean, shape: (
            normal_logpdf(x, mean, mean * mp.sqrt(x / shape)) + mp.log(mean / x)
        ),
        exact=exact.inverse_gaussian,
        extreme=((1, 1e-4), (3, 1e3), (1, 1e4), (1e8, 1e24), (1e-200, 1e-172), (1e307, 5e307)),
        outside=(0, -1),
        impossible=(NOT_POSITIVE, NOT_POSITIVE),
        rescale=lambda c, mean, shape: (c * mean, c * shape),
    ),
    "von_mises": Model(
        typical=(1.0, 3.0),
        draw=draw_angles,
        logpdf=lambda x, loc, k: k * mp.cos(x - loc) - mp.log(2 * mp.pi * mp.besseli(0, k)),
        exact=exact.von_mises,
        extreme=((3, 0.5), (-2, 20), (np.pi, 1e3), (-np.pi, 1e16), (2e6, 1e8), (1e-15, 1e32)),
        impossible=((), (-1.0,)),
        circular=True,
    ),
    "hypergeometric": Model(
        typical=(10_000_019, 3_000_017),
        draw=lambda rng, size, population, marked: rng.random(size) < marked / population,
        logpdf=None,
        joint=draws_in_order,
        exact=exact.hypergeometric,
        extreme=((2**53 - 1, 2**51 + 1), (1e12 + 1, 7e11)),
        outside=(-1, 2, 0.5),
        impossible=((0, -1, 10_000_000.5), (-1, 3_000_000.5)),
        irregular=("population", "marked"),
        needs=lambda method, known: "marked" in known if method == "chapman" else bool(known),
        discrete=True,
    ),
    "gumbel": Model(
        typical=(3.0, 2.0),
        draw=lambda rng, size, loc, scale: loc + scale * rng.gumbel(size=size),
        logpdf=gumbel_logpdf,
        exact=exact_extremes.gumbel,
        extreme=((0, 1), (-1e5, 1), (1e9, 0.01), (1e15, 1), (1e300, 1e290), (0, 1e307)),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, loc, scale: (c * loc, c * scale),
        location=("loc", "scale"),
        iterative=True,
        summary=False,
    ),
    "logistic": Model(
        typical=(3.0, 2.0),
        draw=lambda rng, size, loc, scale: loc + scale * rng.logistic(size=size),
        logpdf=logistic_logpdf,
        exact=exact_extremes.logistic,
        extreme=((0, 1), (-1e5, 1), (1e9, 0.01), (1e15, 1), (1e300, 1e290), (0, 1e307)),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, loc, scale: (c * loc, c * scale),
        location=("loc", "scale"),
        iterative=True,
        summary=False,
    ),
    "weibull": Model(
        typical=(0.9, 2.0),
        draw=lambda rng, size, shape, scale: scale * np.exp(-rng.gumbel(size=size) / shape),
        logpdf=of_logs(gumbel_logpdf),
        exact=exact_extremes.weibull,
        extreme=((0.03, 1), (1.7, 1), (12, 1e200), (200, 1e9), (1e7, 3), (1e13, 1e-9)),
        outside=(0, -0.0, -1),
        impossible=(NOT_POSITIVE, NOT_POSITIVE),
        rescale=lambda c, shape, scale: (shape, c * scale),
        iterative=True,
        iterative_moments=True,
        summary=False,
    ),
    "log_logistic": Model(
        typical=(2.25, 2.0),
        draw=lambda rng, size, shape, scale: scale * np.exp(-rng.logistic(size=size) / shape),
        logpdf=of_logs(logistic_logpdf),
        exact=exact_extremes.log_logistic,
        extreme=((0.05, 1), (1.2, 1), (200, 1e200), (1e7, 3), (1e13, 1e-9)),
        outside=(0, -0.0, -1),
        impossible=(NOT_POSITIVE, NOT_POSITIVE),
        rescale=lambda c, shape, scale: (shape, c * scale),
        iterative=True,
        iterative_moments=True,
        summary=False,
    ),
    "gev": Model(
        typical=(0.125, 3.0, 2.0),
        draw=lambda rng, size, shape, loc, scale: (
            loc + scale * stretched(rng.gumbel(size=size), shape)
        ),
        logpdf=exact_extremes.gev_logpdf,
        exact=exact_extremes.gev,
        signed=("shape",),
        local=True,
        extreme=((0, 0, 1), (-0.3, 1e5, 400), (1.25, 1e9, 1), (1e-9, 0, 1e306), (-0.7, 0, 1)),
        impossible=((), (), NOT_POSITIVE),
        rescale=lambda c, shape, loc, scale: (shape, c * loc, c * scale),
        location=("loc", "scale"),
        iterative=True,
        iterative_moments=True,
        summary=False,
    ),
    "generalized_pareto": Model(
        typical=(0.25, 2.0),
        draw=lambda rng, size, shape, scale: scale * stretched(rng.exponential(size=size), shape),
        logpdf=exact_extremes.generalized_pareto_logpdf,
        exact=exact_extremes.generalized_pareto,
        signed=("shape",),
        local=True,
        extreme=((0, 1), (-0.4, 1e-8), (1e-9, 1e306), (1.5, 1), (-0.9, 1)),
        outside=(-1, -5e-324),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, shape, scale: (shape, c * scale),
        iterative=True,
        summary=False,
    ),
    "laplace": Model(
        typical=(3.0, 2.0),
        draw=lambda rng, size, loc, scale: rng.laplace(loc, scale, size),
        logpdf=lambda x, loc, scale: -abs(x - loc) / scale - mp.log(2 * scale),
        exact=exact_symmetric.laplace,
        extreme=((0, 1), (1e9, 0.1), (1e15, 1), (1e300, 1e290), (0, 1e307)),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, loc, scale: (c * loc, c * scale),
        location=("loc", "scale"),
        irregular=("loc",),
        summary=False,
    ),
    "cauchy": Model(
        typical=(3.0, 2.0),
        draw=lambda rng, size, loc, scale: loc + scale * rng.standard_cauchy(size),
        logpdf=lambda x, loc, scale: -mp.log(mp.pi * scale * (1 + ((x - loc) / scale) ** 2)),
        exact=exact_symmetric.cauchy,
        extreme=((0, 1), (1e9, 0.1), (1e13, 1), (1e300, 1e290), (0, 1e305)),
        impossible=((), NOT_POSITIVE),
        rescale=lambda c, loc, scale: (c * loc, c * scale),
        location=("loc", "scale"),
        iterative=True,
        summary=False,
    ),
    "student_t": Model(
        typical=(2.5, 3.0, 2.0),
        draw=lambda rng, size, df, loc, scale: loc + scale * rng.standard_t(df, size),
        logpdf=exact_symmetric.student_logpdf,
        exact=exact_symmetric.student_t,
        extreme=((0.3, 0, 1), (1, 1e9, 0.1), (300, 0, 1), (1e12, 1e300, 1e290), (3, 0, 1e306)),
        impossible=(NOT_POSITIVE, (), NOT_POSITIVE),
        rescale=lambda c, df, loc, scale: (df, c * loc, c * scale),
        location=("loc", "scale"),
        iterative=True,
        local=True,
        summary=False,
    ),
}

# The typical parameters by name, with an urn small enough that its draws depend on each other.
TRUTHS = {
    name: dict(zip(fm.families[name].parameters, model.typical, strict=True))
    for name, model in MODELS.items()
} | {"hypergeometric": {"population": 600, "marked": 250}}
