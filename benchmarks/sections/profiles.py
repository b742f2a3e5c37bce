"""Profile likelihood intervals for a batch, against a SciPy loop."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import optimize, special

import fastmle as fm

from ..arrays import matrix
from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import SCIPY, faster

_SHAPE = (2_000, 100)
_SCIPY_SAMPLES = 3
_FALL = special.gammaincinv(0.5, 0.95)

# The peers' log-likelihoods are plain NumPy, several times faster than `scipy.stats`' own. Each
# takes the logarithm of what is profiled, then the parameters that are maximized out.


def _gamma_shape(x: np.ndarray, log_shape: float, log_scale: float) -> float:
    shape = np.exp(log_shape)
    constant = shape * log_scale + special.gammaln(shape)
    return np.sum((shape - 1) * np.log(x) - x * np.exp(-log_scale) - constant)


def _weibull_shape(x: np.ndarray, log_shape: float, log_scale: float) -> float:
    z = np.exp(log_shape) * (np.log(x) - log_scale)
    return np.sum(log_shape + z - np.exp(z))


def _weibull_b10(x: np.ndarray, log_life: float, log_shape: float) -> float:
    return _weibull_shape(x, log_shape, log_life - np.log(-np.log(0.9)) / np.exp(log_shape))


def _gev_level(x: np.ndarray, log_level: float, shape: float, log_scale: float) -> float:
    base = (-np.log(0.99)) ** -shape + shape * (x - np.exp(log_level)) * np.exp(-log_scale)
    if base.min() <= 0:
        return -1e10
    y = np.log(base) / shape
    return -np.sum(log_scale + (1 + shape) * y + np.exp(-y))


def _maximum(function: Callable, start: np.ndarray) -> optimize.OptimizeResult:
    if len(start) == 1:
        return optimize.minimize_scalar(lambda p: -function(p), (start[0], start[0] + 0.1))
    return optimize.minimize(lambda p: -function(*p), start, method="Nelder-Mead")


def _scipy_interval(loglik: Callable, start: tuple[float, ...], x: np.ndarray) -> list[float]:
    top = _maximum(partial(loglik, x), np.array(start))

    def above(at: float) -> float:
        return top.fun + _FALL - _maximum(partial(loglik, x, at), top.x[1:]).fun

    ends = []
    for step in (-0.2, 0.2):
        inner = top.x[0]
        while above(inner + step) > 0:
            inner += step
        ends.append(np.exp(optimize.brentq(above, inner, inner + step, xtol=1e-6)))
    return ends


def _gamma(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.gamma(2.0, 3.0, size)


def _weibull(rng: np.random.Generator, size: int) -> np.ndarray:
    return 3.0 * rng.weibull(1.5, size)


def _gev(rng: np.random.Generator, size: int) -> np.ndarray:
    return 30 + 8 * np.expm1(0.1 * rng.gumbel(size=size)) / 0.1


# The family, a parameter or a quantile, the data, and the peer with its start at the truth.
_ROWS = [
    ("gamma", "shape", _gamma, _gamma_shape, (0.7, 1.1)),
    ("weibull", "shape", _weibull, _weibull_shape, (0.4, 1.1)),
    ("weibull", 0.1, _weibull, _weibull_b10, (-0.4, 0.4)),
    ("gev", 0.99, _gev, _gev_level, (4.3, 0.1, 2.1)),
]


def _sides(
    name: str, of: str | float, draw: Callable, loglik: Callable, start: tuple, quick: bool
) -> list[Side]:
    x, some = matrix(draw, _SHAPE, quick), 1 if quick else _SCIPY_SAMPLES

    def batched() -> tuple[np.ndarray, ...]:
        lik = fm.families[name].likelihood(x)
        return lik.interval(of) if isinstance(of, str) else lik.quantile(of).interval()

    def loop() -> tuple[np.ndarray, ...]:
        return tuple(np.transpose([_scipy_interval(loglik, start, row) for row in x[:some]]))

    peer = Side(SCIPY, loop, tolerance=1e-4, samples=slice(some), scale=len(x) / some)
    return [ours(batched), peer]


def _cases() -> Iterator[Case]:
    for name, of, *rest in _ROWS:
        variant = of if isinstance(of, str) else f"{of} quantile"
        build = partial(_sides, name, of, *rest)
        yield Case(name, faster(SCIPY, 30), build, shape=_SHAPE, variant=variant)


SECTION = Section("profiles", "Profile likelihood intervals", _cases, rank=45)
