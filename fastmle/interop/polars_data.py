"""Polars. It has no index, so results are arrays in the order of the columns."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..core.labels import Coded
from .frames import Frames

# Polars also has wider integers, which NumPy cannot hold.
_INTEGERS = (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64)
_NUMPY_TYPES = frozenset({*_INTEGERS, pl.Float32, pl.Float64})


class Polars(Frames):
    library = "polars"

    def names(self, data: Any) -> Any:
        if isinstance(data, pl.Series):
            return None
        if not isinstance(data, pl.DataFrame):
            raise TypeError(f"a Polars {type(data).__name__} holds no values yet; collect it first")
        return data.columns

    def column(self, table: Any, place: int) -> Any:
        return table.to_series(place)

    def select(self, table: Any, places: list[int]) -> Any:
        # Its own `select` and `drop` take some names for patterns.
        return pl.DataFrame([table.to_series(place) for place in places])

    def values(self, column: Any) -> NDArray[Any] | None:
        kind = column.dtype
        # Polars would turn small integers with nulls into float32, and booleans into objects.
        if not kind.is_float() and (
            column.null_count() or type(kind) not in (*_INTEGERS, pl.Boolean)
        ):
            if not (kind.is_numeric() or kind in (pl.Boolean, pl.Null)):
                return None
            column = column.cast(pl.Float64)
        return np.asarray(column.to_numpy())

    def group_labels(self, column: Any) -> Coded | NDArray[Any]:
        # Methods of a Series select it by name, and some names are taken for patterns.
        column, kind = column.alias("by"), column.dtype
        if kind.is_nested():
            raise TypeError(f"by must hold one plain label for each row, not {kind}")
        if kind in (pl.String, pl.Categorical):
            column = column.cast(pl.Enum(column.unique().drop_nulls().cast(pl.String)))
        if column.dtype == pl.Enum:
            labels, codes = column.dtype.categories.to_numpy(), column.to_physical()
        elif kind.is_decimal() or (kind.is_integer() and type(kind) not in _INTEGERS):
            # NumPy has no such numbers, and Polars 1.1 finds no distinct decimals.
            return np.array(column.to_list(), object)
        elif column.null_count():
            labels, codes = column.drop_nulls().unique().sort().to_numpy(), column.rank("dense") - 1
        else:
            return np.asarray(column.to_numpy())
        if codes.null_count():
            codes = codes.cast(pl.Int64).fill_null(-1)
        return Coded(codes.to_numpy(), labels)

    def matrix(self, table: Any, may_copy: bool) -> NDArray[Any] | None:
        kind, *others = set(map(type, table.dtypes))
        if others or kind not in _NUMPY_TYPES:
            return None
        try:
            return np.asarray(table.to_numpy(allow_copy=may_copy))
        except RuntimeError:
            return None

    def in_place(self, table: Any) -> list[NDArray[Any]] | None:
        if not set(map(type, table.dtypes)) <= _NUMPY_TYPES:
            return None
        try:
            return [column.to_numpy(allow_copy=False) for column in table.get_columns()]
        except RuntimeError:
            return None


ADAPTER = Polars()
