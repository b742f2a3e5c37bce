"""What the caller says about parameters: known values, finite sets and ranges."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from math import prod
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import CHUNK, float_array, freeze, real_array
from .domain import Domain, show
from .layout import Grid, Samples
from .memory import require_memory


def _as_numbers(values: Iterable[float]) -> NDArray[np.float64]:
    """Read values a few at a time, as a range or a generator can hold more than memory does."""
    if isinstance(values, np.ndarray) or not np.iterable(values):
        return float_array(values, "OneOf")
    try:
        count = length_hint(values)
    except OverflowError:
        count = sys.maxsize
    items, parts = iter(values), list[NDArray[np.float64]]()
    while not parts or len(parts[-1]) == CHUNK:
        require_memory(24 * max(count, CHUNK * len(parts)), "OneOf")
        parts.append(float_array(list(islice(items, CHUNK)), "OneOf"))
    return np.concatenate(parts)


class OneOf:
    """A parameter that is one of finitely many values, such as `p=OneOf([0.5, 1.0])`."""

    __slots__ = ("array",)

    array: NDArray[np.float64]
    """`values` as a read-only array."""

    def __init__(self, values: Iterable[float]) -> None:
        array = _as_numbers(values)
        if array.ndim != 1 or not array.size:
            raise ValueError("OneOf needs a flat list of at least one value")
        if np.isnan(array).any():
            raise ValueError("OneOf cannot hold NaN")
        array.sort()
        self.array = array[np.append(True, array[1:] != array[:-1])]
        freeze(self.array)

    @property
    def values(self) -> tuple[float, ...]:
        """The distinct values, in rising order."""
        return tuple(self.array.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OneOf) and np.array_equal(self.array, other.array)

    def __hash__(self) -> int:
        return hash(self.values)

    def __reduce__(self) -> tuple[Any, ...]:
        return OneOf, (self.array,)

    def __setstate__(self, state: tuple[None, Mapping[str, Iterable[float]]]) -> None:
        """Open a pickle of the first release, as of a study or a likelihood that holds one."""
        self.array = OneOf(state[1]["_values"]).array

    def __repr__(self) -> str:
        return f"OneOf({list(self.values)})"


@dataclass(frozen=True, slots=True, repr=False)
class Between:
    """A parameter in a closed interval, such as `loc=Between(0, np.inf)`.

    The interval may reach beyond the values that the parameter can have.
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            end = float_array(getattr(self, name), f"Between's {name}")
            if end.ndim or np.isnan(end):
                raise ValueError(f"Between's {name} must be one number or an infinity, not {end}")
            object.__setattr__(self, name, float(end))
        if self.low > self.high:
            raise ValueError(f"{self} is empty: its low end is above its high end")

    def within(self, name: str, domain: Domain) -> tuple[float, float]:
        """Return the ends of the part that is in a parameter's range; raise if there is none."""
        low, high = max(self.low, domain.low), min(self.high, domain.high)
        if domain.whole:
            low, high = float(np.ceil(low)), float(np.floor(high))
        if max(low, domain.least) > min(high, domain.greatest):
            raise ValueError(f"{name}={self} is empty: {name} must be in {domain}")
        return low, high

    def __repr__(self) -> str:
        return f"Between({show(self.low)}, {show(self.high)})"


Constraint: TypeAlias = ArrayLike | OneOf | Between
Shape: TypeAlias = tuple[int, ...]


def check_parameter(name: str, value: object, domain: Domain) -> NDArray[np.float64]:
    """Return a float64 copy of a parameter's values, or raise if one is impossible."""
    if isinstance(value, float | int) and domain.holds(value):
        return np.array(value, np.float64)
    array = float_array(value, name)
    check_range(name, array, domain)
    return array


def check_range(name: str, array: NDArray[Any], domain: Domain, *, gaps: bool = False) -> None:
    """Raise if a parameter has an impossible value; `gaps` allows NaN."""
    value = np.nan if array.ndim else float(array)
    if domain.least <= value <= domain.greatest and not (domain.whole and value % 1):
        return
    for start in range(0, array.size, CHUNK):
        chunk = array.flat[start : start + CHUNK].astype(np.float64, copy=False)
        inside = domain.contains(chunk) | (gaps and np.isnan(chunk))
        if not inside.all():
            raise ValueError(f"{name} must be in {domain}, not {show(chunk[~inside][0])}")


