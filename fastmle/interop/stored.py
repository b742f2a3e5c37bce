"""The labels of columns and coordinates in a form that JSON can hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.labels import is_missing
from ..core.stored_labels import encode_labels, read_labels


def write_array(labels: NDArray[Any]) -> dict[str, Any]:
    """Unlike the labels of groups, these may have any shape and order, repeat and be missing."""
    flat = labels.reshape(-1)
    missing = is_missing(flat)
    return encode_labels(flat[~missing]) | {
        "shape": list(labels.shape),
        "missing": np.flatnonzero(missing).tolist(),
    }


def read_array(stored: Mapping[str, Any]) -> NDArray[Any]:
    present = read_labels(stored)
    missing = np.zeros(len(present) + len(stored["missing"]), bool)
    missing[stored["missing"]] = True
    labels = np.empty(len(missing), present.dtype)
    labels[~missing] = present
    if missing.any():
        labels[missing] = None
    return labels.reshape(stored["shape"])


def write_name(name: Any) -> Any:
    """Return the name of an axis or a coordinate, which is mostly text but need not be."""
    return name if name is None or type(name) is str else write_array(np.fromiter([name], object))


def read_name(stored: Any) -> Any:
    return stored if stored is None or type(stored) is str else read_array(stored).item()
