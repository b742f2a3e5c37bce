"""Arrow arrays, chunked arrays, tables and record batches. Results are as for Polars."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..core.labels import Coded
from .frames import Frames

_TABLES = (pa.Table, pa.RecordBatch)
_COLUMNS = (pa.Array, pa.ChunkedArray)


def _is_plain(kind: Any) -> bool:
    """Say whether NumPy has the same numbers in the same bytes."""
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))


def _decoded(column: Any) -> Any:
    """Undo the encodings. A dictionary may repeat a value, and differ from chunk to chunk."""
    if isinstance(column.type, pa.DictionaryType):
        return column.cast(column.type.value_type)
    if isinstance(column.type, pa.RunEndEncodedType):
        return pc.run_end_decode(column)
    return column


class Arrow(Frames):
    library = "pyarrow"

    def names(self, data: Any) -> Any:
        if isinstance(data, _COLUMNS):
            return None
        if not isinstance(data, _TABLES):
            raise TypeError(f"an Arrow {type(data).__name__} is neither an array nor a table")
        return data.schema.names

    def numbers(self, data: Any, name: str) -> NDArray[Any]:
        if isinstance(data, pa.Scalar):  # as `pyarrow.compute` gives for a mean
            return super().numbers(pa.repeat(data, 1), name).reshape(())
        return super().numbers(data, name)

    def column(self, table: Any, place: int) -> Any:
        return table.column(place)

    def select(self, table: Any, places: list[int]) -> Any:
        return table.select(places)

    def kind(self, column: Any) -> Any:
        return column.type

    def values(self, column: Any) -> NDArray[Any] | None:
        column = _decoded(column)
        types, kind = pa.types, column.type
        as_it_is = _is_plain(kind) or types.is_boolean(kind)
        if not (as_it_is or types.is_decimal(kind) or types.is_null(kind)):
            return None
        if column.null_count or not as_it_is:
            column = column.cast(pa.float64(), safe=False)
        return np.asarray(column)

    def group_labels(self, column: Any) -> Coded | NDArray[Any]:
        column = _decoded(column)
        kind = column.type
        if pa.types.is_nested(kind):
            raise TypeError(f"by must hold one plain label for each row, not {kind}")
        # Arrow's hashing tells 0.0 from -0.0.
        if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not column.null_count):
            return np.asarray(column)
        coded = column.dictionary_encode()
        coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
        return Coded(np.asarray(coded.indices.fill_null(-1)), np.asarray(coded.dictionary))

    def matrix(self, table: Any, may_copy: bool) -> NDArray[Any] | None:
        if not may_copy or not all(map(pa.float64().equals, table.schema.types)):
            return None
        batches = table.to_batches() if isinstance(table, pa.Table) else [table]
        if len(batches) > 1:
            return None
        return np.asarray(batches[0].to_tensor(null_to_nan=True, row_major=False).to_numpy())

    def in_place(self, table: Any) -> list[NDArray[Any]] | None:
        batches = table.to_batches() if isinstance(table, pa.Table) else [table]
        if len(batches) != 1 or not all(map(_is_plain, table.schema.types)):
            return None
        try:
            return [column.to_numpy(zero_copy_only=True) for column in batches[0].columns]
        except pa.ArrowInvalid:
            return None


ADAPTER = Arrow()
