"""Order statistics and quantiles. The options are those of `Family.estimate`.

The data is never reordered. Infinite values count as the smallest and the largest.
"""

from copy import copy
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.arrays import Floats, float_array, unwrap
from ..core.containers import takes_containers
from ..core.diagnosis import check_not_empty, explain
from ..core.domain import Domain, show
from ..core.groups import as_samples
from ..core.layout import Samples
from ..core.model import Model, suggest
from ..core.options import Axis, Errors, NanPolicy, Options
from ..core.threads import spread
from ..kernels import engine
from .sums import DataOptions, Extremes, read_options

# The other methods interpolate by the count, so they would depend on the unit of the weights.
_WEIGHTED_METHODS = ("inverted_cdf", "averaged_inverted_cdf")
_HALF = np.array(0.5)
_Exact = tuple[NDArray[Any], NDArray[np.bool_]]
"""Integer results, and where there is none."""


class _AnyButNan(Model[Any]):
    def __reduce__(self) -> str:
        return "ANY_BUT_NAN"


ANY_BUT_NAN = _AnyButNan("extremes", Extremes, support=Domain(extended=True), domains={})
"""Says which data has order statistics."""


class RankOptions(TypedDict, total=False):
    """The keywords of `order_statistics`."""

    axis: Axis
    dim: Any
    nan_policy: NanPolicy
    errors: Errors
    workers: int | None
    by: ArrayLike | None


def _select(samples: Samples, rule: tuple[int, float, float], levels: NDArray[Any]) -> NDArray[Any]:
    """Return float64 results, with the shape of `levels` before that of the samples."""
    if samples.bounds:
        raise TypeError("order statistics need exact values, not censored or truncated ones")
    check_not_empty(samples)
    out = samples.grid.allocate(leading=levels.shape)
    data = samples.for_kernels()
    job = engine.Selection(data, rule, np.ascontiguousarray(levels, np.float64), out)
    samples.run(job, data)
    if job.first_invalid >= 0 and samples.options.errors == "raise":
        raise explain(ANY_BUT_NAN, samples, samples.grid.locate(job.first_invalid), {})
    return np.asarray(samples.grid.result(out))


def select_weighted(x: ArrayLike, options: Options, rule: Any, levels: NDArray[Any]) -> Floats:
    """Return the result of any of the kernel's rules, with the weights taken as repeats."""
    return unwrap(_select(as_samples(x, options), rule, levels))


def check_ranks(ranks: NDArray[Any], n: int) -> None:
    """Raise unless these are indices into samples of n values, if they have any."""
    if ranks.size and ranks.dtype.kind not in "iu":
        raise TypeError(f"kth must hold integers, not {ranks.dtype}")
    if n and (outside := ranks[(ranks < -n) | (ranks >= n)]).size:
        raise ValueError(f"kth {outside[0]} is out of bounds for samples of {n} values")


@takes_containers(joins=True)
def median(x: ArrayLike, **options: Unpack[DataOptions]) -> Floats:
    """Return the median of each sample: the middle of the values that halve its weight."""
    if not options and (found := engine.select_quickly(x, engine.MEDIAN_RULE, 0.5)) is not None:
        return found
    return select_weighted(x, read_options(options), engine.MEDIAN_RULE, _HALF)


@takes_containers(joins=True)
def quantile(
    x: ArrayLike, q: ArrayLike, *, method: str = "linear", **options: Unpack[DataOptions]
) -> Floats:
    """Return the quantiles `q` of each sample, with the shape of `q` leading.

    `method` is any of `numpy.quantile`. Only "inverted_cdf" and "averaged_inverted_cdf" take
    `weights`.
    """
    if method not in engine.QUANTILE_RULES:
        raise ValueError(
            f"quantile has no method {method!r}; {suggest(method, engine.QUANTILE_RULES)}"
        )
    if options.get("weights") is not None and method not in _WEIGHTED_METHODS:
        raise ValueError(
            f"the method {method!r} does not take weights; use method='inverted_cdf' or "
            "'averaged_inverted_cdf'"
        )
    rule = engine.QUANTILE_RULES[method]
    if not options and isinstance(q, float) and 0 <= q <= 1:
        found = engine.select_quickly(x, rule, q)
        if found is not None:
            return found
    levels = float_array(q, "q")
    if (outside := levels[~((levels >= 0) & (levels <= 1))]).size:
        raise ValueError(f"q must be in [0, 1], not {show(outside[0])}")
    return select_weighted(x, read_options(options), rule, levels)


