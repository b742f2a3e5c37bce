"""The likelihood that a function of the parameters induces: the greatest on each level set."""

from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from ..core.functions import Array
from ..core.general.terms import Index, runs
from ..core.theory import RatioLaw
from ..core.uncertainty.records import check_level
from .batch import Interval, as_interval
from .calibration import allowed_fall
from .crossing import crossing
from .intervals import errors, parameter_ends, stretch
from .landscape import Landscape, Summit, curvature
from .level_set import LevelSet
from .targets import Target

_MOST_LAYERS = 1 << 22
# For a profile, the whole numbers of a parameter are listed down to this fall in log-likelihood.
_LISTED_FALL = 20.0
# A search goes on from its last point unless that is this far below the floor.
_FOLLOWED_FALL = 3.0
# As a share of the way from the maximum to a level set.
_LEAST_STAGE = 0.01


def _layers(land: Landscape, rows: Index, floor: Array) -> tuple[Index, dict[int, Array]]:
    """Return every choice of the discrete parameters that could be above `floor`, with its case."""
    cases, held = np.arange(len(rows)), dict[int, Array]()
    for place, coordinate in land.free.items():
        if not coordinate.discrete:
            continue
        if coordinate.choices:
            low, sizes = np.zeros(len(rows)), np.full(len(rows), len(coordinate.choices))
        else:
            low, high = parameter_ends(land, place, rows, land.top.take(rows), floor)
            low, sizes = np.nan_to_num(low), np.where(np.isnan(high - low), 0, high - low + 1)
        if sizes[cases].sum() > _MOST_LAYERS:
            raise ValueError(
                f"a function of the parameters is evaluated at each likely {land.names[place]}, "
                "and those are too many: restrict it with Between, or take its own interval"
            )
        counts = sizes[cases].astype(np.intp)
        listed = runs(low[cases].astype(np.intp), counts)
        held = {other: np.repeat(values, counts) for other, values in held.items()}
        values = np.take(coordinate.choices, listed) if coordinate.choices else listed
        held[place] = values.astype(np.float64)
        cases = np.repeat(cases, counts)
    return cases, held


