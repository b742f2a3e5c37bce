"""Results as tidy tables, with a row for each sample."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from .containers import adapter_for
from .extras import require
from .status import Status

Keys: TypeAlias = Mapping[Any, Any]
"""The labels along each axis of a batch, by the axis's name."""


def tidy(keys: Keys, columns: Mapping[str, Any], library: str = "pandas") -> Any:
    """Return a DataFrame of the keys and the columns, with statuses by name."""
    shape = tuple(map(len, keys.values()))
    table = {}
    for (name, labels), places in zip(keys.items(), np.indices(shape), strict=True):
        table[f"{name}_" if name in columns else str(name)] = np.asarray(labels)[places.ravel()]
    for name, values in columns.items():
        table[name] = np.broadcast_to(np.asarray(values), shape).ravel()
    if "status" in columns:
        table["status"] = np.array(list(Status.__members__))[table["status"]]
    module = require(library, library)
    if library == "pandas":
        return module.DataFrame(table)
    # The other libraries find out what objects are from a list, but not from an array.
    table = {name: each.tolist() if each.dtype == object else each for name, each in table.items()}
    return module.table(table) if library == "pyarrow" else module.DataFrame(table)


def positions(shape: tuple[int, ...], groups: Any = None) -> Keys:
    """Return the keys of a batch that has no labels, or only those of its groups."""
    own = shape if groups is None else shape[1:]
    keys = {
        "sample" if len(own) == 1 else f"sample_{axis}": np.arange(size)
        for axis, size in enumerate(own)
    }
    return keys if groups is None else {"group": groups, **keys}


def tuple_to_frame(result: Any) -> Any:
    """Return a pandas DataFrame with a row for each sample and a column for each member."""
    last = result[-1]
    adapter = adapter_for(last)
    keys = adapter.keys_of(last) if adapter else positions(np.shape(last))
    shape = np.shape(last)
    return tidy(keys, {k: v for k, v in result._asdict().items() if np.shape(v) in (shape, ())})


class Tabular:
    """A result that can be a table. A subclass gives the columns."""

    def _columns(self) -> dict[str, Any]:
        """Return the members that go into the table; the last has the shape of the batch."""
        raise NotImplementedError

    def to_frame(self) -> Any:
        """Return a DataFrame with a row for each sample: its labels, then its results."""
        columns = self._columns()
        shape = np.shape(list(columns.values())[-1])
        return tidy(positions(shape, getattr(self, "groups", None)), columns)
