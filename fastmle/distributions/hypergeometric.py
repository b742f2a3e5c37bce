"""The hypergeometric family."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.arrays import Floats, float_array, unwrap
from ..core.constraints import Constraint
from ..core.domain import BINARY, COUNTS, Domain, show
from ..core.fit import Fit
from ..core.functions import Functions, point
from ..core.options import Errors
from ..core.status import DataError, Status
from ..core.theory import Case, Exact, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Triangle, Uncertainty
from ..core.uncertainty.wald import once_each
from ..family import Family
from ._special import log_ratio
from ._urn import marked_ends, population_ends


class Params(NamedTuple):
    """Hypergeometric: 0/1 draws without replacement from `population` objects, `marked` of them 1.

    One parameter must be known. "chapman", for `marked` known, is finite even with no recapture.
    `logpdf`, `cdf` and the like describe one draw; the draws of a sample are not independent.
    """

    population: Floats
    marked: Floats


class Hypergeometric(Family[Params]):
    """The family whose data can also be given as two counts."""

    def check_known(self, method: str, known: Collection[str]) -> None:
        super().check_known(method, known)
        if not known:
            raise ValueError("hypergeometric needs population or marked to be known")

    def check_together(self, values: Mapping[str, NDArray[np.float64]]) -> None:
        if len(values) == 2 and (values["marked"] > values["population"]).any():
            raise ValueError("marked cannot be more than population")

    def fit_counts(
        self,
        *,
        successes: ArrayLike,
        draws: ArrayLike,
        method: str = "mle",
        errors: Errors = "raise",
        workers: int | None = None,
        **known: Constraint,
    ) -> Fit[Params]:
        """Fit from the number of marked objects among `draws`, as in capture-recapture.

        The counts broadcast against each other, and each pair is one sample.
        """
        self.check_names(known)
        hits, total = np.broadcast_arrays(
            float_array(successes, "successes"), float_array(draws, "draws")
        )
        possible = COUNTS.contains(hits) & COUNTS.contains(total) & (hits <= total)
        if errors == "raise" and not (usable := possible & (total > 0)).all():
            index = tuple(np.argwhere(~usable)[0].tolist())
            raise DataError(
                f"{show(hits[index])} successes in {show(total[index])} draws"
                f"{f' at index {list(index)}' if index else ''}: the counts must be whole numbers "
                "with 0 <= successes <= draws, and draws cannot be empty"
            )
        hits = np.where(possible, hits, np.nan)
        weights = np.stack([total - hits, hits], axis=-1)
        return self.fit(
            [0, 1],
            method=method,
            axis=-1,
            nan_policy="raise",
            errors=errors,
            workers=workers,
            weights=weights,
            by=None,
            truncated=None,
            **known,
        )


# Those of a single draw, whatever its place in the order.
FUNCTIONS = Functions(
    logpdf=lambda x, size, marked: log_ratio(np.where(x == 1, marked, size - marked), size),
    cdf=lambda x, size, marked: (size - marked) / size,
    sf=lambda x, size, marked: marked / size,
    ppf=lambda q, size, marked: 1.0 * (q > (size - marked) / size),
    limits=lambda size, marked, limit: point(marked / size % 1 == 0, marked / size),
)


def _theory(case: Case) -> Exact | None:
    """The cases in which an estimate is the share of marked draws, or a multiple of it."""
    (population, marked), n = case.truth, case.n
    rounds = "population" in case.known and population % n
    if case.method != "moments" or case.target not in ("mean", "marked") or rounds or not marked:
        return None
    p = marked / population
    variance = p * (1 - p) * (population - n) / max(population - 1, 1)
    return sample_mean(variance * (population**2 if case.target == "marked" else 1), n)


def _scipy(fit: Fit[Params]) -> tuple[str, dict[str, Any]]:
    population, marked = fit.params
    # An endless population gives no marked draw, and so does one with nothing marked.
    endless = population == np.inf
    size: Floats = np.where(endless, fit.n, population)
    hits: Floats = np.where(endless, 0, marked)
    return "hypergeom", {"M": unwrap(size), "n": unwrap(hits), "N": fit.n}


def _root(at: Estimate) -> Triangle:
    (size, marked), (hits,), n = at.params, at.kept.values(), at.n
    if at.method == "chapman":
        variance = (marked + 1) * (n + 1) * (marked - hits) * (n - hits) / (hits + 2)
        # It vanishes if every marked object was drawn, which settles nothing.
        return {(0, 0): np.where(variance > 0, np.sqrt(variance) / (hits + 1), np.nan)}
    share = np.sqrt(hits * (n - hits) / n * (size - n) / np.maximum(size - 1, 1))
    if "marked" in at.free:
        return {(1, 1): size * share / n}
    return {(0, 0): np.where(share > 0, size * share / hits, np.nan)}


def _intervals(at: Estimate, alpha: float) -> Ends:
    (name,), (hits,), fitted = at.free, at.kept.values(), at.status < Status.NO_MLE
    known = at.params.population if name == "marked" else at.params.marked
    ends = marked_ends if name == "marked" else population_ends
    # A search needs counts that are possible, also where its answer is not used.
    counts = [np.atleast_1d(np.where(fitted, each, 1.0)) for each in (hits, np.rint(at.n), known)]
    low, high = once_each(partial(ends, tail=alpha / 2), *counts)
    return {name: (low, high)}


hypergeometric = Hypergeometric(
    "hypergeometric",
    Params,
    support=BINARY,
    domains={"population": Domain(1, 2**53, whole=True), "marked": Domain(0, 2**53, whole=True)},
    functions=FUNCTIONS,
    scipy=_scipy,
    requires={"chapman": "marked"},
    conflict="draws are whole, and cannot outnumber the marked or the unmarked objects",
    ties={"population": "marked", "marked": "population"},
    mean=lambda population, marked: marked / population,
    variance=lambda population, marked: marked / population * (1 - marked / population),
    theory=_theory,
    drawn_from="population",
    uncertainty=Uncertainty(
        root=_root, exact=_intervals, serves=lambda method, free: True, needs_kernel=True
    ),
)
