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


def best_nearby(name, data, fit, given, tries=60):
    """The highest log-likelihood among random points of the parameter set, near and far."""
    family, rng = fm.families[name], np.random.default_rng(0)
    shape = (tries, *np.shape(fit.loglik), 1)
    reach = np.logspace(-4, 0, tries).reshape(-1, *[1] * (len(shape) - 1))
    points = {}
    for (key, domain), value in zip(family.domains.items(), fit.params, strict=True):
        usual, allowed = typical(name)[key], given.get(key, fm.Between(-np.inf, np.inf))
        if isinstance(allowed, fm.OneOf):
            points[key] = rng.choice(allowed.values, shape)
        elif isinstance(allowed, fm.Between):
            centre = np.where(np.isfinite(value) & (value != 0), value, usual)[..., None]
            step = reach * rng.normal(size=shape) * (rng.random(shape) < 0.8)
            point = centre + step if domain.low < 0 else centre * np.exp(step)
            low = -0.9 if key == "shape" and domain.low < 0 else domain.least
            high = min(allowed.high, 1 - 1e-9 if key == "p" else domain.greatest)
            points[key] = np.clip(point, max(allowed.low, low), high)
        else:
            points[key] = np.full(shape, allowed)
    return loglik(name, data, points).max(axis=0)


def check_maximum(name, data, fit, given):
    """Assert that the estimates are in the parameter set, as likely as they say, and unbeaten."""
    assert np.all(fit.status < fm.Status.NO_MLE)
    for key, allowed in given.items():
        value = getattr(fit.params, key)
        if isinstance(allowed, fm.Between):
            assert np.all((allowed.low <= value) & (value <= allowed.high))
            assert np.all(fit.status[np.isin(value, [allowed.low, allowed.high])] == 2)
        else:
            assert np.isin(value, getattr(allowed, "values", allowed)).all()
    domains = fit.family.domains.values()
    inside = np.all([d.contains(p) for d, p in zip(domains, fit.params, strict=True)], axis=0)
    params = {key: value[inside, None] for key, value in fit.params._asdict().items()}
    own = loglik(name, data.row(inside), params)
    np.testing.assert_allclose(fit.loglik[inside], own, rtol=1e-9, atol=1e-9)
    assert np.all(best_nearby(name, data, fit, given) <= fit.loglik + 1e-8)
