"""The likelihood of the GEV and the generalized Pareto, by damped Newton steps."""

from functools import partial
from typing import Any

import numpy as np

from fastmle.reference._ascent import ascend, average, per_row
from fastmle.reference._location_scale import standardized
from fastmle.reference._sample import Estimates, Known, Sample, Values

# Small samples often have several maxima, so they get more starts, as do those that fail.
_FEW = 40
_OTHER_SHAPES = (-0.8, -0.5, -0.2, 0.4, 1.0, 2.0, 3.5, 6.0, 11.0)


def maximize(sample: Sample, known: Known, maxima: bool, shape: Values) -> Estimates:
    """The best local maximum in (shape, loc, scale), from a first guess of the shape."""
    u, shares, origin, unit = standardized(sample, known.get("loc"))
    free = [k for k, name in enumerate(("shape", "loc", "scale")) if name not in known]
    if not free:
        return shape, known["loc"], known["scale"]
    point = unit == 0
    unit = np.where(point, 1.0, unit)
    rate = unit / per_row(sample, known["scale"]) if "scale" in known else np.full(len(u), np.nan)
    shape = per_row(sample, known.get("shape", shape))
    climb = partial(_climb, maxima, free)
    best, level = climb(shape, rate, u, shares)
    again = np.flatnonzero(np.isnan(level) | (u.shape[1] < _FEW))
    if 0 in free and again.size:
        rows = again.repeat(len(_OTHER_SHAPES))
        found, height = climb(np.tile(_OTHER_SHAPES, again.size), rate[rows], u[rows], shares[rows])
        found = np.dstack([best[:, again], found.reshape(3, again.size, -1)])
        height = np.c_[level[again], height.reshape(again.size, -1)]
        best[:, again] = found[:, range(again.size), np.nan_to_num(height, nan=-np.inf).argmax(1)]
    scale = unit / best[2]
    loc = origin + best[1] * scale
    if 0 not in free and 2 in free:
        loc, scale = np.where(point, origin, loc), np.where(point, 0.0, scale)
    return tuple(each.reshape(sample.shape) for each in (best[0], loc, scale))


def _climb(
    maxima: bool, free: list[int], shape: Values, rate: Values, u: Values, shares: Values
) -> tuple[Values, Values]:
    shift = np.zeros_like(shape)
    if 2 in free:
        rate = np.full_like(shape, 1.3) * (1 + np.maximum(shape, 0)) ** 2
    if 1 in free:
        shift = np.full_like(shape, -0.5)
    # Bring every value well inside the support.
    edge = np.where(shape < 0, u.max(1), u.min(1))
    excess = np.maximum(-shape * (rate * edge - shift) / 0.9, 1)
    if 2 in free:
        shift, rate = shift / excess, rate / excess
    elif 1 in free:
        shift = rate * edge - (rate * edge - shift) / excess
    else:
        shape = shape / np.maximum(excess * np.where(shape > 5, 0.9001, 1), 1)
    lowest = -1.0 if 1 in free or not maxima else -np.inf
    return ascend(partial(_derivatives, maxima, lowest), (shape, shift, rate), free, u, shares)


def _derivatives(
    maxima: bool,
    lowest: float,
    shape: Values,
    shift: Values,
    rate: Values,
    u: Values,
    shares: Values,
) -> Any:
    """Of ln rate - (1 + shape) y - exp(-y), with y = ln(1 + shape z) / shape."""
    shape = np.where(shape == 0, 1e-100, shape)
    mean = partial(average, shares)
    z = rate * u - shift
    y = np.log1p(shape * z) / shape
    y_z = 1 / (1 + shape * z)
    near = abs(shape[:, 0]) < 1e-5
    s, small = shape[near], z[near]
    z *= y_z
    y_shape = (z - y) / shape
    y_bend = (z * z + 2 * y_shape) / shape
    y_shape[near] = small**2 * (s * small * (2 / 3 - 0.75 * s * small) - 0.5)
    y_bend[near] = small**3 * (1.5 * s * small - 2 / 3)
    tail = np.exp(-y) if maxima else np.zeros((len(u), 1))
    pull = tail - (1 + shape)
    slope = pull * y_z
    bend = (tail + shape * pull) * y_z * y_z
    cross = (1 + tail * y_shape + pull * z) * y_z
    shape_bend = y_shape * (2 + tail * y_shape) + pull * y_bend
    rate, mean_y = rate[:, 0], mean(y)
    value = np.log(rate) - (1 + shape[:, 0]) * mean_y - mean(tail)
    value[np.isfinite(value) & ((shape < lowest) | (shape > 12))[:, 0]] = np.inf
    gradient = mean(pull * y_shape) - mean_y, -mean(slope), 1 / rate + mean(slope, u)
    curvature = [
        [mean(shape_bend)],
        [-mean(cross), mean(bend)],
        [mean(cross, u), -mean(bend, u), mean(bend, u, u) + 1 / rate**2],
    ]
    return value, gradient, curvature
