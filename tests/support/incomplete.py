"""Censored and truncated designs, and their likelihood from first principles."""

import mpmath as mp
import numpy as np

import fastmle as fm

TRUTH = {
    "exponential": {"scale": 1.5},
    "weibull": {"shape": 1.7, "scale": 1.5},
    "gumbel": {"loc": 1.0, "scale": 0.6},
    "normal": {"loc": 1.2, "scale": 0.8},
    "lognormal": {"mu": 0.2, "sigma": 0.6},
    "logistic": {"loc": 1.2, "scale": 0.5},
    "log_logistic": {"shape": 3.0, "scale": 1.3},
}
CENSORING = ("none", "right", "left", "binned", "status", "mixed")
TRUNCATION = ("none", "below", "above", "both", "entry")

# (density, cdf, survival) of each standard distribution.
_NORMAL = (mp.npdf, mp.ncdf, lambda z: mp.ncdf(-z))
_LOGISTIC = (lambda z: mp.sech(z / 2) ** 2 / 4, mp.sigmoid, lambda z: mp.sigmoid(-z))
_LEAST = (
    lambda z: mp.exp(z - mp.exp(z)),
    lambda z: -mp.expm1(-mp.exp(z)),
    lambda z: mp.exp(-mp.exp(z)),
)
_GUMBEL = (lambda z: _LEAST[0](-z), lambda z: _LEAST[2](-z), lambda z: _LEAST[1](-z))
# The standard, whether it is of logarithms, the location and the scale.
_FORMS = {
    "exponential": lambda scale: (_LEAST, True, mp.log(scale), 1),
    "weibull": lambda shape, scale: (_LEAST, True, mp.log(scale), 1 / shape),
    "gumbel": lambda loc, scale: (_GUMBEL, False, loc, scale),
    "normal": lambda loc, scale: (_NORMAL, False, loc, scale),
    "lognormal": lambda mu, sigma: (_NORMAL, True, mu, sigma),
    "logistic": lambda loc, scale: (_LOGISTIC, False, loc, scale),
    "log_logistic": lambda shape, scale: (_LOGISTIC, True, mp.log(scale), 1 / shape),
}


def draw(name, shape, censoring, truncation="none", seed=0):
    """Return `Censored` data and the value of `truncated` for it."""
    rng, family, truth = np.random.default_rng(seed), fm.families[name], TRUTH[name]
    first = {"below": 0.1, "both": 0.02, "entry": rng.uniform(0, 0.3, shape)}.get(truncation, 0)
    last = {"above": 0.9, "both": 0.98}.get(truncation, 1)
    x = family.ppf(first + (last - first) * rng.random(shape), **truth)
    time = family.ppf(first + (last - first) * rng.uniform(0.1, 0.9, shape), **truth)
    ends = None
    if truncation != "none":
        ends = family.ppf(first, **truth), family.ppf(last, **truth)
    if censoring == "right":
        return fm.Censored.right(np.minimum(x, time), x > time), ends
    if censoring == "left":
        return fm.Censored.left(np.maximum(x, time), x < time), ends
    kind, width = rng.integers(0, 4, shape), np.exp(rng.uniform(-20, 1, shape))
    lower, upper = {
        "none": (x, x),
        "binned": (np.floor(2 * x) / 2, np.floor(2 * x) / 2 + 0.5),
        "status": (np.where(x > time, time, -np.inf), np.where(x > time, np.inf, time)),
        "mixed": (
            np.choose(kind, [x, -np.inf, x - 0.3, x - width]),
            np.choose(kind, [x, x + 0.3, np.inf, x + width]),
        ),
    }[censoring]
    return fm.Censored(lower, upper), ends


def exact_loglik(name, params, data, truncated=None, weights=1):
    """Return the log-likelihood of one sample at mpmath's precision."""
    (density, cdf, sf), logs, loc, scale = _FORMS[name](*map(mp.mpf, params))

    def z(x):
        return ((mp.log(max(x, 0)) if logs else mp.mpf(x)) - loc) / scale

    def mass(lower, upper):
        a, b = z(lower), z(upper)
        if a > 0:
            return sf(a) - (0 if b == mp.inf else sf(b))
        return (1 if b == mp.inf else cdf(b)) - (0 if a == -mp.inf else cdf(a))

    columns = np.broadcast_arrays(data.lower, data.upper, *truncated or (-np.inf, np.inf), weights)
    total, chances = 0, {}
    for lower, upper, low, high, weight in np.transpose(columns).tolist():
        if lower == upper:
            seen = density(z(lower)) / scale / (lower if logs else 1)
        else:
            seen = mass(max(lower, low), min(upper, high))
        if (low, high) not in chances:
            chances[low, high] = mass(low, high)
        total += weight * mp.log(seen / chances[low, high])
    return total


def assert_is_maximum(fit, data, truncated=None, weights=1, rtol=1e-9):
    """The log-likelihood is right, and no free parameter is further than `rtol` from its best."""
    name, params = fit.family.name, fit.params._asdict()
    assert fit.status == fm.Status.OK
    with mp.workdps(50):

        def loglik(**moved):
            return exact_loglik(name, (params | moved).values(), data, truncated, weights)

        peak = loglik()
        assert abs(fit.loglik - peak) <= 1e-11 * max(abs(peak), 1)
        for free in fit.estimated:
            unit = max(abs(params[free]), params.get("scale" if free == "loc" else "sigma", 0))
            step = mp.mpf(unit) * 1e-17
            up, down = (loglik(**{free: mp.mpf(params[free]) + d}) for d in (step, -step))
            assert 2 * peak - up - down > 0
            assert abs(step * (up - down) / 2 / (2 * peak - up - down)) <= rtol * unit
