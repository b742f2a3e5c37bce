"""The uniform family."""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Slopes, Standard
from ..core.domain import POSITIVE, REAL, Domain
from ..core.functions import Array, Functions, point
from ..core.general.terrain import Terrain
from ..core.theory import Case, Exact, RatioLaw, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Triangle, Uncertainty
from ..core.uncertainty.wald import once_each
from ..family import Family
from ._chain import LOCATION_SCALE, chained
from ._kinked import solve_uniform
from ._special import log_ratio, special


class Params(NamedTuple):
    """Uniform on [loc, loc + scale].

    "mle" spans the data. With `scale` known it is not unique, and gives the middle of the
    maximizers. "unbiased" removes the exact bias; "minimum", for `loc` known, is n + 1 times the
    distance to the smallest value.
    """

    loc: Floats
    scale: Floats


def _room_above(x: Array, loc: Array, scale: Array) -> Array:
    """Return loc + scale - x, with what rounding x - loc leaves out."""
    below = x - loc
    part = below - x
    return np.maximum((scale - below) - ((x - (below - part)) - (loc + part)), 0)


FUNCTIONS = Functions(
    logpdf=lambda x, loc, scale: -np.log(scale),
    cdf=lambda x, loc, scale: (x - loc) / scale,
    sf=lambda x, loc, scale: _room_above(x, loc, scale) / scale,
    far_logcdf=lambda x, loc, scale: log_ratio(x - loc, scale),
    far_logsf=lambda x, loc, scale: log_ratio(_room_above(x, loc, scale), scale),
    ppf=lambda q, loc, scale: loc + q * scale,
    derivatives=chained(
        Standard(lambda z: Slopes(0.0, 0.0)),
        np.zeros_like,
        lambda x, loc, scale: (x - loc) / scale,
        LOCATION_SCALE,
    ),
    ends=lambda loc, scale: (loc, loc + scale),
    limits=lambda loc, scale, limit: point(scale == 0, loc),
)


def _unit_theory(method: str, target: str, known: frozenset[str], n: int) -> Exact | None:
    """The theory for a scale of 1."""
    extreme = n / ((n + 1) ** 2 * (n + 2))
    if method == "moments":
        if target == "mean" or "scale" in known:
            return sample_mean(1 / 12, n)
        return sample_mean(1 / 3, n) if "loc" in known else None
    if "scale" in known or (target == "mean" and not known):
        return Exact(0.0, 1 / (2 * (n + 1) * (n + 2)))
    if target == "mean":
        return None
    if "loc" in known:
        return {
            "mle": Exact(-1 / (n + 1), extreme),
            "unbiased": Exact(0.0, 1 / (n * (n + 2))),
            "minimum": Exact(0.0, n / (n + 2)),
        }[method]
    if method == "mle":
        span = Exact(-2 / (n + 1), 2 * extreme * (n - 1) / n)
        return Exact(1 / (n + 1), extreme) if target == "loc" else span
    if n == 1:
        return None
    return Exact(0.0, (n / (n + 1) if target == "loc" else 2) / ((n - 1) * (n + 2)))


def _theory(case: Case) -> Exact | None:
    if case.sets or case.target == "variance":
        return None
    unit, scale = _unit_theory(case.method, case.target, case.known, case.n), case.truth.scale
    return unit and Exact(unit.bias * scale, unit.variance * scale * scale)


def _quantile_fall(q: Array, value: Array, loc: Array, span: Array) -> Array:
    """The narrowest support with that quantile is stretched on one side of it."""
    gap = (value - (loc + q * span)) / span
    return np.log1p(np.fmax(gap / q, -gap / (1 - q)))


def _ratio_law(tested: set[str], free: set[str], slopes: Any) -> RatioLaw:
    """Each gap between the data and an end of the support brings two degrees of freedom."""
    both = len(free) == 2 and "scale" in tested
    if both and slopes is not None:
        # Where the gaps move a function in opposite directions, only one counts at a time.
        both = bool((slopes[1] / slopes[0] * (slopes[1] / slopes[0] - 1) > 1e-6).any())
    return RatioLaw(4 if both else 2, lost=len(free) - 1)


def _root(at: Estimate) -> Triangle:
    n, unbiased = at.n, at.method == "unbiased"
    size = 1 / (n + 1) / np.sqrt(n + 2)
    if "scale" not in at.free:
        return {(0, 0): size * np.sqrt((n + 1) / 2)}
    if "loc" not in at.free:
        return {(1, 1): size * np.sqrt(n) * (1 + unbiased / n)}
    first = size * np.sqrt(n * ((n + 1) / (n - 1)) if unbiased else n)
    shared = 1 + 1 / n if unbiased else 1 - 1 / n
    return {(0, 0): first, (1, 0): -first * shared, (1, 1): first * np.sqrt(1 - 1 / n / n)}


def _intervals(at: Estimate, alpha: float) -> Ends:
    """The shortest ones, which end at the data."""
    (loc, span), n, unbiased = at.params, at.n, at.method == "unbiased"
    if "scale" not in at.free:
        reach = span * (-np.expm1(np.log(alpha) / n) / 2)
        return {"loc": (loc - reach, loc + reach)}
    if "loc" not in at.free:
        span = span / (1 + unbiased / n)
        return {"scale": (span, span * alpha ** (-1 / n))}
    if unbiased:
        loc, span = loc + span / (n + 1), span * ((n - 1) / (n + 1))
    share = once_each(lambda n: special.betaincinv(n - 1, 2, alpha), n)
    return {
        "loc": (loc - span * np.expm1(-np.log(alpha) / (n - 1)), loc),
        "scale": (span, span / share),
    }


uniform = Family(
    "uniform",
    Params,
    support=REAL,
    domains={"loc": REAL, "scale": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("uniform", fit.params._asdict()),
    requires={"minimum": "loc"},
    narrow=lambda loc=None, scale=inf: REAL if loc is None else Domain(loc, loc + scale),
    conflict="all values must fit between loc and loc + scale",
    ties={"loc": "scale"},
    mean=lambda loc, scale: loc + scale / 2,
    variance=lambda loc, scale: scale * scale / 12,
    theory=_theory,
    terrain=Terrain(kinked=solve_uniform, quantile_fall=_quantile_fall),
    ratio_law=_ratio_law,
    uncertainty=Uncertainty(
        root=_root,
        exact=_intervals,
        serves=lambda method, free: method in ("mle", "unbiased"),
        kinks=("loc", "scale"),
    ),
)
