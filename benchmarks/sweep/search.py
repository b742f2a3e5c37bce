"""A multi-start search for maxima that knows nothing of a family but its log-likelihood.

All starts of all samples climb together by Newton steps from finite differences. Each works in
axes along which its own surface curves about equally, so units and narrow valleys do no harm.
"""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

import fastmle as fm

Params = Mapping[str, np.ndarray]
Height = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the indices of some climbs and points of shape (climbs, points, unknowns)."""

_STEP = 1e-4
_ROUNDS = 60


class Found(NamedTuple):
    """For each sample, the highest log-likelihood anywhere, and at an interior maximum."""

    anywhere: np.ndarray
    interior: np.ndarray


def loglik(family: fm.Family, x: np.ndarray, params: Params) -> np.ndarray:
    """Return the log-likelihood at parameters that broadcast against the rows; -inf for none."""
    values = dict(zip(params, np.broadcast_arrays(*params.values()), strict=True))
    valid = np.all([family.domains[name].contains(values[name]) for name in values], axis=0)
    safe = {name: np.where(valid, value, 1.0) for name, value in values.items()}
    rows = np.broadcast_to(x, (*valid.shape, x.shape[-1]))
    found = family.fit(rows, errors="mark", **safe).loglik
    return np.where(valid & ~np.isnan(found), found, -np.inf)


def _differences(
    height: Height, climbs: np.ndarray, points: np.ndarray, axes: np.ndarray, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the gradient and minus the Hessian, along the rows of `axes`."""
    count = points.shape[1]
    pairs = list(combinations(range(count), 2))
    ways = np.array([*np.eye(count), *(np.eye(count)[[i, j]].sum(0) for i, j in pairs)])
    around = points[:, None] + _STEP * np.vstack([ways, -ways]) @ axes
    ahead, behind = np.split(height(climbs, around) - level[:, None], 2, axis=1)
    bends = -(ahead + behind) / _STEP**2
    curvature = bends[:, :count, None] * np.eye(count)
    for k, (i, j) in enumerate(pairs, count):
        curvature[:, i, j] = curvature[:, j, i] = (bends[:, k] - bends[:, i] - bends[:, j]) / 2
    return (ahead - behind)[:, :count] / (2 * _STEP), curvature


def climb(height: Height, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights that the climbs reach, and which of them end at a strict maximum."""
    total, count = points.shape
    level = height(np.arange(total), points[:, None])[:, 0]
    axes = np.tile(np.eye(count), (total, 1, 1))
    at_peak = np.zeros(total, bool)
    climbs = np.flatnonzero(np.isfinite(level))
    for _ in range(_ROUNDS):
        if not climbs.size:
            break
        slope, curvature = _differences(height, climbs, points[climbs], axes[climbs], level[climbs])
        blocked = ~np.isfinite(curvature).all((1, 2))
        slope[blocked], curvature[blocked] = 0, 100 * np.eye(count)
        bends, turns = np.linalg.eigh(curvature)
        stretch = np.abs(bends).clip(0.05) ** -0.5
        turns = turns.transpose(0, 2, 1) * stretch[:, :, None]
        axes[climbs] = turns @ axes[climbs]
        move = (turns @ slope[:, :, None])[:, :, 0]
        length = np.linalg.norm(move, axis=1)
        settled = ~blocked & (length < 1e-5) & (bends > 0.5).all(1) & (bends < 2).all(1)
        at_peak[climbs[settled]] = True
        move = ((move / length.clip(0.5)[:, None] / 2)[:, None] @ axes[climbs])[:, 0]

        trying = np.flatnonzero(~blocked & (length > 1e-7))
        for share in 4.0 ** -np.arange(6):
            if not trying.size:
                break
            which = climbs[trying]
            trial = points[which] + share * move[trying]
            reached = height(which, trial[:, None])[:, 0]
            better = reached > level[which]
            points[which[better]], level[which[better]] = trial[better], reached[better]
            trying = trying[~better]
        going = ~settled & (np.abs(axes[climbs]).max((1, 2)) < 1e4)
        going[trying] = False
        climbs = climbs[going]
    # Within a step or two of the support's end, differences can mimic a peak. Finer ones do not.
    if (peaks := np.flatnonzero(at_peak)).size:
        slope, curvature = _differences(height, peaks, points[peaks], axes[peaks] / 4, level[peaks])
        bends = 16 * np.linalg.eigvalsh(np.nan_to_num(curvature, posinf=0, neginf=0))
        at_peak[peaks] = (abs(slope) < 5e-6).all(1) & (abs(bends - 1) < 0.1).all(1)
    return level, at_peak


def search(
    family: fm.Family, x: np.ndarray, starts: Params, free: list[str], units: Params
) -> Found:
    """Climb in the `free` parameters from `starts` of shape (samples, starts).

    A positive parameter moves by factors, any other in its `units`, one a sample.
    """
    samples, tries = next(iter(starts.values())).shape

    def height(climbs: np.ndarray, points: np.ndarray) -> np.ndarray:
        rows = climbs // tries
        params = {name: start.reshape(-1, 1)[climbs] for name, start in starts.items()}
        for name, moved in zip(free, np.moveaxis(points, -1, 0), strict=True):
            if family.domains[name].low == 0:
                params[name] = params[name] * np.exp(moved)
            else:
                params[name] = params[name] + moved * units[name][rows, None]
        return loglik(family, x[rows, None], params) / x.shape[1]

    with np.errstate(all="ignore"):
        level, at_peak = climb(height, np.zeros((samples * tries, len(free))))
    level = level.reshape(samples, tries) * x.shape[1]
    return Found(level.max(1), np.where(at_peak.reshape(level.shape), level, -np.inf).max(1))
