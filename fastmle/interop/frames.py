"""What pandas, Polars and Arrow share: a column is one sample, and a table one for each column."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.containers import Call, adapter_for, like
from ..core.labels import Coded
from ..core.options import LAST
from ..core.restriction import has_range
from ..core.separate import SHORTEST_COLUMN, Columns
from ..core.tables import Keys
from .arguments import count_groups, map_arguments, quantile_axes
from .labelled import Labels, label
from .parts import call_in_parts, call_on_part
from .stored import read_array, read_name

# Up to this many values, a table of short columns is copied whole by its own library.
_SMALL_TABLE = 1 << 21
_DOWN, _ACROSS = (0, -2, (0,), (-2,)), (1, -1, (1,), (-1,))


class Frames:
    """The adapter for one library of tables. A subclass says how to read its columns."""

    library: str
    short_column = 2 * SHORTEST_COLUMN
    """Below this length, the library copies a column faster than it hands one over."""

    def names(self, data: Any) -> Any:
        """Return the names of a table's columns, or None for a column. Raise for anything else."""
        raise NotImplementedError

    def column(self, table: Any, place: int) -> Any:
        raise NotImplementedError

    def select(self, table: Any, places: list[int]) -> Any:
        raise NotImplementedError

    def values(self, column: Any) -> NDArray[Any] | None:
        """Return a column's numbers with NaN for nulls, or None if it holds something else."""
        raise NotImplementedError

    def group_labels(self, column: Any) -> Coded | NDArray[Any]:
        raise NotImplementedError

    def matrix(self, table: Any, may_copy: bool) -> NDArray[Any] | None:
        """Return a table of one type of number as a matrix, if the library has a call for that."""
        raise NotImplementedError

    def in_place(self, table: Any) -> list[NDArray[Any]] | None:
        """Return the numbers of every column, if none has to be copied."""
        raise NotImplementedError

    def kind(self, column: Any) -> Any:
        return column.dtype

    def without(self, table: Any, places: list[int]) -> Any:
        return self.select(table, [i for i in range(table.shape[1]) if i not in places])

    def align(self, value: Any, data: Any, name: str) -> Any:
        """Return an argument with a value for each of the data's, in the same order."""
        return by_names(value, self.names(data))

    def align_known(self, value: Any, keys: Keys, name: str) -> Any:
        """Return an argument with a value for each sample, in the order of the keys."""
        return by_names(value, keys.get("column"))

    def is_by_row(self, value: Any, data: Any) -> bool:
        """Say whether an argument has a value for each row of the data."""
        return adapter_for(value) is self and len(value) == len(data)

    def labels(self, keys: Keys) -> Labels:
        return TableLabels(keys, self.library)

    def restore(self, stored: Mapping[str, Any], groups: Any) -> Labels:
        """Return the labels that `Labels.store` wrote."""
        keys = {
            read_name(axis["name"]): self.read_key(axis["labels"]) if "labels" in axis else groups
            for axis in stored["axes"]
        }
        return self.labels(keys)

    def read_key(self, stored: Mapping[str, Any]) -> Any:
        return read_array(stored).tolist()

    def row_labels(self, data: Any) -> Any:
        return np.arange(len(data))

    def codes(self, by: Any) -> Coded | NDArray[Any]:
        if self.names(by) is not None:
            raise TypeError("by must be one column, not a table; combine its columns into one")
        return self.group_labels(by)

    def numbers(self, data: Any, name: str) -> NDArray[Any]:
        if (names := self.names(data)) is None:
            return self._real(data, name)
        whole = self._whole(data, names)
        return self._read(data, names, None, False, slice(None)) if whole is None else whole

    def pair(self, first: Any, second: Any, names: Sequence[str]) -> tuple[Any, Any]:
        return self.numbers(first, names[0]), self._by_row(first, second, names[1])

    def apply(self, call: Call, x: Any, arguments: dict[str, Any], joins: bool) -> Any:
        data = like(x)
        if (names := self.names(data)) is None:
            given, keys = self._line_up(data, arguments, arguments.get("by"), {})
            result = call(self._real(x, "x") if x is data else x[...], **given)
            return self._label(result, keys, call, given, 1)
        by = arguments.get("by")
        if x is data:
            x, arguments = self._take_named(data, names, arguments)
            data, names = x, names if x is data else self.names(x)
        if (axis := arguments.get("axis", LAST)) is not LAST and axis not in _DOWN:
            return self._apply_across(call, x, arguments)
        given, keys = self._line_up(data, arguments, by, {"column": names})
        given["axis"] = -2
        if x is data and joins:
            result = self._fit_columns(call, x, names, given)
        else:
            result = call_on_part(call, self._plain(x), names, given)
        return self._label(result, keys, call, given, 2)

    def _real(self, column: Any, name: str) -> NDArray[Any]:
        values = self.values(column)
        if values is None:
            kind = str(self.kind(column))
            is_duration = "duration" in kind.lower() or "timedelta" in kind
            advice = "; divide by a unit first" if is_duration else ""
            raise TypeError(f"{name} must hold real numbers, not {kind}{advice}")
        return values

    def _plain(self, x: Any) -> Any:
        return self.numbers(x, "x") if like(x) is x else x[...]

    def _whole(self, table: Any, names: Sequence[Any]) -> NDArray[Any] | None:
        rows = len(table)
        if not rows or not len(names):
            return None
        return self.matrix(table, rows < self.short_column and rows * len(names) <= _SMALL_TABLE)

    def _read(
        self, table: Any, names: Sequence[Any], in_place: Any, apart: bool, part: slice
    ) -> Any:
        """Return some columns as a matrix, which may leave them `apart` in memory."""
        if in_place is None:
            places = range(len(names))[part]
            columns = [self._real(self.column(table, i), f"column {names[i]!r}") for i in places]
        else:
            columns = in_place[part]
        if len(columns) < 2:
            return columns[0][:, np.newaxis] if columns else np.empty((len(table), 0))
        return Columns(columns) if apart else np.array(columns).T

    def _fit_columns(
        self, call: Call, table: Any, names: Sequence[Any], given: dict[str, Any]
    ) -> Any:
        if (whole := self._whole(table, names)) is not None:
            return call_on_part(call, whole, names, given)
        apart = len(table) >= SHORTEST_COLUMN and _only_kernels_read(given)
        in_place = self.in_place(table)
        read = partial(self._read, table, names, in_place, apart)
        if apart and in_place:
            return call_on_part(call, read(slice(None)), names, given)
        return call_in_parts(call, read, names, len(table), given)

    def _take_named(
        self, table: Any, names: Sequence[Any], arguments: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        """Move the columns that the arguments name from the table into the arguments."""
        taken = {}
        for option in ("by", "weights", "trials"):
            name = arguments.get(option)
            if isinstance(name, str) or (option == "by" and np.isscalar(name)):
                places = [place for place, own in enumerate(names) if own == name]
                if len(places) != 1:
                    some = list(names[:20])
                    raise ValueError(f"{option}={name!r} must name exactly one of {some}")
                taken[option] = places[0]
        if not taken:
            return table, arguments
        columns = {option: self.column(table, place) for option, place in taken.items()}
        return self.without(table, [*taken.values()]), arguments | columns

    def _by_row(self, data: Any, value: Any, name: str) -> Any:
        value = self.align(value, data, name)
        if adapter := adapter_for(value):
            value = adapter.numbers(value, name)
        is_table = self.names(data) is not None
        return np.asanyarray(value)[:, None] if is_table and np.ndim(value) == 1 else value

    def _line_up(
        self, data: Any, arguments: dict[str, Any], given_by: Any, keys: Keys
    ) -> tuple[dict[str, Any], Keys]:
        """Return the arguments as plain values, and the keys with those of any groups first."""
        if (by := arguments.get("by")) is not None:
            groups = count_groups(self.align(by, data, "by"), (len(data),), arguments)
            arguments, keys = (
                arguments | {"by": groups},
                {_name_of(given_by): groups.labels, **keys},
            )

        def by_sample(value: Any, name: str) -> Any:
            if name == "trials" and self.is_by_row(value, data):
                return self._by_row(data, value, name)
            return self.align_known(value, keys, name)

        return map_arguments(arguments, partial(self._by_row, data), by_sample), keys

    def _label(self, result: Any, keys: Keys, call: Call, given: dict[str, Any], ndim: int) -> Any:
        weights = given.get("weights")
        if weights is not None and np.ndim(weights) > ndim:
            return result  # with axes that nothing names
        leading = quantile_axes(call, given)
        if not keys and not leading and isinstance(result, tuple | np.generic):
            return result
        return label(result, self.labels(keys), leading=leading)

    def _apply_across(self, call: Call, x: Any, given: dict[str, Any]) -> Any:
        """Fit each row of a table, or all of it together."""
        for name, value in given.items():
            if adapter_for(value):
                raise TypeError(
                    f"with axis={given['axis']}, {name} cannot be lined up with the table by its "
                    "labels; pass an array, or transpose the table"
                )
        result = call(self._plain(x), **given)
        if given["axis"] not in _ACROSS or given.get("by") is not None:
            return result
        return self._label(result, {"row": self.row_labels(like(x))}, call, given, 2)


class TableLabels(Labels):
    """For the libraries that have no index: results stay arrays, in the order of the columns."""

    def __init__(self, keys: Keys, library: str) -> None:
        super().__init__(keys)
        self.library = library

    def line_up(self, value: Any, name: str) -> Any:
        return super().line_up(by_names(value, self.keys.get("column")), name)

    def evaluate(self, fit: Any, function: Callable[[Any], Any], name: str, x: Any) -> Any:
        return function(by_names(x, self.keys.get("column")))


def by_names(value: Any, names: Sequence[Any] | None) -> Any:
    """Put the columns of a table in the order of these names, if those are just the ones it has."""
    adapter = adapter_for(value)
    if names is None or not isinstance(adapter, Frames) or not hasattr(value, "columns"):
        return value
    if list(own := adapter.names(value)) == list(names):
        return value
    places = {name: place for place, name in enumerate(own)}
    if len(places) != len(own) or places.keys() != set(names):
        return value
    return adapter.select(value, [places[name] for name in names])


def _name_of(by: Any) -> str:
    """Return the name of the groups' axis, which must differ from that of the columns'."""
    name = str((by if np.isscalar(by) else getattr(by, "name", None)) or "group")
    return "column_" if name == "column" else name


def _only_kernels_read(given: dict[str, Any]) -> bool:
    """Say whether the kernels take a table's columns as they are, with one sample for each."""
    plain = given.get("by") is None and given.get("truncated") is None and not has_range(given)
    return plain and np.ndim(given.get("weights", 1)) <= 2
