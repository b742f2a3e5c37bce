"""Fitting a table that is not one matrix, some columns at a time."""

import re
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import Any

import numpy as np

from ..core.status import DataError, one_warning
from ..core.threads import check_workers, spread, usable_cpus
from .arguments import map_arguments
from .joining import join

# How many values a thread copies at a time, unless one column is longer.
_PART_VALUES = 1 << 20


def call_on_part(
    call: Callable[..., Any], x: Any, names: Sequence[Any], arguments: dict[str, Any]
) -> Any:
    """Return the result for some columns, or raise an error that names the one to blame."""
    try:
        return call(x, **arguments)
    except DataError as error:
        if error.sample:
            # The second index counts within this part, so the name replaces it.
            cause = re.sub(r"\b(x|weights)\[(\d+), \d+\]", r"\1[\2]", str(error))
            error.args = (f"in column {names[error.sample[-1]]!r}, {cause}",)
        raise


def _share_of(part: slice, columns: int, value: Any, name: str) -> Any:
    """Return what an argument says of some of the columns."""
    width = np.shape(value)[-1] if np.ndim(value) else 1
    if width not in (1, columns):
        raise ValueError(f"{name} has {width} values for {columns} columns")
    return np.asanyarray(value)[..., part] if width > 1 else value


def call_in_parts(
    call: Callable[..., Any],
    read: Callable[[slice], Any],
    names: Sequence[Any],
    rows: int,
    arguments: dict[str, Any],
) -> Any:
    """Return the result for all columns, of which `read` gives any run as a matrix."""
    width = max(_PART_VALUES // max(rows, 1), 1)
    if len(names) <= width:
        return call_on_part(call, read(slice(None)), names, arguments)
    parts = [slice(start, start + width) for start in range(0, len(names), width)]
    results: list[Any] = [None] * len(parts)
    workers = arguments.get("workers")
    check_workers(workers)
    # Many parts take a thread each, which saves waking the threads for every one.
    in_parallel = len(parts) >= 4 * (workers or usable_cpus())
    if in_parallel:
        arguments = {**arguments, "workers": 1}

    def fit(start: int, stop: int) -> None:
        for place, part in enumerate(parts[start:stop], start):
            share = partial(_share_of, part, len(names))
            own = map_arguments(arguments, share, share)
            results[place] = context.copy().run(call_on_part, call, read(part), names[part], own)

    with one_warning():
        context = copy_context()
        spread(fit, len(parts), rows * width, workers if in_parallel else 1)
    return join(results)
