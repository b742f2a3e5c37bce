"""Polars. It has no index, so results are arrays in the order of the columns."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..core.labels import Coded
from .frames import Frames

# Polars also has wider ones, which NumPy cannot hold.
_INTEGERS = (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64)


class Polars(Frames):
    library = "polars"

    def names(self, data: Any) -> Any:
        if not isinstance(data, pl.DataFrame | pl.Series):
            raise TypeError(f"a Polars {type(data).__name__} holds no values yet; collect it first")
        return data.columns if isinstance(data, pl.DataFrame) else None

    def column(self, table: Any, place: int) -> Any:
        return table.to_series(place)

    def without(self, table: Any, names: list[Any]) -> Any:
        return table.drop(names)

    def values(self, column: Any) -> NDArray[Any] | None:
        kind = column.dtype
        if not (kind.is_numeric() or kind in (pl.Boolean, pl.Null)):
            return None
        # Polars would turn small integers with nulls into float32, and booleans into objects.
        as_it_is = kind.is_float() or (not column.null_count() and kind in (pl.Boolean, *_INTEGERS))
        return np.asarray((column if as_it_is else column.cast(pl.Float64)).to_numpy())

    def codes(self, column: Any) -> Coded | NDArray[Any]:
        if column.dtype in (pl.String, pl.Categorical):
            labels = column.unique().drop_nulls().cast(pl.String)
            column = column.cast(pl.Enum(labels))
        if column.dtype == pl.Enum:
            labels, codes = column.dtype.categories, column.to_physical()
        elif column.null_count():
            labels, codes = column.drop_nulls().unique().sort(), column.rank("dense") - 1
        else:
            return np.asarray(column.to_numpy())
        if codes.null_count():
            codes = codes.cast(pl.Int64).fill_null(-1)
        return Coded(codes.to_numpy(), labels.to_numpy())

    def view(self, table: Any) -> NDArray[Any] | None:
        if not all(kind.is_float() or kind in _INTEGERS for kind in set(table.dtypes)):
            return None
        try:
            return np.asarray(table.to_numpy(allow_copy=False))
        except RuntimeError:
            return None


ADAPTER = Polars()
