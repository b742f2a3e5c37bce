"""The hand-written Numba peer of each estimator. See `loops` for the protocol."""

from math import atan2, cos, exp, floor, log, sin, sqrt

import numpy as np
from numpy import float64

from .loops import Loop, Pass, helper, larger, smaller

# Newton's error after a step is about the square of that step.
_LAST_STEP = 1e-6


def _add(total, unused, value, first):
    return total + value, unused


def _add_log(total, unused, value, first):
    return total + log(float64(value)), unused


def _add_powers(total, squares, value, first):
    gap = float64(value) - first
    return total + gap, squares + gap * gap


def _add_log_powers(total, squares, value, first):
    gap = log(float64(value) * (1 / float64(first)))
    return total + gap, squares + gap * gap


def _add_value_and_log(total, logs, value, first):
    return total + value, logs + log(float64(value))


def _add_both_logs(logs, rest, value, first):
    return logs + log(float64(value)), rest + log(1 - float64(value))


def _add_square(total, unused, value, first):
    return total + float64(value) ** 2, unused


def _add_value_and_reciprocal(total, reciprocals, value, first):
    return total + value, reciprocals + 1 / float64(value)


def _add_sine_and_cosine(sines, cosines, value, first):
    return sines + sin(float64(value)), cosines + cos(float64(value))


def _lower_and_add_log(low, logs, value, first):
    return smaller(low, value), logs + log(float64(value))


def _widen(low, high, value, first):
    return smaller(low, value), larger(high, value)


_HUGE = np.finfo(float64).max
_SUM = Pass(_add, merge=(np.add,), keeps_integers=True)
_POWERS = Pass(_add_powers)
_EXTREMES = Pass(_widen, (_HUGE, -_HUGE), (np.minimum, np.maximum))


@helper
def _polygammas(x):
    """Return digamma and trigamma, by their recurrence and then their asymptotic series."""
    di = tri = 0.0
    # Counted, because constant data can send a solver to a hugely negative shape.
    for _ in range(8):
        if x >= 8:
            break
        r = 1 / x
        di, tri, x = di - r, tri + r * r, x + 1
    r = 1 / x
    s = r * r
    di += log(x) - r / 2 - s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s / 132))))
    return di, tri + r + s * (0.5 + r * (1 / 6 - s * (1 / 30 - s * (1 / 42 - s / 30))))


def _mean(total, unused, n, first, known):
    return total / n, unused


def _binomial(total, unused, n, first, trials):
    return total / (n * trials), unused


def _geometric(total, unused, n, first, known):
    return n / total, unused


def _negative_binomial(total, unused, n, first, shape):
    return shape / (shape + total / n), unused


def _hypergeometric(total, unused, n, first, population):
    return min(population, floor(((population + 1) * total + 0.5) / n)), unused


@helper
def _moments(total, squares, n, first, known):
    gap = total / n
    return first + gap, squares / n - gap * gap


def _normal(total, squares, n, first, known):
    mean, variance = _moments(total, squares, n, first, known)
    return mean, sqrt(variance)


def _lognormal(total, squares, n, first, known):
    mean, variance = _moments(total, squares, n, log(float64(first)), known)
    return mean, sqrt(variance)


def _gamma(total, logs, n, first, known):
    mean = total / n
    gap = log(mean) - logs / n
    shape = (3 - gap + sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(20):
        di, tri = _polygammas(shape)
        change = (log(shape) - di - gap) / (1 - shape * tri)
        shape /= 1 + change
        if abs(change) < _LAST_STEP:
            break
    return shape, mean / shape


def _beta(logs, rest, n, first, known):
    logs, rest = logs / n, rest / n
    left, right = exp(logs), exp(rest)
    a, b = 0.5 + left / (2 * (1 - left - right)), 0.5 + right / (2 * (1 - left - right))
    for _ in range(50):
        (di_a, tri_a), (di_b, tri_b), (di, tri) = _polygammas(a), _polygammas(b), _polygammas(a + b)
        score_a, score_b = logs + di - di_a, rest + di - di_b
        determinant = tri_a * tri_b - tri * (tri_a + tri_b)
        step_a = ((tri_b - tri) * score_a + tri * score_b) / determinant
        step_b = ((tri_a - tri) * score_b + tri * score_a) / determinant
        a, b = max(a + step_a, a / 4), max(b + step_b, b / 4)
        if abs(step_a) < _LAST_STEP * a and abs(step_b) < _LAST_STEP * b:
            break
    return a, b


def _pareto(low, logs, n, first, known):
    return 1 / (logs / n - log(low)), low


def _uniform(low, high, n, first, known):
    return low, high - low


def _rayleigh(squares, unused, n, first, known):
    return sqrt(squares / (2 * n)), unused


def _inverse_gaussian(total, reciprocals, n, first, known):
    return total / n, n * total / (total * reciprocals - n * n)


@helper
def _bessel_ratio(kappa):
    """Return I1 / I0, by a continued fraction or by the asymptotic series."""
    if kappa > 200:
        r = 1 / kappa
        return 1 - r * (1 / 2 + r * (1 / 8 + r * (1 / 8 + r * (25 / 128 + r * 13 / 32))))
    top, bottom, r = 0.0, 1.0, 2 / kappa
    for k in range(min(int(5 + 5 * sqrt(abs(kappa))), 80), 0, -1):
        top, bottom = bottom, k * r * bottom + top
    return top / bottom


def _von_mises(sines, cosines, n, first, known):
    length = sqrt(sines * sines + cosines * cosines) / n
    kappa = length * (2 - length * length) / (1 - length * length)
    for _ in range(20):
        ratio = _bessel_ratio(kappa)
        step = (length - ratio) / (1 - ratio / kappa - ratio * ratio)
        kappa += step
        if abs(step) < _LAST_STEP * kappa:
            break
    return atan2(sines, cosines), kappa


def _unchanged(a, b, n, first, known):
    return a, b


def _after_known(found, n, known):
    return np.broadcast_to(known, found[0].shape), found[0]


def _all_moments(found, n, known):
    mean, variance = found
    second = mean * mean
    second += variance
    return np.broadcast_to(n, mean.shape), mean, variance, second


mean = Loop(_SUM, _mean)
mean_log = Loop(Pass(_add_log, merge=(np.add,)), _mean)
moments = Loop(_POWERS, _moments, _all_moments)
extremes = Loop(_EXTREMES, _unchanged)
binomial = Loop(_SUM, _binomial, _after_known)
geometric = Loop(_SUM, _geometric)
negative_binomial = Loop(_SUM, _negative_binomial, _after_known)
hypergeometric = Loop(_SUM, _hypergeometric, _after_known)
normal = Loop(_POWERS, _normal)
lognormal = Loop(Pass(_add_log_powers), _lognormal)
gamma = Loop(Pass(_add_value_and_log), _gamma)
beta = Loop(Pass(_add_both_logs), _beta)
pareto = Loop(Pass(_lower_and_add_log, (_HUGE, 0.0), (np.minimum, np.add)), _pareto)
uniform = Loop(_EXTREMES, _uniform)
rayleigh = Loop(Pass(_add_square, merge=(np.add,)), _rayleigh)
inverse_gaussian = Loop(Pass(_add_value_and_reciprocal), _inverse_gaussian)
von_mises = Loop(Pass(_add_sine_and_cosine), _von_mises)
