"""From the running sums of a cell to its measures and their Monte Carlo errors.

A series is one estimator's estimates of one target. Its sums are of the powers of
d = (estimate - shift) / unit, where a pilot run chose the shift and the unit to keep them from
cancelling or overflowing. A pair's sums are of a and b, the squared errors of two series in their
units, over the replications where both succeeded. With a level, each series also counts
its intervals and those that hold the truth. Sums merge by addition.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# A series has count, Σd, Σd², Σd³, Σd⁴ and the number tried; a pair count, Σa, Σb, Σa², Σb², Σab.
SUMS = 6
TRIED = 5


class Measures(NamedTuple):
    """The measures of a series, as `Row` names them."""

    failed: int
    mean: float
    bias: float
    variance: float
    mse: float
    bias_se: float
    variance_se: float
    mse_se: float


class Coverage(NamedTuple):
    """How a series' intervals did, as `Row` names it."""

    intervals: int = 0
    coverage: float = np.nan
    coverage_se: float = np.nan


def count_covering(estimates: Floats, ends: Floats, true_value: float) -> tuple[int, int]:
    """Return how many finite estimates have an interval, and how many of those hold the truth."""
    given = np.isfinite(estimates) & ~np.isnan(ends).any(axis=0)
    return int(given.sum()), int(np.sum(given & (ends[0] <= true_value) & (true_value <= ends[1])))


@np.errstate(all="ignore")
def coverage(sums: Floats) -> Coverage:
    count, share = sums[0], sums[1] / sums[0]
    return Coverage(int(count), float(share), float(np.sqrt(share * (1 - share) / count)))


def scaling(pilot: Floats, true_value: float) -> tuple[float, float, float]:
    """Return a series' true value, shift and unit, given some of its estimates."""
    finite = np.sort(pilot[np.isfinite(pilot)])
    if not finite.size:
        return true_value, true_value, abs(true_value) or 1.0
    unit = float(np.sum(np.abs(finite - true_value) / finite.size)) or abs(true_value) or 1.0
    return true_value, float(finite[finite.size // 2]), min(max(unit, 1e-300), 1e300)


@np.errstate(all="ignore")
def measures(sums: Floats, scale: Floats) -> Measures:
    """Return the measures of a series. No error assumes that the estimates are normal."""
    true_value, shift, unit = scale
    count = sums[0]
    first, second, third, fourth = sums[1:5] / count
    variance = np.maximum(second - first**2, 0.0)
    skew = third - first * (3 * second - 2 * first**2)
    tails = fourth - first * (4 * third - first * (6 * second - 3 * first**2))
    bias = (shift - true_value) / unit + first
    of_deviations = tails - variance**2
    of_errors = of_deviations + 4 * bias * (skew + bias * variance)
    spreads = np.maximum([variance, of_deviations, of_errors], 0.0)
    bias_se, variance_se, mse_se = np.sqrt(spreads / (count - 1 if count > 1 else np.nan))
    return Measures(
        failed=int(sums[TRIED] - count),
        mean=float(shift + first * unit),
        bias=float((shift - true_value) + first * unit),
        variance=float(variance * unit * unit),
        mse=float((variance + bias**2) * unit * unit),
        bias_se=float(bias_se * unit),
        variance_se=float(variance_se * unit * unit),
        mse_se=float(mse_se * unit * unit),
    )


@np.errstate(all="ignore")
def mse_ratio(sums: Floats, unit_a: float, unit_b: float, *, swap: bool) -> tuple[float, float]:
    """Return a pair's MSE of b over that of a (a over b, if `swap`) and its standard error."""
    count = sums[0]
    a, b, aa, bb, ab = sums[1:] / count
    if swap:
        a, b, aa, bb, unit_a, unit_b = b, a, bb, aa, unit_b, unit_a
    ratio = b / a * (unit_b / unit_a) * (unit_b / unit_a)
    spread = np.maximum(aa / a / a + bb / b / b - 2 * ab / a / b, 0.0)
    return float(ratio), float(ratio * np.sqrt(spread / (count - 1 if count > 1 else np.nan)))
