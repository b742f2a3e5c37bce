"""Reading samples that no worker can hold, chunk by chunk and as often as needed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.constraints import attach_trials
from ...core.diagnosis import explain
from ...core.functions import Array
from ...core.groups import as_samples
from ...core.layout import Samples
from ...core.model import Model
from ..arguments import options_in
from .operands import Blocks
from .tasks import Index, run_inside


class Chunk(NamedTuple):
    """What one chunk holds of some samples."""

    samples: Samples
    places: NDArray[np.intp]
    """For each of its own samples, which of all it is part of; both in C order."""

    def refuse(self, model: Model[Any], invalid: Any) -> None:
        """Raise for the first of its samples that is invalid, unless errors are to be marked."""
        samples = self.samples
        if samples.options.errors == "raise" and np.any(invalid):
            sample = np.unravel_index(np.argmax(invalid), samples.grid.shape)
            raise explain(model, samples, tuple(map(int, sample)), {})

    def contents(self, model: Model[Any], check: bool) -> Iterator[tuple[int, Array, Array]]:
        """Yield each sample's place, and the values that count with their weights.

        With `check`, an invalid sample is refused or else is a single NaN.
        """
        samples = self.samples
        for row, place in enumerate(self.places):
            seen = samples.observations(partial(samples.rows, chosen=np.array([row])))
            if check and seen.impossible(model.support).any():
                self.refuse(model, self.places == place)
                yield place, np.array([np.nan]), np.ones(1)
            else:
                counted = seen.weights > 0
                yield place, seen.lower[counted], seen.weights[counted]


def _on_chunk(
    function: Callable[[Chunk], Any], model: Model[Any], groups: Any, x: Any, /, **arguments: Any
) -> Any:
    samples = as_samples(x, options_in(arguments))
    if name := model.per_value:
        attach_trials(samples, name, arguments[name], model.domains[name])
    places = np.arange(samples.grid.count)
    if samples.groups is not None:
        width = prod(samples.grid.shape[1:])
        places = (
            width * np.searchsorted(groups, samples.groups)[:, None] + np.arange(width)
        ).ravel()
    return function(Chunk(samples, places))


class Spread:
    """A batch of samples that are spread over chunks. Its passes run from within a task."""

    def __init__(
        self, model: Model[Any], blocks: Blocks, at: Sequence[Index], shape: Index, groups: Any
    ) -> None:
        self.model, self.shape, self.groups = model, shape, groups
        self.count, self.chunks = prod(shape), len(at)
        self._blocks, self._at = blocks, at

    def each(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Make a pass: return `function(*arguments, chunk)` for every chunk, in a fixed order."""
        return self._run(partial(function, *arguments), self._at)

    def in_turn(self, function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
        """As `each`, a chunk at a time, for results that are as large as the chunks."""
        for index in self._at:
            yield from self._run(partial(function, *arguments), [index])

    def _run(self, function: Callable[[Chunk], Any], at: Sequence[Index]) -> list[Any]:
        blocks, read = self._blocks, partial(_on_chunk, function, self.model, self.groups)
        rivals = prod(len(blocks.chunks[axis]) for axis in blocks.kept)
        return run_inside([blocks.step(read, index) for index in at], blocks.sources, rivals)
