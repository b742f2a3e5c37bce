"""How arrays divide into samples, and the order in which the kernels walk them."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike, NDArray

from ..kernels import engine
from .arrays import Floats, real_array, unwrap
from .censored import Censored, interval
from .lineup import Lineup
from .memory import require_memory
from .observations import Observations
from .options import Options
from .threads import Task, spread

# A panel of more values than this is split between threads, which also lets Ctrl-C in.
LONGEST_PANEL = 1 << 23


class Effort(NamedTuple):
    """How often a job solves each sample and reads its values, next to a plain fit."""

    solves: int = 1
    reads: int = 1

    def cost(self, length: Any) -> Any:
        """Return what a sample of this length costs, counted in values."""
        return length * self.reads + engine.SAMPLE_COST * self.solves


PLAIN = Effort()


class Grid:
    """The shape of a result, and the order of its axes in memory, slowest first."""

    def __init__(self, shape: tuple[int, ...], order: Sequence[int] | None = None) -> None:
        self.shape = shape
        self.count = prod(shape)
        self._order = list(range(len(shape)) if order is None else order)
        self._allocated = 0

    def allocate(
        self, dtype: DTypeLike = np.float64, *, zeros: bool = False, leading: tuple[int, ...] = ()
    ) -> NDArray[Any]:
        """Return results that are flat in the kernels' order of samples, after `leading` axes."""
        sizes = [*leading, *[self.shape[axis] for axis in self._order]]
        # The system grants each array on its own, and kills the process once they are all filled.
        self._allocated += prod(sizes) * np.dtype(dtype).itemsize
        require_memory(self._allocated, "the result")
        array = np.zeros(sizes, dtype) if zeros else np.empty(sizes, dtype)
        if len(self.shape) < 2:
            return array
        own = [len(leading) + self._order.index(axis) for axis in range(len(self.shape))]
        return array.transpose([*range(len(leading)), *own])

    def lay_out(self, value: NDArray[Any]) -> NDArray[np.float64]:
        """Return a value for each sample, as the kernels read it."""
        column: NDArray[np.float64] = self.allocate()
        column[...] = value
        return column

    def result(self, array: NDArray[Any]) -> Floats:
        """Return what the kernels wrote to an array from `allocate`, as the caller gets it."""
        return unwrap(array)

    def locate(self, position: int) -> tuple[int, ...]:
        """Return the index of the sample at a position in the kernels' order."""
        index = np.unravel_index(position, [self.shape[axis] for axis in self._order])
        return tuple(int(index[self._order.index(axis)]) for axis in range(len(self.shape)))


def is_incomplete(x: object, options: Options) -> bool:
    """Say whether data is censored or truncated."""
    censored = "partner" in x.bounds if isinstance(x, Samples) else isinstance(x, Censored)
    return censored or options.truncated is not None


