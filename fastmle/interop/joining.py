"""Joining the results for neighbouring columns into the result for all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from ..core.fit import Fit


def join(parts: Sequence[Any], axis: int = -1) -> Any:
    """Concatenate every array in some results of one kind along an axis, from the end."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, Fit):
        names = {name for part in parts for name in part.maximizers}
        parts = [replace(part, _maximizers=all_maximizers(part, names)) for part in parts]
        first = parts[0]
        if first._lineup.by_value:
            return _join_by_value(parts, axis)
    if is_dataclass(first) and not isinstance(first, type):
        joined = {
            field.name: join([getattr(part, field.name) for part in parts], axis)
            for field in fields(first)
            if field.name not in ("groups", "_lineup")
        }
        return replace(first, **joined)
    if isinstance(first, Mapping):
        return {key: join([part[key] for part in parts], axis) for key in first}
    if isinstance(first, tuple):
        return getattr(first, "_make", tuple)(join(each, axis) for each in zip(*parts, strict=True))
    if isinstance(first, np.ndarray) and first.ndim:
        masked = any(type(part) is not np.ndarray for part in parts)
        return (np.ma.concatenate if masked else np.concatenate)(parts, axis=axis)
    return first


def _join_by_value(fits: Sequence[Fit[Any]], axis: int) -> Fit[Any]:
    """Join fits with a parameter that has the axes of the data, and not those of the batch."""
    lineup = fits[0]._lineup
    (name,) = lineup.by_value
    values = [getattr(fit.params, name) for fit in fits]
    ndim = values[0].ndim
    kept = [each for each in range(ndim) if each not in np.mod(lineup.axes, ndim)]
    plain = lineup._replace(by_value=())
    bare = [replace(fit, params=fit.params._replace(**{name: None}), _lineup=plain) for fit in fits]
    whole: Fit[Any] = join(bare, axis)
    params = whole.params._replace(**{name: np.concatenate(values, kept[axis])})
    return replace(whole, params=params, _lineup=lineup)


def all_maximizers(fit: Fit[Any], names: set[str]) -> dict[str, tuple[Any, Any]]:
    """Return the ends of the set of maximizers for these names, also where there is only one."""
    params = fit.params._asdict()
    return {name: fit.maximizers.get(name, (params[name], params[name])) for name in sorted(names)}
