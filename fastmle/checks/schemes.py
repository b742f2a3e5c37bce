"""How to draw data like samples that are weighted, censored or truncated.

A scheme serves a batch whose samples agree in `keys`. It draws a row for each replicate.
"""

from typing import Any, TypeAlias

import numpy as np

from ..core.functions import Array
from .batch import Batch
from .rows import packed, repeated, search
from .streams import Streams

Drawn: TypeAlias = tuple[Array, Array, Array]
"""The lower and upper ends of the observations, and their weights."""

_ONE = np.ones(1)
# Up to this mean weight, picking units one by one is quicker than a multinomial.
_LIGHT = 4


class Resampled:
    """The observations themselves, each as often as it is drawn with replacement."""

    def __init__(self, batch: Batch) -> None:
        self.model, self.units = batch, None
        if batch.sizes[0] <= _LIGHT * batch.width:
            self.units = batch.unroll(np.indices(batch.seen.lower.shape, np.float64)[1])

    def draw(self, streams: Streams) -> Drawn:
        seen = self.model.seen
        if self.units is None:
            counts = streams.multinomial(self.model.sizes, seen.weights)
        else:
            counts = streams.picks(self.units, self.model.width)
        return repeated(seen.lower, streams.reps), repeated(seen.upper, streams.reps), counts


class Exact:
    """Exact values from the fitted distribution."""

    def __init__(self, batch: Batch) -> None:
        self.model, self.width = batch.unrolled() if batch.varies[0] else batch, int(batch.sizes[0])

    def draw(self, streams: Streams) -> Drawn:
        x = streams.values(self.model.observed_law, self.width)
        return x, x, _ONE


class OneSided:
    """Values from the fit, censored on one side as in the conditional bootstrap.

    A censored unit keeps its limit. Any other draws one from the Kaplan-Meier estimate of the
    limits, beyond its own value. So a test that ends at a fixed time does so in every replicate.
    """

    def __init__(self, batch: Batch) -> None:
        self.model, self.side = batch.unrolled(), int(batch.open_sides[0])
        lower, upper, low, high, *_ = self.model.seen
        self.censored = lower != upper
        self.times, entries = (lower, low) if self.side > 0 else (-upper, -high)
        # A count at its limit would have been censored. A time can be the one that ends the test.
        whole = batch.law.family.support.whole
        just = self.times + 0.5 if whole else np.nextafter(self.times, -np.inf)
        leaves = np.where(self.censored, self.times, just)
        self.limits = limits = packed(leaves, self.censored)
        # Units with the same limit leave one after another, which gives the same estimate.
        gone = search(packed(leaves, ~self.censored), limits) + np.arange(limits.shape[1])
        at_risk = search(np.sort(np.minimum(entries, leaves)), limits, "right") - gone
        rates = np.minimum(1 / np.maximum(at_risk, 1), 1 - 1e-15)
        self.exposure = np.where(limits < np.inf, -np.log1p(-rates).cumsum(1), np.inf)
        before = np.concatenate([np.zeros((len(batch), 1)), self.exposure], 1)
        self.survived = np.take_along_axis(before, search(limits, leaves), 1)

    def draw(self, streams: Streams) -> Drawn:
        model, reps, side = self.model, streams.reps, self.side
        x = streams.values(model.observed_law, model.width)
        exposed = repeated(self.survived, reps) + streams.waits(model.width)
        reached = search(self.exposure, exposed.reshape(len(model), -1))
        reached += self.limits.shape[1] * np.arange(len(model))[:, np.newaxis]
        drawn = self.limits.take(reached).reshape(len(model), reps, -1)
        np.copyto(drawn, self.times[:, np.newaxis], where=self.censored[:, np.newaxis])
        limits = drawn.reshape(x.shape)
        cut = side * x >= limits
        near = np.where(cut, side * limits, x)
        far = np.where(cut, repeated(model.seen.high if side > 0 else model.seen.low, reps), x)
        return (near, far, _ONE) if side > 0 else (far, near, _ONE)


class Binned:
    """Counts from the fit in the sample's own bins, and in the gaps between them."""

    def __init__(self, batch: Batch) -> None:
        self.model, seen, edges = batch, batch.seen, batch.bin_edges[:, :-1]
        self.lower = np.concatenate([seen.low[:, :1], edges + batch.law.family.support.whole], 1)
        self.upper = np.concatenate([edges, seen.high[:, :1]], 1)
        self.masses = np.diff(batch.observed_law.cdf(edges), prepend=0, append=1).clip(0)

    def draw(self, streams: Streams) -> Drawn:
        counts = streams.multinomial(self.model.sizes, self.masses)
        return repeated(self.lower, streams.reps), repeated(self.upper, streams.reps), counts


Scheme: TypeAlias = Resampled | Exact | OneSided | Binned


def keys(batch: Batch, resample: bool) -> list[Any]:
    """Return what samples must have in common to share a scheme."""
    shared: list[Any] = [batch.is_censored, batch.varies, batch.trials_vary]
    if resample:
        return [*shared, np.where(batch.sizes <= _LIGHT * batch.width, batch.sizes, 0)]
    widths = batch.sizes
    if batch.is_censored.any():
        shared += [batch.open_sides, batch.are_bins]
        cells = np.isfinite(batch.bin_edges).sum(1) if not batch.open_sides.all() else 0
        widths = np.where(batch.open_sides, widths, cells)
    return [*shared, widths, batch.is_beyond]


def choose(batch: Batch, resample: bool) -> tuple[type[Scheme], int]:
    """Return the scheme that repeats how samples were observed, and the columns that it draws."""
    if resample:
        return Resampled, batch.width
    if not batch.is_censored[0]:
        return Exact, int(batch.sizes[0])
    if batch.open_sides[0]:
        return OneSided, int(batch.sizes[0])
    if batch.are_bins[0]:
        return Binned, batch.bin_edges.shape[1]
    raise ValueError(
        "this censoring cannot be simulated, because the data does not say how another value "
        "would have been seen: it must be all on the right, all on the left, or in bins that do "
        "not overlap. bootstrap(kind='resample') takes any censoring"
    )
