"""Families that are a standard distribution after a rising change of variable."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.functions import Array, Formula, Functions, Limit, point
from ._chain import LOCATION_SCALE, POWER, SCALE, Change, chained
from ._special import compiled, log_ratio


def tails_at(standard: Functions, arguments: Callable[..., Any]) -> tuple[Any, Any, Any, Any]:
    """Return `cdf`, `sf` and their far logarithms, taken at `arguments(x, *params)`."""

    def moved(formula: Any) -> Any:
        return formula and (lambda *own: formula(*arguments(*own)))

    return (
        moved(standard.cdf),
        moved(standard.sf),
        moved(standard.far_logcdf),
        moved(standard.far_logsf),
    )


def transformed(
    standard: Functions,
    count: int,
    *,
    forward: Formula,
    backward: Formula,
    log_slope: Formula,
    collapse: Any,
    change: Change,
) -> Functions:
    """Return the functions of x, where `forward(x, *own)` has the `standard` distribution.

    `own` are the last `count` parameters, and any before them go to `standard`. `backward` is
    the inverse, `log_slope` the logarithm of the derivative, and `collapse(*own)` says where
    all the probability has come to one point, and which. `change` has the derivatives.
    """
    maps = {"forward": forward, "backward": backward, "log_slope": log_slope}

    def of_q(formula: Any) -> Any:
        return formula and (lambda q, *p: backward(formula(q, *p[:-count]), *p[-count:]))

    def logpdf(x: Array, *p: Array) -> Array:
        z = forward(x, *p[-count:])
        density = standard.logpdf(z, *p[:-count]) + log_slope(x, *p[-count:])
        return np.where(np.isinf(z), -np.inf, density)

    def ends(*p: Array) -> tuple[Floats, Floats]:
        low, high = standard.ends(*p[:-count])  # type: ignore[misc]
        return backward(low, *p[-count:]), backward(high, *p[-count:])

    def limits(*p: Array, limit: Array) -> Iterable[Limit]:
        yield from point(*collapse(*p[-count:]))
        others = standard.limits(*p[:-count], limit=limit) if standard.limits else ()
        for where, other, shapes in others:
            if np.count_nonzero(where):
                moved = transformed(other, count, **maps, collapse=collapse, change=change)
                yield Limit(where, moved, [*shapes, *p[-count:]])

    return Functions(
        logpdf,
        *tails_at(standard, lambda x, *p: (forward(x, *p[-count:]), *p[:-count])),
        ppf=of_q(standard.ppf),
        solved_ppf=of_q(standard.solved_ppf),
        derivatives=standard.standard
        and chained(standard.standard, standard.logpdf, forward, change),
        ends=standard.ends and ends,
        limits=limits,
    )


def location_scale(standard: Functions) -> Functions:
    """Return the family (*shapes, loc, scale) in which (x - loc) / scale is `standard`."""
    return transformed(
        standard,
        2,
        forward=compiled("standardize"),
        backward=compiled("restore"),
        log_slope=lambda x, loc, scale: -np.log(scale),
        collapse=lambda loc, scale: (scale == 0, loc),
        change=LOCATION_SCALE,
    )


def scaled(standard: Functions) -> Functions:
    """Return the family (*shapes, scale) in which x / scale is `standard`."""
    return transformed(
        standard,
        1,
        forward=np.divide,
        backward=np.multiply,
        log_slope=lambda x, scale: -np.log(scale),
        collapse=lambda scale: (scale == 0, 0.0),
        change=SCALE,
    )


def _power(z: Array, shape: Array, scale: Array) -> Array:
    # In two steps, because the whole factor can overflow where the product does not.
    root = np.exp(z / shape / 2)
    return scale * root * root


def log_location_scale(standard: Functions) -> Functions:
    """Return the family (shape, scale) in which shape ln(x / scale) is `standard`."""
    return transformed(
        standard,
        2,
        forward=lambda x, shape, scale: shape * log_ratio(x, scale),
        backward=_power,
        log_slope=lambda x, shape, scale: log_ratio(shape, x),
        collapse=lambda shape, scale: (shape == np.inf, scale),
        change=POWER,
    )
