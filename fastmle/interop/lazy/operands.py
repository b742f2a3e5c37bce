"""The arrays among the arguments of a call, all cut into the same blocks."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from ...core.arrays import real_array
from ...core.censored import Censored
from ...core.constraints import Between, OneOf, check_known_shape
from ...core.labels import Coded
from .tasks import Chunks, Index, Step, as_part, block


class Operand(NamedTuple):
    """A Dask or NumPy array, with the axis of the blocks that each of its own runs along."""

    array: Any
    axes: Sequence[int | None]

    @classmethod
    def along(cls, array: Any, axes: Sequence[int | None]) -> "Operand":
        """Line an array up with the last of these axes, as broadcasting does."""
        pairs = zip(array.shape, axes[len(axes) - array.ndim :], strict=True)
        return cls(array, [None if size == 1 else axis for size, axis in pairs])

    def cut(self, chunks: Chunks) -> "Operand":
        if not isinstance(self.array, da.Array):
            return self
        sizes = zip(self.array.shape, self.axes, strict=True)
        own = tuple((size,) if axis is None else chunks[axis] for size, axis in sizes)
        return self if own == self.array.chunks else Operand(self.array.rechunk(own), self.axes)


def as_array(value: Any, name: str) -> Any:
    """Return an argument as a Dask or NumPy array, masked where it was."""
    if isinstance(value, da.Array):
        return value
    array, mask = real_array(value, name)
    return array if mask is None else np.ma.array(array, mask=mask)


def broadcast(array: Any, shape: Index) -> Any:
    """As `np.broadcast_to`, which would drop a mask, in NumPy's arrays and in Dask's blocks."""
    if array.shape == shape:
        return array
    if np.ma.isMaskedArray(meta_from_array(array)):
        return array * np.broadcast_to(np.ones((), array.dtype), shape)
    return np.broadcast_to(array, shape)


def censored(values: Any, partner: Any, open_end: float) -> Censored:
    make = {np.inf: Censored.right, -np.inf: Censored.left}.get(open_end, Censored)
    return make(values, partner)


def take_known(
    arguments: dict[str, Any], names: Sequence[str], shape: Index, axes: Sequence[int | None]
) -> dict[str, Operand]:
    """Take from the arguments the parameters that are arrays, with a value for each sample."""
    known = {}
    for name in names:
        value: Any = arguments.get(name)
        if isinstance(value, da.Array) or (
            not isinstance(value, OneOf | Between) and np.ndim(value)
        ):
            value = as_array(arguments.pop(name), name)
            check_known_shape(name, value.shape, shape)
            known[name] = Operand.along(value, axes)
    return known


class Form(NamedTuple):
    """What it takes to make the arguments of a call out of one block of each operand."""

    names: tuple[str, ...]
    others: Mapping[str, Any]
    open_end: float = 0.0
    labels: Any = None
    """Those of `by`, if the operand holds codes."""

    def call(self, function: Callable[..., Any], x: Any, *blocks: Any) -> Any:
        given = {**self.others, **dict(zip(self.names, blocks, strict=True))}
        if "partner" in given:
            x = censored(x, given.pop("partner"), self.open_end)
        if "low" in given or "high" in given:
            low, high = given["truncated"]
            given["truncated"] = given.pop("low", low), given.pop("high", high)
        if self.labels is not None:
            given["by"] = Coded(given["by"], self.labels)
        return function(x, **given)


class Blocks:
    """Operands that are cut alike; the first is the data. `kept` are the axes of the batch."""

    def __init__(
        self, operands: Mapping[str, Operand], form: Form, chunks: Chunks, kept: Sequence[int]
    ) -> None:
        self.form, self.chunks, self.kept = form, chunks, kept
        self.operands = {name: operand.cut(chunks) for name, operand in operands.items()}
        self.sources = [a for a, _ in self.operands.values() if isinstance(a, da.Array)]
        self._starts = [[0, *accumulate(sizes)] for sizes in chunks]

    def first(self, index: Index, axes: Sequence[int | None]) -> Index:
        """Return where a block begins along some axes."""
        return tuple(0 if axis is None else self._starts[axis][index[axis]] for axis in axes)

    def part(self, name: str, index: Index) -> Any:
        """Return one block of an operand, or what stands for it in a task."""
        array, axes = self.operands[name]
        if isinstance(array, da.Array):
            return block(array, tuple(0 if axis is None else index[axis] for axis in axes))
        ends = [(None,) if a is None else self._starts[a][index[a] : index[a] + 2] for a in axes]
        return array[(*[slice(*pair) for pair in ends], ...)]

    def step(self, function: Callable[..., Any], index: Index, x: Any = None) -> Step:
        """Return the step that calls `function(x, **arguments)` on one block."""
        origin = {name: self.first(index, axes) for name, (_, axes) in self.operands.items()}
        origin["sample"] = self.first(index, self.kept)
        parts = [self.part(name, index) for name in self.form.names]
        x = self.part("x", index) if x is None else x
        return as_part, origin, self.form.call, function, x, *parts
