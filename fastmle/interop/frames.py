"""What pandas, Polars and Arrow share: a column is one sample, and a table one for each column."""

import re
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.containers import adapter_for, like
from ..core.labels import Coded
from ..core.options import LAST
from ..core.status import DataError, one_warning
from ..core.threads import check_workers, spread, usable_cpus
from .arguments import group_labels, map_arguments, quantile_axes, result_groups
from .joining import join
from .labelled import Labels, label

# Columns that lie apart in memory are fitted where they are from this length on. For shorter ones
# a call costs more than a copy, so they are copied together, this many values at a time.
_LONG_COLUMN = 1 << 14
_COPIED_VALUES = 1 << 18

Part = tuple[slice, Callable[[], Any]]


class Frames:
    """The adapter for one library of tables. A subclass says how to read its columns."""

    library: str

    def names(self, data: Any) -> Any:
        """Return the names of a table's columns, or None for a single column."""
        raise NotImplementedError

    def column(self, table: Any, place: int) -> Any:
        raise NotImplementedError

    def without(self, table: Any, names: list[Any]) -> Any:
        raise NotImplementedError

    def values(self, column: Any) -> NDArray[Any] | None:
        """Return a column's numbers with NaN for nulls, or None if it holds something else."""
        raise NotImplementedError

    def codes(self, column: Any) -> Coded | NDArray[Any]:
        """Return a column as group labels."""
        raise NotImplementedError

    def kind(self, column: Any) -> Any:
        return column.dtype

    def view(self, table: Any) -> NDArray[Any] | None:
        """Return a table as a matrix, if that needs no copy."""
        return None

    def align(self, value: Any, data: Any, name: str) -> Any:
        """Return an argument with a value for each row of the data, in the order of its rows."""
        return value

    def align_known(self, value: Any, data: Any, groups: Callable[[], Any], name: str) -> Any:
        """Return an argument with a value for each sample of a table or for each group."""
        return value

    def labels(self, keys: dict[str, Any]) -> Labels:
        labels = Labels(keys)
        labels.library = self.library
        return labels

    def row_labels(self, data: Any) -> Any:
        return np.arange(len(data))

    def numbers(self, data: Any, name: str) -> NDArray[Any]:
        names = self.names(data)
        if names is not None:
            view = self.view(data)
            return self._matrix(data, names, range(len(names))) if view is None else view
        values = self.values(data)
        if values is None:
            raise TypeError(
                f"{name} must hold real numbers, not {self.kind(data)}; divide a duration by a unit"
            )
        return values

    def _matrix(self, table: Any, names: Sequence[Any], places: range) -> NDArray[Any]:
        columns = [self.numbers(self.column(table, i), f"column {names[i]!r}") for i in places]
        if not columns:
            return np.empty((len(table), 0))
        return columns[0][:, None] if len(columns) == 1 else np.array(columns).T

    def _parts(self, x: Any, names: Sequence[Any], joins: bool) -> list[Part]:
        """Return the columns as few matrices as their memory allows, each read when it is due."""
        if like(x) is not x or not joins:
            return [(slice(None), lambda: self._plain(x))]
        if (view := self.view(x)) is not None:
            return [(slice(None), lambda: view)]
        width = 1 if len(x) >= _LONG_COLUMN else _COPIED_VALUES // max(len(x), 1)
        parts = [slice(start, start + width) for start in range(0, max(len(names), 1), width)]
        return [(part, partial(self._matrix, x, names, range(len(names))[part])) for part in parts]

    def pair(self, first: Any, second: Any, names: Sequence[str]) -> tuple[Any, Any]:
        return self.numbers(first, names[0]), self._by_row(second, first, names[1])

    def _by_row(self, value: Any, data: Any, name: str) -> Any:
        value = self.align(value, data, name)
        if adapter := adapter_for(value):
            value = adapter.numbers(value, name)
        is_table = self.names(data) is not None
        return np.asanyarray(value)[:, None] if is_table and np.ndim(value) == 1 else value

    def _take_named(self, table: Any, arguments: dict[str, Any]) -> Any:
        """Put columns in place of their names among the arguments; return the rest of the table."""
        taken = []
        for option in ("by", "weights", "trials"):
            name = arguments.get(option)
            if isinstance(name, str) or (option == "by" and np.isscalar(name)):
                names = list(self.names(table))
                if names.count(name) != 1:
                    raise ValueError(f"{option}={name!r} must name exactly one of {names[:20]}")
                arguments[option] = self.column(table, names.index(name))
                taken.append(name)
        return self.without(table, taken) if taken else table

    def apply(
        self, call: Callable[..., Any], x: Any, arguments: dict[str, Any], joins: bool
    ) -> Any:
        data, given = like(x), dict(arguments)
        by_name = given.get("by") if isinstance(given.get("by"), str) else None
        if x is data and self.names(data) is not None:
            x = data = self._take_named(data, given)
        names = self.names(data)
        axis = given.get("axis", LAST)
        by_column = names is not None and (axis is LAST or axis in (0, -2, (0,)))
        if names is not None and not by_column:
            return self._apply_across(call, x, given)

        keys: dict[str, Any] = {}
        if (by := given.get("by")) is not None:
            by_name = by_name or getattr(by, "name", None) or "group"
            given["by"] = by = group_labels(self.align(by, data, "by"))

        def groups() -> Any:
            return None if by is None else result_groups(None, by, given)

        def by_sample(value: Any, name: str) -> Any:
            if name == "trials" and self._is_by_row(value, data):
                return self._by_row(value, data, name)
            return self.align_known(value, data, groups, name)

        given = map_arguments(given, lambda value, name: self._by_row(value, data, name), by_sample)
        if names is None:
            result = call(self._plain(x), **given)
        else:
            given["axis"] = 0
            result = _fit_columns(call, self._parts(x, names, joins), names, len(data), given)
        if by is not None:
            keys[str(by_name)] = result_groups(result, by, given)
        if names is not None:
            keys["column"] = names
        if names is None and np.ndim(given.get("weights", 1)) > 1:
            return result
        return label(result, self.labels(keys), leading=quantile_axes(call, given))

    def _plain(self, x: Any) -> Any:
        return self.numbers(x, "x") if like(x) is x else x[...]

    def _is_by_row(self, value: Any, data: Any) -> bool:
        return adapter_for(value) is self and len(value) == len(data)

    def _apply_across(self, call: Callable[..., Any], x: Any, given: dict[str, Any]) -> Any:
        """Fit each row of a table, or all of it together."""
        table = like(x)
        for name, value in given.items():
            if adapter_for(value):
                raise TypeError(
                    f"with axis={given['axis']}, {name} cannot be lined up with the table by its "
                    "labels; pass an array, or transpose the table"
                )
        result = call(self._plain(x), **given)
        by_row = given["axis"] in (1, -1, (1,)) and given.get("by") is None
        return label(result, self.labels({"row": self.row_labels(table)})) if by_row else result


