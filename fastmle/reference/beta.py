"""Beta: Newton's method on the means of ln x and ln(1 - x)."""

import numpy as np
from scipy.special import digamma

from fastmle.reference._sample import Estimates, Known, Sample, Values, require
from fastmle.reference._solve import State, iterate, positive_root, trigamma


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "moments" or known:
        require((sample.x.min() > 0) & (sample.x.max() < 1), "between 0 and 1")
    if method == "moments":
        return _moments(sample, known)
    if "b" in known:
        return _one_shape(sample.mean_log(), known["b"]), known["b"]
    log_rest = sample.of(np.log1p(np.negative(sample.x, dtype=np.float64))).sum() / sample.n
    require(np.isfinite(log_rest), "between 0 and 1")
    if "a" in known:
        return known["a"], _one_shape(log_rest, known["a"])

    log_x = sample.one_each(sample.mean_log())
    left, right = np.exp(log_x), np.exp(log_rest)
    gap = sample.zero_if_constant(-np.expm1(log_rest) - left, noise=1e-10)
    start = 0.5 + left / (2 * gap), 0.5 + right / (2 * gap)
    a, b = iterate(_newton_step, start, (log_x, log_rest))
    return np.where(gap > 0, a, np.inf), np.where(gap > 0, b, np.inf)


def _moments(sample: Sample, known: Known) -> Estimates:
    if known:
        mean = sample.mean()
        odds = mean / (1 - mean)
        return (known["b"] * odds, known["b"]) if "b" in known else (known["a"], known["a"] / odds)
    mean, variance = sample.moments()
    total = mean * (1 - mean) / variance - 1
    return mean * total, (1 - mean) * total


def _one_shape(mean_log: Values, other: Values) -> Values:
    """The s with digamma(s) - digamma(s + other) = mean_log."""
    if (other == 1).all():
        return -1 / mean_log

    def score(s: Values, mean_log: Values, other: Values) -> tuple[Values, Values]:
        return mean_log + digamma(s + other) - digamma(s), trigamma(s + other) - trigamma(s)

    mean_log, other = np.broadcast_arrays(mean_log, other)
    return positive_root(score, 0.5 + other / np.expm1(-mean_log), mean_log, other)


def _newton_step(a: Values, b: Values, log_x: Values, log_rest: Values) -> tuple[State, Values]:
    both, shared = digamma(a + b), trigamma(a + b)
    score_a, score_b = log_x + both - digamma(a), log_rest + both - digamma(b)
    info_a, info_b = trigamma(a) - shared, trigamma(b) - shared
    determinant = info_a * info_b - shared * shared
    growth_a = (info_b * score_a + shared * score_b) / (determinant * a)
    growth_b = (info_a * score_b + shared * score_a) / (determinant * b)
    # A step is shortened so that neither shape falls below a quarter of itself.
    length = 0.75 / np.maximum(0.75, -np.minimum(growth_a, growth_b))
    moved = a * (1 + length * growth_a), b * (1 + length * growth_b)
    return moved, abs(growth_a) + abs(growth_b)
