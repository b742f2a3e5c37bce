"""Samples that each lie in an array of their own, as the columns of a table do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..kernels import engine
from .layout import PLAIN, Effort, Samples
from .options import Options
from .threads import Task, spread, usable_cpus

SHORTEST_COLUMN = 1 << 10
"""The kernels take separate samples one at a time, which leaves lanes idle for shorter ones."""


class Columns:
    """A matrix of two or more real columns that lie apart. Anything but a kernel copies it."""

    ndim = 2

    def __init__(self, columns: Sequence[NDArray[Any]]) -> None:
        self.columns = tuple(columns)
        self.shape = len(columns[0]), len(columns)
        self.dtype = np.result_type(*{column.dtype for column in columns})

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.columns, dtype).T

    def repeated(self, column: NDArray[Any]) -> NDArray[Any]:
        return np.broadcast_to(column[:, np.newaxis], self.shape)


class SeparateSamples(Samples):
    """A sample for each of some `Columns`. The options must neither add samples nor pool them."""

    values: Any

    def __init__(self, x: Columns, options: Options) -> None:
        # The kernels look for NaN to omit only if they are told of floats.
        self._typical = next((each for each in x.columns if each.dtype.kind == "f"), x.columns[0])
        super().__init__(x.repeated(self._typical), options)
        self.values = x

    def _repeating(self, column: NDArray[Any]) -> Samples:
        plain = Samples.__new__(Samples)
        vars(plain).update(vars(self), values=self.values.repeated(column))
        return plain

    def alone(self, sample: int) -> Samples:
        """Return plain samples that are right at one index."""
        return self._repeating(self.values.columns[sample])

    def rows(self, array: Any, chosen: NDArray[np.intp]) -> NDArray[Any]:
        if array is not self.values:
            return super().rows(array, chosen)
        return np.array([self.values.columns[place] for place in chosen], array.dtype)

    def for_kernels(self) -> engine.Data:
        outline = self._repeating(self._typical).for_kernels()
        return engine.SeparateData(outline, self.values.columns)

    def run(self, job: Task, data: engine.Data, effort: Effort = PLAIN) -> None:
        count, workers = self.grid.count, self.options.workers
        if count < 4 * (workers or usable_cpus()):
            super().run(job, data, effort)
        else:  # whole samples for each thread, which saves waking the threads for every one
            spread(job, count, effort.cost(self.length), workers)
