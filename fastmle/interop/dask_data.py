"""Dask arrays: the same call as a task graph, which depends on how the samples are chunked."""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.array.core import broadcast_shapes
from dask.base import compute
from dask.utils import parse_bytes

from ..core.censored import Censored
from ..core.containers import Call
from ..core.suffstats import Suffstats, summarize, without_total
from ..core.tables import Keys, positions
from ..family import Family
from ..stats import order, sums
from .arguments import options_in
from .lazy.division import Division
from .lazy.functions import evaluate_family, evaluate_fit
from .lazy.large import Driver, driver_for
from .lazy.operands import Blocks, Form, as_array, broadcast, censored
from .lazy.passes import Spread
from .lazy.results import Batch, expose, quietly
from .lazy.tasks import Index, Step, array_of, block, with_idle_threads

# The default of the setting "fastmle.largest-sample": the most, as float64, that is gathered.
_LARGEST_SAMPLE = "256 MiB"
# How many summaries one task merges.
_FAN_IN = 8
# Stands in for a length that is unknown, and admits every rank.
_ANY_LENGTH = 1 << 40
_LAZY_CALLS = frozenset({"estimate", "fit", "suffstats", *sums.MERGEABLE, "lmoments"})
_SELECTIONS = frozenset({"median", "quantile", "order_statistics"})


def _blockwise(call: Call, division: Division, label: str) -> Any:
    """Call the function on whole samples, gathering them first if they are chunked."""
    chunks = division.whole_chunks()
    blocks, batch = division.blocks(chunks), division.batch_chunks(chunks)
    function: Any = call
    if not division.is_whole and division.others.get("workers") is None:
        # Gathering can leave fewer blocks than the caller made to keep the threads busy.
        function = partial(with_idle_threads, call, prod(map(len, batch)))

    def step(place: Index) -> Step:
        return blocks.step(function, division.blocks_at(place, chunks)[0])

    return array_of(label, batch, step, blocks.sources)


def _summary(model: Any, x: Any, /, **arguments: Any) -> Suffstats[Any]:
    trials = {name: arguments[name] for name in filter(None, [model.per_value])}
    return summarize(model, x, trials, options_in(arguments), with_total=True)


def _sum(*parts: Any) -> Any:
    return sum(parts)


def _last_sum(*parts: Any) -> Any:
    return without_total(_sum(*parts))


