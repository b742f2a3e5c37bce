"""Group labels of any sortable kind: reading, sorting and comparing them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_FEW_LABELS = 1000


class Coded(NamedTuple):
    """Labels that have codes already, as a categorical does. This is accepted as `by`.

    Position i has the label `labels[codes[i]]`, and any other code, such as -1, is missing. The
    labels are distinct and in any order. Those that never occur make no group.
    """

    codes: NDArray[np.integer[Any]]
    labels: NDArray[Any]


def as_labels(by: object) -> NDArray[Any]:
    """Return labels as an array that keeps them distinct."""
    labels = np.asarray(by)
    if labels.dtype.kind == "c":
        raise TypeError("by must hold labels that can be sorted, not complex numbers")
    if isinstance(by, list | tuple) and labels.dtype.kind in "USf":
        # NumPy makes text of NaN or numbers among text, and floats of integers of both signs.
        objects = np.array(by, object)
        if not ((objects == labels.astype(object)) | (labels != labels)).all():
            return objects
    return labels


def is_missing(labels: NDArray[Any]) -> NDArray[np.bool_]:
    """Say which labels are None, or like NaN and NaT in not being equal to themselves."""
    if labels.dtype.kind not in "OT":
        missing: NDArray[np.bool_] = labels != labels
        return missing
    # A comparison with a null may give a null, which is neither true nor false.
    same = (label is not None and label == label for label in labels)
    return np.fromiter((each is not True and each is not np.True_ for each in same), bool)


def sort_order(labels: NDArray[Any]) -> NDArray[np.intp]:
    """Return the indices that sort labels, or raise if they have no order."""
    try:
        return np.argsort(labels, kind="stable")
    except TypeError as error:
        raise TypeError(f"the labels of the groups cannot be sorted: {error}") from None


def _text_keys(labels: NDArray[Any]) -> NDArray[np.int64]:
    """Return integers that sort as text does: its characters, read as the digits of a number."""
    unit = np.dtype(np.uint32 if labels.dtype.kind == "U" else np.uint8)
    keys, bound = np.zeros(len(labels), np.int64), 1
    for column in labels.view(unit).reshape(len(labels), labels.itemsize // unit.itemsize).T:
        digits = column.astype(np.int64)
        low = int(digits.min())
        if (base := int(digits.max()) - low + 1) == 1:
            continue
        if bound * base >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            if (bound := len(distinct)) == len(keys):
                break
        keys *= base
        keys += digits - low
        bound *= base
    return keys


def sort_distinct(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted distinct values of a packed array, and the place of each among them."""
    # NumPy sorts integers with vector code, and text by a call for each comparison.
    is_text = labels.dtype.kind in "SU" and labels.dtype.isnative and len(labels) > _FEW_LABELS
    keys = _text_keys(labels) if is_text else labels
    order = np.argsort(keys) if keys.dtype.kind in "iuf" else sort_order(keys)
    ordered = keys[order]
    is_new = np.ones(len(keys), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    places = np.empty_like(order)
    places[order] = is_new.cumsum() - 1
    distinct = labels[order[is_new]] if is_text else ordered[is_new]
    return distinct + 0.0 if distinct.dtype.kind == "f" else distinct, places  # never -0.0


def _as_objects(labels: NDArray[Any]) -> NDArray[Any]:
    objects = labels.astype(object)
    if labels.dtype.kind in "mM" and isinstance(objects[0], int):
        return np.fromiter(labels, object)  # times that Python's own types cannot hold
    return objects


def outer_join(
    left: NDArray[Any], right: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[np.intp], NDArray[np.intp]]:
    """Return the sorted union of two sets of labels, and the places of each set in it."""
    if not len(left) or not len(right):
        both = left if len(left) else right
    elif left.dtype.kind == right.dtype.kind:
        both = np.concatenate([left, right])
    else:
        # NumPy would turn numbers into text, and round large integers.
        both = np.concatenate([_as_objects(left), _as_objects(right)])
        if {left.dtype.kind, right.dtype.kind} <= set("biuf"):
            numbers = np.concatenate([left, right])
            both = numbers if (numbers.astype(object) == both).all() else both
    distinct, places = sort_distinct(np.ascontiguousarray(both))
    return distinct, places[: len(left)], places[len(left) :]


def show_label(label: Any) -> str:
    """Return a label as a message names it."""
    plain = label.item() if isinstance(label, np.str_ | np.bytes_) else label
    return repr(plain) if isinstance(plain, str | bytes) else str(plain)