class Induced:
    """A target's profile on each layer: a case with one choice of its discrete parameters.

    Within a layer the search starts from several anchors, so that it meets each piece of a level
    set: the layer's maximum, and the ends of each parameter's interval.
    """

    def __init__(self, target: Target, floor: Array) -> None:
        self.target = target
        self.land = land = target.land
        self.cases, self.held = _layers(land, target.rows, floor)
        self.rows, self.floor = target.rows[self.cases], floor[self.cases]
        self.centre = land.profile(self.held, self.rows) if self.held else land.top.take(self.rows)
        self.estimate = target.value(self.centre.params, self.cases)

    def _trace(self, place: int, values: Array, layers: Index) -> Summit:
        """Return the points at which a parameter has these values and the others their best."""
        held = {other: value[layers] for other, value in self.held.items()}
        return self.land.profile({**held, place: values}, self.rows[layers])

    def _line(self, place: int, values: Array, layers: Index) -> Summit:
        """Return the points at which a parameter has these values and the others stay."""
        points = self.centre.params[:, layers]
        points[place] = np.where(self.land.free[place].contains(values), values, np.nan)
        return Summit(points, self.land.surface(points, self.rows[layers]).value)

    @cached_property
    def metric(self) -> Array:
        movable = self.land.movable
        return curvature(self.land.surface(self.centre.params, self.rows, movable), movable)

    def anchors(self, floor: Array) -> Array:
        """Return (parameters, anchors, layers), all at or above `floor`, and NaN where left out."""
        land, found = self.land, [self.centre.params]
        units = land.units(self.centre.params)[land.movable]
        at_limit = ~((units > 0) & np.isfinite(units + self.centre.params[land.movable])).all(0)
        wanted = (at_limit | (not self.target.monotone)) & (self.centre.value > floor)
        if (layers := np.flatnonzero(wanted)).size:
            held = {other: value[layers] for other, value in self.held.items()}
            centre = self.centre.take(layers)
            for place in land.movable:
                coordinate = land.free[place]
                ends = parameter_ends(land, place, self.rows[layers], centre, floor[layers], held)
                # An open end is stood in for by a point far out.
                link, at = coordinate.link, centre.params[place]
                far = np.array([[-20], [20]]) * errors(land, place, self.rows[layers], centre)
                out = link.backward(np.nan_to_num(link.forward(at), posinf=0, neginf=0) + far)
                for end in np.where(coordinate.contains(ends) & np.isfinite(ends), ends, out):
                    summit = self._trace(place, end, layers)
                    found.append(np.full_like(found[0], np.nan))
                    above = summit.value >= floor[layers] - 1e-6
                    found[-1][:, layers[above]] = summit.params[:, above]
        return np.asarray(np.stack(found, axis=1))

    def _level_set(self, values: Array, layers: Index, rising: Any) -> LevelSet:
        def gap(points: Array, lanes: Index) -> Array:
            return self.target.gap(points, self.cases[layers[lanes]], values[lanes], rising[lanes])

        return LevelSet(self.land, gap, self.rows[layers])

    def errors(self, radius: Array) -> Array:
        """Return the target's standard errors on its link's line, (2, layers): below and above.

        They are measured `radius` of them away, which takes in most of the target's skew.
        """
        forward, value = self.target.coordinate.link.forward, self.target.value
        level = LevelSet(self.land, lambda at, cases: forward(value(at, cases)), self.target.rows)
        slopes = level.slopes(self.centre.params, self.cases)[0]
        size = abs(slopes).max(axis=0)
        way = np.einsum("mij,jm->im", self.metric, slopes / size)
        spread = np.sqrt((way * slopes / size).sum(axis=0))
        ends = [level.moved(self.centre.params, way / spread * side) for side in (-radius, radius)]
        far = abs([level.gap(end, self.cases) for end in ends] - forward(self.estimate)) / radius
        return np.asarray(np.where(np.isfinite(far) & (far > 0), far, size * spread))

    def highest(
        self, values: Array, layers: Index, anchors: Array, rising: Any
    ) -> tuple[Summit, Array]:
        """Return the maxima where the target has these values.

        Also return, for each value that it never has, the points nearest to it; NaN for the others.
        """
        if (fall := self.target.fall(values, self.cases[layers])) is not None:
            params, peak = self.centre.take(layers)
            return Summit(params, peak - fall), np.full_like(anchors, np.nan)
        level, everyone = self._level_set(values, layers, rising), np.arange(len(layers))
        points, heights = anchors.copy(), np.full(anchors.shape[1:], -np.inf)
        which, lanes = np.nonzero(~np.isnan(anchors[self.land.movable]).any(axis=0))
        moved, reached = level.enter(anchors[:, which, lanes], lanes, self.metric[layers[lanes]])
        points[:, which, lanes] = moved
        which, lanes = which[reached], lanes[reached]
        attained = np.isin(everyone, lanes)
        nearest = np.where(attained, np.nan, points)
        points[:, which, lanes], heights[which, lanes] = level.climb(moved[:, reached], lanes)
        lost = np.flatnonzero(attained & ~(heights > -np.inf).any(axis=0))
        if lost.size and len(self.land.movable) > 1:
            found = self._along_paths(level, lost, layers[lost], anchors[:, 0, lost])
            lost, start = lost[found.value > -np.inf], found.params[:, found.value > -np.inf]
            points[:, 0, lost], heights[0, lost] = level.climb(start, lost)
        # A climb that failed counts for more than an impossible start, and for less than any other.
        best = np.where(np.isnan(heights), -1e308, heights).argmax(axis=0), everyone
        return Summit(points[:, *best], heights[best]), nearest

    def _along_paths(self, level: LevelSet, lanes: Index, layers: Index, last: Array) -> Summit:
        """Return points of the set that the data allows, where the straight way gives none.

        `last` are the maxima that the search has come to, or NaN.
        """
        centre, places = self.centre.params[:, layers], self.land.movable
        last = np.where(np.isnan(last[places]).any(axis=0), centre, last)
        ahead = level.gap(last, lanes) / level.gap(centre, lanes)
        # Stages towards a corner are slow, so those that lie behind are not gone through again.
        onward = (ahead > 0) & (ahead < 1) & self.land.has_corner
        start, least = np.where(onward, last, centre), _LEAST_STAGE / np.where(onward, ahead, 1)
        found = level.approach(start, lanes, least)
        for path, place, side in product((self._line, self._trace), places[::-1], (1, 0)):
            if (left := np.flatnonzero(found.value == -np.inf)).size:
                walk = partial(path, place)
                reached = self._walk(level, lanes[left], layers[left], walk, place, side)
                found.params[:, left], found.value[left] = reached
        return found

    def _walk(
        self, level: LevelSet, lanes: Index, layers: Index, path: Any, place: int, side: int
    ) -> Summit:
        """Return where a path meets the set as a parameter falls or rises, with -inf if never."""
        centre, coordinate = self.centre.take(layers), self.land.free[place]
        start, limit = coordinate.link.forward(centre.params[place]), coordinate.reach[side]
        first, everyone = level.gap(centre.params, lanes), np.arange(len(lanes))
        steps = errors(self.land, place, self.rows[layers], centre)

        def visit(u: Array, some: Index) -> tuple[Summit, Array]:
            at = path(coordinate.link.backward(u), layers[some])
            share = level.gap(at.params, lanes[some]) / first[some]
            return at, np.where(np.isfinite(at.value), -share, np.nan)

        nearer = visit(start + np.sign(limit - start) * steps / 16, everyone)[1] > -1
        at_start, limits = np.where(nearer, -1, np.nan), np.full_like(start, limit)
        u = crossing(lambda *at: visit(*at)[1], start, at_start, steps, limits, tolerance=1e-8)
        found, left = visit(u, everyone)
        return Summit(found.params, np.where(abs(left) < 1e-6, found.value, -np.inf))


