"""The checked description of an experiment: its grid, estimators and targets."""

import hashlib
import json
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import float_array
from ..core.constraints import OneOf
from ..core.memory import require_memory
from ..core.model import suggest
from ..core.sampling import check_params
from ..core.theory import Case, Exact
from ..family import Family
from .estimators import BuiltIn, Function
from .records import Truth
from .targets import Target, evaluate

Data: TypeAlias = Callable[[np.random.Generator, tuple[int, int], Truth], Any]


class Series(NamedTuple):
    """One estimator's estimates of one target, by their labels."""

    estimator: str
    target: str


class Cell(NamedTuple):
    """One point of the grid."""

    truth: Truth
    n: int
    true_values: Mapping[str, float]


@dataclass(frozen=True)
class Design:
    """Everything that decides a study's numbers, but for the seed."""

    family: Family[Any]
    known: tuple[str, ...]
    reps: int
    estimators: Mapping[str, BuiltIn | Function]
    targets: Mapping[str, Target]
    data: Data | None
    level: float | None = None

    @property
    def title(self) -> str:
        origin = " with custom data" if self.data else ""
        title = f"{self.family.name}{origin}, {self.reps:,} replication{'s' * (self.reps > 1)}"
        return f"{title}, {100 * self.level:g}% intervals" if self.level else title

    @property
    def calls_functions(self) -> bool:
        """Whether some estimator is a function."""
        return any(map(callable, self.estimators.values()))

    @property
    def is_cheap(self) -> bool:
        """Whether the family draws the samples, and each fit is one pass over its sample."""
        return self.data is None and all(
            isinstance(each, BuiltIn) and each.family.summarizes
            for each in self.estimators.values()
        )

    def cells(self, truths: list[Truth], n: ArrayLike) -> list[Cell]:
        """Return the grid, or raise if some point of it is impossible."""
        sizes = [whole_number("n", size) for size in _levels("n", n)]
        _require_cells(len(truths) * len(sizes))
        cells = []
        for truth in truths:
            # Custom data may have settings of its own, and need not come from an urn.
            own = {k: v for k, v in truth.items() if not self.data or k in self.family.domains}
            params = check_params(self.family, own, 0 if self.data else max(sizes))
            true_values = self._true_values(self.family.Params(*map(np.float64, params)), truth)
            cells += [Cell(truth, size, true_values) for size in sizes]
        return cells

    def _true_values(self, params: Any, truth: Truth) -> dict[str, float]:
        values = {}
        for label, target in self.targets.items():
            value = float_array(evaluate(target, self.family, params), f"the target {label!r}")
            if value.size != 1 or not math.isfinite(value.item()):
                raise ValueError(f"the target {label!r} is {value} at {truth}, not a finite number")
            values[label] = value.item()
        return values

    def exact(self, series: Series, truth: Truth, n: int) -> Exact:
        """Return what theory says of a series; NaN where it says nothing."""
        estimator, target = self.estimators[series.estimator], self.targets[series.target]
        exact = None
        if (
            isinstance(estimator, BuiltIn)
            and isinstance(target, str)
            and estimator.family is self.family
            and self.data is None
        ):
            given = estimator.given(truth)
            sets = {name: value for name, value in given.items() if isinstance(value, OneOf)}
            known = frozenset(name for name, value in given.items() if value == truth[name])
            # Theory does not cover a parameter that is held at a wrong value.
            if len(known) + len(sets) == len(given):
                params = self.family.Params(**truth)
                exact = self.family.exact(Case(estimator.method, target, known, sets, params, n))
        return exact or Exact(math.nan, math.nan)

    def description(self) -> dict[str, object]:
        """Return what tells this design from others, in terms that JSON keeps."""
        return {
            "family": self.family.name,
            "known": sorted(self.known),
            "reps": self.reps,
            "estimators": {
                label: each.description() if isinstance(each, BuiltIn) else "function"
                for label, each in self.estimators.items()
            },
            "data": self.data is not None,
            "level": self.level,
        }


def cell_key(key: list[int], family: Family[Any], cell: Cell) -> list[int]:
    """Return the key of a cell's streams. It depends on the cell's values, not on its place."""
    text = json.dumps([key, family.name, cell.truth, cell.n], sort_keys=True)
    words: list[int] = np.frombuffer(hashlib.sha256(text.encode()).digest(), "<u8", 3).tolist()
    return words


def _require_cells(count: int) -> None:
    require_memory(1000 * count, f"a grid of {count:,} cells")


def truths_in(truth: Mapping[str, ArrayLike]) -> list[Truth]:
    """Return every combination of the listed values."""
    if not isinstance(truth, Mapping):
        raise TypeError(f"truth must be a dict from parameters to values, not {truth!r}")
    levels = [_levels(name, values) for name, values in truth.items()]
    _require_cells(math.prod(map(len, levels)))
    return [Truth(zip(truth, values, strict=True)) for values in product(*levels)]


def _levels(name: str, values: ArrayLike) -> list[float]:
    if type(values) is float or (type(values) is int and abs(values) <= 2**53):
        return [values + 0.0]
    array = float_array(values, name)
    if array.ndim > 1 or not array.size:
        raise ValueError(f"{name} must be a number or a flat list of at least one")
    # Adding zero makes -0.0 the same cell as 0.0.
    return list(dict.fromkeys((array.ravel() + 0.0).tolist()))


def whole_number(name: str, value: Any) -> int:
    """Return a count, which may be written as a float such as 1e6."""
    if type(value) in (int, float) and 1 <= value <= 2**53 and not value % 1:
        return int(value)
    number = float_array(value, name)
    if number.ndim or not 1 <= number <= 2**53 or number % 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(number)


def pick(kind: str, label: str, labels: Collection[str]) -> str:
    """Return a label, or raise if it is not one of `labels`."""
    if label not in labels:
        raise ValueError(f"there is no {kind} {label!r}; {suggest(label, labels)}")
    return label
