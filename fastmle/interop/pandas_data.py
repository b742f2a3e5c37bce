"""pandas: arguments are lined up by index, and results come back as Series and DataFrames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.arrays import real_array
from ..core.labels import Coded
from ..core.tables import Keys
from .frames import Frames, by_names
from .indexes import read_index, write_index
from .labelled import Labels, label

_INDEXED = (pd.Series, pd.DataFrame)
_COLUMNS = (pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


def _places(own: Any, wanted: Any) -> Any:
    """Return where each wanted label stands among one's own, or None if that is not plain."""
    if own.equals(wanted):
        return slice(None)
    if not (own.is_unique and wanted.is_unique):
        return None
    places = own.get_indexer(wanted)
    return None if (places < 0).any() else places


def _reordered(value: Any, axis: int, wanted: Any, name: str, what: str) -> Any:
    places = _places(value.axes[axis], pd.Index(wanted))
    if places is None:
        raise ValueError(
            f"the {'columns' if axis else 'index'} of {name} must line up with {what}: labels are "
            f"missing or repeated. To pair them by position, pass {name}.to_numpy()"
        )
    return value.iloc[:, places] if axis else value.iloc[places]


def _by_labels(value: Any, keys: Sequence[tuple[Any, str]], name: str) -> Any:
    """Return a Series or DataFrame as an array that broadcasts to a batch with these labels."""
    if not isinstance(value, _INDEXED) or value.ndim > len(keys):
        return value
    if value.ndim == len(keys):
        for axis, (labels, what) in enumerate(keys):
            value = _reordered(value, axis, labels, name, what)
        return ADAPTER.numbers(value, name)
    (groups, _), (columns, _) = keys
    if _places(value.index, pd.Index(columns)) is None:
        value = _reordered(value, 0, groups, name, "the groups or the columns")
        return ADAPTER.numbers(value, name)[:, None]
    if _places(value.index, pd.Index(groups)) is not None:
        raise ValueError(f"the index of {name} fits both the groups and the columns; pass a table")
    return _by_labels(value, keys[1:], name)


class PandasLabels(Labels):
    def wrap(self, array: Any, leading: Keys, trailing: Keys) -> Any:
        keys = [*leading.items(), *self.keys.items(), *trailing.items()]
        if len(keys) not in (1, 2):
            return array
        axes = [
            labels if isinstance(labels, pd.Index) else pd.Index(labels, name=name)
            for name, labels in keys
        ]
        return (pd.Series if len(axes) == 1 else pd.DataFrame)(array, *axes, copy=False)

    def write_key(self, labels: Any) -> dict[str, Any]:
        return write_index(labels)

    def line_up(self, value: Any, name: str) -> Any:
        return _by_labels(value, [(labels, "the samples") for labels in self.keys.values()], name)

    def evaluate(self, fit: Any, function: Any, name: str, x: Any) -> Any:
        if list(self.keys) == ["column"] and isinstance(x, pd.DataFrame):
            x = _reordered(x, 1, self.keys["column"], "x", "the columns that were fitted")
            return pd.DataFrame(function(ADAPTER.numbers(x, "x")), x.index, x.columns, copy=False)
        if not isinstance(x, _INDEXED):
            points = {"quantile" if name == "ppf" else "x": x} if np.ndim(x) == 1 else {}
            found = function(by_names(x, self.keys.get("column")))
            is_leading = not np.ndim(x) or list(self.keys) == ["column"]
            return label(found, self, leading=points) if is_leading else found
        if not self.keys:
            return type(x)(function(ADAPTER.numbers(x, "x")), *x.axes, copy=False)
        # One value for each sample, which stands where the fitted axis was.
        values = np.broadcast_to(self.line_up(x, "x"), self.shape)
        found = function(fit._lineup.by_sample(values))
        return self.wrap(found.reshape(self.shape), {}, {})


def _is_numpy_number(kind: Any) -> bool:
    return isinstance(kind, np.dtype) and kind.kind in "biuf"


