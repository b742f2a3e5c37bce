"""The exact estimators of the extreme-value and logistic families, as in `support.exact`."""

import mpmath as mp
import numpy as np

from fastmle import reference
from support.exact import NONE, root

NO_GEV = (mp.nan,) * 3


def transformed(s, f):
    """The sample of f(x)."""
    new = object.__new__(type(s))
    new.pairs, new.n, new.constant = [(f(x), w) for x, w in s.pairs], s.n, s.constant
    new.min, new.max = sorted([f(s.min), f(s.max)])
    return new


def gumbel_mle(s, loc, scale):
    def best_loc(scale):
        return s.min - scale * mp.log(s.average(lambda x: mp.exp((s.min - x) / scale)))

    def score(scale):
        at = best_loc(scale) if loc is None else loc
        return mp.log(s.average(lambda x: (at - x) / scale * mp.expm1((at - x) / scale)))

    if scale is None and s.constant and loc in (None, s.min):
        return s.min, 0
    scale = scale or root(score, mp.sqrt(s.variance + (0 if loc is None else (s.mean - loc) ** 2)))
    return best_loc(scale) if loc is None else loc, scale


def logistic_mle(s, loc, scale):
    if scale is None and s.constant and loc in (None, s.min):
        return s.min, 0
    free = [0] * (loc is None) + [1] * (scale is None)
    origin = s.mean if loc is None else loc
    unit = scale or s.average(lambda x: abs(x - origin))
    u = transformed(s, lambda x: (x - origin) / unit)
    point = mp.matrix([0, 1])
    for _ in range(500):
        shift, rate = point
        pulls = [(x, w / s.n, mp.tanh((rate * x - shift) / 2)) for x, w in u.pairs]
        first = [mp.fsum(w * t * x**k for x, w, t in pulls) for k in (0, 1)]
        second = [mp.fsum(w * (1 - t * t) * x**k for x, w, t in pulls) / 2 for k in (0, 1, 2)]
        score = [first[0], 1 / rate - first[1]]
        information = [[second[0], -second[1]], [-second[1], second[2] + rate**-2]]
        step = mp.lu_solve(
            [[information[i][j] for j in free] for i in free], [score[i] for i in free]
        )
        length = max(abs(move) / (rate if k else 2) for k, move in zip(free, step, strict=True))
        for k, move in zip(free, step, strict=True):
            point[k] += move / max(1, 1.5 * length)
        if length < 1e-15:
            return origin + unit * point[0] / point[1], unit / point[1]
    raise ArithmeticError("the exact logistic estimate did not converge")


def of_logs(mle, s, shape, scale):
    logs = transformed(s, lambda x: -mp.log(x))
    loc, spread = mle(logs, scale and -mp.log(scale), shape and 1 / shape)
    return 1 / spread if spread else mp.inf, mp.exp(-loc)


def gumbel(s, method, loc=None, scale=None):
    if method == "mle":
        return gumbel_mle(s, loc, scale)
    if loc is not None:
        return (loc, (s.mean - loc) / mp.euler) if s.mean >= loc else NONE
    scale = scale or mp.sqrt(6 * s.variance) / mp.pi
    return s.mean - mp.euler * scale, scale


def logistic(s, method, loc=None, scale=None):
    if method == "mle":
        return logistic_mle(s, loc, scale)
    loc = s.mean if loc is None else loc
    return loc, mp.sqrt(3 * (s.variance + (s.mean - loc) ** 2)) / mp.pi


def weibull(s, method, shape=None, scale=None):
    def variation(k):
        return mp.loggamma(1 + 2 / k) - 2 * mp.loggamma(1 + 1 / k)

    if method == "mle":
        return of_logs(gumbel_mle, s, shape, scale)
    observed = mp.log1p(s.variance / s.mean**2)
    if scale is not None:
        turn, level = mp.findroot(mp.digamma, 1.46) - 1, mp.log(s.mean / scale)
        tight = observed < variation(1 / turn)
        if level <= mp.loggamma(1 + turn) or (tight and level > 0):
            return NONE
        if tight:
            return 1 / turn + root(lambda t: level - mp.loggamma(1 + 1 / (1 / turn + t)), 1), scale
        return 1 / (turn + root(lambda t: level - mp.loggamma(1 + turn + t), 1)), scale
    if shape is None and s.constant:
        return mp.inf, s.min
    shape = shape or root(lambda k: mp.log(variation(k) / observed), observed**-0.5)
    return shape, s.mean / mp.gamma(1 + 1 / shape)


def log_logistic(s, method, shape=None, scale=None):
    def log_mean(k):
        return -mp.log(mp.sincpi(1 / k))

    if method == "mle":
        return of_logs(logistic_mle, s, shape, scale)
    if scale is not None:
        level = mp.log(s.mean / scale)
        return (1 + root(lambda t: log_mean(1 + t) - level, 1), scale) if level > 0 else NONE
    if shape is None and s.constant:
        return mp.inf, s.min
    if shape is None:
        level = mp.log1p(s.variance / s.mean**2)
        shape = 2 + root(
            lambda t: mp.log((log_mean(1 + t / 2) - 2 * log_mean(2 + t)) / level), level**-0.5
        )
    return (shape, s.mean * mp.sincpi(1 / shape)) if shape > 1 else NONE


def reduced(z, shape):
    """ln(1 + shape z) / shape, infinite outside the support."""
    if shape * z <= -1:
        return -mp.sign(shape) * mp.inf
    return mp.log1p(shape * z) / shape if shape else z


