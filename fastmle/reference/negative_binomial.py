"""Negative binomial: one root in the shape, which exists only for overdispersed data."""

import math

import numpy as np
from scipy.special import digamma

from fastmle.reference._sample import Estimates, Known, Sample, Values
from fastmle.reference._solve import positive_root, trigamma


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    sample.require_counts()
    mean = sample.one_each(sample.mean())
    if "shape" in known:
        return known["shape"], known["shape"] / (known["shape"] + mean)
    if "p" in known:
        p = sample.one_each(known["p"])
        shape = mean * p / (1 - p)
        if method == "mle":
            root = _shape(sample, np.where(mean > 0, shape, np.nan), mean, p)
            shape = np.where(mean > 0, root, 0.0)
        return shape, p

    excess = _overdispersion(sample, mean)
    shape = np.where(excess > 0, mean * mean / excess, np.nan)
    if method == "mle":
        shape = _shape(sample, shape, mean)
    poisson = excess <= 0 if method == "mle" else excess == 0
    return np.where(poisson, np.inf, shape), np.where(poisson, 1.0, shape / (shape + mean))


def _overdispersion(sample: Sample, mean: Values) -> Values:
    """Variance minus mean, from sums of whole numbers so that a tie is exactly zero."""
    n, total, centre = sample.n, sample.sum(), np.rint(mean)
    return (n * sample.sum_of_squares(centre) - (total - n * centre) ** 2 - n * total) / n / n


def _shape(sample: Sample, start: Values, mean: Values, p: Values | None = None) -> Values:
    """The k at which the mean of digamma(x + k) - digamma(k) equals -ln p."""
    x = np.broadcast_to(sample.x, (*sample.shape, sample.x.shape[-1]))
    weights = 1.0 if sample.weights is None else sample.weights
    shares = np.broadcast_to(weights / np.asarray(sample.n)[..., None], x.shape)
    top = int(sample.x.max())
    # A digamma and its slope cost about as much as sixteen terms of the sum they stand for.
    tabulate = top <= 16 * x.shape[-1]

    def score(k: Values, level: Values, *rows: Values) -> tuple[Values, Values]:
        rise, slope = _rise_by_tails(k, *rows) if tabulate else _rise_by_values(k, *rows)
        # Newton's steps for each equation times what makes it nearly linear: k, k (k + M)².
        if p is not None:
            return rise + level, slope + (rise + level) / k
        value, slope = rise - np.log1p(level / k), slope + level / (k * (k + level))
        return value, slope + value * (1 / k + 2 / (k + level))

    rows = (_tails(x, shares, top),) if tabulate else (x, shares)
    return positive_root(score, start, mean if p is None else np.log(p), *rows)


def _tails(x: Values, shares: Values, top: int) -> Values:
    """The share of each sample that lies above 0, 1, ..., top - 1."""
    batch = x.shape[:-1]
    cells = math.prod(batch) * (top + 1)
    index = x.astype(np.intp, copy=False) + np.arange(0, cells, top + 1).reshape(*batch, 1)
    histogram = np.bincount(index.ravel(), shares.ravel(), cells).reshape(*batch, top + 1)
    return np.ascontiguousarray(histogram[..., :0:-1].cumsum(-1)[..., ::-1])


def _rise_by_tails(k: Values, tails: Values) -> tuple[Values, Values]:
    # digamma(x + k) - digamma(k) is the sum of 1 / (k + j) over j < x.
    terms = k[..., None] + np.arange(tails.shape[-1], dtype=np.float64)
    np.reciprocal(terms, out=terms)
    return np.einsum("...j,...j", tails, terms), -np.einsum("...j,...j,...j", tails, terms, terms)


def _rise_by_values(k: Values, x: Values, shares: Values) -> tuple[Values, Values]:
    shifted = np.add(x, k[..., None], dtype=np.float64)
    rise = np.einsum("...i,...i", shares, digamma(shifted)) - digamma(k)
    return rise, np.einsum("...i,...i", shares, trigamma(shifted)) - trigamma(k)