@takes_containers(joins=True)
def order_statistics(x: ArrayLike, kth: ArrayLike, **options: Unpack[RankOptions]) -> Any:
    """Return what would stand at the indices `kth` of each sorted sample, their shape leading.

    Negative indices count from the largest value. Integers and booleans keep their type and are
    exact; floats give float64. Where omitted values or a small group leave too few, the result is
    NaN. Integers that are masked or grouped give a masked array for that reason.
    """
    if "weights" in options:
        raise TypeError("order_statistics takes no weights; quantile and median do")
    if not options and type(kth) is int and abs(kth) < 2**53:
        quick = engine.select_quickly(x, engine.RANK_RULE, kth)
        if quick is not None and (dtype := np.asarray(x).dtype).kind == "f":
            return quick
        if quick is not None and abs(quick) < 2.0**53:
            return dtype.type(quick)
    samples = as_samples(x, read_options(options))
    ranks, n = np.asarray(kth), samples.length
    check_ranks(ranks, n)
    if samples.values.dtype.kind == "f":
        return unwrap(_select(samples, engine.RANK_RULE, ranks))
    exact, missing = _select_by_bits(samples, ranks) or _select_integers(samples, ranks)
    may_lack = samples.masks or not n or samples.groups is not None
    return unwrap(np.ma.array(exact, mask=missing) if may_lack else exact)


def _select_by_bits(samples: Samples, ranks: NDArray[Any]) -> _Exact | None:
    """Large positive integers, such as times, sort as the floats that have their bits do."""
    values = samples.values
    if not (isinstance(values, np.ndarray) and values.size and values.flat[0].item() >= 2**53):
        return None
    floats = copy(samples)
    floats.values = values.view(f"{values.dtype.byteorder}f8")
    floats.options = samples.options._replace(errors="mark", nan_policy="raise")
    found = _select(floats, engine.RANK_RULE, np.append(ranks, 0))
    if not (found[-1] >= np.finfo(np.float64).smallest_normal).all():
        return None
    found = found[:-1].reshape(ranks.shape + found.shape[1:])
    missing = np.isnan(found)
    return np.where(missing, 0.0, found).view(values.dtype.newbyteorder("=")), missing


def _select_integers(samples: Samples, ranks: NDArray[Any]) -> _Exact:
    found = _select(samples, engine.RANK_RULE, ranks)
    missing, rounded = np.isnan(found), abs(found) >= 2.0**53
    exact = np.where(missing | rounded, 0, found).astype(samples.values.dtype.newbyteorder("="))
    if rounded.any():
        flat = (ranks.size, samples.grid.count)
        exact = exact.reshape(flat)
        _repair(samples, ranks.ravel().astype(np.intp), exact, rounded.reshape(flat))
    return exact.reshape(found.shape), missing


def _repair(
    samples: Samples, ranks: NDArray[np.intp], out: NDArray[Any], rounded: NDArray[np.bool_]
) -> None:
    """Select again, as 64-bit integers, from the samples whose results float64 has rounded."""
    which = np.flatnonzero(rounded.any(0))

    def select(chosen: NDArray[np.intp]) -> None:
        values = samples.rows(samples.values, chosen)
        counts = np.array(values.shape[1])
        for mask in samples.masks:
            hidden = samples.rows(mask, chosen)
            values[hidden] = np.iinfo(values.dtype).max
            counts = counts - hidden.sum(1, keepdims=True)
        places = np.atleast_2d(np.where(ranks < 0, ranks + counts, ranks))
        places = places.clip(0, values.shape[1] - 1)
        # NumPy has vector code for one rank and for a full sort, and none for several ranks.
        if places.size == 1:
            values.partition(places.item())
        else:
            values.sort()
        out[:, chosen] = np.take_along_axis(values, places, 1).T

    which = which[np.argsort(samples.lengths(which), kind="stable")]
    lengths = samples.lengths(which)

    def select_some(start: int, stop: int) -> None:
        for alike in np.split(which[start:stop], np.flatnonzero(np.diff(lengths[start:stop])) + 1):
            select(alike)

    spread(select_some, len(which), int(lengths.mean()), samples.options.workers)