class Samples:
    """The data of one call, with its weights, masks and bounds, divided into samples.

    `bounds` holds whichever there are of "partner" (see `Censored`, also for `open_end`) and the
    truncation's "low" and "high". Every array broadcasts to `shape`.
    """

    groups: NDArray[Any] | None = None
    """The labels of the first axis of the results, if `by` divides the samples."""

    def __init__(self, x: object, options: Options) -> None:
        options.check()
        self.options = options
        self.bounds: dict[str, NDArray[Any]] = {}
        self.open_end = 0.0
        if isinstance(x, Censored):
            self.values, self.masks = x.values, list(x.masks)
            self.bounds["partner"], self.open_end = x.partner, x.open_end
        else:
            self.values, mask = real_array(x, "x")
            self.masks = [] if mask is None else [mask]
        self.weights: NDArray[Any] | None = None
        self.trials: NDArray[Any] | None = None
        self.shape = self.values.shape or (1,)
        if not options.axis_given and self.shape[1:] == (1,) and self.shape[0] > 1:
            raise ValueError(
                f"x is a column of shape {self.shape}: pass axis=0 to fit it as one sample, "
                "or axis=-1 to fit each value on its own"
            )
        if options.weights is not None:
            self._add_weights(options.weights)
        if options.truncated is not None:
            self._add_range(options.truncated)

        axes = range(len(self.shape))
        self.axes = (
            tuple(axes) if options.axis is None else normalize_axis_tuple(options.axis, len(axes))
        )
        self.length = prod([self.shape[axis] for axis in self.axes])
        self.kept = [axis for axis in axes if axis not in self.axes]
        # Follow the memory of x. An axis that x only repeats along goes outermost.
        spacing = [-abs(stride) or -np.inf for stride in self._strides(self.values)]
        self._between = sorted(self.kept, key=spacing.__getitem__)
        self._within = sorted(self.axes, key=spacing.__getitem__)
        self.grid = Grid(
            tuple([self.shape[axis] for axis in self.kept]),
            [self.kept.index(axis) for axis in self._between],
        )

    @property
    def limits_differ(self) -> bool:
        """Whether the values of a sample can have different truncation ranges."""
        ends = [end for name, end in self.bounds.items() if name != "partner"]
        return any(np.broadcast_to(end, self.shape).strides[a] for end in ends for a in self.axes)

    def _add_weights(self, weights: object) -> None:
        self.weights, mask = real_array(weights, "weights")
        self.masks += [] if mask is None else [mask]
        try:
            self.shape = np.broadcast_shapes(self.shape, self.weights.shape)
        except ValueError:
            raise ValueError(
                f"weights of shape {self.weights.shape} do not broadcast against x of shape "
                f"{self.values.shape}"
            ) from None

    def _add_range(self, truncated: Any) -> None:
        try:
            low, high = truncated
        except (TypeError, ValueError):
            raise ValueError(f"truncated must be a pair (low, high), not {truncated!r}") from None
        for name, end in (("low", low), ("high", high)):
            if end is None:
                continue
            self.bounds[name], mask = real_array(end, f"truncated's {name}")
            self.masks += [] if mask is None else [mask]
            try:
                np.broadcast_to(self.bounds[name], self.shape)
            except ValueError:
                raise ValueError(
                    f"truncated's {name} has shape {self.bounds[name].shape}, which does not "
                    f"broadcast to the shape of the data, {self.shape}"
                ) from None
        low, high = self.bounds.get("low", -np.inf), self.bounds.get("high", np.inf)
        if not np.ndim(low) and not np.ndim(high) and not low <= high:
            raise ValueError(f"truncated=({low}, {high}) is an empty range")

    @property
    def given(self) -> "Samples":
        """The arrays as the caller laid them out."""
        return self

    def set_trials(self, trials: NDArray[Any], *, by_value: bool) -> None:
        """Attach trials that are laid out as x was given, or else one for each sample."""
        self.trials = trials

    def lineup(self, by_value: tuple[str, ...] = ()) -> Lineup:
        """Return what a fit keeps of this division into samples."""
        return Lineup(self.axes, by_value, self.groups)

    def reduce(self, ufunc: np.ufunc, array: NDArray[Any]) -> NDArray[Any]:
        """Reduce one of the arrays over each sample, to broadcast against `grid.allocate()`."""
        return np.asarray(
            ufunc.reduce(np.array(array, copy=False, ndmin=len(self.shape)), self.axes)
        )

    def lengths(self, chosen: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return the lengths of some samples, which are counted in C order."""
        return np.broadcast_to(self.length, chosen.shape)

    def rows(self, array: NDArray[Any], chosen: NDArray[np.intp]) -> NDArray[Any]:
        """Return a copy of some equally long samples in one of the arrays, a row each."""
        moved = np.broadcast_to(array, self.shape).transpose(*self.kept, *self.axes)[np.newaxis]
        return moved[np.unravel_index(chosen, (1, *self.grid.shape))].reshape(len(chosen), -1)

    def observations(self, take: Callable[[NDArray[Any]], NDArray[Any]]) -> Observations:
        """Return the part of the data that `take` picks from each array of the data's shape."""

        def read(array: Any, absent: float = np.nan) -> NDArray[np.float64]:
            if array is None:
                return np.broadcast_to(absent, values.shape)
            with np.errstate(over="ignore"):
                return np.asarray(take(np.broadcast_to(array, self.shape)), np.float64)

        values: NDArray[np.float64] = read(self.values)
        lower = upper = values
        if "partner" in self.bounds:
            lower, upper = interval(values, read(self.bounds["partner"]), self.open_end)
        low, high = read(self.bounds.get("low"), -np.inf), read(self.bounds.get("high"), np.inf)
        weights, trials = read(self.weights, 1.0), read(self.trials, np.inf)
        missing = [read(mask) != 0 for mask in self.masks]
        if self.options.nan_policy == "omit":
            missing += [np.isnan(each) for each in (lower, upper, low, high, weights, trials)]
        if missing:
            weights = np.where(np.logical_or.reduce(missing), 0.0, weights)
        return Observations(lower, upper, low, high, weights, trials)

    def _strides(self, array: NDArray[Any]) -> list[int]:
        """Return the strides of an array once it is broadcast to the data's shape."""
        own = zip(array.shape, array.strides, strict=True)
        return [0] * (len(self.shape) - array.ndim) + [step * (size > 1) for size, step in own]

    def _joined(self, axes: list[int], strides: list[list[int]]) -> dict[int, int]:
        """Return {axis: size}, with neighbours joined where every array runs on between them."""
        sizes: dict[int, int] = {}
        outer = -1
        for axis in axes:
            size = self.shape[axis]
            if size == 1:
                continue
            if sizes and all(steps[outer] == steps[axis] * size for steps in strides):
                size *= sizes.pop(outer)
            sizes[axis], outer = size, axis
        return sizes or {-1: 1}

    def for_kernels(self) -> engine.Data:
        """Describe the arrays to the kernels, without copying them."""
        bounds = [self.bounds.get(name) for name in ("partner", "low", "high")]
        arrays = [self.values, self.weights, self.trials, *bounds, *self.masks]
        within = self._within
        if not self.length:
            # The kernels take at least one value, so give them one that does not count.
            nothing = np.zeros(())
            arrays = [nothing, nothing, None if self.trials is None else nothing, None, None, None]
            within = []
        absent = [0] * len(self.shape)
        strides = [absent if a is None else self._strides(a) for a in arrays]
        samples, values = self._joined(self._between, strides), self._joined(within, strides)
        x, weights, trials, partner, low, high, *masks = (
            None
            if array is None
            else (array, tuple([steps[a] for a in samples]), tuple([steps[a] for a in values]))
            for array, steps in zip(arrays, strides, strict=True)
        )
        omit_nan = self.options.nan_policy == "omit" and any(
            array is not None and array.dtype.kind == "f" for array in arrays[:6]
        )
        data = engine.Data(
            tuple(samples.values()), tuple(values.values()), x, weights, trials, masks, omit_nan
        )
        if self.bounds:
            data.set_bounds((partner, low, high), self.open_end)
        return data

    def run(self, job: Task, data: engine.Data, effort: Effort = PLAIN) -> None:
        """Run a job on threads: a share of the samples each, or of the values if those are many."""
        count, workers = self.grid.count, self.options.workers
        panel = min(count, data.panel)
        few_panels = self.length // data.block > count // data.panel
        if few_panels or self.length * panel > LONGEST_PANEL:
            size = data.block * panel
            data.share_scans(lambda task, blocks: spread(task, blocks, size, workers))
            spread(job, count, self.length, 1, data.panel)
        else:
            spread(job, count, effort.cost(self.length), workers, data.panel)
