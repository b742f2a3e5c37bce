"""Lazy results. What a member is, is learnt from an example: the same call on one value."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import add, attrgetter, itemgetter, methodcaller
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import DaskMethodsMixin, tokenize
from dask.task_spec import Task

from ...core.arrays import unwrap
from ...core.containers import Call
from ...core.fit import Fit
from ...core.labels import outer_join
from ...core.status import Status, one_warning
from ...core.suffstats import Suffstats
from ..joining import all_maximizers, join
from ..labelled import DISTRIBUTION_FUNCTIONS
from .division import possible_values
from .functions import evaluate_fit
from .operands import Blocks, Form, take_known
from .tasks import Index, array_of, block, indices

Path = tuple[Callable[[Any], Any], ...]
"""The way from a result to a part of it."""

# Members that do not depend on the data, and methods that need the whole batch.
_STATIC = frozenset({"family", "method", "estimated", "_lineup"})
_OF_THE_WHOLE = frozenset({"to_dict", "to_frame", "to_scipy"})


class Batch(NamedTuple):
    """A result for each block of a batch of samples."""

    results: Any
    """A Dask array with the chunks of the batch, whose blocks are those results."""
    groups: Any = None
    by_value: Mapping[str, Any] = {}
    """A parameter that has the shape of the data, as it was given."""

    def then(self, label: str, step: Callable[[Index], Any], *sources: Any) -> "Batch":
        results = self.results
        return self._replace(results=array_of(label, results.chunks, step, [results, *sources]))


def quietly(function: Callable[..., Any], /, *args: Any, **arguments: Any) -> Any:
    """Make an example."""
    with one_warning(lambda _: None), np.errstate(all="ignore"):
        return function(*args, **arguments)


def _follow(result: Any, path: Path) -> Any:
    for step in path:
        result = step(result)
    return result


def _array_at(result: Any, path: Path, dtype: Any) -> Any:
    return unwrap(np.asanyarray(_follow(result, path), dtype))


def expose(batch: Batch, example: Any, path: Path = (), *, leading: bool = False) -> Any:
    """Return the lazy twin of an example. Axes beyond the batch's come last, or are `leading`."""
    results = batch.results
    if isinstance(example, tuple | Mapping):
        if path:
            batch = batch.then("member", lambda index: (_follow, block(results, index), path))
        return _members(batch, example, ())
    if isinstance(example, np.ndarray | np.generic | Status):
        dtype = np.int8 if isinstance(example, Status) else example.dtype
        shape, ndim = np.shape(example), results.ndim
        extra = tuple((size,) for size in (shape[: len(shape) - ndim] if leading else shape[ndim:]))
        own = slice(len(extra), None) if leading else slice(ndim)
        return array_of(
            "member",
            extra + results.chunks if leading else results.chunks + extra,
            lambda index: (_array_at, block(results, index[own]), path, dtype),
            [results],
            dtype,
        )
    if type(example).__module__.startswith("fastmle."):
        return Lazy(batch, example, path)
    return None if example is None else _of_the_whole(batch, path)


def _of_the_whole(batch: Batch, path: Path) -> Any:
    """Return a `Delayed` for what does not come block by block."""
    step = _follow, _in_one_block(batch.results), path
    whole = array_of("whole", (), lambda _: step, [batch.results])
    return whole.to_delayed(optimize_graph=False).item()


def _members(batch: Batch, example: Any, path: Path) -> Any:
    def member(key: Any) -> Any:
        own: Path = (*path, itemgetter(key))
        nested = isinstance(example[key], tuple | Mapping)
        return (_members if nested else expose)(batch, example[key], own)

    if isinstance(example, Mapping):
        return {key: member(key) for key in example}
    return getattr(example, "_make", tuple)(map(member, range(len(example))))


def _joined(nested: Any, ndim: int) -> Any:
    """Join the results of the blocks, which are nested in lists as their keys are."""
    if not isinstance(nested, list):
        return nested
    return join([_joined(each, ndim - 1) for each in nested], -ndim)


def _finish(nested: Any, ndim: int, path: Path) -> Any:
    return _follow(_joined(nested, ndim), path)


def _whole(shape: Index, *parts: Any) -> Any:
    nested = np.fromiter(parts, object).reshape(shape).tolist()
    return _joined(nested, len(shape))


def _in_one_block(results: Any) -> Task:
    parts = [block(results, index) for index in indices(results.chunks)]
    return Task(None, _whole, results.numblocks, *parts)


def _maximizers(fit: Fit[Any]) -> Any:
    return all_maximizers(fit, set(fit.estimated))


def _rebuild(batch: Batch, example: Any, path: Path) -> "Lazy":
    return Lazy(batch, example, path)


def _persisted(graph: Any, lazy: "Lazy", **renamed: Any) -> "Lazy":
    rebuild, arguments = lazy._batch.results.__dask_postpersist__()
    results = rebuild(graph, *arguments, **renamed)
    return Lazy(lazy._batch._replace(results=results), lazy._example, lazy._path)