def generalized_pareto_logpdf(x, shape, scale):
    y = reduced(x / scale, shape)
    return -mp.log(scale) - (1 + shape) * y if mp.isfinite(y) else -mp.inf


def gev_logpdf(x, shape, loc, scale):
    tail = mp.exp(-reduced((x - loc) / scale, shape))
    return generalized_pareto_logpdf(x - loc, shape, scale) - tail


def tail_mle(family, s, known):
    """The maximum that the NumPy reference finds on standardized data, refined on the score."""
    origin = known.get("loc", s.mean)
    unit = mp.sqrt(s.variance + (s.mean - origin) ** 2) or known.get("scale", 0)
    if not unit:
        return (known["shape"], s.min, 0) if "shape" in known else NO_GEV
    u = transformed(s, lambda x: (x - origin) / unit)
    given = {"shape": known.get("shape"), "loc": 0 if "loc" in known else None}
    given["scale"] = known["scale"] / unit if "scale" in known else None
    free = [name for name, value in given.items() if value is None]
    x, weights = np.array([[float(x), float(w / s.n)] for x, w in u.pairs]).T
    fixed = {name: float(given[name]) for name in known if family == "gev" or name != "loc"}
    start = reference.estimate(family, x, weights=weights, **fixed)._asdict()
    if np.isnan(list(start.values())).any():
        return NO_GEV

    def scores(*values):
        shape, loc, scale = (given | dict(zip(free, values, strict=True))).values()
        totals = dict.fromkeys(given, 0)
        for x, w in u.pairs:
            z = (x - loc) / scale
            y, slope = reduced(z, shape), 1 / (1 + shape * z)
            pull = (mp.exp(-y) if family == "gev" else 0) - 1 - shape
            totals["shape"] += w * (pull * (z * slope - y) / (shape or 1) - y)
            totals["loc"] -= w * pull * slope
            totals["scale"] -= w * (1 + pull * slope * z)
        return [totals[name] / s.n for name in free]

    found = mp.matrix([start[name] for name in free])
    slopes = mp.jacobian(scores, found)
    for _ in range(3):
        step = mp.lu_solve(slopes, scores(*found))
        found -= step
    assert mp.norm(step) < 1e-15, f"{start} is no maximum"
    shape, loc, scale = (given | dict(zip(free, found, strict=True))).values()
    return shape, origin + unit * loc, unit * scale


def lmoments(s):
    """The second and third, from the chance that each value is the largest of 2 and of 3."""

    def ways(n, k):
        return mp.fprod(n - j for j in range(k + 1))

    below, largest = 0, [0, 0, 0]
    for x, w in sorted(s.pairs):
        for k in range(3):
            largest[k] += (x - s.min) * (ways(below + w, k) - ways(below, k))
        below += w
    one, two, three = (t / ways(s.n, k) if s.n > k else mp.nan for k, t in enumerate(largest))
    return two - one, 2 * three - 3 * two + one


def generalized_pareto(s, method, shape=None, scale=None):
    if method == "mle":
        known = {"shape": shape, "loc": 0, "scale": scale}
        return tail_mle("generalized_pareto", s, {k: v for k, v in known.items() if v is not None})[
            ::2
        ]
    if shape is not None:
        return (shape, s.mean * (1 - shape)) if shape < 1 else NONE
    if scale is not None:
        return 1 - scale / s.mean, scale
    if s.constant:
        return NONE
    rest = (1 + s.mean**2 / s.variance) / 2 if method == "moments" else s.mean / lmoments(s)[0] - 1
    rest = 0 if rest < 0 else rest
    return 1 - rest, s.mean * rest


def gev(s, method, **known):
    def g(k, shape):
        return mp.gamma(1 - k * shape)

    def mean(shape):
        return (g(1, shape) - 1) / shape if shape else +mp.euler

    def spread(shape):
        shape = shape or mp.mpf(10) ** -20
        if method == "moments":
            return mp.sqrt(g(2, shape) - g(1, shape) ** 2) / abs(shape)
        return g(1, shape) * (2**shape - 1) / shape

    def skewness(shape):
        if method == "moments":
            third = g(3, shape) - 3 * g(2, shape) * g(1, shape) + 2 * g(1, shape) ** 3
            return third / (shape * spread(shape)) ** 3
        return 2 * (3**shape - 1) / (2**shape - 1) - 3

    def match(f, target, top):
        return top - root(lambda t: mp.asinh(f(top - t)) - mp.asinh(target), mp.mpf(0.3))

    if method == "mle":
        return tail_mle("gev", s, known)
    shape, loc, scale = map(known.get, ("shape", "loc", "scale"))
    alone = len(known) == 2
    if method == "moments":
        second = mp.sqrt(s.variance)
        skew = s.average(lambda x: (x - s.mean) ** 3) / second**3 if second else mp.nan
    else:
        second, third = lmoments(s)
        skew = third / second if abs(third) < (1 - 1e-14) * second else mp.nan
    if shape is not None and shape >= (0.5 if method == "moments" and not alone else 1):
        return NO_GEV
    if shape is None and alone:
        shape = match(mean, (s.mean - loc) / scale, 1)
    elif shape is None:
        if mp.isnan(skew):
            return NO_GEV
        shape = match(skewness, skew, mp.mpf(1) / 3 if method == "moments" else 1)
    scale = scale or ((s.mean - loc) / mean(shape) if alone else second / spread(shape))
    return (shape, s.mean - scale * mean(shape), scale) if scale >= 0 else NO_GEV
