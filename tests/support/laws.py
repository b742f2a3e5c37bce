"""The tails of each family in mpmath. A new family adds one `Law` to `LAWS`."""

from collections.abc import Callable
from typing import NamedTuple

import mpmath as mp

from support.exact_extremes import reduced


class Law(NamedTuple):
    tails: Callable  # (x, *parameters) -> (cdf, sf), for an x inside the support
    cases: list  # tuples of parameters
    far: tuple = ()  # more values, such as those where a tail underflows
    logpdf: Callable | None = None  # if the family's `Model` has none


def tails_by_quadrature(log_density, x, low, high):
    """Integrate a bell-shaped density from x away from its peak, in steps of its local width."""
    slope = mp.diff(log_density, x, h=min(x - low, high - x) * mp.mpf(10) ** -20)
    bend = mp.diff(log_density, x, 2, h=min(x - low, high - x) * mp.mpf(10) ** -15)
    step = mp.sign(-slope) / (abs(slope) + mp.sqrt(abs(bend)))
    room = ((low if step < 0 else high) - x) / step
    knots = sorted({min(t, room) for t in (0, 4, 16, 48)})
    top = log_density(x)

    def integrand(t):
        with mp.workdps(60):
            return mp.exp(log_density(x + step * t) - top)

    with mp.workdps(17):
        area = mp.quad(integrand, knots, method="gauss-legendre")
    tail = area * abs(step) * mp.exp(top)
    return (tail, 1 - tail) if step < 0 else (1 - tail, tail)


def gamma_tails(x, shape, scale):
    if shape > 1000:
        constant = mp.loggamma(shape)
        return tails_by_quadrature(
            lambda z: (shape - 1) * mp.log(z) - z - constant, x / scale, 0, mp.inf
        )
    upper = mp.gammainc(shape, x / scale, regularized=True)
    return 1 - upper if upper < 0.5 else mp.gammainc(shape, 0, x / scale, regularized=True), upper


def log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def beta_tails(x, a, b):
    if x > 0.5:
        return beta_tails(1 - x, b, a)[::-1]
    constant = log_beta(a, b)
    if min(a, b) > 1000 or (a + b) * x > a + 200:
        return tails_by_quadrature(
            lambda t: (a - 1) * mp.log(t) + (b - 1) * mp.log1p(-t) - constant, x, 0, 1
        )
    with mp.workdps(200):
        weight = mp.exp(a * mp.log(x) + b * mp.log1p(-x) - log_beta(a, b)) / a
        lower = weight * mp.hyp2f1(a + b, 1, a + 1, x)
        return lower, 1 - lower


def normal_tails(z):
    return mp.ncdf(z), mp.ncdf(-z)


def mirrored(z, tail):
    """The tails of a symmetric law from the smaller one."""
    return (tail, 1 - tail) if z < 0 else (1 - tail, tail)


def student_tails(z, df):
    if not z:
        return mirrored(z, mp.mpf(0.5))
    if z * z < df:
        return mirrored(z, beta_tails(z * z / (df + z * z), mp.mpf(0.5), df / 2)[1] / 2)
    return mirrored(z, beta_tails(df / (df + z * z), df / 2, mp.mpf(0.5))[0] / 2)


def hazard_tails(hazard):
    """The tails from the cumulative hazard."""
    return -mp.expm1(-hazard), mp.exp(-hazard)


def inverse_gaussian_tails(x, mean, shape):
    with mp.workdps(400):
        near, far = (mp.sqrt(shape / x) * (x / mean + sign) for sign in (-1, 1))
        mirrored = mp.exp(2 * shape / mean) * mp.ncdf(-far)
        return mp.ncdf(near) + mirrored, mp.ncdf(-near) - mirrored


def von_mises_tails(x, loc, kappa):
    turn = x - loc - 2 * mp.pi * mp.nint((x - loc) / (2 * mp.pi))
    start = abs(turn)
    step = 1 / (1 + kappa * mp.sin(start) + mp.sqrt(kappa))
    knots = sorted({min(t, (mp.pi - start) / step) for t in (0, 4, 16, 64)})
    with mp.workdps(20):
        area = mp.quad(
            lambda t: mp.exp(-2 * kappa * mp.sin(step * t / 2) * mp.sin(start + step * t / 2)),
            knots,
        )
    tail = area * step * mp.exp(kappa * mp.cos(start)) / (2 * mp.pi * mp.besseli(0, kappa))
    return (tail, 1 - tail) if turn < 0 else (1 - tail, tail)


def logistic_tails(z):
    return 1 / (1 + mp.exp(-z)), 1 / (1 + mp.exp(z))


