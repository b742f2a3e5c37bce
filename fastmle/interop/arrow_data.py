"""Arrow arrays, chunked arrays, tables and record batches. Results are as for Polars."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.labels import Coded
from .frames import Frames


class Arrow(Frames):
    library = "pyarrow"

    def names(self, data: Any) -> Any:
        return data.schema.names if isinstance(data, pa.Table | pa.RecordBatch) else None

    def column(self, table: Any, place: int) -> Any:
        return table.column(place)

    def without(self, table: Any, names: list[Any]) -> Any:
        return table.drop_columns(names)

    def kind(self, column: Any) -> Any:
        return column.type

    def values(self, column: Any) -> NDArray[Any] | None:
        types, kind = pa.types, column.type
        plain = types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)
        if not (plain or types.is_decimal(kind) or types.is_null(kind)):
            return None
        if column.null_count or not plain:
            column = column.cast(pa.float64(), safe=False)
        return np.asarray(column)

    def codes(self, column: Any) -> Coded | NDArray[Any]:
        if pa.types.is_integer(column.type) and not column.null_count:
            return np.asarray(column)
        if pa.types.is_dictionary(column.type):
            # A dictionary may repeat a label, and differ from chunk to chunk.
            column = column.cast(column.type.value_type)
        coded = column.dictionary_encode()
        coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
        return Coded(np.asarray(coded.indices.fill_null(-1)), np.asarray(coded.dictionary))


ADAPTER = Arrow()