def ratio_law_of(target: Target) -> RatioLaw:
    """Return the law of the test of a function, which depends on what parameters it involves."""
    land, cases = target.land, np.arange(len(target.rows))
    if not land.movable:
        return RatioLaw(1)
    points = land.top.params[:, target.rows]
    slopes = LevelSet(land, target.value, target.rows).slopes(points, cases)[0]
    involved = [place for place, slope in zip(land.movable, slopes, strict=True) if slope.any()]
    return (
        land.ratio_law(involved, slopes if len(involved) > 1 else None) if involved else RatioLaw(1)
    )


def induced_profile(target: Target, values: Array) -> Array:
    """Return the greatest log-likelihood at which the target has each case's value."""
    land = target.land
    peak = land.top.value[target.rows]
    induced = Induced(target, peak - _LISTED_FALL)
    wanted, centre = values[induced.cases], induced.centre
    same = abs(wanted - induced.estimate) <= 1e-12 * abs(wanted)
    heights = np.where(same, centre.value, -np.inf)
    possible = target.coordinate.contains(wanted) & np.isfinite(centre.value)
    if land.movable and (layers := np.flatnonzero(~same & possible)).size:
        anchors = induced.anchors(centre.value - 2)[..., layers]
        rising = wanted[layers] > induced.estimate[layers]
        heights[layers] = induced.highest(wanted[layers], layers, anchors, rising)[0].value
    out = np.full(len(values), -np.inf)
    np.maximum.at(out, induced.cases, heights)
    if any(each.domain.whole and not each.choices for each in land.free.values()):
        out[out < peak - _LISTED_FALL] = np.nan
    return np.where(np.isfinite(peak) & ~np.isnan(values), out, np.nan)


def function_interval(target: Target, level: float, shape: tuple[int, ...]) -> Interval:
    """Return the profile likelihood interval of a target, whose cases have this shape."""
    check_level(level)
    land, rows = target.land, target.rows
    with np.errstate(all="ignore"):
        floor = land.top.value[rows] - allowed_fall(ratio_law_of(target), level, land.n[rows])
        return as_interval(induced_ends(target, floor), floor, shape)