LAWS = {
    "bernoulli": Law(
        lambda x, p: (1 - p, p),
        [(0.3,), (1e-300,), (1 - 2**-53,)],
    ),
    "binomial": Law(
        lambda x, n, p: beta_tails(p, x + 1, n - x)[::-1],
        [
            (10, 0.3),
            (900, 0.99),
            (40, 1e-20),
            (1e12, 1e-11),
            (1e7, 0.5),
            (1e15, 0.3),
            (9e15, 0.27),
            (5e8, 5e-8),
        ],
        (0, 39),
    ),
    "geometric": Law(
        lambda x, p: hazard_tails(-x * mp.log1p(-p)),
        [(0.25,), (1e-12,), (1e-200,), (1 - 1e-12,)],
        (1, 1e18),
    ),
    "negative_binomial": Law(
        lambda x, k, p: beta_tails(p, k, x + 1),
        [(3.5, 0.4), (0.01, 1e-6), (1e10, 1 - 1e-9), (1e12, 0.2), (200, 1e-4), (1e25, 1 - 1e-9)],
        (0, 1e10),
    ),
    "poisson": Law(
        lambda x, rate: gamma_tails(rate, x + 1, 1)[::-1],
        [(3.5,), (1e-200,), (80,), (1e7,), (1e15,)],
        (0, 5, 1e16),
    ),
    "hypergeometric": Law(
        lambda x, size, marked: (1 - marked / size, marked / size),
        [(10, 3), (1e15, 1), (1e15, 1e15 - 1)],
        logpdf=lambda x, size, marked: mp.log((marked if x else size - marked) / size),
    ),
    "normal": Law(
        lambda x, loc, scale: normal_tails((x - loc) / scale),
        [(1, 2), (1e9, 1e-3), (-1e300, 1e299)],
        (-1e6, 1e12),
    ),
    "lognormal": Law(
        lambda x, mu, sigma: normal_tails((mp.log(x) - mu) / sigma),
        [(1, 0.5), (20, 1e-9), (-300, 10)],
        (1e-320, 1e300),
    ),
    "exponential": Law(
        lambda x, scale: hazard_tails(x / scale),
        [(2,), (1e-290,), (1e300,)],
        (1e-300, 1e6),
    ),
    "gamma": Law(
        gamma_tails,
        [
            (2.5, 3),
            (1e-18, 2),
            (0.1, 1),
            (1e-3, 1e200),
            (51, 1e-200),
            (1000, 1),
            (1001, 1),
            (1e8, 0.1),
            (1e18, 3),
        ],
        (5e-324, 1e-300, 1, 1e20),
    ),
    "beta": Law(
        beta_tails,
        [
            (2, 5),
            (0.01, 0.02),
            (1e-120, 2e-120),
            (1e-18, 52),
            (0.05, 0.9),
            (45, 30),
            (1000, 1e4),
            (1001, 1200),
            (300, 0.5),
            (3, 1e12),
            (9e7, 5e8),
            (1.1e8, 5e10),
            (1e16, 3e16),
        ],
        (5e-324, 1e-300, 0.5, 1 - 2**-53),
    ),
    "pareto": Law(
        lambda x, shape, scale: hazard_tails(shape * mp.log(x / scale)),
        [(3, 2), (0.01, 1e-300), (1e12, 7)],
        (1e300,),
    ),
    "rayleigh": Law(
        lambda x, scale: hazard_tails((x / scale) ** 2 / 2), [(2,), (1e300,)], (1e-300, 1e100)
    ),
    "inverse_gaussian": Law(
        inverse_gaussian_tails,
        [(2, 5), (1, 0.2), (1, 0.02), (1, 1e-12), (3, 1e4), (1e-100, 1e-82), (1e200, 1)],
        (1e-6, 1e4, 1e30),
    ),
    "von_mises": Law(
        von_mises_tails,
        [(0, 0), (1, 1e-3), (1, 3), (-3, 19), (0, 25), (0.5, 400), (2, 1e6), (0, 1e20)],
        (-3, 0.001, 3),
    ),
    "uniform": Law(
        lambda x, loc, scale: ((x - loc) / scale, (loc + scale - x) / scale),
        [(1, 2), (-1, 1), (0, 1e300), (0.1, 0.7)],
        (-1e-30, 1e-300),
    ),
    "gumbel": Law(
        lambda x, loc, scale: hazard_tails(mp.exp((loc - x) / scale))[::-1],
        [(1, 2), (-1e9, 1e-3), (-1e300, 1e299)],
        (-20, 1e12),
    ),
    "logistic": Law(
        lambda x, loc, scale: logistic_tails((x - loc) / scale),
        [(1, 2), (1e9, 1e-3), (-1e300, 1e299)],
        (-1e6, 1e12),
    ),
    "weibull": Law(
        lambda x, shape, scale: hazard_tails((x / scale) ** shape),
        [(1.7, 3), (0.03, 1e-100), (200, 1e9)],
        (1e-300, 2e9),
    ),
    "log_logistic": Law(
        lambda x, shape, scale: logistic_tails(shape * mp.log(x / scale)),
        [(3.5, 2), (0.05, 1e-100), (1e9, 7)],
        (1e-300, 1e300),
    ),
    "gev": Law(
        lambda x, shape, loc, scale: hazard_tails(mp.exp(-reduced((x - loc) / scale, shape)))[::-1],
        [(0.25, 0, 2), (0, 1, 2), (1e-12, 1e5, 3), (-0.25, 0, 0.5), (2, 0, 1)],
        (1e12,),
    ),
    "generalized_pareto": Law(
        lambda x, shape, scale: hazard_tails(reduced(x / scale, shape)),
        [(0.3, 2), (0, 1e-200), (-1e-12, 3), (-0.25, 0.5), (4, 1e100)],
        (1e-300, 1e12),
    ),
    "laplace": Law(
        lambda x, loc, scale: mirrored(x - loc, mp.exp(-abs(x - loc) / scale) / 2),
        [(1, 2), (1e9, 1e-3), (-1e300, 1e299)],
        (-1e6, 1e12),
    ),
    "cauchy": Law(
        lambda x, loc, scale: mirrored(x - loc, mp.atan2(scale, abs(x - loc)) / mp.pi),
        [(1, 2), (1e9, 1e-3), (0, 1e-200)],
        (-1e100, 1e12),
    ),
    "student_t": Law(
        lambda x, df, loc, scale: student_tails((x - loc) / scale, df),
        [(2.5, 1, 2), (0.2, 0, 1), (1, 1e9, 1e-3), (80, 0, 1), (1e9, 0, 1e200)],
        (-1e290, 1e12),
    ),
}
