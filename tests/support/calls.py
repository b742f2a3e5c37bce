"""One call of every kind, each as a function of how much work it is to be."""

import numpy as np

import fastmle as fm
from support.cases import seeded

VALUES = seeded("calls").gamma(2.0, 1.0, 1024) + 0.1
COUNTS = np.ceil(3 * VALUES).astype(np.uint8)
FLAGS = np.arange(1024) % 5 == 0
GAMMA = {"shape": 2, "scale": 1}


def rows(count, values=VALUES):
    return np.broadcast_to(values, (count, len(values)))


def censored(count):
    return fm.Censored.right(rows(count), rows(count, FLAGS))


def choices(count):
    return fm.OneOf(np.linspace(1, 3, min(count + 1, 1000)))


def by_python(x):
    return fm.gamma.estimate(x)._asdict()


def study(count, family="gamma", truth=GAMMA, **options):
    return fm.simulate(family, truth, n=32, reps=32 * count, rng=1, **options).rows[0].mean


# Each takes a count of 1,024 values and the option `workers`, and returns numbers. With a count of
# ENDLESS it would run for a second or more, and uses little memory until then.
ENDLESS = 10**7
CALLS = {
    "one sample": lambda k, **w: fm.gamma.fit(rows(k), axis=None, **w).params,
    "many samples": lambda k, **w: fm.weibull.estimate(rows(k), **w),
    "iterative": lambda k, **w: fm.gev.estimate(rows(k), axis=None, **w),
    "counts": lambda k, **w: fm.negative_binomial.estimate(rows(k, COUNTS), axis=None, **w),
    "weights": lambda k, **w: fm.normal.estimate(rows(k), weights=FLAGS, axis=None, **w),
    "summary": lambda k, **w: fm.beta.suffstats(rows(k, VALUES / 99), axis=None, **w).estimate(),
    "selection": lambda k, **w: fm.stats.median(rows(k), **w),
    "groups": lambda k, **w: fm.gev.estimate(rows(k), by=FLAGS, **w),
    "one of": lambda k, **w: fm.weibull.estimate(VALUES, shape=choices(k), scale=choices(k), **w),
    "one of, for many": lambda k, **w: fm.weibull.estimate(rows(k), scale=choices(k), **w),
    "one of, for a long sample": lambda k, **w: fm.weibull.estimate(
        rows(min(k, 200)), axis=None, shape=choices(k), scale=choices(k), **w
    ),
    "between": lambda k, **w: fm.gamma.estimate(rows(k), shape=fm.Between(1, 2), **w),
    "censored": lambda k, **w: fm.weibull.estimate(censored(k), axis=None, **w),
    "truncated": lambda k, **w: fm.normal.estimate(rows(k), truncated=(0, 30), **w),
    "general": lambda k, **w: fm.rayleigh.estimate(censored(k), **w),
    "likelihood": lambda k, **w: fm.gamma.likelihood(VALUES, **w)(
        shape=choices(k).array[:, None], scale=choices(k).array
    ),
    "function": lambda k, **w: fm.gamma.ppf(rows(min(k, 10**5), VALUES / 99), **GAMMA, **w),
    "sample": lambda k, **w: fm.gamma.sample(1024 * min(k, 2 * 10**5), rng=1, **GAMMA, **w),
    "one urn": lambda k, **w: fm.hypergeometric.sample(
        1024 * min(k, 2 * 10**5), rng=1, population=1e12, marked=1e11, **w
    ),
    "simulate": study,
    "simulate, iterative": lambda k, **w: study(k, "cauchy", {"loc": 0, "scale": 1}, **w),
    "simulate, in Python": lambda k, **w: study(k, estimators=by_python, **w),
    "bootstrap": lambda k, **w: (
        fm.bootstrap("weibull", VALUES, reps=min(k + 9, 2 * 10**6), rng=1, **w).stderr
    ),
    "goodness of fit": lambda k, **w: (
        fm.goodness_of_fit("weibull", VALUES, reps=k + 9, rng=1, **w).pvalue
    ),
}


def bits_of(name, count, **options):
    return np.array(CALLS[name](count, **options)).tobytes()
