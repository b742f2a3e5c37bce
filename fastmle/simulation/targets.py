"""The quantities that an experiment estimates."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ..core.arrays import Floats
from ..core.model import suggest
from ..family import Family
from .estimators import names_in

Target: TypeAlias = str | Callable[[Any], Any]
"""A parameter's name, one of MOMENTS, or a function of `Params`."""

MOMENTS = ("mean", "variance")


def resolve(
    targets: str | Iterable[str] | Mapping[str, Target] | None,
    family: Family[Any],
    known: tuple[str, ...],
) -> dict[str, Target]:
    """Return each target under its label, or raise if one is unknown."""
    if targets is None:
        targets = [name for name in family.parameters if name not in known]
    if not isinstance(targets, Mapping):
        labelled: dict[str, Target] = {}
        # A list can mix names with dicts of functions.
        for entry in names_in(targets):
            labelled |= entry if isinstance(entry, Mapping) else {str(entry): entry}
        targets = labelled
    if not targets:
        raise ValueError(
            "there is nothing to estimate: name a target, or leave a parameter unknown"
        )
    names = dict.fromkeys([*family.parameters, *MOMENTS])
    for target in targets.values():
        if not callable(target) and target not in names:
            raise ValueError(f"{family.name} has no target {target!r}; {suggest(target, names)}")
    return dict(targets)


@np.errstate(all="ignore")
def evaluate(target: Target, family: Family[Any], params: Any, limit: Floats = np.nan) -> Any:
    """Return a target's value at some parameters, which may be estimates that failed."""
    if callable(target):
        return target(params)
    if target in family.parameters:
        return getattr(params, target)
    return family.moment(target, params, limit)
