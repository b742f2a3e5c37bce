"""Joining the results for neighbouring columns into the result for all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from ..core.fit import Fit


def join(parts: Sequence[Any]) -> Any:
    """Concatenate every array in some results of one kind along its last axis."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, Fit):
        names = {name for part in parts for name in part.maximizers}
        parts = [replace(part, _maximizers=_all_maximizers(part, names)) for part in parts]
        first = parts[0]
    if is_dataclass(first) and not isinstance(first, type):
        joined = {
            field.name: join([getattr(part, field.name) for part in parts])
            for field in fields(first)
            if field.name not in ("groups", "_lineup")
        }
        return replace(first, **joined)
    if isinstance(first, Mapping):
        return {key: join([part[key] for part in parts]) for key in first}
    if isinstance(first, tuple):
        return getattr(first, "_make", tuple)(map(join, zip(*parts, strict=True)))
    if isinstance(first, np.ndarray) and first.ndim:
        masked = any(type(part) is not np.ndarray for part in parts)
        return (np.ma.concatenate if masked else np.concatenate)(parts, axis=-1)
    return first


def _all_maximizers(fit: Fit[Any], names: set[str]) -> dict[str, tuple[Any, Any]]:
    params = fit.params._asdict()
    return {name: fit.maximizers.get(name, (params[name], params[name])) for name in sorted(names)}
