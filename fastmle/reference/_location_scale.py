"""Families whose values, or minus their logarithms, are loc + scale * z for a standard z."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from fastmle.reference._ascent import as_rows, average, per_row
from fastmle.reference._sample import Estimates, Known, Sample, Values, require

Line: TypeAlias = Callable[[Values, Values, bool, Values], tuple[Values, Values]]
"""From u, its shares, whether the shift is free and the rate or None: the best rate * u - shift."""


def standardized(sample: Sample, loc: Values) -> tuple[Values, Values, Values, Values]:
    """Rows of unit mean square about `loc` or the mean, their shares, that origin and the unit."""
    x, shares = as_rows(sample)
    mean = per_row(sample, sample.mean())
    origin = mean.clip(x.min(1), x.max(1)) if loc is None else per_row(sample, loc)
    u = x - origin[:, None]
    unit = np.sqrt(average(shares, u, u))
    u /= np.where(unit > 0, unit, 1)[:, None]
    return u, shares, origin, unit


def location_scale(line: Line, sample: Sample, loc: Values, scale: Values) -> Estimates:
    u, shares, origin, unit = standardized(sample, loc)
    if scale is not None:
        unit = np.where(unit > 0, unit, 1)
    rate = None if scale is None else unit / per_row(sample, scale)
    shift, rate = line(u, shares, loc is None, rate)
    scale = np.where(unit > 0, unit / rate, 0.0)
    loc = np.where(unit > 0, origin + shift * scale, origin)
    return loc.reshape(sample.shape), scale.reshape(sample.shape)


def shape_scale(line: Line, sample: Sample, known: Known) -> Estimates:
    require(sample.x.min() > 0, "positive")
    loc, scale = location_scale(
        line,
        sample.of(-sample.log().x),
        -np.log(known["scale"]) if "scale" in known else None,
        1 / known["shape"] if "shape" in known else None,
    )
    return 1 / scale, np.exp(-loc)