def induced_ends(target: Target, floor: Array) -> Array:
    """Return the (2, cases) least and greatest values of the target above `floor`."""
    land = target.land
    if target.monotone and [each.domain.whole for each in land.free.values()] == [True]:
        return _carried_ends(target, floor)
    induced = Induced(target, floor)
    likely = (induced.centre.value >= induced.floor) & np.isfinite(induced.floor)
    layers = np.flatnonzero(likely)
    ends = np.tile(induced.estimate[layers], (2, 1))
    if target.land.movable and layers.size:
        ends = _layer_ends(induced, layers)
    out, cases = np.repeat([[np.inf], [-np.inf]], len(floor), axis=1), induced.cases[layers]
    np.minimum.at(out[0], cases, ends[0])
    np.maximum.at(out[1], cases, ends[1])
    return np.where(np.isin(np.arange(len(floor)), cases), out, np.nan)


def _carried_ends(target: Target, floor: Array) -> Array:
    """Take the target at the ends of a lone whole parameter, which spares listing its values."""
    land, cases = target.land, np.arange(len(floor))
    [place], top = land.free, land.top.take(target.rows)
    points = np.repeat(top.params[:, None], 2, axis=1)
    points[place] = parameter_ends(land, place, target.rows, top, floor)
    return np.sort(target.values(points, cases), axis=0)


def _layer_ends(induced: Induced, layers: Index) -> Array:
    land, target, count = induced.land, induced.target, len(layers)
    anchors = induced.anchors(induced.floor)[..., layers]
    floor, peak = induced.floor[layers], induced.centre.value[layers]
    known = target.values(anchors, induced.cases[layers])
    starts = np.array([np.fmin.reduce(known), np.fmax.reduce(known)])
    # One anchor of each end follows the search; a monotone target needs no other.
    if not target.monotone:
        anchors = np.concatenate([np.full_like(anchors[:, :1], np.nan), anchors], axis=1)
    anchors = np.tile(anchors, 2)
    settled = np.full(2 * count, np.nan)

    def profile(values: Array, lanes: Index) -> Array:
        own, rising = layers[lanes % count], lanes >= count
        found, nearest = induced.highest(values, own, anchors[..., lanes], rising)
        near = np.isfinite(found.value) & (found.value > induced.floor[own] - _FOLLOWED_FALL)
        anchors[:, 0, lanes[near]] = found.params[:, near]
        if target.coordinate.domain.whole or np.isnan(nearest).all():
            return found.value
        # A value that the target never takes: its extreme is the end, if that is likely enough.
        reach = target.values(nearest, induced.cases[own]) * np.where(rising, 1, -1)
        best = np.nan_to_num(reach, nan=-np.inf).argmax(axis=0), np.arange(len(lanes))
        some = np.flatnonzero(~np.isnan(reach[best]))
        there = land.surface(nearest[:, *best][:, some], induced.rows[own[some]]).value
        some = some[there >= induced.floor[own[some]] - 1e-6]
        settled[lanes[some]] = (reach[best] * np.where(rising, 1, -1))[some]
        found.value[some] = induced.floor[own[some]]
        return found.value

    if target.coordinate.domain.whole:
        steps = np.sqrt(1 + starts[1]) / 2
    else:
        line = target.coordinate.link.forward(starts)
        steps = induced.errors(np.sqrt(2 * (induced.centre.value - induced.floor)))[:, layers]
        steps = np.nan_to_num(np.fmax(steps, (line[1] - line[0]) / 4), posinf=1.0)
    accuracy = {"far": land.horizon, "folds": land.has_corner}
    ends = stretch(profile, target.coordinate, starts, steps, peak, floor, **accuracy).ravel()
    low, high = np.where(np.isnan(settled), ends, settled).reshape(2, count)
    return np.array([np.minimum(low, starts[0]), np.maximum(high, starts[1])])
