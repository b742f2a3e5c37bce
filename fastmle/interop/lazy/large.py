"""Which passes answer a call whose samples are too large to gather."""

from collections.abc import Callable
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
from .pooled import maximize

Driver: TypeAlias = Callable[..., Any]
"""`driver(spread, **arguments)` makes the passes, and returns what the call would."""


def _around_median(spread: Spread, weighted: bool, loc: Any = None) -> Any:
    marks: Any = [] if loc is None else [loc]
    if isinstance(loc, OneOf | Between):
        marks = loc.values if isinstance(loc, OneOf) else (loc.low, loc.high)
    return exact_around(spread, lambda total: total / 2, weighted, marks)


def _fit(
    name: str, lineup: Lineup, incomplete: bool, weighted: bool, spread: Spread, /, **given: Any
) -> Any:
    errors = given.get("errors", "raise")
    family: Any = spread.model
    known = {key: value for key, value in given.items() if key in family.parameters}
    if incomplete or not (family is laplace or family.support.whole):
        fit = maximize(family, spread, known, errors, not incomplete)
    else:
        x, weights = (
            _around_median(spread, weighted, known.get("loc"))
            if family is laplace
            else tallied(spread)
        )
        method = given.get("method", "mle")
        fit = family.fit(x, weights=weights, axis=-1, method=method, errors=errors, **known)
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
        condenses = not division.incomplete and (family is laplace or family.support.whole)
        smooth = not family.terrain.kinked and not division.by_value
        is_mle = given.get("method", "mle") == "mle"
        if not ((is_mle and (smooth or condenses)) or (condenses and family.support.whole)):
            return None
        lineup = Lineup(division.axes, groups=division.groups)
        return family, partial(_fit, name, lineup, division.incomplete, division.weighted)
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
