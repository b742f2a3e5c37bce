"""One family's sweep."""

import warnings
import zlib
from collections import Counter
from collections.abc import Collection

import numpy as np

import fastmle as fm

from .designs import DESIGNS
from .search import Params, loglik, search

SIZES = np.geomspace(5, 10_000, 20).round().astype(int)
LARGE = 20
"""From this size on, fewer than 1 fit in 10,000 may fail to converge."""


def _starts(
    family: fm.Family,
    x: np.ndarray,
    truth: Params,
    unit: np.ndarray,
    free: list[str],
    rng: np.random.Generator,
) -> Params:
    """Return the truth and scattered points, more of them where several maxima are likely."""
    samples, n = x.shape
    shape = samples, 12 if n <= 40 else 5 if n <= 500 else 2
    starts = {name: np.repeat(value[:, None], shape[1], 1) for name, value in truth.items()}
    for name in free:
        if name == "loc":
            other = np.take_along_axis(x, rng.integers(n, size=shape), 1)
        else:
            other = DESIGNS[family.name].truth[name](rng, np.broadcast_to(unit[:, None], shape))
            if family.domains[name].low == 0:
                other = np.sqrt(other * starts[name]) * rng.lognormal(0, 1, shape)
            else:
                other *= rng.uniform(1, 2, shape) ** (other > 0)
        starts[name][:, 1:] = other[:, 1:]
    # A start that excludes some of the data is widened, or moved towards the truth.
    for _ in range(12):
        outside = np.isinf(loglik(family, x[:, None], starts))
        if not outside.any():
            break
        for name in ["scale"] if "scale" in free else free:
            nearer = (
                3 * starts[name] if name == "scale" else (starts[name] + truth[name][:, None]) / 2
            )
            starts[name] = np.where(outside, nearer, starts[name])
    return starts


def _scipy_logliks(family: fm.Family, x: np.ndarray) -> np.ndarray:
    def fit(row: np.ndarray) -> tuple[float, ...]:
        try:
            return DESIGNS[family.name].scipy(row)
        except (RuntimeError, ValueError):
            return (np.nan,) * len(family.parameters)

    with warnings.catch_warnings(action="ignore"):
        params = np.transpose([fit(row) for row in x])
    return loglik(family, x, dict(zip(family.parameters, params, strict=True)))


def sweep(
    name: str, samples: int, scipy_samples: int = 0, known: Collection[str] = (), seed: int = 0
) -> Counter[str]:
    """Return counts of samples: by status, "beaten", "missed", "confirmed" and those of SciPy.

    "beaten" is a fit that the search improves on; "missed" is NO_MLE where it finds an interior
    maximum; "confirmed" is a fit whose height it reaches. `known` parameters get their true values.
    """
    family, design = fm.families[name], DESIGNS[name]
    free = [parameter for parameter in family.parameters if parameter not in known]
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    counts: Counter[str] = Counter()
    for n in SIZES:
        unit = 10 ** rng.uniform(-9, 9, -(-samples // len(SIZES)))
        truth = {parameter: draw(rng, unit) for parameter, draw in design.truth.items()}
        columns = {parameter: value[:, None] for parameter, value in truth.items()}
        x = family.sample((len(unit), n), rng=rng, **columns)
        with warnings.catch_warnings(action="ignore", category=fm.FitWarning):
            fit = family.fit(x, **{each: truth[each] for each in truth if each not in free})

        units = {parameter: np.ones_like(unit) for parameter in free}
        units["loc"] = truth.get("scale", np.ones_like(unit))
        found = search(family, x, _starts(family, x, truth, unit, free, rng), free, units)
        rival = found.interior if design.unbounded else found.anywhere
        fitted = fit.status <= fm.Status.BOUNDARY
        # An estimate is judged by the likelihood at its parameters, not by what the fit reports.
        ours = np.where(
            fit.status == fm.Status.OK, loglik(family, x, fit.params._asdict()), fit.loglik
        )
        slack = 1e-9 * n
        counts.update(fm.Status(status).name for status in fit.status)
        counts["samples"] += len(x)
        counts["beaten"] += int(np.sum(fitted & (rival > ours + slack)))
        counts["missed"] += int(np.sum((fit.status == fm.Status.NO_MLE) & (rival > -np.inf)))
        counts["confirmed"] += int(np.sum(fitted & (abs(rival - ours) < 1e3 * slack)))
        if n >= LARGE:
            counts["large"] += len(x)
            counts["large, not converged"] += int(np.sum(fit.status == fm.Status.NOT_CONVERGED))
        some = np.flatnonzero(fit.status == fm.Status.OK)[: -(-scipy_samples // len(SIZES))]
        if some.size and len(free) == len(truth):
            counts["scipy"] += some.size
            counts["scipy, short"] += int(
                np.sum(_scipy_logliks(family, x[some]) < ours[some] - 0.01)
            )
    return counts


def passes(counts: Counter[str]) -> bool:
    """Say whether no fit was beaten and enough converged."""
    return not counts["beaten"] and 10_000 * counts["large, not converged"] < counts["large"]