def _merged(model: Any, division: Division, label: str) -> Any:
    """Summarize every chunk, and merge the summaries of a sample in a tree of fixed order."""
    blocks = division.blocks(division.chunks, [p for p in model.parameters if p != model.per_value])
    batch = division.batch_chunks(division.chunks)
    count = prod(len(division.chunks[axis]) for axis in division.axes)
    places = {at: division.blocks_at(at, division.chunks) for at in np.ndindex(*map(len, batch))}
    leaf = partial(_summary, model)
    level = array_of(
        f"{label}-summary",
        (*batch, (1,) * count),
        lambda index: blocks.step(leaf, places[index[:-1]][index[-1]]),
        blocks.sources,
    )

    def merge(add: Any, below: Any, place: Index, first: int = 0) -> Step:
        some = range(below.numblocks[-1])[first : first + _FAN_IN]
        return add, *[block(below, (*place, i)) for i in some]

    def merge_some(below: Any, index: Index) -> Step:
        return merge(_sum, below, index[:-1], index[-1] * _FAN_IN)

    while count > _FAN_IN:
        count = -(-count // _FAN_IN)
        level = array_of("merge", (*batch, (1,) * count), partial(merge_some, level), [level])
    return array_of("merge", batch, partial(merge, _last_sum, level), [level])


def _finished(function: Any, division: Division, label: str, data: Any, sources: Any = ()) -> Any:
    """Call `function(data(place), **known and options)` for each block of the batch."""
    chunks = division.chunks
    form = Form(tuple(division.known), division.others)
    blocks = Blocks(division.known, form, chunks, division.kept)

    def step(place: Index) -> Step:
        return blocks.step(function, division.blocks_at(place, chunks)[0], data(place))

    return array_of(label, division.batch_chunks(chunks), step, [*sources, *blocks.sources])


def _from_summary(name: str, summary: Suffstats[Any], /, **arguments: Any) -> Any:
    if name in sums.MERGEABLE:
        return sums.from_summary(summary, arguments.get("errors", "raise"))
    family = summary.family
    wanted = {"method", "errors", "workers", *family.parameters} - {family.per_value}
    return getattr(summary, name)(**{k: v for k, v in arguments.items() if k in wanted})


def _in_passes(model: Any, driver: Driver, division: Division, label: str) -> Any:
    """Give each block of the batch one task, which computes passes over its chunks."""
    blocks = division.blocks(division.chunks, [p for p in model.parameters if p != model.per_value])
    batch = division.batch_chunks(division.chunks)

    def spread(place: Index) -> Spread:
        shape = tuple(sizes[i] for sizes, i in zip(batch, place, strict=True))
        at = division.blocks_at(place, division.chunks)
        return Spread(model, blocks, at, shape, division.groups)

    return _finished(driver, division, label, spread)


def _results(call: Call, division: Division, example: Any) -> Any:
    """Return the result for each block of the batch, by the cheapest way that gives it."""
    name, family = call.function.__name__, division.family
    label = f"{family.name}-{name}" if family else name
    if division.is_whole or not prod(division.shape):
        return _blockwise(call, division, label)
    largest = parse_bytes(dask.config.get("fastmle.largest-sample", _LARGEST_SAMPLE))
    is_large = 8 * division.length > largest
    model: Any = family or sums.MERGEABLE.get(name)
    # A summary forgets trials that differ between values, and needs every group in every chunk
    # to line up those that differ between groups.
    trials = division.known.get(model.per_value) if model else None
    by_group = trials and division.groups is not None and trials.array.ndim > len(division.kept)
    forgets = division.by_value and name != "suffstats" and not is_large
    if by_group or forgets:
        return _blockwise(call, division, label)
    if model and model.summarizes and not division.incomplete:
        merged = _merged(model, division, label)
        if name == "suffstats":
            return merged
        finish = partial(_from_summary, name)
        return _finished(finish, division, label, partial(block, merged), [merged])
    if is_large and (passes := driver_for(call, division, example)):
        return _in_passes(*passes, division, label)
    return _blockwise(call, division, label)


def _example(call: Call, division: Division) -> Any:
    """Return the result for one value, which also checks the arguments."""
    if call.function.__name__ != "order_statistics":
        form, *blocks = division.example(np.nan)
        return quietly(form.call, call, *blocks)
    form, *blocks = division.example(np.zeros((), division.operands["x"].array.dtype))
    others = dict(form.others)
    ranks = np.asarray(call.after[0] if call.after else others.pop("kth"))
    order.check_ranks(ranks, division.length)
    return form._replace(others=others).call(Call(call.function, (), (0 * ranks,)), *blocks)


def _measure_and_compute(call: Call, x: Any, arguments: dict[str, Any]) -> Any:
    return compute(call(x.copy().compute_chunk_sizes(), **arguments))[0]


def _once_sizes_are_known(call: Call, family: Any, x: Any, arguments: dict[str, Any]) -> Any:
    """Leave the choice of a graph to a task, for samples whose length is not yet known."""
    unknown = {axis for axis, size in enumerate(x.shape) if np.isnan(size)}
    shape = [_ANY_LENGTH if axis in unknown else size for axis, size in enumerate(x.shape)]
    alone = all(arguments.get(name) is None for name in ("weights", "by"))
    if alone and isinstance(x, da.Array):
        division = Division(family, da.empty(shape, dtype=x.dtype, chunks=-1), arguments)
        if unknown <= set(division.axes):
            step = (partial(_measure_and_compute, call, x, arguments),)
            results = array_of(
                "measure", division.batch_chunks(division.chunks), lambda _: step, []
            )
            leading = call.function.__name__ in _SELECTIONS
            return expose(Batch(results), _example(call, division), leading=leading)
    raise ValueError(
        "the sizes of the chunks of x are unknown, so it cannot be lined up with the result or "
        "with other arrays; call x.compute_chunk_sizes() first"
    )


class Dask:
    evaluate_fit = staticmethod(evaluate_fit)
    evaluate_family = staticmethod(evaluate_family)

    def numbers(self, data: Any, name: str) -> Any:
        if not isinstance(data, da.Array):
            raise TypeError(
                f"{name} must be a Dask array, not a {type(data).__name__}; a Dask DataFrame or "
                "Series has to_dask_array(lengths=True)"
            )
        return data

    def codes(self, data: Any) -> Any:
        return self.numbers(data, "by").compute()

    def pair(self, first: Any, second: Any, names: Sequence[str]) -> tuple[Any, Any]:
        return self.numbers(first, names[0]), second

    def broadcast(self, given: dict[str, Any]) -> list[Any]:
        """Return some arguments as Dask arrays of one shape."""
        arrays = [da.asanyarray(as_array(value, name)) for name, value in given.items()]
        shape = broadcast_shapes(*[array.shape for array in arrays])
        return [broadcast(array, shape) for array in arrays]

    def keys_of(self, value: Any) -> Keys:
        return positions(value.shape)

    def apply(self, call: Call, x: Any, arguments: dict[str, Any], joins: bool) -> Any:
        name = call.function.__name__
        values = self.numbers(x.values if isinstance(x, Censored) else x, "x")
        if name not in _LAZY_CALLS | _SELECTIONS:
            # The others hold the data, or return to it many times.
            x = x.compute() if values is x else censored(*compute(values, x.partner, x.open_end))
            return call(x, **compute(arguments)[0])
        owners = getattr(call.function, "__self__", None), *call.before
        family = next((each for each in owners if isinstance(each, Family)), None)
        if np.isnan(values.size):
            return _once_sizes_are_known(call, family, x, arguments)
        division = Division(family, x, arguments)
        example = _example(call, division)
        batch = Batch(_results(call, division, example), division.groups, division.by_value)
        result = expose(batch, example, leading=name in _SELECTIONS)
        return result._replace(**division.by_value) if name == "estimate" else result


ADAPTER = Dask()