class Lazy(DaskMethodsMixin):
    """A result, such as a `Fit`, that is yet to be computed. Its arrays are Dask arrays."""

    __slots__ = ("_batch", "_example", "_path")
    _batch: Batch
    _example: Any
    _path: Path

    def __init__(self, batch: Batch, example: Any, path: Path = ()) -> None:
        for name, value in zip(self.__slots__, (batch, example, path), strict=True):
            object.__setattr__(self, name, value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # So that `isinstance(result, Fit)` holds.
        return type(self._example)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _rebuild, (self._batch, self._example, self._path)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot assign to {name!r}")

    def __dir__(self) -> list[str]:
        return [*dir(self._example), "compute", "persist"]

    def __repr__(self) -> str:
        results = self._batch.results
        kind = type(self._example).__name__
        return f"<lazy {kind}, shape {results.shape}, blocks {results.numblocks}>"

    def __getattr__(self, name: str) -> Any:
        batch, example = self._batch, self._example
        if name in _STATIC:
            return getattr(example, name)
        if name.startswith("_") and name != "_columns":
            raise AttributeError(name)
        member = quietly(getattr, example, name)
        if name in ("groups", "shape"):
            return batch.groups if name == "groups" else batch.results.shape
        # With trials for each value, only the function says which shape its result has.
        if name in _OF_THE_WHOLE or (name == "derive" and batch.by_value):
            return lambda *args: _of_the_whole(batch, (*self._path, methodcaller(name, *args)))
        if name in DISTRIBUTION_FUNCTIONS:
            return lambda x=None, q=None: evaluate_fit(self, name, x if q is None else q)
        if isinstance(example, Suffstats) and name in ("estimate", "fit"):
            return partial(self._solve, name)
        if callable(member):
            return partial(self._call, name)
        found = self._take(_maximizers if name == "maximizers" else attrgetter(name))
        return found._replace(**batch.by_value) if name == "params" else found

    def _call(self, name: str, /, *args: Any, **arguments: Any) -> Any:
        found = self._take(methodcaller(name, *args, **arguments))
        if name == "interval" and self._batch.by_value:
            return found._replace(**{key: (v, v) for key, v in self._batch.by_value.items()})
        return found

    def _take(self, step: Callable[[Any], Any]) -> Any:
        return expose(self._batch, quietly(step, self._example), (*self._path, step))

    def _solve(self, name: str, /, **arguments: Any) -> Any:
        """Finish statistics, with each block's share of the known parameters."""
        results, family, others = self._batch.results, self._example.family, dict(arguments)
        axes = range(results.ndim)
        known = take_known(others, family.parameters, results.shape, axes)
        blocks = Blocks(known, Form(tuple(known), others), results.chunks, axes)
        finish = Call(getattr(Suffstats, name))
        batch = self._batch.then(
            f"{family.name}-{name}",
            lambda index: blocks.step(finish, index, block(results, index)),
            *blocks.sources,
        )
        possible = possible_values(family, list(arguments), others) if known else {}
        given = others | possible | {"errors": "mark"}
        return expose(batch, quietly(finish, self._example, **given))

    def __add__(self, other: Any) -> Any:
        if isinstance(other, int) and other == 0:  # where `sum` starts
            return self
        if not isinstance(self._example, Suffstats) or type(other) not in (Lazy, Suffstats):
            return NotImplemented
        ours, is_lazy = self._batch.results, type(other) is Lazy
        sources: Sequence[Any] = [ours, other._batch.results] if is_lazy else [ours]
        if other.family is not self.family:
            return self._example + (other._example if is_lazy else other)  # raises
        groups, chunks = self.groups, ours.chunks
        if groups is not None and other.groups is not None:
            groups = outer_join(groups, other.groups)[0]
            chunks = ((len(groups),), *chunks[1:])
        grouped = groups is not None
        if grouped != (other.groups is not None) or self.shape[grouped:] != other.shape[grouped:]:
            if not is_lazy and not other.shape and other.n == 0:
                return self
            raise ValueError(
                f"cannot merge statistics of shapes {self.shape} and {other.shape}, or ones by "
                "group with ones that have no labels"
            )
        if is_lazy and sources[1].chunks[grouped:] == chunks[grouped:]:
            merged = array_of(
                "merge", chunks, lambda at: (add, *[block(each, at) for each in sources]), sources
            )
        else:
            step = add, _in_one_block(ours), _in_one_block(sources[1]) if is_lazy else other
            merged = array_of("merge", tuple((sum(c),) for c in chunks), lambda _: step, sources)
        return Lazy(Batch(merged, groups), self._example)

    __radd__ = __add__

    __dask_optimize__ = staticmethod(da.Array.__dask_optimize__)
    __dask_scheduler__ = staticmethod(da.Array.__dask_scheduler__)

    def __dask_graph__(self) -> Any:
        return self._batch.results.__dask_graph__()

    def __dask_layers__(self) -> Any:
        return self._batch.results.__dask_layers__()

    def __dask_keys__(self) -> Any:
        return self._batch.results.__dask_keys__()

    def __dask_tokenize__(self) -> Any:
        return self._batch.results.name, tokenize(self._path)

    def __dask_postcompute__(self) -> Any:
        return _finish, (self._batch.results.ndim, self._path)

    def __dask_postpersist__(self) -> Any:
        return _persisted, (self,)
