"""Group labels in a form that JSON can hold, and that gives them back with their type."""

from collections.abc import Mapping
from functools import cache
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .labels import is_missing
from .memory import require_memory

# Text can have a wider type than it needs, but a short dict must not claim gigabytes.
_SPARE_BYTES = 1 << 20


@cache
def _tagged() -> dict[str, tuple[type, Any, Any]]:
    """Return {tag: (type, write, read)} for what JSON lacks, a subclass before its base."""
    from datetime import date, datetime, time, timedelta
    from decimal import Decimal
    from uuid import UUID

    return {
        "float": (float, float.__repr__, float),
        "bytes": (bytes, bytes.hex, bytes.fromhex),
        "tuple": (tuple, lambda x: [*map(_write, x)], lambda x: tuple(map(_read, x))),
        "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
        "date": (date, date.isoformat, date.fromisoformat),
        "time": (time, time.isoformat, time.fromisoformat),
        "timedelta": (
            timedelta,
            lambda x: [x.days, x.seconds, x.microseconds],
            lambda x: timedelta(*x),
        ),
        "decimal": (Decimal, str, Decimal),
        "uuid": (UUID, str, UUID),
    }


def _write(label: Any) -> Any:
    if isinstance(label, np.number | np.bool_ | np.character) and label.dtype.kind != "m":
        label = label.item()
    if isinstance(label, str | int) or (isinstance(label, float) and isfinite(label)):
        return label
    for tag, (kind, write, read) in _tagged().items():
        if isinstance(label, kind) and read(written := write(label)) == label:
            return {tag: written}
    raise TypeError(
        f"to_dict cannot store the label {label!r} of type {type(label).__name__}; use numbers, "
        "text or dates as labels, or pickle the statistics"
    )


def _read(stored: Any) -> Any:
    if isinstance(stored, str | int | float):
        return stored
    [(tag, written)] = stored.items()
    return _tagged()[tag][2](written)


def _items(labels: NDArray[Any]) -> Any:
    return (labels.view(np.int64) if labels.dtype.kind in "mM" else labels).tolist()


def encode_labels(labels: NDArray[Any]) -> dict[str, Any]:
    """Return the labels with their dtype. Dates and durations are counts of their unit."""
    dtype = labels.dtype
    name = [list(field) for field in dtype.descr] if dtype.names else dtype.str
    return {"dtype": name, "labels": [*map(_write, _items(labels))]}


def read_labels(stored: Mapping[str, Any]) -> NDArray[Any]:
    """Return what `encode_labels` was given."""
    name, items = stored["dtype"], [*map(_read, stored["labels"])]
    dtype = np.dtype(name if isinstance(name, str) else [tuple(field) for field in name])
    spare = dtype.itemsize - _SPARE_BYTES
    if spare > 0 and spare > 4 * max(map(len, map(repr, items)), default=0):
        raise ValueError(f"the type {dtype} is far wider than its labels")
    require_memory(dtype.itemsize * len(items), "holding the labels")
    labels = np.fromiter(items, dtype, len(items))
    if _items(labels) != items:
        raise ValueError(f"the labels are not of the type {dtype}")
    return labels


def decode_labels(stored: Mapping[str, Any]) -> NDArray[Any]:
    """Return the labels of groups, or raise if they are not distinct and sorted."""
    labels = read_labels(stored)
    if is_missing(labels).any() or not np.array_equal(np.unique(labels), labels):
        raise ValueError("the labels are not distinct and sorted")
    return labels
