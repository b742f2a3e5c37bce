"""The distribution of a value picked at random from a sample whose trials or ranges differ."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..core.functions import Array
from ..core.search import first_true
from .distribution import Distribution
from .rows import starts_of_runs, totals


@dataclass(frozen=True)
class Pooled:
    """A row for each sample, with a column for each distinct range and number of trials."""

    law: Distribution
    shares: Array

    @classmethod
    def of(cls, law: Distribution, weights: Array) -> "Pooled":
        """Pool a law whose matrices have one column, or one for each of the `weights`."""
        keys: list[Any] = [each for each in (*law.params, *law.ends) if np.shape(each)[1:] > (1,)]
        if not keys:
            return cls(law, np.ones((len(weights), 1)))
        order = np.lexsort(keys)
        in_order = partial(np.take_along_axis, indices=order, axis=1)
        kinds = starts_of_runs(*map(in_order, keys)).cumsum(1) - 1
        shares = totals(kinds, in_order(weights), kinds.max() + 1) / weights.sum(1, keepdims=True)
        examples = np.zeros(shares.shape, np.intp)
        np.put_along_axis(examples, kinds, order, 1)
        return cls(
            law.map(lambda each: np.take_along_axis(each, examples * (each.shape[1] > 1), 1)),
            shares,
        )

    def __getitem__(self, rows: Any) -> "Pooled":
        return Pooled(self.law.map(lambda each: each[rows]), self.shares[rows])

    def cdf(self, x: Array) -> Array:
        """Return the share of values expected up to each x, which has a row for each sample."""
        if self.shares.shape[1] == 1:
            return np.asarray(self.law.cdf(x))
        law = self.law.map(lambda each: each[:, np.newaxis])
        return np.asarray((law.cdf(x[..., np.newaxis]) * self.shares[:, np.newaxis]).sum(-1))

    @np.errstate(invalid="ignore")
    def quantiles(self, q: Array) -> Array:
        """Return the inverse of `cdf` at the same flat q for each sample."""
        law, support, count = self.law, self.law.family.support, len(self.shares)
        if self.shares.shape[1] == 1 and not law.ends:
            return np.asarray(law.untruncated("ppf", q[np.newaxis]))
        ends = law.ends or (support.low, support.high)
        low, high = (np.broadcast_to(end, self.shares.shape) for end in ends)
        rows: Any = np.arange(count).repeat(len(q))
        found = first_true(
            lambda x, q, rows: self[rows].cdf(x[:, np.newaxis])[:, 0] >= q,
            [np.tile(q, count), rows],
            np.maximum(low.min(1), support.low)[rows],
            np.minimum(high.max(1), support.high)[rows],
            np.full(len(rows), np.nan),
            support.whole,
        )
        return found.reshape(count, -1)
