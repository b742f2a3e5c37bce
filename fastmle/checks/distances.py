"""Distances between a continuous distribution and the empirical one of each row of data."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .. import kernels
from ..core.fit import Fit
from ..core.functions import Array
from ..core.observations import Observations
from .batch import Batch
from .distribution import Distribution
from .sample import set_by_extremes

if TYPE_CHECKING:
    from ..kernels import distances as kernel
else:
    kernel = kernels.load("distances")


class Distance:
    """One of "ad", "ks" and "cvm", for some samples and for their replicates."""

    def __init__(self, statistic: str, fit: Fit[Any], batch: Batch) -> None:
        """The samples of the `batch` must be observed alike."""
        self.statistic = statistic
        self.side = int(batch.open_sides[0]) if batch.is_censored[0] else 1
        if not self.side:
            raise ValueError(
                f"the statistic {statistic!r} needs exact values, or censoring on one side only; "
                "for data in bins that do not overlap, pass statistic='chi2'"
            )
        # A value on which the fit puts an end of the support would make "ad" infinite.
        ends = set_by_extremes(fit) if statistic == "ad" and fit.method == "mle" else []
        is_uniform = fit.family.name == "uniform"
        self.skips_least = len(ends) == 1 + is_uniform
        self.skips_greatest = is_uniform and "scale" in ends
        self.is_plain = bool(batch.is_plain[0])
        self.compiled = self.is_plain and fit.family.name in kernel.TAILS

    def __call__(self, law: Distribution, seen: Observations, _places: object) -> Array:
        x = seen.lower
        if not (self.compiled and x.shape[1] <= kernel.LONGEST and (seen.weights == 1).all()):
            return self._in_general(law, seen)
        params, found = np.empty((2, len(x), 1)), np.empty(len(x))
        params[0], params[1] = law.params[0], law.params[-1]
        first, last = params[..., 0]
        kernel.measure(self.statistic, law.family.name, np.ascontiguousarray(x), first, last, found)
        if (left := np.isnan(found)).any():
            rest = seen._replace(lower=x[left], upper=x[left], weights=np.ones(1))
            found[left] = self._in_general(law.map(lambda value: value[left]), rest)
        return found

    def _in_order(self, law: Distribution, seen: Observations) -> tuple[Array, ...]:
        """Return both log tails of each value, its weight and whether it is censored, in order."""
        x = seen.lower if self.side > 0 else seen.upper
        all_count = not (self.skips_least or self.skips_greatest) and (seen.weights == 1).all()
        # The cdf of an angle starts opposite the fit's `loc`, so it is not in the order of x.
        if self.is_plain and all_count and not law.family.angles:
            shared = (1, x.shape[1])
            return *law.log_tails(np.sort(x)), np.ones(shared), np.zeros(shared, bool)
        weights, censored = np.broadcast_to(seen.weights, x.shape), seen.lower != seen.upper
        for skips, extreme in (self.skips_least, np.min), (self.skips_greatest, np.max):
            if skips:
                weights = np.where(~censored & (x == extreme(x, 1, keepdims=True)), 0.0, weights)
        below, above = law.log_tails(x)[:: self.side]
        order = (
            np.lexsort((censored, below - above)) if censored.any() else (below - above).argsort()
        )
        order += np.arange(0, x.size, x.shape[1])[:, np.newaxis]
        return tuple(each.take(order) for each in (below, above, weights, censored))

    @np.errstate(all="ignore")
    def _in_general(self, law: Distribution, seen: Observations) -> Array:
        below, above, weights, censored = self._in_order(law, seen)
        # The Kaplan-Meier estimate of the probability above each value, after and before its step.
        at_risk = weights[:, ::-1].cumsum(1)[:, ::-1]
        after = (1 - np.where(censored | (weights == 0), 0, weights / at_risk)).cumprod(1)
        before = np.concatenate([np.ones((len(after), 1)), after[:, :-1]], 1)
        tail, n, left = np.exp(above), at_risk[:, 0], after[:, -1]
        early, late = before - tail, after - tail
        if self.statistic == "ks":
            return np.asarray(np.maximum(abs(early), abs(late)).max(1))
        # The integrals stop at the last observation if that is censored.
        if self.statistic == "cvm":
            cubes = (early * early * early - late * late * late).sum(1)
            return np.asarray(n * (cubes + np.where(left > 0, late[:, -1] ** 3, 0)) / 3)
        step, middle = before - after, before + after
        terms = np.where(step > 0, step * ((2 - middle) * below + middle * above), 0).sum(1)
        end = _times((1 - left) ** 2, below[:, -1]) - left**2 * above[:, -1] - (1 - tail[:, -1])
        total = n * (np.where(left > 0, end, -1) - terms)
        return np.where(np.isnan(below).any(1), np.nan, np.where(np.isinf(terms), np.inf, total))


def _times(factor: Array, logarithm: Array) -> Array:
    return np.where(factor > 0, factor * logarithm, 0)
