"""The greatest likelihood among the points where a function of the parameters is 0.

Every iterate lies in that set: a Newton step along it, then a return to it. So the likelihood
alone decides whether a step was good, also at a kink or at the end of the support.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..core.functions import Array
from ..core.general.terms import Index
from .differences import differences
from .landscape import IDENTITY, Landscape, Summit, curvature

_STEP = 1e-3
_FORESEEN = 1e-7
_MOST_RETURNS = 80
_MOST_STAGES = 24
_MOST_CLIMBS = 300
# A climb that creeps along a narrowing ridge is cheaper to repeat in stages than to wait for.
_MOST_CLIMBS_BY_A_CORNER = 70
# On a parabola a Newton step gains half of slope times length; towards an asymptote, 1 - 1/e.
_LEVELLING_OFF = 0.6


def _dot(a: Array, b: Array) -> Array:
    total: Array = (a * b).sum(axis=0)
    return total


def _shortening(rise: Array, first: Array, last: Array) -> Array:
    """Return the share of a failed step to try next, from its rise and the slopes at its ends.

    The two tangents meet at a kink, which halving would take dozens of steps to reach.
    """
    meeting = (rise - last) / (first - last)
    return np.where((last < 0) & (meeting > 0) & (meeting < 0.5), meeting, 0.25)


class LevelSet:
    """The zeros of `gap(points, lanes)`, where a lane is of the sample `rows[lane]`."""

    def __init__(self, land: Landscape, gap: Callable[[Array, Index], Array], rows: Index) -> None:
        self.land, self.gap, self.rows, self.places = land, gap, rows, land.movable
        domains = [land.free[place].domain for place in self.places]
        self.low = np.array([[domain.least] for domain in domains])
        self.high = np.array([[domain.greatest] for domain in domains])

    def slopes(self, points: Array, lanes: Index, *, mixed: bool = False) -> tuple[Array, Array]:
        """Return the gap's gradient and Hessian, in the landscape's units."""

        def function(probes: Array) -> Array:
            flat = probes.reshape(len(points), -1)
            return self.gap(flat, np.tile(lanes, probes.shape[1])).reshape(probes.shape[1:])

        steps, box = _STEP * self.land.units(points)[self.places], (self.low, self.high)
        gradient, hessian = differences(function, points, self.places, steps, box, mixed=mixed)
        return np.where(np.isfinite(gradient), gradient / _STEP, 0.0), hessian / _STEP**2

    def moved(self, points: Array, steps: Array) -> Array:
        """Return points after steps in units, which bend to stay in the parameter set."""
        moved, units = points.copy(), self.land.units(points)
        for place, step in zip(self.places, steps, strict=True):
            at, link = points[place], self.land.free[place].link
            change = step * units[place] / link.unit(at)
            there = at + change if link is IDENTITY else link.backward(link.forward(at) + change)
            moved[place] = np.where((step == 0) | np.isnan(there), at, there)
        moved[self.places] = np.clip(moved[self.places], self.low, self.high)
        return moved

    def _blocked(self, points: Array, way: Array) -> Any:
        own = points[self.places]
        return ((own <= self.low) & (way < 0)) | ((own >= self.high) & (way > 0))

    def enter(self, points: Array, lanes: Index, metric: Array) -> tuple[Array, Any]:
        """Return the points that damped Newton steps lead to, and which of them are in the set.

        The steps are the shortest for the covariances `metric`, (points, k, k).
        """
        points, gap = points.copy(), self.gap(points, lanes)
        reached, radius = gap == 0, np.ones(len(lanes))
        enough = np.zeros(len(lanes))
        live = np.flatnonzero(np.isfinite(gap) & ~reached)
        for count in range(_MOST_RETURNS):
            if not live.size:
                break
            at, own = points[:, live], lanes[live]
            normal = self.slopes(at, own)[0] * -np.sign(gap[live])
            size = abs(normal).max(axis=0)
            normal /= size
            if not count:
                enough[live] = 1e-10 * size
            way = np.einsum("mij,jm->im", metric[live], normal)
            bent = self._blocked(at, way).any(axis=0) | (radius[live] < 1e-2)
            way = np.where(bent, normal * (np.einsum("mii->im", metric[live]) > 0), way)
            way[self._blocked(at, way)] = 0
            step = way * (abs(gap[live]) / size / _dot(way, normal))
            length = abs(step).max(axis=0)
            taken = np.minimum(length, radius[live])
            trial = self.moved(at, step * (taken / length))
            there = self.gap(trial, own)
            better = abs(there) < abs(gap[live])
            # What is left after this step, or what rounding allows.
            grain = np.spacing(abs(at[self.places])) / self.land.units(at)[self.places]
            left = np.where(better, length * abs(there / gap[live]), length)
            arrived = left <= 1e-13 + 4 * np.nanmax(grain * (way != 0), axis=0, initial=0)
            points[:, live[better]], gap[live[better]] = trial[:, better], there[better]
            radius[live] = np.where(better, np.maximum(radius[live], 2 * taken), taken / 4)
            reached[live] = arrived
            live = live[~arrived & (radius[live] > 1e-11)]
        return points, reached | (abs(gap) <= enough)

    def approach(self, points: Array, lanes: Index, least: Array) -> Summit:
        """Reach the set by way of the maxima of sets in between; the value is -inf if that fails.

        This follows a ridge where the straight way would leave the support. It gives up at stages
        of the `least` share of the way.
        """
        points, value = points.copy(), np.full(len(lanes), -np.inf)
        live, share = np.flatnonzero(least < 0.5), np.full(len(lanes), 0.5)
        for _ in range(_MOST_STAGES):
            if not live.size:
                break
            at, own, rows = points[:, live], lanes[live], self.rows[lanes[live]]
            left = (1 - share[live]) * self.gap(at, own)
            stage = LevelSet(self.land, partial(self._shifted, own, left), rows)
            metric = curvature(self.land.surface(at, rows, self.places), self.places)
            trial, reached = stage.enter(at, np.arange(len(live)), metric)
            there = np.full(len(live), -np.inf)
            trial[:, reached], there[reached] = stage.climb(trial[:, reached], *reached.nonzero())
            reached = np.isfinite(there)
            points[:, live[reached]] = trial[:, reached]
            arrived = reached & (share[live] == 1)
            value[live[arrived]] = there[arrived]
            # A ridge that has ended costs a long climb each time it is tried.
            shorter = share[live] / np.where(np.isnan(there), 6, 2)
            share[live] = np.where(reached, np.minimum(2 * share[live], 1), shorter)
            live = live[~arrived & (share[live] > least[live])]
        return Summit(points, value)

    def _shifted(self, lanes: Index, by: Array, points: Array, some: Index) -> Array:
        return self.gap(points, lanes[some]) - by[some]

    def climb(self, points: Array, lanes: Index) -> Summit:
        """Return the local maxima above points of the set; NaN where none was reached."""
        places, eye = self.places, np.eye(len(self.places))
        if len(places) == 1:
            return Summit(points, self.land.surface(points, self.rows[lanes]).value)
        points, surface = points.copy(), self.land.surface(points, self.rows[lanes], places)
        value, score = surface.value, surface.gradient[places]
        bend, noise = surface.bend[np.ix_(places, places)], 1e-12 + 4e-16 * surface.size
        live, radius = np.flatnonzero(np.isfinite(value)), np.ones(len(lanes))
        # Well above the best local maximum, a climb can only be running into the corner.
        ceiling = self.land.top.value[self.rows[lanes]] + (1 if self.land.has_corner else np.inf)
        stride = np.ones(len(lanes))
        for _ in range(_MOST_CLIMBS_BY_A_CORNER if self.land.has_corner else _MOST_CLIMBS):
            if not live.size:
                break
            at = points[:, live]
            normal, warp = self.slopes(at, lanes[live], mixed=True)
            size = abs(normal).max(axis=0)
            normal, warp = np.nan_to_num(normal / size), warp / size
            usable = np.isfinite(score[:, live]) & np.isfinite(at[places])
            rise = np.where(usable, score[:, live], 0.0)
            inner = usable & (at[places] > self.low) & (at[places] < self.high)
            pulling = normal * np.where((normal * inner).any(axis=0), inner, usable)
            price = np.nan_to_num(_dot(rise, pulling) / _dot(pulling, pulling))
            free = usable & ~self._blocked(at, rise - price * normal)

            across = np.nan_to_num(normal * free / np.sqrt(_dot(normal * free, normal))).T
            along = eye * free.T[:, None] - across[:, None] * across[..., None]
            lagrangian = np.moveaxis(price * warp - bend[..., live], -1, 0)
            lagrangian = np.where(abs(lagrangian) < 1e150, lagrangian, 0.0)
            sizes, axes = np.linalg.eigh(along @ lagrangian @ along + (eye - along))
            pulls = np.einsum("mij,mik,km->jm", axes, along, rise)
            shares = np.nan_to_num(pulls / np.maximum(abs(sizes.T), abs(pulls) / radius[live]))
            gain = _dot(pulls, shares)
            # A short and whole Newton step gains half of that, to within rounding.
            newton = (sizes.T * radius[live] > abs(pulls)).all(axis=0) & (radius[live] >= 1)
            foreseen = newton & (gain < _FORESEEN)
            value[live[foreseen]] += gain[foreseen] / 2
            worth = (gain > noise[live]) & ~foreseen
            if not (live := live[worth]).size:
                break

            shares, longest = shares[:, worth], abs(shares[:, worth]).argmax(axis=0)
            shares[longest, np.arange(len(live))] *= stride[live]
            step = np.einsum("mij,jm->im", axes[worth], shares) * free[:, worth]
            trial = self.moved(at[:, worth], step)
            trial, reached = self.enter(trial, lanes[live], eye * free.T[worth, None])
            there = self.land.surface(trial, self.rows[lanes[live]], places)
            better = reached & (there.value > value[live])
            won, length, risen = live[better], abs(shares).max(axis=0), there.value - value[live]
            levelling = better & (risen > _LEVELLING_OFF * gain[worth]) & (length > 0.4)
            # Further out than there is anything to gain, rounding would move the set itself.
            room = np.clip(np.log(gain[worth] / (100 * _FORESEEN)) - length, 1, 8)
            stride[live] = np.where(levelling, np.minimum(2 * stride[live], room), 1)
            pull = there.gradient[places] - (price * normal)[:, worth]
            shorter = length * _shortening(risen, _dot(pulls[:, worth], shares), _dot(pull, step))
            points[:, won], value[won] = trial[:, better], there.value[better]
            score[:, won] = there.gradient[places][:, better]
            bend[..., won] = there.bend[np.ix_(places, places)][..., better]
            radius[live] = np.where(better, np.maximum(radius[live], 2 * length), shorter)
            value[live[value[live] > ceiling[live]]] = np.nan
            live = live[value[live] < np.inf]
        value[live] = np.nan
        return Summit(points, value)
