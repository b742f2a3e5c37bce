"""The families and statistics that are timed. An entry here gets its rows in every section."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from scipy import stats

import fastmle as fm
from fastmle import reference

from .arrays import BINARY, COUNTS, REALS, Draw
from .harness.cases import Side
from .harness.targets import SCIPY
from .peers import estimators, libraries, scipy_fits


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    """A family, or a function such as "stats.mean"."""
    draw: Draw
    """`draw(rng, size)` gives its data."""
    numba: Callable[..., Any] | None = None
    """`numba(x, *known)`: its hand-written parallel loop."""
    library: Callable[..., Any] | None = None
    """`library(module, x, *known)`: its estimates from bottleneck or numbagg."""
    _: KW_ONLY
    scipy: scipy_fits.Fitter | None = None
    dtypes: tuple[str, ...] = REALS
    known: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_family(self) -> bool:
        return self.name in fm.families

    @property
    def variant(self) -> str:
        return f"({', '.join(self.known)} known)" if self.known else ""

    def estimate(self, x: np.ndarray, **options: Any) -> Callable[[], Any]:
        """Return the call, ready to be timed."""
        call = fm.families[self.name].estimate if self.is_family else attrgetter(self.name)(fm)
        return partial(call, x, **self.known, **options)

    def fit(self, x: np.ndarray, **options: Any) -> Callable[[], Any]:
        return partial(fm.families[self.name].fit, x, **self.known, **options)

    def numpy(self, x: np.ndarray, **options: Any) -> Callable[[], Any]:
        if self.is_family:
            return partial(reference.estimate, self.name, x, **self.known, **options)
        return partial(attrgetter(self.name)(reference), x, **options)

    def scipy_loop(self, x: np.ndarray, count: int) -> Side:
        """Return SciPy's side: a loop over the first `count` samples, scaled to all of them."""
        every = np.atleast_2d(x)
        some, family = every[:count], fm.families[self.name]

        def loglik(params: Any) -> np.ndarray:
            known = dict(zip(family.parameters, params, strict=True))
            return family.fit(some, errors="mark", **known).loglik

        def agrees(ours: Any, theirs: Any) -> bool:
            # SciPy's optimizers stop early, at times far from the maximum, so the test is that
            # they find nothing more likely.
            mine = loglik(np.atleast_1d(each)[:count] for each in getattr(ours, "params", ours))
            rival = np.nan_to_num(loglik(np.transpose(theirs)), nan=-np.inf)
            return bool((mine >= rival - 1e-9 * abs(mine)).all())

        scale = len(every) / len(some)
        return Side(SCIPY, lambda: list(map(self.scipy, some)), agrees=agrees, scale=scale)


def _coin(rng: np.random.Generator, size: int) -> np.ndarray:
    return (rng.random(size) < 0.3).astype(np.int64)


