"""What a sample says of its distribution, in few enough points to draw."""

from typing import NamedTuple

import numpy as np

from ..checks.empirical import hazards, tally, turnbull
from ..checks.sample import Sample
from ..core.functions import Array

# The most points on each of three scales: even in probability, and in the logarithm of each tail.
_POINTS = 300
_GRID = 150


class Observed(NamedTuple):
    """An estimate of the distribution function, which steps from `before` to `after` at `x`."""

    x: Array
    before: Array
    after: Array
    label: str
    is_exact: bool = True
    """False if a step is known only to lie between its x and the one before."""

    def cdf(self, x: Array) -> Array:
        if not self.is_exact:
            return np.interp(x, self.x, self.after, left=0)
        return np.append(self.before[:1], self.after)[np.searchsorted(self.x, x, "right")]

    @property
    def positions(self) -> Array:
        """The probability at which each x is plotted."""
        return self.before / 2 + self.after / 2 if self.is_exact else self.after

    def thinned(self) -> "Observed":
        """Return a few hundred of the steps, with the outermost ones all among them."""
        count = len(self.x)
        if count <= 3 * _POINTS:
            return self
        ends = np.geomspace(1, count, _POINTS).astype(np.intp)
        even = np.searchsorted(self.after, np.linspace(self.after[0], self.after[-1], _POINTS))
        kept = np.unique(np.concatenate([ends - 1, count - ends, even]))
        return self._replace(x=self.x[kept], before=self.before[kept], after=self.after[kept])


def observe(sample: Sample) -> Observed:
    """Return the estimate that suits the sample's censoring."""
    lower, upper, low, high, weights, _ = sample.seen
    own = weights if sample.is_weighted else None
    if not sample.is_censored:
        x, counts = tally(lower, own)
        after = counts.cumsum() / sample.n
        return Observed(x, np.append(0.0, after[:-1]), after, "data")
    exact, side = lower == upper, sample.open_side
    if not (side and exact.any()):
        return _from_intervals(sample)
    times, entries = (lower, low) if side > 0 else (-upper, -high)
    if sample.family.support.whole:
        # "5 or more" does not say whether a count stopped at 5.
        times = np.where(exact, times, times - 0.5)
        entries = entries - 0.5
    x, rates = hazards(times, exact, own, entries if sample.varies else None)
    left = np.append(1.0, (1 - rates).cumprod())
    if side > 0:
        return Observed(x, 1 - left[:-1], 1 - left[1:], "Kaplan-Meier")
    return Observed(-x[::-1], left[:0:-1], left[-2::-1], "Kaplan-Meier")


def _from_intervals(sample: Sample) -> Observed:
    lower, upper, *_, weights, _ = sample.seen
    whole = sample.family.support.whole
    # Cell i is (edges[i - 1], edges[i]], and the last is all beyond.
    bounds = np.concatenate([lower - whole, upper])
    edges = np.unique(bounds[np.isfinite(bounds)])
    # Overlapping intervals resolve about n^(1/3) steps, and a finer grid shows only noise.
    are_bins = sample.is_binned
    most = _GRID if are_bins else min(_GRID, int(2 * sample.n ** (1 / 3)) + 8)
    if len(edges) > most:
        edges = edges[np.linspace(0, len(edges) - 1, most).astype(np.intp)]
    last = np.searchsorted(edges, upper)
    first = np.minimum(np.searchsorted(edges, lower - whole, "right"), last)
    after = turnbull(first, last, weights, len(edges) + 1).cumsum()[:-1].clip(0, 1)
    label = "bins" if are_bins else "Turnbull"
    return Observed(edges, np.append(0.0, after[:-1]), after, label, is_exact=False)
