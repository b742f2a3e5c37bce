"""The exact estimators of Laplace, Cauchy and Student's t, as in `support.exact`."""

import warnings
from itertools import accumulate

import mpmath as mp
import numpy as np

import fastmle as fm

NONE = (mp.nan,) * 3


def middle_values(s):
    values, weights = zip(*sorted(s.pairs), strict=True)
    passed = list(zip(values, accumulate(weights), strict=True))
    return (
        next(x for x, below in passed if 2 * below >= s.n * (1 - 1e-14)),
        next(x for x, below in passed if 2 * below > s.n * (1 + 1e-14)),
    )


def laplace(s, method, loc=None, scale=None):
    if loc is None:
        loc = sum(middle_values(s)) / 2 if method == "mle" else s.mean
    if method == "mle":
        return loc, s.average(lambda x: abs(x - loc))
    return loc, mp.sqrt(s.average(lambda x: (x - loc) ** 2) / 2)


def student_logpdf(x, df, loc, scale):
    square = ((x - loc) / scale) ** 2
    if df == mp.inf:
        return -square / 2 - mp.log(scale * mp.sqrt(2 * mp.pi))
    constant = mp.loggamma((df + 1) / 2) - mp.loggamma(df / 2)
    return constant - mp.log(scale * mp.sqrt(df * mp.pi)) - (df + 1) / 2 * mp.log1p(square / df)


def _refined(s, start, free):
    """Newton's method on the score, in ln df, loc over scale, and ln scale."""

    def moved(point, move):
        return point[0] * mp.exp(move[0]), point[1] + point[2] * move[1], point[2] * mp.exp(move[2])

    def score(df, loc, scale):
        terms = [((x - loc) / scale, weight / s.n) for x, weight in s.pairs]
        pulls = [(df + 1) * weight * z / (df + z * z) for z, weight in terms]
        by_scale = mp.fdot(pulls, [z for z, _ in terms]) - 1
        by_df = 0
        if 0 in free:
            logs = mp.fsum(weight * mp.log1p(z * z / df) for z, weight in terms)
            by_df = df * (mp.digamma((df + 1) / 2) - mp.digamma(df / 2) - logs) + by_scale
        return mp.matrix([(by_df, mp.fsum(pulls), by_scale)[k] for k in free])

    point, h = start, mp.mpf(10) ** -25
    for _ in range(12):
        here = score(*point)
        slopes = [(score(*moved(point, [h * (k == j) for j in range(3)])) - here) / h for k in free]
        step = mp.lu_solve(mp.matrix([list(column) for column in slopes]).T, -here)
        point = moved(point, [step[free.index(k)] if k in free else 0 for k in range(3)])
        if mp.norm(step) < 1e-12:
            return point
    raise ArithmeticError(f"there is no maximum near {start}")


def _library_start(s, known):
    """Which of the local maxima is the best is the library's word here; other tests check it."""
    origin = s.min if s.max - s.min < abs(s.min) / 2 else 0
    x, weights = np.array([(float(x - origin), float(w / s.n)) for x, w in s.pairs]).T
    given = {name: float(value - origin * (name == "loc")) for name, value in known.items()}
    with warnings.catch_warnings(action="ignore", category=fm.FitWarning):
        df, loc, scale = map(mp.mpf, fm.student_t.estimate(x, weights=weights, **given))
    return df, known.get("loc", origin + loc), scale


def student_t(s, method, **known):
    df, loc = known.get("df"), known.get("loc", s.mean)
    square = s.average(lambda x: (x - loc) ** 2)
    scale = known.get("scale", mp.sqrt(square))
    if df == mp.inf or not scale:
        return df or mp.inf, loc, scale
    excess = s.average(lambda x: ((x - loc) / scale) ** 4) - 2 * square / scale**2 - 1
    if method == "moments":
        if df is None and "scale" in known:
            df = 2 * square / (square - scale**2) if square > scale**2 else 0
        elif df is None:
            df = 4 + 6 / excess if excess > 0 else 0
        if "scale" in known:
            return (df, loc, scale) if df > 1 else NONE
        return (df, loc, scale * mp.sqrt(1 - 2 / df)) if df > 2 else NONE

    if df is not None and "scale" not in known:
        places = {loc} if "loc" in known else set(middle_values(s))
        ties = [x for x, w in s.pairs if x in places and w / s.n >= df / (df + 1) * (1 - 1e-14)]
        if ties:
            return df, mp.fsum(ties) / len(ties), (max(ties) - min(ties)) / 2
    start = _library_start(s, known)
    if start[0] == mp.inf or mp.isnan(start[0]):
        return (mp.inf, loc, scale) if excess <= 0 else NONE
    return _refined(
        s, start, [k for k, name in enumerate(("df", "loc", "scale")) if name not in known]
    )


def cauchy(s, method, **known):
    return student_t(s, method, df=mp.mpf(1), **known)[1:]