def _overdispersed(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.negative_binomial(3, 0.3, size)


def _bell(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(5, 2, size)


def _positive(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.lognormal(1, 0.5, size)


def _from(family: str, **params: float) -> Draw:
    return lambda rng, size: fm.families[family].sample(size, rng=rng, **params)


# One pass over the data gives their estimates, at most with a solve for each sample.
ONE_PASS = [
    Subject(
        "bernoulli",
        _coin,
        estimators.mean,
        libraries.mean,
        scipy=scipy_fits.discrete(stats.bernoulli),
        dtypes=BINARY,
    ),
    Subject(
        "binomial",
        lambda rng, size: rng.binomial(20, 0.3, size),
        estimators.binomial,
        libraries.binomial,
        scipy=scipy_fits.discrete(stats.binom, n=(20, 20)),
        dtypes=COUNTS,
        known={"trials": 20},
    ),
    Subject(
        "geometric",
        lambda rng, size: rng.geometric(0.3, size),
        estimators.geometric,
        libraries.geometric,
        scipy=scipy_fits.discrete(stats.geom),
        dtypes=COUNTS,
    ),
    Subject(
        "negative_binomial",
        _overdispersed,
        estimators.negative_binomial,
        libraries.negative_binomial,
        scipy=scipy_fits.discrete(stats.nbinom, n=(3, 3)),
        dtypes=COUNTS,
        known={"shape": 3.0},
    ),
    Subject(
        "poisson",
        lambda rng, size: rng.poisson(4, size),
        estimators.mean,
        libraries.mean,
        scipy=scipy_fits.discrete(stats.poisson, mu=(0, 20)),
        dtypes=COUNTS,
    ),
    Subject(
        "hypergeometric",
        _coin,
        estimators.hypergeometric,
        libraries.hypergeometric,
        dtypes=BINARY,
        known={"population": 100_000_000},
    ),
    Subject(
        "normal", _bell, estimators.normal, libraries.normal, scipy=scipy_fits.located(stats.norm)
    ),
    Subject("lognormal", _positive, estimators.lognormal, scipy=scipy_fits.lognormal),
    Subject(
        "exponential",
        lambda rng, size: rng.exponential(2, size),
        estimators.mean,
        libraries.mean,
        scipy=scipy_fits.at_zero(stats.expon),
    ),
    Subject(
        "gamma",
        lambda rng, size: rng.gamma(2.5, 2, size),
        estimators.gamma,
        scipy=scipy_fits.at_zero(stats.gamma),
    ),
    Subject("beta", lambda rng, size: rng.beta(2, 5, size), estimators.beta, scipy=scipy_fits.beta),
    Subject(
        "pareto",
        lambda rng, size: 2 * np.exp(rng.exponential(1 / 3, size)),
        estimators.pareto,
        scipy=scipy_fits.at_zero(stats.pareto),
    ),
    Subject(
        "uniform",
        lambda rng, size: rng.uniform(1, 4, size),
        estimators.uniform,
        libraries.uniform,
        scipy=scipy_fits.located(stats.uniform),
    ),
    Subject(
        "rayleigh",
        lambda rng, size: rng.rayleigh(2, size),
        estimators.rayleigh,
        scipy=scipy_fits.at_zero(stats.rayleigh),
    ),
    Subject(
        "inverse_gaussian",
        lambda rng, size: rng.wald(2, 5, size),
        estimators.inverse_gaussian,
        scipy=scipy_fits.inverse_gaussian,
    ),
    Subject(
        "von_mises",
        lambda rng, size: rng.vonmises(1, 3, size),
        estimators.von_mises,
        scipy=scipy_fits.von_mises,
    ),
    Subject("stats.mean", _bell, estimators.mean, libraries.mean),
    Subject("stats.moments", _bell, estimators.moments, libraries.moments),
    Subject("stats.extremes", _bell, estimators.extremes, libraries.extremes),
    Subject("stats.mean_log", _positive, estimators.mean_log),
]

# Every step of their solvers reads the data again. An entry needs only `draw` and `scipy`.
ITERATIVE = [
    Subject("cauchy", lambda rng, size: rng.standard_cauchy(size), scipy=stats.cauchy.fit),
    Subject("student_t", lambda rng, size: 3 + 2 * rng.standard_t(4, size), scipy=stats.t.fit),
    Subject("negative_binomial", _overdispersed, scipy=scipy_fits.negative_binomial, dtypes=COUNTS),
    Subject(
        "weibull", _from("weibull", shape=1.7, scale=3), scipy=scipy_fits.at_zero(stats.weibull_min)
    ),
    Subject("gumbel", _from("gumbel", loc=5, scale=2), scipy=scipy_fits.located(stats.gumbel_r)),
    Subject(
        "logistic", _from("logistic", loc=5, scale=2), scipy=scipy_fits.located(stats.logistic)
    ),
    Subject(
        "log_logistic",
        _from("log_logistic", shape=4, scale=3),
        scipy=scipy_fits.at_zero(stats.fisk),
    ),
    Subject("gev", _from("gev", shape=0.1, loc=5, scale=2), scipy=scipy_fits.gev),
    Subject(
        "generalized_pareto",
        _from("generalized_pareto", shape=0.2, scale=2),
        scipy=scipy_fits.at_zero(stats.genpareto),
    ),
]
