"""The families and statistics that are timed. An entry here gets its rows in every section."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, partial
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
from .truths import EXTREMES, TRUTHS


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

    @property
    def outputs(self) -> int:
        """How many numbers have to be written for each sample."""
        if self.is_family:
            return len(fm.families[self.name].parameters) - len(self.known)
        return {"stats.moments": 3, "stats.extremes": 2}.get(self.name, 1)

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


@cache
def drawing(name: str, extreme: bool = False) -> Draw:
    """Return the function that draws a family's data. There is one, so it can key a cache."""
    params = (EXTREMES if extreme else TRUTHS)[name]
    if name == "hypergeometric":
        # Its own draws depend on each other, and would drain the urn.
        name, params = "bernoulli", {"p": params["marked"] / params["population"]}
    return lambda rng, size: fm.families[name].sample(size, rng=rng, **params)


def _family(name: str, *peers: Any, known: str = "", **fields: Any) -> Subject:
    given = {known: TRUTHS[name][known]} if known else {}
    return Subject(name, drawing(name), *peers, known=given, **fields)


_MEAN = estimators.mean, libraries.mean

# One pass over the data gives their estimates, at most with a solve for each sample.
ONE_PASS = [
    _family("bernoulli", *_MEAN, scipy=scipy_fits.discrete(stats.bernoulli), dtypes=BINARY),
    _family(
        "binomial",
        estimators.binomial,
        libraries.binomial,
        scipy=scipy_fits.discrete(stats.binom, n=(20, 20)),
        dtypes=COUNTS,
        known="trials",
    ),
    _family(
        "geometric",
        estimators.geometric,
        libraries.geometric,
        scipy=scipy_fits.discrete(stats.geom),
        dtypes=COUNTS,
    ),
    _family(
        "negative_binomial",
        estimators.negative_binomial,
        libraries.negative_binomial,
        scipy=scipy_fits.discrete(stats.nbinom, n=(3, 3)),
        dtypes=COUNTS,
        known="shape",
    ),
    _family("poisson", *_MEAN, scipy=scipy_fits.discrete(stats.poisson, mu=(0, 20)), dtypes=COUNTS),
    _family(
        "hypergeometric",
        estimators.hypergeometric,
        libraries.hypergeometric,
        dtypes=BINARY,
        known="population",
    ),
    _family("normal", estimators.normal, libraries.normal, scipy=stats.norm.fit),
    _family("lognormal", estimators.lognormal, scipy=scipy_fits.lognormal),
    _family("exponential", *_MEAN, scipy=scipy_fits.at_zero(stats.expon)),
    _family("gamma", estimators.gamma, scipy=scipy_fits.at_zero(stats.gamma)),
    _family("beta", estimators.beta, scipy=scipy_fits.beta),
    _family("pareto", estimators.pareto, scipy=scipy_fits.at_zero(stats.pareto)),
    _family("uniform", estimators.uniform, libraries.uniform, scipy=stats.uniform.fit),
    _family("rayleigh", estimators.rayleigh, scipy=scipy_fits.at_zero(stats.rayleigh)),
    _family("inverse_gaussian", estimators.inverse_gaussian, scipy=scipy_fits.inverse_gaussian),
    _family("von_mises", estimators.von_mises, scipy=scipy_fits.von_mises),
    Subject("stats.mean", drawing("normal"), *_MEAN),
    Subject("stats.moments", drawing("normal"), estimators.moments, libraries.moments),
    Subject("stats.extremes", drawing("normal"), estimators.extremes, libraries.extremes),
    Subject("stats.mean_log", drawing("lognormal"), estimators.mean_log),
]

# Every step of their solvers reads the data again.
ITERATIVE = [
    _family("cauchy", scipy=stats.cauchy.fit),
    _family("student_t", scipy=stats.t.fit),
    _family("negative_binomial", scipy=scipy_fits.negative_binomial, dtypes=COUNTS),
    _family("weibull", scipy=scipy_fits.at_zero(stats.weibull_min)),
    _family("gumbel", scipy=stats.gumbel_r.fit),
    _family("logistic", scipy=stats.logistic.fit),
    _family("log_logistic", scipy=scipy_fits.at_zero(stats.fisk)),
    _family("gev", scipy=scipy_fits.gev),
    _family("generalized_pareto", scipy=scipy_fits.at_zero(stats.genpareto)),
]
