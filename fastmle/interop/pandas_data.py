"""pandas: arguments are lined up by index, and results come back as Series and DataFrames."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.labels import Coded
from ..core.tables import Keys
from .frames import Frames
from .labelled import Labels, label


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
    if not isinstance(value, pd.Series | pd.DataFrame) or value.ndim > len(keys):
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

    def line_up(self, value: Any, name: str) -> Any:
        return _by_labels(value, [(labels, "the samples") for labels in self.keys.values()], name)

    def evaluate(self, function: Any, name: str, x: Any) -> Any:
        if list(self.keys) == ["column"] and isinstance(x, pd.DataFrame):
            x = _reordered(x, 1, self.keys["column"], "x", "the columns that were fitted")
            return pd.DataFrame(function(ADAPTER.numbers(x, "x")), x.index, x.columns, copy=False)
        if not isinstance(x, pd.Series | pd.DataFrame):
            points = {"quantile" if name == "ppf" else "x": x} if np.ndim(x) == 1 else {}
            found = function(x)
            is_leading = not np.ndim(x) or list(self.keys) == ["column"]
            return label(found, self, leading=points) if is_leading else found
        if not self.keys:
            return type(x)(function(ADAPTER.numbers(x, "x")), *x.axes, copy=False)
        # One value for each sample, which stands where the fitted axis was.
        values = np.broadcast_to(self.line_up(x, "x"), self.shape)
        found = function(function.__self__._lineup.by_sample(values))
        return self.wrap(found.reshape(self.shape), {}, {})


class Pandas(Frames):
    library = "pandas"

    def names(self, data: Any) -> Any:
        return data.columns if isinstance(data, pd.DataFrame) else None

    def column(self, table: Any, place: int) -> Any:
        return table.iloc[:, place]

    def without(self, table: Any, names: list[Any]) -> Any:
        return table.drop(columns=names)

    def values(self, column: Any) -> NDArray[Any] | None:
        kind = column.dtype
        if isinstance(kind, np.dtype) and kind.kind in "biuf":
            return np.asarray(column)
        if kind == np.dtype(object):
            column = pd.Series(column).infer_objects()
            inferred = pd.api.types.infer_dtype(column)
            if inferred not in ("floating", "integer", "mixed-integer-float", "decimal", "boolean"):
                return None
        elif not pd.api.types.is_numeric_dtype(kind) and not pd.api.types.is_bool_dtype(kind):
            return None
        if kind.kind == "c":
            return None
        if kind.kind == "O" or pd.isna(column).any():
            return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
        return np.asarray(
            column.to_numpy(kind.numpy_dtype if hasattr(kind, "numpy_dtype") else None)
        )

    def codes(self, column: Any) -> Coded | NDArray[Any]:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
            return np.asarray(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = pd.Categorical(column)
            return Coded(column.codes, np.asarray(column.categories))
        codes, labels = pd.factorize(column)
        return Coded(codes, np.asarray(labels))

    def view(self, table: Any) -> NDArray[Any] | None:
        # pandas does not say whether it would copy, so try a row first.
        row = table[:1]
        first = row.to_numpy()
        shared = first.dtype.kind in "biuf" and np.may_share_memory(first, row.to_numpy())
        return np.asarray(table.to_numpy()) if shared else None

    def align(self, value: Any, data: Any, name: str) -> Any:
        if not isinstance(value, pd.Series | pd.DataFrame) or not hasattr(data, "axes"):
            return value
        for axis in range(min(value.ndim, data.ndim)):
            value = _reordered(value, axis, data.axes[axis], name, "the data's")
        return value

    def _is_by_row(self, value: Any, data: Any) -> bool:
        indexed = isinstance(value, pd.Series | pd.DataFrame) and hasattr(data, "axes")
        return indexed and _places(value.index, data.index) is not None

    def align_known(self, value: Any, data: Any, groups: Callable[[], Any], name: str) -> Any:
        if not isinstance(value, pd.Series | pd.DataFrame):
            return value
        keys = [(groups(), "the groups"), (self.names(data), "the columns")]
        return _by_labels(value, [key for key in keys if key[0] is not None], name)

    def labels(self, keys: dict[str, Any]) -> Labels:
        return PandasLabels(keys)

    def row_labels(self, data: Any) -> Any:
        return data.index

    def keys_of(self, value: Any) -> Keys:
        defaults = ["group", "column"][-value.ndim :]
        return {
            str(axis.name or name): axis for axis, name in zip(value.axes, defaults, strict=True)
        }


ADAPTER = Pandas()
