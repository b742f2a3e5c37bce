"""The statistics that are sums over a sample. The options are those of `Family.estimate`."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..core.containers import takes_containers
from ..core.domain import POSITIVE, REAL, Domain
from ..core.estimation import estimate_from_data
from ..core.model import Model, suggest
from ..core.options import Axis, Errors, NanPolicy, Options
from ..core.suffstats import Suffstats
from ..core.tables import tuple_to_frame


class DataOptions(TypedDict, total=False):
    """The keywords that every statistic takes."""

    axis: Axis
    dim: Any
    nan_policy: NanPolicy
    errors: Errors
    workers: int | None
    weights: ArrayLike | None
    by: ArrayLike | None


def read_options(given: Mapping[str, Any]) -> Options:
    """Return the keywords of a statistic of plain data; raise for one that it does not take."""
    for name in given:
        if name == "dim":
            raise TypeError("dim is for an xarray DataArray; other data takes axis")
        if name not in Options._fields:
            choices = suggest(name, DataOptions.__annotations__)
            raise TypeError(f"the statistics have no option {name!r}; {choices}")
    return Options(**given)


class Moments(NamedTuple):
    """The count, the mean, the variance with divisor n, and the mean of squares."""

    n: Floats
    mean: Floats
    variance: Floats
    second: Floats


Moments.to_frame = tuple_to_frame  # type: ignore[attr-defined]


class Extremes(NamedTuple):
    """The smallest and the largest value."""

    min: Floats
    max: Floats


class LMoments(NamedTuple):
    """The first two L-moments, and the third divided by the second."""

    mean: Floats
    scale: Floats
    skewness: Floats


class _Value(NamedTuple):
    value: Floats


class _ThreeMoments(NamedTuple):
    mean: Floats
    variance: Floats
    second: Floats


class _Statistic(Model[Any]):
    def __init__(self, name: str, result: Any, support: Domain = REAL) -> None:
        super().__init__(name, result, support=support, domains=dict.fromkeys(result._fields, REAL))

    @property
    def summarizes(self) -> bool:
        return self.name in MERGEABLE

    def __reduce__(self) -> str:
        return f"_{self.name.upper()}"


_MEAN = _Statistic("mean", _Value)
_MOMENTS = _Statistic("moments", _ThreeMoments)
_MEAN_LOG = _Statistic("mean_log", _Value, POSITIVE)
_LMOMENTS = _Statistic("lmoments", LMoments)
_EXTREMES = _Statistic("extremes", Extremes)

MERGEABLE = {model.name: model for model in (_MEAN, _MOMENTS, _MEAN_LOG, _EXTREMES)}
"""The statistics that `Suffstats` of their own model can give."""


def from_summary(summary: Suffstats[Any], errors: Errors) -> Any:
    """Return what the function of one of those statistics would."""
    found = summary.estimate(errors=errors)
    if isinstance(found, _ThreeMoments):
        return Moments(summary.n, *found)
    return found.value if isinstance(found, _Value) else found


_QUICK_OPTIONS = {"axis", "nan_policy", "errors", "workers", "weights"}


def _lengths(x: Any) -> Floats:
    *others, length = np.shape(x)
    return np.broadcast_to(float(length), others) if others else np.float64(length)


def _compute(model: Model[Any], x: Any, options: DataOptions) -> tuple[Any, Floats]:
    """Return the statistics, and for the moments the count."""
    count = model is _MOMENTS
    if not options or (not count and options.keys() <= _QUICK_OPTIONS):
        found = model.plan("", False).quick(x, {}, **options)  # type: ignore[misc]
        if found is not None:
            return found, _lengths(x) if count else None
    return estimate_from_data(model, x, "", {}, read_options(options), count=count)[:2]


@takes_containers(joins=True)
def mean(x: ArrayLike, **options: Unpack[DataOptions]) -> Floats:
    """Return the mean of each sample, also where its sum would overflow or cancel."""
    return _compute(_MEAN, x, options)[0].value


@takes_containers(joins=True)
def moments(x: ArrayLike, **options: Unpack[DataOptions]) -> Moments:
    """Return `n`, `mean`, `variance` (divisor n) and `second` (about zero) of each sample."""
    found, n = _compute(_MOMENTS, x, options)
    return Moments(n, *found)


@takes_containers(joins=True)
def mean_log(x: ArrayLike, **options: Unpack[DataOptions]) -> Floats:
    """Return the mean of ln x for each sample of positive values."""
    return _compute(_MEAN_LOG, x, options)[0].value


@takes_containers(joins=True)
def extremes(x: ArrayLike, **options: Unpack[DataOptions]) -> Extremes:
    """Return `min` and `max` of each sample, as float64."""
    found: Extremes = _compute(_EXTREMES, x, options)[0]
    return found


@takes_containers(joins=True)
def lmoments(x: ArrayLike, **options: Unpack[DataOptions]) -> LMoments:
    """Return the unbiased sample L-moments: `mean`, L-`scale` and L-`skewness`.

    The scale is NaN unless n > 1, and the skewness unless n > 2 and the values differ.
    """
    found: LMoments = _compute(_LMOMENTS, x, options)[0]
    return found