def _share_of(part: slice, columns: int, value: Any, name: str) -> Any:
    """Return what an argument says of some of the columns."""
    width = np.shape(value)[-1] if np.ndim(value) else 1
    if width not in (1, columns):
        raise ValueError(f"{name} has {width} values for {columns} columns")
    return np.asanyarray(value)[..., part] if width > 1 else value


def _fit_columns(
    call: Callable[..., Any],
    parts: list[Part],
    names: Sequence[Any],
    rows: int,
    arguments: dict[str, Any],
) -> Any:
    results: list[Any] = [None] * len(parts)
    # Many parts take a thread each, which saves waking the threads for every one.
    workers = arguments.get("workers")
    check_workers(workers)
    in_parallel = len(parts) > 3 and len(parts) >= 4 * (workers or usable_cpus())
    if in_parallel:
        arguments = {**arguments, "workers": 1}

    def fit(start: int, stop: int) -> None:
        for place in range(start, stop):
            part, read = parts[place]
            share = partial(_share_of, part, len(names))
            own = map_arguments(arguments, share, share) if len(parts) > 1 else arguments
            try:
                results[place] = context.copy().run(call, read(), **own)
            except DataError as error:
                if error.sample:
                    # The second index counts within this part, so the name replaces it.
                    cause = re.sub(r"\b(x|weights)\[(\d+), \d+\]", r"\1[\2]", str(error))
                    error.args = (f"in column {names[part][error.sample[-1]]!r}, {cause}",)
                raise

    with one_warning():
        context = copy_context()
        if in_parallel:
            spread(fit, len(parts), max(1, rows * len(names) // len(parts)), workers)
        else:
            fit(0, len(parts))
    return join(results)
