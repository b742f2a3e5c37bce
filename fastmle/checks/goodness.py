"""Tests of fit, calibrated by refitting data that is drawn from the fit."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats, freeze, unwrap
from ..core.censored import Censored, Data
from ..core.constraints import Constraint
from ..core.containers import takes_containers
from ..core.fit import Fit
from ..core.model import suggest
from ..core.options import LAST, Axis, Errors, NanPolicy, Options, Range
from ..core.registry import as_family
from ..core.tables import Tabular
from ..family import Family
from .batch import Batch, read_batches
from .chi_squared import ChiSquared
from .distances import Distance
from .replicates import Block, Consumer, Replicates, check_reps

STATISTICS = {
    "ad": "Anderson-Darling",
    "ks": "Kolmogorov-Smirnov",
    "cvm": "Cramér-von Mises",
    "chi2": "chi-squared",
}
# Statistics this close are one value, reached by different roundings.
_TIE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class GoodnessOfFit(Tabular):
    """The test of one sample, with scalar members, or of a batch, with an array for each."""

    fit: Fit[Any]
    test: str
    """The name of the statistic."""
    statistic: Floats
    pvalue: Floats
    """(1 + the replicates that are as far from their fits) / (1 + those that did not fail)."""
    reps: int
    failed: Any
    """The replicates that have no proper fit; all of them if the sample has none."""

    def __post_init__(self) -> None:
        freeze(self.statistic, self.pvalue, self.failed)

    @property
    def groups(self) -> Any:
        return self.fit.groups

    def _columns(self) -> dict[str, Any]:
        names = ("statistic", "pvalue", "failed")
        return {**{name: getattr(self, name) for name in names}, "status": self.fit.status}

    def __repr__(self) -> str:
        statistic, pvalue = (
            np.array2string(np.asarray(value), precision=4, threshold=6, separator=", ")
            for value in (self.statistic, self.pvalue)
        )
        return (
            f"<{STATISTICS[self.test]} test of {self.fit.family.name}: statistic={statistic}, "
            f"pvalue={pvalue}, reps={self.reps}, failed={np.sum(self.failed)}>"
        )


def _check_statistic(statistic: str, family: Family[Any], x: Data, known: Any) -> None:
    if not isinstance(statistic, str) or statistic not in STATISTICS:
        raise ValueError(f"there is no statistic {statistic!r}; {suggest(statistic, STATISTICS)}")
    if family.support.whole and statistic != "chi2":
        raise ValueError(
            f"the statistic {statistic!r} is for continuous families, and {family.name} is "
            "discrete: pass statistic='chi2'"
        )
    if statistic == "chi2" and not (family.support.whole or isinstance(x, Censored)):
        raise ValueError(
            f"the statistic 'chi2' is for counts and binned data, and {family.name} is continuous: "
            "use 'ad', 'ks' or 'cvm'"
        )
    if family.support.whole and family.support.high == 1 and len(known) < len(family.parameters):
        raise ValueError(
            f"{family.name} with an estimated parameter fits any zeros and ones, so there is "
            "nothing to test; give every parameter to test those values"
        )


@takes_containers(1)
def goodness_of_fit(
    family: str | Family[Any],
    x: Data,
    *,
    statistic: str = "ad",
    method: str = "mle",
    reps: int = 9999,
    rng: Any = None,
    axis: Axis = LAST,
    nan_policy: NanPolicy = "raise",
    errors: Errors = "raise",
    workers: int | None = None,
    weights: ArrayLike | None = None,
    by: ArrayLike | None = None,
    truncated: Range | None = None,
    **known: Constraint,
) -> GoodnessOfFit:
    """Test whether each sample of `x` comes from some member of a family.

    The statistic measures how far the data is from its fit. It is compared with those of `reps`
    samples that are drawn from that fit and fitted in the same way, so the p-value allows for
    the estimation. The other arguments are those of `Family.fit`; weights must be whole.

    Parameters
    ----------
    statistic
        "ad" (Anderson-Darling), "ks" (Kolmogorov-Smirnov) or "cvm" (Cramér-von Mises) for a
        continuous family, censored on at most one side; "chi2" for counts and binned data.
    rng
        Whatever `np.random.default_rng` takes. One seed gives one result for any `workers`.
    """
    family, reps = as_family(family), check_reps(reps)
    family.check_names(known)
    _check_statistic(statistic, family, x, known)
    options = Options(axis, nan_policy, errors, workers, weights, truncated, by)
    arguments: dict[str, Any] = options._asdict() | known
    fit = family.fit(x, method=method, **arguments)
    replicates = Replicates(fit, reps, rng, resample=False, data=True)
    observed = np.full(replicates.count, np.nan)
    fitted, as_far = np.zeros((2, replicates.count), np.int64)
    lock = threading.Lock()

    def tester(own: Batch) -> Consumer:
        chi2 = statistic == "chi2"
        measure = ChiSquared(own, len(fit.estimated)) if chi2 else Distance(statistic, fit, own)
        observed[own.places] = measure(own.observed_law, own.seen, own.places)

        def count(block: Block) -> None:
            law = block.fitted(fit.estimated)
            found = measure(law, block.seen, block.places)
            proper = block.by_sample(law.is_proper.all(1) & ~np.isnan(found))
            far = block.by_sample(found) >= observed[block.places, np.newaxis] * (1 - _TIE) - _TIE
            with lock:
                fitted[block.places] += proper.sum(1)
                as_far[block.places] += (proper & far).sum(1)

        return count

    replicates.run(read_batches(fit, x, options, known), tester, workers)
    pvalue = np.where((fitted > 0) & ~np.isnan(observed), (as_far + 1) / (fitted + 1), np.nan)
    value, pvalue, failed = (
        unwrap(each.reshape(np.shape(fit.status))) for each in (observed, pvalue, reps - fitted)
    )
    replicates.warn_of(failed)
    return GoodnessOfFit(fit, statistic, value, pvalue, reps, failed)
