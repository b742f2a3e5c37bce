"""Every estimator as the textbook writes it, in enough digits that cancellation does not matter.

An estimator takes `(sample, method, **known)` and returns all the parameters in order: a limit
where the estimate lies on the edge of the parameter set, NaN where there is none.
"""

from collections import Counter
from fractions import Fraction
from functools import cached_property

import mpmath as mp
import numpy as np

NONE = (mp.nan, mp.nan)


class Sample:
    def __init__(self, x, weights=None):
        tally = Counter()
        x = np.asarray(x, float)
        weights = np.ones(x.shape) if weights is None else np.asarray(weights, float)
        for value, weight in zip(x.tolist(), weights.tolist(), strict=True):
            if weight > 0:
                tally[value] += Fraction(weight)
        self.pairs = [(mp.mpf(v), mp.mpf(w.numerator) / w.denominator) for v, w in tally.items()]
        self.n = self.sum(lambda x: 1)
        self.min, self.max = mp.mpf(min(tally)), mp.mpf(max(tally))
        self.constant = self.min == self.max

    def sum(self, f):
        return mp.fsum(weight * f(value) for value, weight in self.pairs)

    def average(self, f):
        return f(self.min) if self.constant else self.sum(f) / self.n

    @cached_property
    def mean(self):
        return self.average(lambda x: x)

    @cached_property
    def variance(self):
        return self.average(lambda x: (x - self.mean) ** 2)

    @cached_property
    def mean_log(self):
        return self.average(mp.log)


def over(top, bottom):
    return top / bottom if bottom else mp.inf


def root(f, start):
    """The t > 0 at which f turns from positive to negative."""
    low = high = mp.log(start)
    at_low = at_high = f(start)
    stride = mp.mpf(1) / 4
    while at_low <= 0 or at_high > 0:
        if at_low <= 0:
            high, at_high = low, at_low
            low -= stride
            at_low = f(mp.exp(low))
        else:
            low, at_low = high, at_high
            high += stride
            at_high = f(mp.exp(high))
        stride *= 2
    # False position, halving the end that is kept (the Illinois rule).
    while abs(high - low) > 1e-25 and at_high:
        middle = high - at_high * (high - low) / (at_high - at_low)
        at_middle = f(mp.exp(middle))
        low, at_low = (high, at_high) if at_middle * at_high < 0 else (low, at_low / 2)
        high, at_high = middle, at_middle
    return mp.exp(high)


def mean_only(s, method):
    return (s.mean,)


def binomial(s, method, trials):
    return trials, s.mean / trials


def geometric(s, method):
    return (1 / s.mean,)


def poisson(s, method):
    if method == "variance":
        return (s.variance * s.n / (s.n - 1) if s.n > 1 else mp.nan,)
    return (s.mean,)


def negative_binomial(s, method, shape=None, p=None):
    def rise(k):
        return s.average(lambda x: mp.digamma(x + k)) - mp.digamma(k)

    if shape is not None:
        return shape, shape / (shape + s.mean)
    if p is not None:
        shape = s.mean * p / (1 - p)
        return root(lambda k: rise(k) + mp.log(p), shape) if method == "mle" and shape else shape, p
    excess = s.variance - s.mean
    if abs(excess) <= 1e6 * mp.eps * s.mean:
        return mp.inf, 1
    if excess < 0:
        return (mp.inf, 1) if method == "mle" else NONE
    shape = s.mean**2 / excess
    if method == "mle":
        shape = root(lambda k: k * (rise(k) - mp.log1p(s.mean / k)), shape)
    return shape, shape / (shape + s.mean)


def normal(s, method, loc=None, scale=None):
    if scale is not None:
        return s.mean, scale
    if loc is not None:
        return loc, mp.sqrt(s.variance + (s.mean - loc) ** 2)
    if method == "bessel":
        return (s.mean, mp.sqrt(s.variance * s.n / (s.n - 1))) if s.n > 1 else NONE
    return s.mean, mp.sqrt(s.variance)


def lognormal(s, method, mu=None, sigma=None):
    if method == "mle":
        mu = s.mean_log if mu is None else mu
        return mu, sigma or mp.sqrt(s.average(lambda x: (mp.log(x) - mu) ** 2))
    if mu is not None:
        return (mu, mp.sqrt(2 * (mp.log(s.mean) - mu))) if mp.log(s.mean) >= mu else NONE
    sigma = sigma or mp.sqrt(mp.log1p(s.variance / s.mean**2))
    return mp.log(s.mean) - sigma**2 / 2, sigma


def gamma(s, method, shape=None, scale=None):
    if scale is not None:
        if method == "moments":
            return s.mean / scale, scale
        level = s.mean_log - mp.log(scale)
        start = mp.exp(level) + 0.5 if level > -2 else -1 / level
        return root(lambda k: level - mp.digamma(k), start), scale
    if shape is None:
        if s.constant:
            return mp.inf, 0
        shape = s.mean**2 / s.variance
        if method == "mle":
            gap = mp.log(s.mean) - s.mean_log
            shape = root(lambda k: mp.log(k) - mp.digamma(k) - gap, 1 / (2 * gap))
    return shape, s.mean / shape


