"""The tails of the gamma and beta distributions, which are also those of the counts.

SciPy gives the centre. Its tails underflow, and for large shapes its series stop too early, so
those are the saddle-point density over a continued fraction that has no cancellation.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..core.functions import TINY, Array, fill
from ._special import log_binomial, log_poisson, special

# From this many standard deviations out, the fractions converge well within `_MOST_TERMS`.
_FAR = 4
_MOST_TERMS = 300
_LARGE_SHAPE = 50
# Beyond this SciPy's beta grows slow and then fails, and an expansion about the normal is exact.
_HUGE_SHAPE = 1e8


def _fraction(first: Array, term: Callable[[int], tuple[Array, Array]]) -> Array:
    """Return first + a1 / (b1 + a2 / (b2 + ...)) by Lentz's method, where term(n) is (an, bn)."""
    value, forward, backward = first, first, np.zeros_like(first)
    active = np.ones(first.shape, bool)
    for n in range(1, _MOST_TERMS):
        top, bottom = term(n)
        forward, backward = bottom + top / forward, 1 / (bottom + top * backward)
        value = np.where(active, value * (forward * backward), value)
        active &= np.abs(forward * backward - 1) > 4e-16
        if not active.any():
            break
    return value


def log_gamma_weight(x: Array, shape: Array, scale: Array) -> Array:
    """Return ln(x f(x)) for the gamma density f."""
    return np.log(shape) + log_poisson(shape, x, scale)


def log_gamma_tail(x: Array, shape: Array, scale: Array) -> Array:
    """Return the logarithm of the gamma's tail beyond an x that is far out on either side."""
    z = x / scale
    upper, distance = z > shape, np.abs(z - shape)
    unit = distance + 1

    def term(n: int) -> tuple[Array, Array]:
        top = np.where(upper, shape - n, z) / unit * (n / unit)
        return top, (distance + np.where(upper, 2 * n + 1, n)) / unit

    fraction = _fraction((distance + upper) / unit, term) * unit
    return np.where(z < np.inf, log_gamma_weight(x, shape, scale) - np.log(fraction), -np.inf)


def gamma_tail(x: Array, shape: Array, scale: Array, *, upper: bool) -> Array:
    """Return the gamma's probability above x, or below it."""
    z = x / scale
    far = (z < TINY) | (shape > _LARGE_SHAPE) & (np.abs(z - shape) > _FAR * np.sqrt(shape))
    log = fill(np.zeros_like(z), far, log_gamma_tail, x, shape, scale)
    out = np.where((z > shape) == upper, np.exp(log), -np.expm1(log))
    return fill(out, ~far, special.gammaincc if upper else special.gammainc, shape, z)


gamma_cdf = partial(gamma_tail, upper=False)
gamma_sf = partial(gamma_tail, upper=True)


def log_beta_weight(a: Array, b: Array, x: Array, y: Array) -> Array:
    """Return ln(x y f(x)) for the beta density f, where y is 1 - x."""
    fewer, more = np.minimum(a, b), np.maximum(a, b)
    weight: Array = log_binomial(a, b, x, y) + (np.log(fewer) - np.log1p(fewer / more))
    return weight


def log_beta_cdf(a: Array, b: Array, x: Array, y: Array) -> Array:
    """Return the logarithm of `beta_cdf` for an x that is far below the mean."""
    distance = a * y - b * x
    unit = np.abs(distance) + 1

    # The even part of the usual fraction, as DiDonato and Morris arrange it.
    def term(n: int) -> tuple[Array, Array]:
        width = a + (2 * n - 1)
        common = (b - n) * x / width * n / unit
        top = common * ((a + (n - 1)) / width) * ((a + b + (n - 1)) * x / unit)
        return top, common + (n + (a + n) / (width + 2) * (distance + 1 + n * (1 + y))) / unit

    fraction = _fraction(a / (a + 1) * (distance + 1) / unit, term) * unit
    log: Array = log_beta_weight(a, b, x, y) - np.log(fraction)
    return log


def _huge_beta_cdf(a: Array, b: Array, distance: Array) -> Array:
    """Return the centre of `beta_cdf` by Barndorff-Nielsen's r*, within min(a, b)^(-3/2)."""
    inverse = 1 / a + 1 / b
    score = -distance * np.sqrt(inverse)
    first, second = 1 / (a * np.sqrt(inverse)), 1 / (b * np.sqrt(inverse))
    # Twice the deviance is score^2 (1 + score bend).
    bend = sum(
        2 / (k + 2) * score ** (k - 1) * ((-first) ** k / (a * inverse) + second**k / (b * inverse))
        for k in range(1, 5)
    )
    excess = score * bend
    shift = bend / 2 * (1 - excess + 23 / 24 * excess * excess)
    cdf: Array = special.ndtr(score * np.sqrt(1 + excess) - shift)
    return cdf


def _not_whole(shape: Array) -> Array:
    """For whole shapes SciPy raises a rounded 1 - x to their power, which costs as many ulps."""
    return np.where((shape > 1000) & (shape % 1 == 0), np.nextafter(shape, np.inf), shape)


def _beta_by_complement(a: Array, b: Array, x: Array, y: Array) -> Array:
    """Return `beta_cdf` for x > y. SciPy's `betaincc` is ten times as slow, so it comes last."""
    mild = (y > 0.25) & (np.maximum(a, b) <= _LARGE_SHAPE)
    out = fill(np.empty_like(x), mild, special.betainc, a, b, x)
    fill(out, ~mild, lambda *own: 1 - special.betainc(*own), b, _not_whole(a), y)
    return fill(out, ~mild & (out < 0.05), special.betaincc, b, _not_whole(a), y)


def beta_cdf(a: Array, b: Array, x: Array, y: Array) -> Array:
    """Return the beta's probability below x, given y = 1 - x; for that above, swap both pairs."""
    distance = a * y - b * x
    large = np.maximum(a, b) > _LARGE_SHAPE
    far = large & (np.abs(distance) > _FAR * np.sqrt(1 + 1 / (1 / a + 1 / b)))
    far |= (np.minimum(x, y) < TINY) & ((distance > 0) == (x < y)) & (distance != 0)
    out = np.empty_like(x)
    fill(out, far & (distance > 0), lambda *own: np.exp(log_beta_cdf(*own)), a, b, x, y)
    fill(out, far & (distance < 0), lambda *own: -np.expm1(log_beta_cdf(*own)), b, a, y, x)
    huge = np.minimum(a, b) > _HUGE_SHAPE
    fill(out, ~far & huge, _huge_beta_cdf, a, b, distance)
    # Only the smaller of x and y has all its digits.
    fill(out, ~far & ~huge & (x <= y), special.betainc, a, _not_whole(b), x)
    fill(out, ~far & ~huge & (x > y), _beta_by_complement, a, b, x, y)
    # SciPy multiplies the shapes, which can underflow; all that is left then is the two ends.
    return np.where(a + b < 1e-100, b / (a + b), out)


def beta_guess(q: Array, a: Array, b: Array) -> Array:
    """Return a value near the beta's quantile."""
    return fill(1 / (1 + b / a), np.minimum(a, b) <= _HUGE_SHAPE, special.betaincinv, a, b, q)


def skewed_guess(q: Array, mean: Array, variance: Array, third_over_second: Array) -> Array:
    """Return the Cornish-Fisher quantile of a count, from its first three cumulants."""
    z = special.ndtri(q)
    guess: Array = np.rint(mean + np.sqrt(variance) * z + third_over_second * (z * z - 1) / 6)
    return guess
