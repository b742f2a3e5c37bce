"""How the Dask array of a call divides into samples, found without reading it."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

import dask.array as da
import numpy as np
from dask.array.core import normalize_chunks

from ...core.censored import Censored
from ...core.constraints import Between, OneOf, varies_by_value
from ...core.containers import adapter_for
from ...core.grouping import Groups
from ...core.labels import Coded, as_labels
from ...core.layout import Samples, is_incomplete
from ...core.model import Model
from ..arguments import options_in
from .operands import Blocks, Form, Operand, as_array, broadcast, take_known
from .tasks import Chunks, Index


def _shaped_like(value: Any) -> Any:
    """Return an array of one element with the shape and type of a lazy one."""
    lazy = isinstance(value, da.Array)
    return np.broadcast_to(np.zeros((), value.dtype), value.shape) if lazy else value


class Division:
    """The checked shapes of a call. `axes` hold one sample, and `kept` are those of the batch."""

    def __init__(self, family: Model[Any] | None, x: Any, arguments: dict[str, Any]) -> None:
        self.family, self.others = family, dict(arguments)
        options = options_in(arguments)
        self.incomplete, self.weighted = is_incomplete(x, options), options.weights is not None
        by_value = {"x": x.values, "partner": x.partner} if isinstance(x, Censored) else {"x": x}
        by_value = {name: each if each.ndim else each[None] for name, each in by_value.items()}
        pair = options.truncated
        shapes = options._replace(
            weights=_shaped_like(options.weights),
            truncated=tuple(map(_shaped_like, pair)) if isinstance(pair, tuple | list) else pair,
        )
        samples = Samples(_shaped_like(by_value["x"]), shapes)
        self.shape, self.axes, self.kept = samples.shape, samples.axes, samples.kept
        self.length = samples.length
        self.others["axis"] = self.axes

        if self.weighted:
            by_value["weights"] = as_array(self.others.pop("weights"), "weights")
        if pair is not None:
            ends: dict[str, Any] = dict(zip(("low", "high"), pair, strict=True))
            for name, end in ends.items():
                if isinstance(end, da.Array) or np.ndim(end):
                    by_value[name], ends[name] = as_array(end, "truncated"), None
            self.others["truncated"] = tuple(ends.values())

        self.groups, labels, by = None, None, {}
        if options.by is not None:
            # The labels decide the shape of the result, so they cannot wait.
            shape = tuple(self.shape[axis] for axis in self.axes)
            groups = Groups.of(shape, options._replace(by=_coded(self.others.pop("by"))))
            self.groups, given = groups.labels, _coded(groups.by)
            codes, labels = given if isinstance(given, Coded) else (_label_array(given), None)
            by["by"] = Operand(codes, self.axes)
        grouped = [] if self.groups is None else [len(self.groups)]
        batch = (*grouped, *samples.grid.shape)

        name = (family.per_value if family else None) or ""
        trials: Any = self.others.get(name)
        self.by_value: dict[str, Any] = {}
        """The parameter that has a value for each value of x, if there is one."""
        if np.ndim(trials):
            trials = as_array(trials, name)
            if varies_by_value(name, trials.shape, by_value["x"].shape, self.shape, batch):
                self.by_value[name] = trials
                del self.others[name]
                # In this shape no block of it can be taken for one value a sample.
                by_value[name] = trials
                for each in by_value.keys() & {"x", "partner", name}:
                    by_value[each] = broadcast(by_value[each], self.shape)
        every, names = range(len(self.shape)), family.parameters if family else ()
        self.operands = {name: Operand.along(each, every) for name, each in by_value.items()} | by
        self.known = take_known(self.others, names, batch, [*[None] * len(grouped), *self.kept])
        self._form = Form((), {}, getattr(x, "open_end", 0.0), labels)
        self.chunks = self._chunks()

    def _chunks(self) -> Chunks:
        """Return those of x, or of another operand along the axes that x only repeats along."""
        found: dict[int | None, tuple[int, ...]] = {}
        for array, axes in reversed(self.operands.values()):
            if isinstance(array, da.Array):
                found.update(zip(axes, array.chunks, strict=True))
        own = [found.get(axis, (size,)) for axis, size in enumerate(self.shape)]
        return tuple(tuple(filter(None, sizes)) or (0,) for sizes in own)

    @property
    def is_whole(self) -> bool:
        """Whether every sample lies in one block."""
        return all(len(self.chunks[axis]) == 1 for axis in self.axes)

    def whole_chunks(self) -> Chunks:
        """Return chunks that hold whole samples, and no more of them than Dask likes."""
        if self.is_whole:
            return self.chunks
        wanted = [-1 if axis in self.axes else "auto" for axis in range(len(self.shape))]
        if not self.kept or not prod(self.shape):
            return tuple((size,) for size in self.shape)
        chunks: Chunks = normalize_chunks(tuple(wanted), self.shape, dtype=np.float64)
        return tuple(
            min(chunks[axis], own, key=max) if axis in self.kept else chunks[axis]
            for axis, own in enumerate(self.chunks)
        )

    def batch_chunks(self, chunks: Chunks) -> Chunks:
        own = tuple(chunks[axis] for axis in self.kept)
        return own if self.groups is None else ((len(self.groups),), *own)

    def blocks_at(self, place: Index, chunks: Chunks) -> list[Index]:
        """Return the blocks of the data that one block of the batch is made from."""
        fixed = dict(zip(self.kept, place[self.groups is not None :], strict=True))
        ranges = [[fixed[a]] if a in fixed else range(len(each)) for a, each in enumerate(chunks)]
        return list(product(*ranges))

    def blocks(self, chunks: Chunks, without: Sequence[str] = ()) -> Blocks:
        """Return the data and the arguments in these chunks."""
        operands = {k: v for k, v in (self.operands | self.known).items() if k not in without}
        others = {name: value for name, value in self.others.items() if name not in without}
        form = self._form._replace(names=tuple(operands)[1:], others=others)
        return Blocks(operands, form, chunks, self.kept)

    def example(self, x: Any) -> tuple[Any, ...]:
        """Return the form and the blocks of a call like this one, with the single value x."""
        operands = self.operands | self.known
        values = {"partner": 0 if self._form.open_end else x, "low": -np.inf, "high": np.inf}
        values |= {"x": x, "weights": 1, "by": 0}
        others = self.others | {"errors": "mark"}
        if self.family and (arrays := [*self.known, *self.by_value]):
            possible = possible_values(self.family, [*others, *arrays], others)
            values, others = values | possible, others | possible
        blocks = [np.full((1,) * each.array.ndim, values[name]) for name, each in operands.items()]
        return self._form._replace(names=tuple(operands)[1:], others=others, labels=None), *blocks


def _coded(by: Any) -> Any:
    adapter = adapter_for(by)
    return adapter.codes(by) if adapter else by


def _label_array(labels: Any) -> Any:
    return labels if isinstance(labels, np.ndarray) else as_labels(labels)


def possible_values(
    family: Model[Any], names: Sequence[str], given: dict[str, Any]
) -> dict[str, float]:
    """Return values that go together for those of the parameters `names` that are known."""
    return {
        name: 1.0 if domain.contains(np.ones(())) else 0.5
        for name, domain in family.domains.items()
        if name in names and not isinstance(given.get(name), OneOf | Between)
    }