def beta(s, method, a=None, b=None):
    if a is None and b is None and s.constant:
        return mp.inf, mp.inf
    odds = s.mean / (1 - s.mean)
    if method == "moments":
        if a is None and b is None:
            b = (1 - s.mean) * (s.mean * (1 - s.mean) / s.variance - 1)
        return a or b * odds, b or a / odds

    psi, log_x, log_rest = mp.digamma, s.mean_log, s.average(lambda x: mp.log1p(-x))
    if b is not None:
        return root(lambda a: log_x + psi(a + b) - psi(a), 0.5 + b / mp.expm1(-log_x)), b
    if a is not None:
        return a, root(lambda b: log_rest + psi(a + b) - psi(b), 0.5 + a / mp.expm1(-log_rest))

    def slope(t):
        return mp.diff(psi, t, h=t * mp.mpf(10) ** (-mp.mp.dps // 3))

    gap = 1 - mp.exp(log_x) - mp.exp(log_rest)
    a, b = 0.5 + mp.exp(log_x) / (2 * gap), 0.5 + mp.exp(log_rest) / (2 * gap)
    for _ in range(500):
        both, shared = psi(a + b), slope(a + b)
        score_a, score_b = log_x + both - psi(a), log_rest + both - psi(b)
        info_a, info_b = slope(a) - shared, slope(b) - shared
        determinant = info_a * info_b - shared**2
        grow_a = (info_b * score_a + shared * score_b) / determinant / a
        grow_b = (info_a * score_b + shared * score_a) / determinant / b
        length = 0.75 / max(0.75, -grow_a, -grow_b)
        a, b = a * (1 + length * grow_a), b * (1 + length * grow_b)
        if abs(grow_a) + abs(grow_b) < 1e-15:
            return a, b
    raise ArithmeticError("the exact beta estimate did not converge")


def pareto(s, method, shape=None, scale=None):
    n = s.n
    if method == "moments":
        if scale is not None:
            return over(s.mean, s.mean - scale), scale
        shape = shape or 1 + mp.sqrt(1 + over(s.mean**2, s.variance))
        estimate = shape, s.mean * (1 - 1 / shape)
    elif shape is not None:
        estimate = shape, s.min * (1 if method == "mle" else 1 - 1 / (n * shape))
    else:
        bound = scale or s.min
        shape = over(1, s.average(lambda x: mp.log(x / bound)))
        if method == "mle":
            return shape, bound
        if n <= (1 if scale else 2):
            return NONE
        if scale is not None:
            return shape * (n - 1) / n, scale
        estimate = shape * (n - 2) / n, s.min * (1 - 1 / ((n - 1) * shape))
    return estimate if estimate[1] > 0 else NONE


def uniform(s, method, loc=None, scale=None):
    n, width = s.n, s.max - s.min
    if scale is not None:
        return (s.mean if method == "moments" else (s.min + s.max) / 2) - scale / 2, scale
    if loc is not None:
        return loc, {
            "mle": s.max - loc,
            "moments": 2 * (s.mean - loc),
            "unbiased": (s.max - loc) * (n + 1) / n,
            "minimum": (s.min - loc) * (n + 1),
        }[method]
    if method == "moments":
        half = mp.sqrt(3 * s.variance)
        return s.mean - half, 2 * half
    if method == "unbiased":
        return (s.min - width / (n - 1), width * (n + 1) / (n - 1)) if n > 1 else NONE
    return s.min, width


def rayleigh(s, method):
    if method == "moments":
        return (s.mean / mp.sqrt(mp.pi / 2),)
    return (mp.sqrt(s.average(lambda x: x * x) / 2),)


def inverse_gaussian(s, method, mean=None, shape=None):
    mean = mean or s.mean
    if shape is not None:
        return mean, shape
    if method == "moments":
        return mean, over(mean**3, s.average(lambda x: (x - mean) ** 2))
    return mean, over(mean**2, s.average(lambda x: (x - mean) ** 2 / x))


def von_mises(s, method, loc=None, kappa=None):
    if loc is None:
        loc = mp.atan2(s.average(mp.sin), s.average(mp.cos))
        if s.constant and kappa is None:
            return loc, mp.inf
    if kappa is not None:
        return loc, kappa
    cosine = s.average(lambda x: mp.cos(x - loc))
    if not 0 < cosine < 1:
        return loc, mp.inf if cosine > 0 else 0
    start = cosine * (2 - cosine**2) / (1 - cosine**2)
    return loc, root(lambda k: (cosine - mp.besseli(1, k) / mp.besseli(0, k)) / (1 - cosine), start)


def hypergeometric(s, method, population=None, marked=None):
    n, hits = int(s.n), int(s.sum(lambda x: x))
    if marked is None:
        size = int(population)
        return size, size * hits // n if method == "moments" else min(size, (size + 1) * hits // n)
    if method == "chapman":
        return (marked + 1) * (n + 1) / (hits + 1) - 1, marked
    if method == "moments" or hits == 0:
        return over(marked * n, hits), marked
    return int(marked) * n // hits, marked
