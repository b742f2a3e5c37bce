"""The arguments of a call, as every adapter has to see them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..core.containers import adapter_for
from ..core.grouping import Groups
from ..core.options import Options
from ..core.registry import families
from ..core.tables import Keys

Convert = Callable[[Any, str], Any]

_PARAMETERS = {name for family in families.values() for name in family.parameters}


def map_arguments(
    arguments: Mapping[str, Any], by_value: Convert, by_sample: Convert
) -> dict[str, Any]:
    """Convert the arguments that go with each value, and the parameters known for each sample."""
    converted = dict(arguments)
    for name, value in arguments.items():
        if value is None or type(value).__module__.startswith("fastmle."):
            continue
        if name == "weights":
            converted[name] = by_value(value, name)
        elif name == "truncated" and isinstance(value, tuple | list):
            converted[name] = tuple(end if end is None else by_value(end, name) for end in value)
        elif name in _PARAMETERS:
            converted[name] = by_sample(value, name)
    return converted


def group_labels(by: Any) -> Any:
    """Return `by` coded once, for all the calls that will read it."""
    adapter = adapter_for(by)
    return adapter.codes(by) if adapter else by


def result_groups(result: Any, by: Any, arguments: Mapping[str, Any]) -> Any:
    """Return the sorted labels of the groups, from the result if it has kept them."""
    groups = getattr(result, "groups", None)
    if groups is None:
        options = Options(nan_policy="omit", workers=arguments.get("workers"), by=by)
        groups = Groups(np.shape(getattr(by, "codes", by)), options).labels
    return groups


def quantile_axes(call: Any, arguments: Mapping[str, Any]) -> Keys:
    """Return the labels of the axis that a list of quantiles or ranks puts first."""
    name = {"quantile": "q", "order_statistics": "kth"}.get(call.function.__name__)
    if name is None:
        return {}
    levels = np.asarray(call.after[0] if call.after else arguments[name])
    return {"quantile" if name == "q" else name: levels} if levels.ndim == 1 else {}
