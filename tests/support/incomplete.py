"""Censored and truncated samples of any family, and their likelihood from its public functions."""

from typing import NamedTuple

import numpy as np

import fastmle as fm
from support.models import MODELS

ORDERED = [name for name in MODELS if name not in ("hypergeometric", "von_mises")]
KINDS = ["right", "left", "mixed", "truncated", "both"]


class Data(NamedTuple):
    lower: np.ndarray
    upper: np.ndarray
    low: float | np.ndarray = -np.inf
    high: float | np.ndarray = np.inf
    weights: float | np.ndarray = 1.0

    @property
    def x(self):
        return fm.Censored(self.lower, self.upper)

    @property
    def options(self):
        return {"truncated": (self.low, self.high), "weights": self.weights}

    def row(self, index):
        return Data(*[each[index] if np.ndim(each) == 2 else each for each in self])


def typical(name):
    return dict(zip(fm.families[name].parameters, MODELS[name].typical, strict=True))


def required(name):
    """The parameters that must be known."""
    return {"trials": typical(name)["trials"]} if name == "binomial" else {}


def draw(name, kind, size, seed=0, params=None):
    family, params, rng = fm.families[name], params or typical(name), np.random.default_rng(seed)

    def quantiles(low, high):
        return family.ppf(rng.uniform(low, high, size), **params)

    cut = kind in ("truncated", "both") and name != "bernoulli"
    x = quantiles(0.1, 0.97) if cut else quantiles(0, 1)
    ends = tuple(family.ppf([0.1, 0.97], **params)) if cut else (-np.inf, np.inf)
    lower, upper = x, x
    if kind in ("right", "mixed", "both"):
        limit = quantiles(0.4, 0.95)
        lower, upper = np.minimum(x, limit), np.where(x > limit, np.inf, x)
    if kind in ("left", "mixed"):
        limit = quantiles(0.05, 0.35)
        lower, upper = np.where(x < limit, -np.inf, lower), np.where(x < limit, limit, upper)
    if kind in ("mixed", "both"):
        first, second = np.sort([quantiles(0.15, 0.9), quantiles(0.15, 0.9)], axis=0)
        binned = (first <= x) & (x <= second)
        lower, upper = np.where(binned, first, lower), np.where(binned, second, upper)
    weights = rng.integers(0, 4, size) / 2 if kind in ("mixed", "both") else 1.0
    return Data(lower, upper, *ends, weights)


def loglik(name, data, params):
    """Along the last axis; parameters broadcast against the data."""
    family, step = fm.families[name], 1.0 * MODELS[name].discrete

    def probability(lower, upper):
        below = family.cdf(lower - step, **params)
        above = family.sf(lower - step, **params) - family.sf(upper, **params)
        return np.where(below < 0.5, family.cdf(upper, **params) - below, above)

    with np.errstate(all="ignore"):
        terms = family.logpdf(data.lower, **params)
        if (data.lower != data.upper).any():
            seen = probability(np.maximum(data.lower, data.low), np.minimum(data.upper, data.high))
            terms = np.where(data.lower == data.upper, terms, np.log(seen))
        if np.isfinite(data.low).any() or np.isfinite(data.high).any():
            terms = terms - np.log(probability(data.low, data.high))
        total = np.where(np.greater(data.weights, 0), terms * data.weights, 0).sum(axis=-1)
    return np.where(np.isfinite(total), total, -np.inf)
