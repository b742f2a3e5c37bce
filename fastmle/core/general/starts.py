"""Starting values: the compiled fit of exact values that stand in for the observations."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..domain import Domain
from ..functions import Array
from .charts import distance, moved
from .objective import Objective
from .solution import Box, part
from .terms import Index, Terms, runs

# Of each kind of term, a start looks at no more than this many.
_MOST_TERMS = 2048


class StandIns(NamedTuple):
    """Exact data, a sample a row, that is possible wherever the observations are."""

    values: Array
    weights: Array
    trials: Array


def _places(terms: Terms, at: Index, support: Domain, reach: Array, apart: bool) -> list[Array]:
    """Return values inside each observation; for an exact one itself, or two `apart` from it."""
    first, last = terms.bounds[0][at], terms.bounds[-1][at]
    if terms.kind == "exact" and not apart:
        return [first]
    if support.whole:
        top = support.high if terms.trials is None else terms.trials[at]
        pairs = {"exact": (-1, 1), "below": (-1, 0), "above": (1, 2), "between": (1, 0)}
        down, up = pairs[terms.kind]
        return [np.clip(x, support.low, top) for x in (first + down, last + up)]
    if terms.kind == "between":
        return [0.75 * first + 0.25 * last, 0.25 * first + 0.75 * last]
    steps = {"exact": (-0.3, 0.3), "below": (-0.1, -0.6), "above": (0.1, 0.6)}[terms.kind]
    places = [moved(support, first, step * reach) for step in steps]
    return [np.clip(x, support.least, support.greatest) for x in places]


def widths(objective: Objective, rows: Index) -> Index:
    """Return the lengths of samples, rounded up so that many share one."""
    return (2 ** np.ceil(np.log2(np.maximum(objective.lengths[rows], 1)))).astype(np.intp)


def stand_ins(objective: Objective, rows: Index, *, apart: bool = False) -> StandIns:
    """Return stand-ins for some samples; with `apart`, ones that are not all equal."""
    support, extent = objective.family.support, part(objective.extent, rows)
    reach = distance(support, extent.least, extent.greatest) / 3
    alone = abs(extent.least) + (extent.least == 0) if support.low == -np.inf else 1.0
    reach = np.where((reach > 0) & (reach < np.inf), reach, alone)
    shape = len(rows), 2 * min(int(widths(objective, rows).max()), 4 * _MOST_TERMS)
    data, filled = StandIns(*np.zeros((3, *shape))), np.zeros(len(rows), np.intp)
    for terms in objective.terms:
        if terms.truncation:
            continue
        counts = terms.counts[rows]
        taken = np.minimum(counts, _MOST_TERMS)
        owners, ranks = np.repeat(np.arange(len(rows)), taken), runs(0 * taken, taken)
        stride = (counts / taken)[owners]
        at = terms.offsets[rows][owners] + (ranks * stride).astype(np.intp)
        weights = stride if terms.weights is None else stride * terms.weights[at]
        places = _places(terms, at, support, reach[owners], apart)
        for values in places:
            cells = owners * shape[1] + filled[owners] + ranks
            data.values.ravel()[cells], data.weights.ravel()[cells] = values, weights / len(places)
            if terms.trials is not None:
                data.trials.ravel()[cells] = terms.trials[at]
            filled += taken
    return data


def known_in(objective: Objective, box: Box) -> dict[str, Array]:
    """Return the parameters that a box pins in every sample."""
    names, pinned = objective.family.parameters, np.asarray(box.pinned.all(axis=1))
    return {name: box.low[i] for i, name in enumerate(names) if pinned[i]}


def _fitted(
    objective: Objective, rows: Index, box: Box, pins: Mapping[str, float], apart: bool
) -> Array:
    family, data = objective.family, stand_ins(objective, rows, apart=apart)
    known = known_in(objective, box)
    for name, value in pins.items():
        i = family.parameters.index(name)
        known[name] = np.clip(value, box.low[i], box.high[i])
    if family.per_value:
        known[family.per_value] = data.trials
    params = family.fit_quietly(data.values, data.weights, known).params
    listed = zip(family.parameters, params, box.low, strict=True)
    return box.clip(np.array([low if name == family.per_value else p for name, p, low in listed]))


def _interior(objective: Objective, points: Array, box: Box) -> Array:
    """Return the points with NaN for whatever is free, and not strictly within its domain."""
    ends = np.array([domain[:2] for domain in objective.family.domains.values()])
    inside = (points > ends[:, :1]) & (points < ends[:, 1:])
    return np.where(box.pinned, box.low, np.where(inside, points, np.nan))


def first_start(
    objective: Objective, rows: Index, box: Box, pins: Mapping[str, float] = {}
) -> Array:
    """Return a point inside the box for each sample, with these values where the box allows."""
    family = objective.family
    start = _interior(objective, _fitted(objective, rows, box, pins, False), box)
    if (lost := np.isnan(start).any(axis=0)).any():
        own, pins = part(box, lost), pins or next(iter(family.terrain.restarts), {})
        again = _interior(objective, _fitted(objective, rows[lost], own, pins, True), own)
        start[:, lost] = own.clip(np.nan_to_num(again, nan=0.5))
    # A kernel's last bits depend on how many samples it is given, and a climb's must not.
    grain = np.ldexp(1.0, np.frexp(objective.units(start))[1] - 36)
    rounded = np.rint(start / grain) * grain
    return box.clip(np.where(np.isfinite(rounded), rounded, start))


def possible_start(objective: Objective, rows: Index, box: Box, start: Array) -> Array:
    """Return starts that rule out their data, moved until they do not if the box allows."""
    start, names = start.copy(), objective.family.parameters
    left = np.arange(len(rows))
    for attempt in range(12):
        # Where the support depends on a shape, it is widest at 0.
        factors = {"scale": 2.0 ** (attempt + 1) ** 2, "shape": 0.5 ** (attempt + 1) ** 2}
        widened = start[:, left] * np.array([[factors.get(name, 1.0)] for name in names])
        if "loc" in names and attempt > 3:
            extent = part(objective.extent, rows[left])
            widened[names.index("loc")] = np.where(widened[0] > 0, extent.least, extent.greatest)
        start[:, left] = part(box, left).clip(widened)
        left = left[~np.isfinite(objective.evaluate(start[:, left], rows[left], ()).value)]
        if not len(left):
            break
    return start