def _has_coordinate(value: Any) -> bool:
    """Say whether this is a DataArray of one dimension, which has labels."""
    return hasattr(type(value), "indexes") and value.ndim == 1 and value.dims[0] in value.indexes


class Pandas(Frames):
    library = "pandas"
    short_column = 1 << 15

    def names(self, data: Any) -> Any:
        if isinstance(data, _COLUMNS):
            return None
        if not isinstance(data, pd.DataFrame):
            raise TypeError(f"a pandas {type(data).__name__} is neither a Series nor a DataFrame")
        return data.columns

    def column(self, table: Any, place: int) -> Any:
        return table.iloc[:, place]

    def select(self, table: Any, places: list[int]) -> Any:
        return table.iloc[:, places]

    def without(self, table: Any, places: list[int]) -> Any:
        return table.drop(columns=table.columns[places])  # which, unlike `iloc`, can avoid a copy

    def values(self, column: Any) -> NDArray[Any] | None:
        kind, types = column.dtype, pd.api.types
        if _is_numpy_number(kind):
            return np.asarray(getattr(column, "values", column))
        if kind == np.dtype(object) or str(kind) == "null[pyarrow]":
            objects = np.array(column, object)
            objects[pd.isna(objects)] = None
            try:
                return real_array(objects, "")[0]
            except TypeError:
                return None
        if kind.kind == "c" or not (types.is_numeric_dtype(kind) or types.is_bool_dtype(kind)):
            return None
        if kind.kind == "O" or pd.isna(column).any():
            return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
        return np.asarray(column.to_numpy(getattr(kind, "numpy_dtype", None)))

    def group_labels(self, column: Any) -> Coded | NDArray[Any]:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
            return np.asarray(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = pd.Categorical(column)
            return Coded(column.codes, np.asarray(column.categories))
        codes, labels = pd.factorize(column)
        return Coded(codes, np.asarray(labels))

    def matrix(self, table: Any, may_copy: bool) -> NDArray[Any] | None:
        kind, *others = set(table.dtypes.values)
        if others or not _is_numpy_number(kind):
            return None
        if not may_copy:
            # pandas does not say whether it would copy, so try a row first.
            row = table.iloc[:1]
            if not np.may_share_memory(row.to_numpy(), row.to_numpy()):
                return None
        return np.asarray(table.to_numpy())

    def in_place(self, table: Any) -> list[NDArray[Any]] | None:
        if not all(map(_is_numpy_number, set(table.dtypes.values))):
            return None
        return [column.values for _, column in table.items()]

    def align(self, value: Any, data: Any, name: str) -> Any:
        if isinstance(data, _INDEXED) and _has_coordinate(value):
            value = value if isinstance(data.index, pd.RangeIndex) else value.to_series()
        if not isinstance(value, _INDEXED) or not isinstance(data, _INDEXED):
            return super().align(value, data, name)
        for axis in range(min(value.ndim, data.ndim)):
            value = _reordered(value, axis, data.axes[axis], name, "the data's")
        return value

    def is_by_row(self, value: Any, data: Any) -> bool:
        indexed = isinstance(value, _INDEXED) and isinstance(data, _INDEXED)
        return indexed and _places(value.index, data.index) is not None

    def align_known(self, value: Any, keys: Keys, name: str) -> Any:
        what = {"column": "the columns"}
        return _by_labels(value, [(keys[k], what.get(k, "the groups")) for k in keys], name)

    def labels(self, keys: Keys) -> Labels:
        return PandasLabels(keys)

    def read_key(self, stored: Mapping[str, Any]) -> Any:
        return read_index(stored)

    def row_labels(self, data: Any) -> Any:
        return data.index

    def keys_of(self, value: Any) -> Keys:
        defaults = ["group", "column"][-value.ndim :]
        return {
            str(axis.name or name): axis for axis, name in zip(value.axes, defaults, strict=True)
        }


ADAPTER = Pandas()
