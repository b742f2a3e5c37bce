"""The bootstrap and tests of fit, for one sample of 100, against SciPy's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import fastmle as fm

from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import SCIPY, faster

_N, _REPS, _QUICK_REPS = 100, 9999, 19
# The parameters, SciPy's family, the replicates that it runs, and the target.
_FAMILIES: dict[str, tuple[dict[str, float], Any, int, int]] = {
    "normal": ({"loc": 2.0, "scale": 1.5}, stats.norm, _REPS, 10),
    "gamma": ({"shape": 2.5, "scale": 2.0}, stats.gamma, 999, 20),
    "weibull": ({"shape": 1.5, "scale": 2.0}, stats.weibull_min, 49, 100),
}


def _setting(name: str, quick: bool) -> tuple[np.ndarray, Any, int, int]:
    truth, peer, their_reps, _ = _FAMILIES[name]
    x = fm.families[name].sample(_N, rng=0, **truth)
    return (x, peer, _QUICK_REPS, _QUICK_REPS) if quick else (x, peer, _REPS, their_reps)


def _test_sides(name: str, statistic: str, quick: bool) -> list[Side]:
    x, peer, reps, fewer = _setting(name, quick)
    # SciPy's estimate of the normal's scale divides by n - 1.
    known, method = ({}, "bessel") if name == "normal" else ({"loc": 0}, "mle")

    def mine() -> tuple[float, float]:
        test = fm.goodness_of_fit(name, x, statistic=statistic, method=method, reps=reps, rng=1)
        return test.statistic, test.pvalue

    def theirs() -> tuple[float, float]:
        test = stats.goodness_of_fit(
            peer, x, known_params=known, statistic=statistic, n_mc_samples=fewer, rng=1
        )
        return test.statistic, test.pvalue

    def agrees(one: Any, other: Any) -> bool:
        return abs(one[0] / other[0] - 1) < 1e-3 and abs(one[1] - other[1]) < 3 / fewer**0.5

    return [ours(mine), Side(SCIPY, theirs, agrees=agrees, scale=reps / fewer)]


def _bootstrap_sides(name: str, kind: str, quick: bool) -> list[Side]:
    x, peer, reps, fewer = _setting(name, quick)

    def mine() -> tuple[Any, Any]:
        result = fm.bootstrap(name, x, kind=kind, reps=reps, rng=1)
        return result.stderr, result.interval()

    def estimate(rows: np.ndarray, axis: int = -1) -> np.ndarray:
        if name == "normal":
            return np.array([rows.mean(axis), rows.std(axis)])
        fits = np.apply_along_axis(lambda row: peer.fit(row, floc=0)[::2], axis, rows)
        return np.moveaxis(fits, axis, 0)

    def resampled() -> tuple[Any, Any]:
        result = stats.bootstrap((x,), estimate, n_resamples=fewer, method="percentile", rng=1)
        return result.standard_error, result.confidence_interval

    def drawn() -> tuple[Any, Any]:
        # SciPy has no parametric bootstrap, so this is its sampler and its fit.
        first, scale = estimate(x)
        rows = peer.rvs(first, scale=scale, size=(fewer, _N), random_state=np.random.default_rng(1))
        estimates = estimate(rows)
        return estimates.std(1, ddof=1), np.quantile(estimates, [0.025, 0.975], axis=1)

    def agrees(one: Any, other: Any) -> bool:
        return bool((abs(np.log(np.divide(one[0], other[0]))) < 5 / fewer**0.5).all())

    theirs = resampled if kind == "resample" else drawn
    return [ours(mine), Side(SCIPY, theirs, agrees=agrees, scale=reps / fewer)]


def _cases() -> Iterator[Case]:
    for name, (*_, times) in _FAMILIES.items():
        case = partial(Case, name, faster(SCIPY, times), shape=(_REPS, _N))
        for statistic in ("ad", "ks", "cvm"):
            yield case(partial(_test_sides, name, statistic), variant=f"test, {statistic}")
        for kind in ("parametric", "resample"):
            yield case(partial(_bootstrap_sides, name, kind), variant=f"bootstrap, {kind}")


SECTION = Section("checks", "The bootstrap and tests of fit", _cases, rank=45)
