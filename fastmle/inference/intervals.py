"""The values of one parameter at which the profile likelihood stays above a floor."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..core.functions import Array
from ..core.general.terms import Index
from .crossing import crossing
from .landscape import ARCSINH, IDENTITY, LARGEST_WHOLE, Coordinate, Landscape, Summit, curvature

# How far out on a link's line a search starts, for an estimate at the end of that line.
_NEAR_THE_END = 20.0


def stretch(
    profile: Callable[[Array, Index], Array],
    coordinate: Coordinate,
    starts: Array,
    steps: Array,
    peak: Array,
    floor: Array,
    **accuracy: Any,
) -> Array:
    """Return the (2, count) ends of the stretches around `starts` where a profile is above `floor`.

    `profile(values, lanes)` counts the lower ends first, then the upper ones. `steps` are
    standard errors on the link's line. They and the `starts` may differ between the ends.
    """
    if coordinate.link is IDENTITY and not coordinate.discrete and np.isinf(starts).all():
        coordinate = coordinate._replace(link=ARCSINH)
    count, link, domain = len(peak), coordinate.link, coordinate.domain
    starts, steps, peak, radius = (
        np.broadcast_to(each, (2, count)).ravel()
        for each in (starts, steps, peak, np.sqrt(2 * (peak - floor)))
    )

    def excess(u: Array, lanes: Index) -> Array:
        # In standard errors, which makes a regular profile nearly linear.
        fall = peak[lanes] - profile(
            np.clip(link.backward(u), domain.least, domain.greatest), lanes
        )
        root = np.sqrt(2 * np.maximum(fall, 0)) - radius[lanes]
        return np.where(fall == -np.inf, -np.inf, root)

    limits, ends = np.repeat(coordinate.reach, count), np.repeat([domain.low, domain.high], count)
    if domain.whole:
        ends = np.where(ends >= LARGEST_WHOLE, np.inf, ends)
    if coordinate.angle and domain.high - domain.low > 2 * np.pi:
        limits = ends = np.clip(starts + np.repeat([-np.pi, np.pi], count), domain.low, domain.high)
    origin = np.clip(link.forward(starts), *coordinate.reach)
    at_origin, steps = np.where(np.isfinite(radius), -radius, np.nan), steps * radius
    at_end = np.isinf(link.forward(starts)) & (at_origin < 0)
    near = 2.0**40 if domain.whole else _NEAR_THE_END
    steps[at_end] = near / _NEAR_THE_END
    if (lanes := np.flatnonzero(at_end & (origin != limits))).size:
        nearer = np.clip(np.copysign(near, origin[lanes]), *coordinate.reach)
        there = excess(nearer, lanes)
        origin[lanes[there < 0]], at_origin[lanes[there < 0]] = nearer[there < 0], there[there < 0]
    found = crossing(excess, origin, at_origin, steps, limits, whole=domain.whole, **accuracy)
    values = np.where((found == origin) & ~at_end, starts, link.backward(found))
    return np.where(found == limits, ends, values).reshape(2, count)


def errors(land: Landscape, place: int, rows: Index, centre: Summit) -> Array:
    """Return rough standard errors of a parameter, on its link's line."""
    at, movable = centre.params[place], land.movable
    if place not in movable:
        return np.asarray(np.sqrt(1 + abs(at)))
    surface, own = land.surface(centre.params, rows, movable), movable.index(place)
    spread = np.sqrt(curvature(surface, movable)[:, own, own])
    steps = np.minimum(spread, 30) * surface.units[place] / land.free[place].link.unit(at)
    return np.where(np.isfinite(steps) & (steps > 0), steps, 1.0)


def parameter_ends(
    land: Landscape,
    place: int,
    rows: Index,
    centre: Summit,
    floor: Array,
    held: Mapping[int, Array] = {},
) -> Array:
    """Return the (2, rows) ends of a parameter's interval; `centre` is the maximum under `held`."""
    coordinate = land.free[place]

    def profile(values: Array, lanes: Index) -> Array:
        cases = lanes % len(rows)
        others = {other: value[cases] for other, value in held.items()}
        return land.profile({**others, place: values}, rows[cases]).value

    if coordinate.choices:
        values = np.repeat(coordinate.choices, len(rows))
        above = profile(values, np.arange(len(values))).reshape(-1, len(rows)) >= floor
        kept = np.where(above & np.isfinite(floor), values.reshape(above.shape), np.nan)
        return np.array([np.fmin.reduce(kept), np.fmax.reduce(kept)])
    steps = errors(land, place, rows, centre)
    return stretch(
        profile, coordinate, centre.params[place], steps, centre.value, floor, far=land.horizon
    )
