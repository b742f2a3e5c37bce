"""Turning what callers pass into real arrays, and results into what callers get."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .containers import adapter_for, is_lazy
from .memory import require_memory

Floats: TypeAlias = Any
"""A np.float64 for one sample, a float64 array for a batch."""

CHUNK = 1 << 14
"""How many values NumPy code takes at a time, where a whole copy would be too large."""

_ADVICE = {
    "c": "complex numbers",
    "m": "durations; divide by a unit first, such as np.timedelta64(1, 's')",
    "M": "dates; subtract an origin and divide by a unit first",
    **dict.fromkeys("SUT", "text"),
}
_NOT_REAL = (str, bytes, complex, np.complexfloating, np.datetime64, np.timedelta64)


def real_array(data: Any, name: str) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """Return `data` as an array of real numbers, uncopied if it is one, and its mask if any."""
    if adapter := adapter_for(data):
        data = adapter.numbers(data, name)
        if adapter := adapter_for(data):  # what a DataArray holds, or else Dask's own array
            data = data.compute() if is_lazy(data) else adapter.numbers(data, name)
    # NumPy imports its masked arrays on first use, so without that import there are none.
    if "numpy.ma" in sys.modules and isinstance(data, list | tuple) and _holds_masked(data):
        data = _stack_masked(data)
    array = np.asarray(data)
    if array.dtype.kind == "O":
        array = _from_objects(array, name)
    elif array.dtype.kind not in "biuf":
        kind = _ADVICE.get(array.dtype.kind, f"values of type {array.dtype}")
        raise TypeError(f"{name} must hold real numbers, not {kind}")
    if (
        "numpy.ma" in sys.modules
        and isinstance(data, np.ma.MaskedArray)
        and data.mask is not np.ma.nomask
    ):
        return array, np.asarray(data.mask)
    return array, None


def _holds_masked(items: list[Any] | tuple[Any, ...]) -> bool:
    kinds = set(map(type, items))
    nested = (each for each in items if isinstance(each, list | tuple))
    return any(issubclass(kind, np.ma.MaskedArray) for kind in kinds) or (
        not kinds.isdisjoint({list, tuple}) and any(map(_holds_masked, nested))
    )


def _stack_masked(items: Any) -> Any:
    """`np.ma.array` finds the masks of a list's own items only, and not those of nested lists."""
    nested = isinstance(items, list | tuple) and _holds_masked(items)
    return np.ma.stack([*map(_stack_masked, items)]) if nested else items


def _from_objects(array: NDArray[Any], name: str) -> NDArray[np.float64]:
    """Convert Python numbers, with None as a missing value."""
    # The conversion below would parse text, drop imaginary parts, and count a time's units.
    for kind in set(map(type, array.flat)):
        if issubclass(kind, _NOT_REAL):
            raise TypeError(f"{name} must hold real numbers, not {kind.__name__}")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must hold real numbers that fit a float64: {error}") from None


def float_array(data: object, name: str) -> NDArray[np.float64]:
    """Return a float64 copy of `data`, with NaN where it is masked."""
    array, mask = real_array(data, name)
    require_memory(8 * array.size, name)
    copy = array.astype(np.float64)
    if mask is not None:
        copy[mask] = np.nan
    return copy


def unwrap(array: NDArray[Any]) -> Floats:
    """Return the scalar in an array of no dimensions, and any other array as it is."""
    return array if array.ndim else array[()]


def freeze(*values: object) -> None:
    """Make the arrays among `values` read-only."""
    for value in values:
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
