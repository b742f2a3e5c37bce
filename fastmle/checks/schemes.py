"""How to draw data like a sample that is weighted, censored or truncated.

Each scheme gives a row of observations for each replicate. Its `model` is the sample whose
values stand for the columns, with their trials and their ranges of truncation.
"""

from typing import TypeAlias

import numpy as np

from ..core.functions import Array
from ..core.observations import Observations
from .empirical import hazards
from .sample import Sample


class Resampled:
    """The observations themselves, each as often as it is drawn with replacement."""

    def __init__(self, sample: Sample) -> None:
        self.model, self.width = sample, len(sample.seen.lower)

    def draw(self, rng: np.random.Generator, reps: int) -> Observations:
        seen = self.model.seen
        counts = rng.multinomial(self.model.size, seen.weights / self.model.n, reps)
        return seen._replace(weights=counts.astype(np.float64))


class Exact:
    """Exact values from the fitted distribution."""

    def __init__(self, sample: Sample) -> None:
        self.model = sample.unrolled() if sample.varies else sample
        self.width = sample.size

    def draw(self, rng: np.random.Generator, reps: int) -> Observations:
        x = self.model.law.draw(rng, (reps, self.width))
        return _like(self.model, x, x, np.ones(1))


class OneSided:
    """Values from the fit, censored on one side as in the conditional bootstrap.

    A censored unit keeps its limit. Any other draws one from the Kaplan-Meier estimate of the
    limits, beyond its own value. So a test that ends at a fixed time does so in every replicate.
    """

    def __init__(self, sample: Sample) -> None:
        self.model, self.width, self.side = sample.unrolled(), sample.size, sample.open_side
        lower, upper, low, high, *_ = self.model.seen
        self.censored = lower != upper
        self.times, entries = (lower, low) if self.side > 0 else (-upper, -high)
        # A count at its limit would have been censored. A time can be the one that ends the test.
        just = (
            self.times + 0.5 if sample.family.support.whole else np.nextafter(self.times, -np.inf)
        )
        leaves = np.where(self.censored, self.times, just)
        limits, rates = hazards(leaves, self.censored, None, entries)
        self.limits = np.append(limits, np.inf)
        self.exposure = -np.log1p(-np.minimum(rates, 1 - 1e-15)).cumsum()
        self.survived = np.append(0.0, self.exposure)[np.searchsorted(limits, leaves)]

    def draw(self, rng: np.random.Generator, reps: int) -> Observations:
        shape, seen = (reps, self.width), self.model.seen
        x = self.model.law.draw(rng, shape)
        reached = np.searchsorted(self.exposure, self.survived + rng.standard_exponential(shape))
        limits = np.where(self.censored, self.times, self.limits[reached])
        cut = self.side * x >= limits
        near = np.where(cut, self.side * limits, x)
        if self.side > 0:
            return _like(self.model, near, np.where(cut, seen.high, x), np.ones(1))
        return _like(self.model, np.where(cut, seen.low, x), near, np.ones(1))


class Binned:
    """Counts from the fit in the sample's own bins, and in the gaps between them."""

    def __init__(self, sample: Sample, edges: Array) -> None:
        self.model, self.width = sample, len(edges) + 1
        self.lower = np.append(sample.seen.low[0], edges + sample.family.support.whole)
        self.upper = np.append(edges, sample.seen.high[0])
        self.masses = np.diff(sample.law.cdf(edges), prepend=0, append=1).clip(0)

    def draw(self, rng: np.random.Generator, reps: int) -> Observations:
        counts = rng.multinomial(self.model.size, self.masses / self.masses.sum(), reps)
        return _like(self.model, self.lower, self.upper, counts.astype(np.float64))


def _like(model: Sample, lower: Array, upper: Array, weights: Array) -> Observations:
    seen, own = model.seen, slice(None if model.varies else 1)
    return Observations(lower, upper, seen.low[own], seen.high[own], weights, seen.trials[own])


Scheme: TypeAlias = Resampled | Exact | OneSided | Binned


def parametric(sample: Sample) -> Scheme:
    """Return the scheme that repeats how a sample was observed, or raise if that is not known."""
    if not sample.is_censored:
        return Exact(sample)
    if sample.open_side:
        return OneSided(sample)
    if sample.bin_edges is not None:
        return Binned(sample, sample.bin_edges)
    raise ValueError(
        "this censoring cannot be simulated, because the data does not say how another value "
        "would have been seen: it must be all on the right, all on the left, or in bins that do "
        "not overlap. bootstrap(kind='resample') takes any censoring"
    )
