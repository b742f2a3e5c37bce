"""The general maximizer: Newton steps in a trust region within a box, for many samples at once."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..domain import Domain
from ..functions import Array
from .charts import curl, distance, moved
from .objective import Surface
from .solution import Box, Mask, part, put
from .terms import Index

SurfaceAt: TypeAlias = Callable[[Array, Index], Surface]
"""From points, and whose each is as a place among the starts."""

_MOST_STEPS = 250
_MOST_DETOURS = 4
# Lengths are in the parameters' units. The last step leaves an error of about its square.
_LAST_STEP = 1e-6
_LONGEST_LOG_STEP = 8.0
_RUNAWAY = 300.0
# As a share of `Surface.size`: a change of the value that may be rounding.
_NOISE = 1e-13


class Outcome(IntEnum):
    """How a climb ended."""

    FOUND = 0
    """At a strict local maximum within the box."""
    LEVEL = 1
    """Where there is nothing more to gain, but no peak: on a ridge, or towards an asymptote."""
    RUNAWAY = 2
    """Still rising, hundreds of orders of magnitude from the start."""
    STALLED = 3
    IMPOSSIBLE = 4
    """The start has no finite value."""


class Peak(NamedTuple):
    """The ends of some climbs."""

    point: Array
    value: Array
    outcome: NDArray[np.int8]
    size: Array
    units: Array
    travel: Array
    """How far each parameter has come, in its chart; 0 for one on the whole line."""
    loose: Array
    """The direction in which the surface curves least, with a largest entry of 1."""


class _Spot(NamedTuple):
    """A point with the surface about it, in the charts of the free parameters."""

    point: Array
    units: Array
    value: Array
    size: Array
    slope: Array
    curvature: Array


class _Model(NamedTuple):
    """A quadratic along its own axes, the softest first, each with a largest entry of 1."""

    axes: Array
    """(axes, parameters, samples)"""
    slopes: Array
    curvatures: Array
    margin: Array
    """The least eigenvalue of the curvature, once its diagonal is scaled to 1."""

    def step(self, radius: Array | float, detour: Mask | bool = False) -> tuple[Array, Array]:
        """Return the best step that goes at most `radius` along each axis, and its gain."""
        uphill = np.sign(self.slopes) * np.inf
        reach = np.where(self.curvatures > 0, self.slopes / self.curvatures, uphill)
        # At a saddle either way leads up.
        reach = np.where(np.isnan(reach), np.where(self.curvatures < 0, np.inf, 0.0), reach)
        reach = np.clip(reach, -radius, radius)
        reach[0] = np.where(detour, 0.0, reach[0])
        gain = (reach * (self.slopes - 0.5 * reach * self.curvatures)).sum(axis=0)
        return (self.axes * reach[:, None]).sum(axis=0), gain


def _model(spot: _Spot, held: Mask) -> _Model:
    count = len(held)
    diagonal = spot.curvature[range(count), range(count)]
    spread = np.sqrt(np.maximum(abs(diagonal), 1e-6 * spot.size))
    scaled = np.where(held | held[:, None], 0.0, spot.curvature / spread / spread[:, None])
    # A held parameter becomes an axis of its own that is stiffer than any other.
    scaled[range(count), range(count)] += 10.0 * held
    values, vectors = np.linalg.eigh(scaled.T)
    axes = np.where(held, 0.0, vectors.T / spread)
    longest = abs(axes).max(axis=1)
    longest = np.where(longest > 1e-8 / spread.max(axis=0), longest, np.inf)
    axes /= longest[:, None]
    slopes, curvatures = (axes * spot.slope).sum(axis=1), values.T / longest / longest
    level = (abs(slopes) < 1e-15 * spot.size) & (abs(curvatures) < 1e-14 * spot.size)
    curvatures = np.where(longest == np.inf, spot.size, np.where(level, 0.0, curvatures))
    return _Model(axes, np.where(level, 0.0, slopes), curvatures, values[:, 0])


class _Ground:
    """The surface and the box, as the free parameters see them."""

    def __init__(self, surface_at: SurfaceAt, box: Box, domains: Sequence[Domain]) -> None:
        self.surface_at, self.box = surface_at, box
        self.free = np.flatnonzero(~box.pinned.all(axis=1))
        self.domains = [(i, domains[i]) for i in self.free.tolist()]
        self.curved = np.array([domain.low > -np.inf for _, domain in self.domains])[:, None]

    def look(self, points: Array, whose: Index) -> _Spot:
        surface, free = self.surface_at(points, whose), self.free
        pinned = self.box.low[free][:, whose] == self.box.high[free][:, whose]
        slope = np.where(pinned, 0.0, surface.gradient[free])
        curvature = np.where(pinned | pinned[:, None], 0.0, -surface.bend[free][:, free])
        for place, (i, domain) in enumerate(self.domains):
            curvature[place, place] -= np.where(
                pinned[place], 0, slope[place] * curl(domain, points[i])
            )
        sound = np.isfinite(surface.value + slope.sum(axis=0) + curvature.sum(axis=(0, 1)))
        value = np.where(sound, surface.value, -np.inf)
        size = np.maximum(surface.size, 1e-290)
        return _Spot(points, surface.units, value, size, slope, curvature)

    def between(self, spot: _Spot, to: Array) -> Array:
        """Return the steps from a spot to other points."""
        steps = [distance(each, spot.point[i], to[i], spot.units[i]) for i, each in self.domains]
        return np.where(spot.point[self.free] == to[self.free], 0.0, steps)

    def model(self, spot: _Spot, box: Box, radius: Array) -> tuple[_Model, Mask]:
        """Return the quadratic in the parameters that no end of the box holds, and those held."""
        at_low, at_high = (spot.point[self.free] == end[self.free] for end in box)
        held = at_low & (spot.slope <= 0) | at_high & (spot.slope >= 0)
        model = _model(spot, held)
        for _ in self.free[1:]:
            if not ((at_low | at_high) & ~held).any():
                break
            step, _ = model.step(radius)
            if not (outward := at_low & (step < 0) | at_high & (step > 0)).any():
                break
            # One at a time, so that a corner is left along whichever edge rises.
            held |= outward & (np.cumsum(outward, axis=0) == 1)
            model = _model(spot, held)
        return model, held

    def advance(self, spot: _Spot, box: Box, step: Array) -> tuple[Array, Array]:
        """Return where a step leads, stopping exactly on the first end it meets, and its length."""
        ends = box.high.copy()
        ends[self.free] = np.where(step > 0, box.high[self.free], box.low[self.free])
        to_end = np.where(step == 0, np.inf, abs(self.between(spot, ends) / step))
        allowed = np.where(self.curved, np.fmin(to_end, _LONGEST_LOG_STEP / abs(step)), to_end)
        share = np.fmin(allowed.min(axis=0), 1.0)
        points = spot.point.copy()
        for place, (i, domain) in enumerate(self.domains):
            further = moved(domain, points[i], share * step[place], spot.units[i])
            further = np.where(step[place] == 0, points[i], further)
            points[i] = np.where(to_end[place] <= share, ends[i], further)
        return box.clip(points), share * abs(step).max(axis=0)

    def verdict(self, spot: _Spot, model: _Model, held: Mask, idle: Mask) -> NDArray[np.int8]:
        """Return the outcome if the climb ends here, else -1. `idle` says that it has to."""
        free, count = self.free, len(self.free)
        step, gain = model.step(1.0)
        # No step can be shorter than the spacing of the floats.
        grain = np.fmin(2 * abs(np.spacing(spot.point[free])) / spot.units[free], 1e-3)
        length = np.maximum(abs(step) - grain, 0).max(axis=0)
        diagonal = abs(spot.curvature[range(count), range(count)])
        blur = (diagonal * grain * grain).sum(axis=0)
        # Beside a curved ridge the surface is concave too, but only as much as it slopes.
        unsettled = np.where(held, 0, abs(spot.slope) / diagonal - grain).max(axis=0)
        softest = model.curvatures.min(axis=0) / spot.size
        peaked = (softest > 1e-10) & (unsettled < 0.01 * model.margin)
        found = peaked & (length < _LAST_STEP) & (gain < 1e-12 * spot.size + blur)
        found |= peaked & idle & (length < 1e-3) & (softest > 1e-8)
        level = (gain < 1e-10 * spot.size) & (abs(softest) < 1e-9) & (length > 0.1)
        level |= idle & (gain < 1e-6 * spot.size)
        outcomes = [Outcome.FOUND, Outcome.LEVEL, Outcome.STALLED]
        return np.select([found, level, idle], outcomes, -1).astype(np.int8)


@np.errstate(all="ignore")
def climb(surface_at: SurfaceAt, start: Array, box: Box, domains: Sequence[Domain]) -> Peak:
    """Climb from each start, (parameters, samples), along a path that no other affects.

    The surface must have the units that `Derivatives` prescribes for each of the `domains`.
    """
    ground, count = _Ground(surface_at, box, domains), start.shape[1]
    free, everyone, start = ground.free, np.arange(count), box.clip(start)
    best = ground.look(start.copy(), everyone)
    outcome = np.where(best.value > -np.inf, Outcome.STALLED, Outcome.IMPOSSIBLE).astype(np.int8)
    travel, loose = np.zeros_like(start), np.zeros_like(start)
    peak = Peak(best.point, best.value, outcome, best.size, best.units, travel, loose)
    active = everyone[best.value > -np.inf]
    if not len(free):
        outcome[active] = Outcome.FOUND
        return peak

    spot = part(best, active)
    radius, taken, idle = np.ones(count), np.zeros(count), np.zeros(count, int)
    detours = np.zeros(count, int)
    for _ in range(_MOST_STEPS):
        if not len(active):
            break
        own, away = part(box, active), detours[active] > 0
        model, held = ground.model(spot, own, radius[active])
        trial, length = ground.advance(spot, own, model.step(radius[active], away)[0])
        taken[active] = np.where(away, taken[active], length)

        before = spot.value
        verdict = ground.verdict(spot, model, held, (idle[active] >= 4) | (radius[active] < 1e-12))
        come = -np.where(ground.curved, ground.between(spot, start[:, active]), 0.0)
        verdict[(verdict < 0) & (abs(come) > _RUNAWAY).any(axis=0)] = Outcome.RUNAWAY
        if (done := (verdict >= 0) & ~away).any():
            ended, found = active[done], verdict == Outcome.FOUND
            outcome[ended] = verdict[done]
            travel[free[:, None], ended] = come[:, done]
            loose[free[:, None], ended] = model.axes[0][:, done]
            best.point[:, active[done & found]] = trial[:, done & found]
            best.value[active[done & found]] += model.step(length)[1][done & found]
            active, trial, away, held = active[~done], trial[:, ~done], away[~done], held[:, ~done]
            before = before[~done]
            if not len(active):
                break

        spot = ground.look(trial, active)
        rise, noise = spot.value - best.value[active], _NOISE * best.size[active]
        better = rise >= -noise
        # A long step leaves a curved ridge: further ones, across it, may come back higher up.
        nearer = ~away | (rise > 0.5 * (before - best.value[active]))
        hopeful = ~better & nearer & (spot.value > -np.inf) & ((~held).sum(axis=0) > 1)
        detours[active] = np.where(hopeful, detours[active] + 1, 0) % (_MOST_DETOURS + 1)
        failed = ~better & (detours[active] == 0)
        idle[active] = np.where(better, (idle[active] + 1) * (rise <= noise), idle[active])
        grown = np.minimum(np.maximum(radius[active], 2 * taken[active]), 1e6)
        radius[active] = np.select([better, failed], [grown, 0.3 * taken[active]], radius[active])
        put(best, active[better], part(spot, better))
        put(spot, failed, part(best, active[failed]))
    else:
        come = ground.between(part(best, active), start[:, active])
        travel[free[:, None], active] = -np.where(ground.curved, come, 0.0)
    return peak


def highest(peak: Peak, owners: Index, *, local: Mask | bool = False) -> Index:
    """Return the place of each owner's best climb; with `local`, a peak beats any higher slope."""
    found = peak.outcome == Outcome.FOUND
    merit = peak.value + np.where(found, 1e3 * _NOISE * peak.size, 0)
    order = np.lexsort((-merit, ~found & local, owners))
    return order[np.flatnonzero(np.diff(owners[order], prepend=-1))]
