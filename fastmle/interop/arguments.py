"""The arguments of a call, as every adapter has to see them."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from ..core.constraints import Between, OneOf
from ..core.grouping import Groups
from ..core.options import Options
from ..core.registry import families
from ..core.tables import Keys

Convert = Callable[[Any, str], Any]

_NEVER_ARRAYS = (type(None), str, int, float, OneOf, Between)
_LEVELS = {"quantile": ("q", "quantile"), "order_statistics": ("kth", "kth")}


@cache
def _parameters() -> set[str]:
    return {name for family in families.values() for name in family.parameters}


def map_arguments(
    arguments: Mapping[str, Any], by_value: Convert, by_sample: Convert
) -> dict[str, Any]:
    """Convert the arguments that go with each value, and the parameters known for each sample."""
    converted = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, _NEVER_ARRAYS):
            continue
        if name == "weights":
            converted[name] = by_value(value, name)
        elif name == "truncated" and isinstance(value, tuple | list):
            converted[name] = tuple(end if end is None else by_value(end, name) for end in value)
        elif name not in Options._fields and name in _parameters():
            converted[name] = by_sample(value, name)
    return converted


def options_in(arguments: Mapping[str, Any]) -> Options:
    return Options(**{name: arguments[name] for name in Options._fields if name in arguments})


def count_groups(by: Any, shape: tuple[int, ...], arguments: Mapping[str, Any]) -> Groups:
    """Return the groups of a call. Passed on as `by`, they are not counted again."""
    options = options_in(arguments)._replace(by=by)
    options.check()
    return Groups.of(shape, options)


def quantile_axes(call: Any, arguments: Mapping[str, Any]) -> Keys:
    """Return the labels of the axis that a list of quantiles or ranks puts first."""
    if call.function.__name__ not in _LEVELS:
        return {}
    argument, axis = _LEVELS[call.function.__name__]
    levels = np.asarray(call.after[0] if call.after else arguments[argument])
    return {axis: levels} if levels.ndim == 1 else {}
