"""The stored form of sufficient statistics. Whatever a release has written must keep opening."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from operator import index
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from .containers import adapter_named
from .registry import as_family
from .stored_labels import decode_labels, encode_labels

if TYPE_CHECKING:
    from ..family import Family

Fields: TypeAlias = Mapping[str, NDArray[np.float64]]

FORMAT = "fastmle.Suffstats"
VERSION = 1
# Only statistics by group have this one, so that a release that knows no labels refuses them.
GROUPED_VERSION = 2

_NEVER_NEGATIVE = {
    *("n", "variance", "unit", "log_variance", "failures"),
    *("root_mean_square", "inverse_spread", "resultant", "circular_variance"),
}


def encode(
    family: str, fields: Fields, groups: NDArray[Any] | None, axes: tuple[int, ...]
) -> dict[str, Any]:
    """Return the fields as flat lists in C order, with None for NaN, which JSON lacks."""
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "family": family,
        "shape": list(fields["n"].shape),
        "fields": {
            name: np.where(np.isfinite(values), values, np.array(None)).ravel().tolist()
            for name, values in fields.items()
        },
    }
    if groups is not None:
        stored |= {"version": GROUPED_VERSION, "groups": encode_labels(groups)}
    if axes != (-1,):
        stored["axes"] = list(axes)
    return stored


def decode(
    stored: Mapping[str, Any],
) -> "tuple[Family[Any], Fields, NDArray[Any] | None, tuple[int, ...]]":
    """Return what `encode` was given, or raise ValueError if it did not make this."""
    if not isinstance(stored, Mapping) or stored.get("format") != FORMAT:
        raise ValueError(f"this is not a dict from Suffstats.to_dict: its format is not {FORMAT!r}")
    if stored.get("version") not in (VERSION, GROUPED_VERSION):
        raise ValueError(
            f"these statistics have format version {brief(stored.get('version'))}, and this "
            f"release of fastmle reads versions {VERSION} and {GROUPED_VERSION}"
        )
    with _refusing_damage():
        family = as_family(stored["family"])
        shape = tuple(map(index, stored["shape"]))
        fields = {name: _field(name, values, shape) for name, values in stored["fields"].items()}
        _check(family, fields)
        groups = None if stored["version"] == VERSION else decode_labels(stored["groups"])
        if groups is not None and groups.shape != shape[:1]:
            raise ValueError(f"there are {len(groups)} labels for the shape {shape}")
        axes = _axes(stored.get("axes", [-1]), len(shape))
    return family, fields, groups, axes


def with_labels(summary: Any, stored: Mapping[str, Any]) -> Any:
    """Return statistics with the labels of columns or coordinates that were stored beside them."""
    if "labels" not in stored:
        return summary
    with _refusing_damage():
        labels = stored["labels"]
        return adapter_named(labels["library"]).restore(labels, summary.groups).attach(summary)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (ImportError, MemoryError):
        raise
    # NumPy and the labels' libraries raise all sorts, down to SyntaxError for a dtype.
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"the stored statistics are damaged: {cause}") from None


def _axes(axes: list[int], batch_ndim: int) -> tuple[int, ...]:
    ndim = batch_ndim + len(axes)
    return tuple(axis - ndim for axis in normalize_axis_tuple(axes, ndim, "axes"))


def _field(name: str, values: list[float | None], shape: tuple[int, ...]) -> NDArray[np.float64]:
    if len(values) != prod(shape) or not set(map(type, values)) <= {float, int, type(None)}:
        raise ValueError(f"{name} is not a list of {prod(shape)} numbers")
    return np.array(values, dtype=np.float64).reshape(shape)


def _check(family: "Family[Any]", fields: Fields) -> None:
    """Raise if no data can have had these statistics."""
    n = fields["n"]
    filled = n > 0
    for name, values in fields.items():
        if name != family.per_value and not np.isfinite(values[filled]).all():
            raise ValueError(f"{name} is not finite")
        if name in _NEVER_NEGATIVE and (values < 0).any():
            raise ValueError(f"{name} is negative")
    low, high = fields["min"][filled], fields["max"][filled]
    mean = fields.get("mean", fields["min"])[filled]
    inside = family.support.contains(low) & family.support.contains(high)
    if not (inside & (low <= mean) & (mean <= high)).all():
        raise ValueError(f"min, mean and max are not in order within {family.support}")
