"""Right-censored fits against SciPy's with `CensoredData`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import fastmle as fm

from ..arrays import sized
from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import SCIPY, faster
from ..peers import scipy_fits

_SHAPE = (20_000, 100)
_SCIPY_SAMPLES = 10
# Each family's parameters, and SciPy's fit.
_FAMILIES = {
    "weibull": ({"shape": 1.5, "scale": 2.0}, scipy_fits.at_zero(stats.weibull_min)),
    "lognormal": ({"mu": 0.5, "sigma": 0.8}, scipy_fits.lognormal),
    "log_logistic": ({"shape": 3.0, "scale": 2.0}, scipy_fits.at_zero(stats.fisk)),
    "exponential": ({"scale": 2.0}, scipy_fits.at_zero(stats.expon)),
    "normal": ({"loc": 2.0, "scale": 1.0}, stats.norm.fit),
    "logistic": ({"loc": 2.0, "scale": 0.5}, stats.logistic.fit),
    "gumbel": ({"loc": 2.0, "scale": 0.8}, stats.gumbel_r.fit),
}


def sides(
    name: str,
    truth: dict[str, float],
    scipy_fit: scipy_fits.Fitter,
    shape: tuple[int, int],
    quick: bool,
    shortfall: float = 1e-3,
) -> list[Side]:
    """Return our right-censored fit of a matrix, and SciPy's of a few of its rows."""
    family = fm.families[name]
    chance, stop = np.random.default_rng(0).random((2, *sized(shape, quick)))
    # A third of the values are censored, each at a time of its own.
    stop = np.sqrt(stop)
    x, censored = family.ppf(np.minimum(chance, stop), **truth), chance > stop
    count = 1 if quick else _SCIPY_SAMPLES

    def loop() -> list[tuple[float, ...]]:
        rows = zip(x[:count], censored[:count], strict=True)
        return [scipy_fit(stats.CensoredData.right_censored(*row)) for row in rows]

    def loglik(params: Any) -> np.ndarray:
        known = dict(zip(family.parameters, params, strict=True))
        return family.fit(fm.Censored.right(x, censored)[:count], **known).loglik

    def agrees(mine: Any, theirs: Any) -> bool:
        # SciPy's optimizer stops early, so the test is that it finds nothing more likely.
        gain = loglik(each[:count] for each in mine) - loglik(np.transpose(theirs))
        return bool(((gain > -1e-9) & (gain < shortfall)).all())

    return [
        ours(lambda: family.estimate(fm.Censored.right(x, censored))),
        Side(SCIPY, loop, agrees=agrees, scale=len(x) / count),
    ]


def _cases() -> Iterator[Case]:
    for name, (truth, scipy_fit) in _FAMILIES.items():
        labels = {"shape": _SHAPE, "dtype": "float64", "order": "C"}
        yield Case(
            name, faster(SCIPY, 300), partial(sides, name, truth, scipy_fit, _SHAPE), **labels
        )


SECTION = Section("censored", "Right-censored data", _cases, rank=25)
