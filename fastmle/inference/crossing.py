"""Searching outward, in many lanes at once, for where a function first becomes positive."""

from collections.abc import Callable

import numpy as np

from ..core.functions import Array
from ..core.general.terms import Index

_MOST_STEPS = 200


def crossing(
    excess: Callable[[Array, Index], Array],
    start: Array,
    at_start: Array,
    step: Array,
    limit: Array,
    *,
    whole: bool = False,
    tolerance: float = 1e-8,
    far: float = 1e30,
    folds: bool = False,
) -> Array:
    """Return where `excess(u, lanes)` rises through 0, on the way from `start` to `limit`.

    It is `at_start` at the start, and should be about linear, with 0 about `step` away. At a
    jump, and among whole numbers, the result is the last point before the rise. It is `limit` if
    there is no rise within `far` steps, or if the function levels off or falls to -inf first; and
    NaN if the function becomes NaN first. Secant steps, kept safe by bisection.

    `folds` says that a jump can be where a local maximum ceases to exist. Such a place is blurred
    and slow to probe, so it gets fewer digits.
    """
    sign, room = np.sign(limit - start), abs(limit - start)
    result = np.where(np.isnan(at_start + step), np.nan, start)
    lanes = np.flatnonzero((room > 0) & (at_start < 0) & (step > 0))
    # Distances from the start, and the function there.
    inner, outer, last = (np.full(len(lanes), each) for each in (0.0, np.inf, 0.0))
    at_outer, at_last = np.full(len(lanes), np.inf), at_start[lanes]
    at_inner = at_last
    probe, move, earlier = step[lanes], outer, outer
    for count in range(_MOST_STEPS):
        if not lanes.size:
            break
        origin, way, unit = start[lanes], sign[lanes], step[lanes]
        if whole:
            probe = np.clip(np.rint(probe), inner + 1, outer - 1)
        at_limit = probe >= room[lanes]
        probe = np.minimum(probe, room[lanes])
        value = excess(np.where(at_limit, limit[lanes], origin + way * probe), lanes)
        inside = (value <= 0) & (value > -np.inf)
        # How much it would rise over the same distance again.
        rise = abs(value - at_inner) / (probe - inner) * probe
        at_inner = np.where(inside, value, at_inner)
        inner, outer = np.where(inside, probe, inner), np.where(inside, outer, probe)
        at_outer = np.where(inside, at_outer, value)
        open_ = outer == np.inf

        secant = probe - value * (probe - last) / (value - at_last)
        sound = np.isfinite(at_last) & (secant > inner) & (secant < outer)
        root = (abs(value) <= -tolerance * at_start[lanes]) & (not whole)
        level = (rise < -1e-3 * value) & (value > 0.99 * at_start[lanes])
        level &= np.isnan(at_outer) | (open_ & (probe > 64 * unit))
        endless = inside & (at_limit | level | (open_ & (probe > far * unit)))
        grain = np.maximum(1e-2 * tolerance * (outer + 1e-3 * unit), 2 * np.spacing(abs(origin)))
        if folds:
            # So narrow a bracket leaves no room for a root before the jump.
            rootless = 0.1 * at_inner / at_start[lanes] * (at_outer != np.inf)
            blur = np.minimum(rootless, np.where(np.isnan(at_outer), 3e-3, 1e-6))
            grain = np.maximum(grain, inner * blur)
        jump = ~open_ & (outer - inner <= (np.maximum(1, np.spacing(outer)) if whole else grain))
        found = origin + way * np.where(root, np.where(sound, secant, probe), inner)
        found[jump & ~root & np.isnan(at_outer)] = np.nan
        endless |= jump & ~root & (at_outer == -np.inf)
        # Back at the height of the peak, a profile that gives out is on its way to no bound.
        endless |= jump & np.isnan(at_outer) & (inner > unit) & (at_inner <= at_start[lanes])
        done = root | jump | endless
        result[lanes[done]] = np.where(endless, limit[lanes], found)[done]

        farthest = probe * np.maximum(4, np.sqrt(probe / unit))
        onward = np.where(sound, np.minimum(secant, farthest), farthest)
        closing = sound & (abs(value) < 0.25 * abs(at_last)) & (value > 0.1 * at_start[lanes])
        onward = np.maximum(onward, 2 * probe * (((count > 5) | (probe > 32 * unit)) & ~closing))
        middle = np.where(outer > 16 * inner, np.sqrt(inner) * np.sqrt(outer), (inner + outer) / 2)
        # A wall at the start itself is common, and is reached in a few steps.
        middle = np.where(inner == 0, outer / 4.0 ** min(count + 1, 5), middle)
        between = np.where(sound & (abs(secant - probe) < earlier / 2), secant, middle)
        at_inner = at_inner[~done]
        following = np.where(open_, onward, between)
        state = lanes, inner, outer, at_outer, probe, value, following, abs(following - probe), move
        lanes, inner, outer, at_outer, last, at_last, probe, move, earlier = (
            each[~done] for each in state
        )
    result[lanes] = np.nan
    return result
