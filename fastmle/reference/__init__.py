"""The same estimators in plain NumPy: the oracle of the tests and the baseline of the benchmarks.

It is never a fallback. It gives the library's answers, limits included, on data of ordinary
magnitude and spread, and takes no special care against overflow or cancellation.

A family is the module of this package that bears its name. The module's
``estimate(sample, method, known)`` checks the support and returns every parameter, in order;
whatever it returns for a known parameter is replaced by the known value.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastmle.core.registry import as_family
from fastmle.family import Family
from fastmle.reference import stats
from fastmle.reference._sample import Axis, Estimates, Known, Sample

__all__ = ["estimate", "stats"]

_Estimator: TypeAlias = Callable[[Sample, str, Known], Estimates]


def estimate(
    family: Family[Any] | str,
    x: ArrayLike,
    *,
    method: str = "mle",
    axis: Axis = -1,
    weights: ArrayLike | None = None,
    **known: ArrayLike,
) -> Any:
    """Return the family's `Params`, as `family.estimate` does.

    Raises `ValueError` for an empty sample, a NaN or a value outside the support.
    """
    record = as_family(family)
    if method not in record.methods:
        raise ValueError(f"{record.name} has the methods {record.methods}, not {method!r}")
    if strangers := known.keys() - record.parameters:
        raise TypeError(f"{record.name} has no parameter {min(strangers)!r}")
    given = {name: np.asarray(value, np.float64) for name, value in known.items()}
    sample = Sample.along(x, axis, weights)
    # Division by a zero spread is how the limits at a boundary come about.
    with np.errstate(all="ignore"):
        estimates = _estimator(record.name)(sample, method, given)
    found = dict(zip(record.parameters, estimates, strict=True)) | given
    return record.Params(*map(sample.one_each, found.values()))


@cache
def _estimator(name: str) -> _Estimator:
    # On first use, so that only the families that need SciPy import it.
    estimator: _Estimator = import_module(f"{__name__}.{name}").estimate
    return estimator
