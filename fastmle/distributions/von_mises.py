"""The von Mises family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Jet
from ..core.domain import NON_NEGATIVE, REAL
from ..core.functions import Array, Functions, Limit
from ..core.uncertainty.records import Estimate, Triangle, Uncertainty, mle_or_moments
from ..family import Family
from ._special import compiled, special, turn

_shortfall = compiled("bessel_shortfall")
_deviation = compiled("von_mises_deviation")
# Each of a deviation or q, and kappa.
_logpdf, _above = compiled("von_mises_logpdf"), compiled("von_mises_sf")
_log_tail, _ppf = compiled("von_mises_log_tail"), compiled("von_mises_ppf")
_mean_square = compiled("von_mises_variance")


class Params(NamedTuple):
    """Von Mises: angles in radians, with density exp(kappa cos(x - loc)) / (2 pi I0(kappa)).

    Any real number is an angle; the estimate of `loc` is in [-pi, pi]. Both methods match the
    mean sine and cosine. Where those vanish, kappa is 0 and every `loc` maximizes: NOT_UNIQUE.
    `cdf` counts from loc - pi, and takes an x outside loc ± pi as the same angle inside.
    """

    loc: Floats
    kappa: Floats


def _ends(loc: Array, _kappa: object = None) -> tuple[Array, Array]:
    return loc - np.pi, loc + np.pi


def _side(x: Array, loc: Array) -> Array:
    """Return the deviation, or 0 where `loc` is this angle as a fit reports it."""
    return np.where(turn(0.0, x) == loc, 0, _deviation(x, loc))


def _falls(kappa: Array) -> tuple[Array, Array]:
    """Return kappa (1 - A) and kappa^2 dA / dkappa, for the mean cosine A."""
    shortfall = _shortfall(kappa)
    resultant, spread = 1 / (1 + shortfall), kappa / (1 + 1 / shortfall)
    bend = kappa * (spread * (1 + resultant) - resultant)
    if np.any(large := kappa > 500):  # where that cancels
        bend = np.where(large, np.polyval([65 / 32, 25 / 32, 3 / 8, 1 / 4, 0.5], 1 / kappa), bend)
    return spread, bend


def _density(x: Array, loc: Array, kappa: Array) -> Jet:
    deviation, (spread, bend) = turn(loc, x), _falls(kappa)
    pull, loss = kappa * np.sin(deviation), 2 * kappa * np.sin(deviation / 2) ** 2
    return Jet({0: pull, 1: spread - loss}, {(0, 0): loss - kappa, (1, 0): pull, (1, 1): -bend})


_ONE_ANGLE = Functions(
    logpdf=lambda x, loc: np.where(_side(x, loc) == 0, np.inf, -np.inf),
    cdf=lambda x, loc: np.where(_side(x, loc) < 0, 0.0, 1.0),
    sf=lambda x, loc: np.where(_side(x, loc) < 0, 1.0, 0.0),
    ppf=lambda q, loc: loc,
    ends=lambda loc: (loc, loc),
    periodic=True,
)

FUNCTIONS = Functions(
    logpdf=lambda x, loc, kappa: _logpdf(turn(loc, x), kappa),
    cdf=lambda x, loc, kappa: _above(-_deviation(x, loc), kappa),
    sf=lambda x, loc, kappa: _above(_deviation(x, loc), kappa),
    far_logcdf=lambda x, loc, kappa: _log_tail(_deviation(x, loc), kappa),
    far_logsf=lambda x, loc, kappa: _log_tail(_deviation(x, loc), kappa),
    solved_ppf=lambda q, loc, kappa: loc + _ppf(q, kappa),
    derivatives=Derivatives(lambda loc, kappa: (1.0, kappa), _density),
    ends=_ends,
    limits=lambda loc, kappa, limit: [Limit(kappa == np.inf, _ONE_ANGLE, [loc])],
    periodic=True,
)


def _information(at: Estimate) -> Triangle:
    kappa = at.params.kappa
    if "kappa" in at.free:
        spread, bend = _falls(kappa)
        return {(0, 0): kappa - spread, (1, 1): bend}
    # Kappa times the mean cosine, which the log-likelihood holds.
    return {(0, 0): kappa + (at.loglik / at.n + np.log(2 * np.pi * special.i0e(kappa)))}


von_mises = Family(
    "von_mises",
    Params,
    support=REAL,
    domains={"loc": REAL, "kappa": NON_NEGATIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("vonmises", fit.params._asdict()),
    mean=lambda loc, kappa: loc,
    variance=lambda loc, kappa: _mean_square(kappa),
    angles=("loc", "mean"),
    ties={"loc": None},
    uncertainty=Uncertainty(_information, serves=mle_or_moments),
)
