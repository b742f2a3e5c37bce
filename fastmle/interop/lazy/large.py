"""Which passes answer a call whose samples are too large to gather."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ...core.constraints import Between, OneOf
from ...core.containers import Call
from ...core.lineup import Lineup
from ...core.model import Model
from ...core.options import Options
from ...distributions.laplace import laplace
from ...kernels import engine
from ...stats import order
from .condensed import exact_around, tallied
from .division import Division
from .passes import Spread
from .pooled import UnsettledError, maximize
from .spooled import spooled

Driver: TypeAlias = Callable[..., Any]
"""`driver(spread, **arguments)` makes the passes, and returns what the call would."""


def _around_median(spread: Spread, weighted: bool, loc: Any = None) -> Any:
    marks: Any = [] if loc is None else [loc]
    if isinstance(loc, OneOf | Between):
        marks = loc.values if isinstance(loc, OneOf) else (loc.low, loc.high)
    return exact_around(spread, lambda total: total / 2, weighted, marks)


def _found(incomplete: bool, weighted: bool, spread: Spread, given: dict[str, Any]) -> Any:
    family: Any = spread.model
    method, errors = given.get("method", "mle"), given.get("errors", "raise")
    known = {key: value for key, value in given.items() if key in family.parameters}

    def fit(x: Any, weights: Any) -> Any:
        return family.fit(x, weights=weights, axis=-1, method=method, errors=errors, **known)

    if not incomplete and family.support.whole:
        return fit(*tallied(spread))
    if method == "mle" and family is laplace:
        return fit(*_around_median(spread, weighted, known.get("loc")))
    if method == "mle":
        with suppress(UnsettledError):
            return maximize(family, spread, known, errors, not incomplete)
    with spooled(spread) as data:
        return fit(*data)


def _fit(name: str, lineup: Lineup, find: Any, spread: Spread, /, **given: Any) -> Any:
    fit = find(spread, given)
    return fit.params if name == "estimate" else replace(fit, _lineup=lineup)


def _select(rule: Any, levels: Any, weighted: bool, spread: Spread, /, **_: Any) -> Any:
    def positions(total: float) -> Any:
        return levels % total if rule == engine.RANK_RULE else levels * total

    x, weights = exact_around(spread, positions, weighted)
    return order.select_weighted(x, Options(-1, errors="mark", weights=weights), rule, levels)


def driver_for(call: Call, division: Division, example: Any) -> tuple[Model[Any], Driver] | None:
    """Return what checks the data and what makes the passes, if passes can answer a call."""
    name, given = call.function.__name__, division.others
    family: Any = division.family
    if family:
        if division.by_value or (division.incomplete and family.terrain.kinked):
            return None
        find = partial(_found, division.incomplete, division.weighted)
        return family, partial(_fit, name, Lineup(division.axes, groups=division.groups), find)
    if name == "median":
        rule, levels = engine.MEDIAN_RULE, np.array(0.5)
    elif name == "quantile":
        rule = engine.QUANTILE_RULES[given.get("method", "linear")]
        levels = np.asarray(call.after[0] if call.after else given["q"], float)
    elif name == "order_statistics" and example.dtype.kind == "f":
        rule, levels = engine.RANK_RULE, np.asarray(call.after[0] if call.after else given["kth"])
    else:
        return None
    return order.ANY_BUT_NAN, partial(_select, rule, levels, division.weighted)
