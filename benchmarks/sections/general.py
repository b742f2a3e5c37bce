"""The general maximizer against SciPy, on right-censored data."""

from collections.abc import Iterator
from functools import partial

from scipy import stats

from ..harness.cases import Case, Section
from ..harness.targets import SCIPY, faster
from ..peers import scipy_fits
from .censored import sides

_SHAPE = (2_000, 100)


_FAMILIES = {
    "gamma": ({"shape": 2.5, "scale": 2.0}, scipy_fits.at_zero(stats.gamma)),
    "beta": ({"a": 2.0, "b": 5.0}, scipy_fits.beta),
    "rayleigh": ({"scale": 2.0}, scipy_fits.at_zero(stats.rayleigh)),
    "inverse_gaussian": ({"mean": 2.0, "shape": 5.0}, scipy_fits.inverse_gaussian),
    "laplace": ({"loc": 2.0, "scale": 1.0}, stats.laplace.fit),
    "cauchy": ({"loc": 2.0, "scale": 1.0}, stats.cauchy.fit),
    "student_t": ({"df": 3.0, "loc": 2.0, "scale": 1.0}, stats.t.fit),
    "gev": ({"shape": 0.1, "loc": 2.0, "scale": 1.0}, scipy_fits.gev),
    "generalized_pareto": ({"shape": 0.2, "scale": 2.0}, scipy_fits.at_zero(stats.genpareto)),
}


def _cases() -> Iterator[Case]:
    for name, (truth, scipy_fit) in _FAMILIES.items():
        # SciPy's simplex can stop well short here, on a kink or at the end of the support.
        build = partial(sides, name, truth, scipy_fit, _SHAPE, shortfall=float("inf"))
        yield Case(name, faster(SCIPY, 30), build, shape=_SHAPE, dtype="float64", order="C")


SECTION = Section("general", "The general maximizer", _cases, rank=26)