def _broadcasts_to(shape: tuple[int, ...], target: tuple[int, ...]) -> bool:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(size in (1, wanted) for size, wanted in pairs)


def check_known_shape(name: str, shape: Shape, batch: Shape) -> None:
    """Raise unless a known parameter has one value for each sample."""
    if not _broadcasts_to(shape, batch):
        raise ValueError(
            f"{name} has shape {shape}, which does not broadcast to the shape of the "
            f"result, {batch}: a known parameter has one value for each sample"
        )


def varies_by_value(name: str, shape: Shape, x: Shape, data: Shape, batch: Shape) -> bool:
    """Say whether trials go with the values of x, which broadcasts to `data`, or the samples."""
    by_sample = _broadcasts_to(shape, batch)
    like_x = len(shape) == len(x) > 0 and _broadcasts_to(shape, data)
    if not (like_x or by_sample):
        raise ValueError(
            f"{name} has shape {shape}; it needs one value for each sample, "
            f"{batch}, or one for each value of x, {x}"
        )
    return like_x and (shape == x or not by_sample)


class Constraints:
    """The checked constraints of one call."""

    def __init__(
        self,
        given: Mapping[str, Constraint],
        domains: Mapping[str, Domain],
        per_value: str | None = None,
    ) -> None:
        """The parameter `per_value` is left for `attach_trials` to check."""
        self.known: dict[str, NDArray[np.float64]] = {}
        self.sets: dict[str, NDArray[np.float64]] = {}
        self.ranges: dict[str, tuple[float, float]] = {}
        self._names, self.given, self._per_value = tuple(domains), given, per_value
        for name, value in given.items():
            if isinstance(value, OneOf):
                self.sets[name] = check_parameter(name, value.array, domains[name])
            elif isinstance(value, Between):
                self.ranges[name] = value.within(name, domains[name])
            else:
                self.known[name] = float_array(value, name)
                if name != per_value:
                    check_range(name, self.known[name], domains[name])

    def choices(self) -> NDArray[np.float64]:
        """Return every combination of the finite sets, a row of all parameters each."""
        columns = [self.sets.get(name, [np.nan]) for name in self._names]
        count = prod(map(len, columns))
        require_memory(8 * count * len(columns), f"OneOf, with {count:,} combinations,")
        grid = np.meshgrid(*columns, indexing="ij", copy=False)
        return np.ascontiguousarray(np.stack(grid, axis=-1)).reshape(count, -1)

    def stated(self, sample: tuple[int, ...]) -> dict[str, object]:
        """Return what was said of one sample: floats, sets and ranges, but nothing `per_value`."""
        stated: dict[str, object] = {k: v for k, v in self.given.items() if k != self._per_value}
        for name in stated.keys() & self.known.keys():
            value = self.known[name]
            own = zip(sample[len(sample) - value.ndim :], value.shape, strict=True)
            stated[name] = float(value[tuple([i % size for i, size in own])])
        return stated

    def check_shape(self, name: str, grid: Grid) -> None:
        """Raise unless a known parameter has one value for each sample."""
        check_known_shape(name, self.known[name].shape, grid.shape)

    def column(self, name: str, grid: Grid) -> NDArray[np.float64]:
        """Return a known parameter as the kernels read it: one value, or one a sample."""
        self.check_shape(name, grid)
        value = self.known[name]
        return value if value.size == 1 else grid.lay_out(value)


def attach_trials(samples: Samples, name: str, value: Constraint, domain: Domain) -> bool:
    """Give the samples the parameter that is read beside each value; say if it varies in one."""
    if isinstance(value, OneOf | Between):
        raise ValueError(f"{name} must be known, not one of several values")
    trials, mask = real_array(value, name)
    if mask is not None and mask.any():
        raise ValueError(f"{name} cannot be masked; mask x instead")
    check_range(name, trials, domain, gaps=trials.ndim > 0 and samples.options.nan_policy == "omit")
    given = samples.given
    if varies_by_value(name, trials.shape, given.values.shape, given.shape, samples.grid.shape):
        samples.set_trials(trials, by_value=True)
        return True
    sizes = [1] * len(samples.shape)
    for axis, size in zip(reversed(samples.kept), reversed(trials.shape), strict=False):
        sizes[axis] = size
    samples.set_trials(trials.reshape(sizes), by_value=False)
    return False
