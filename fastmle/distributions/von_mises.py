"""The von Mises family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Jet
from ..core.domain import NON_NEGATIVE, REAL
from ..core.family import Family
from ..core.functions import Array, Functions, Limit
from ..core.uncertainty.records import Estimate, Triangle, Uncertainty, mle_or_moments
from ._quadrature import DECAY, average
from ._special import compiled, special, turn

_shortfall = compiled("bessel_shortfall")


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


def _deviation(x: Array, loc: Array) -> Array:
    low, high = _ends(loc)
    # The two ends are one angle, so rounding must not take either to the other.
    return np.where((low <= x) & (x <= high), np.clip(x - loc, -np.pi, np.pi), turn(loc, x))


def _log_density(sine: Array, kappa: Array) -> Array:
    """Return the log-density, given the sine of half the deviation."""
    log: Array = -2 * (kappa * sine * sine) - np.log(2 * np.pi * special.i0e(kappa))
    return log


def _log_beyond(deviation: Array, kappa: Array) -> Array:
    """Return the log-probability of the arc from a deviation in [0, pi] to pi."""
    sine, cosine = np.sin(deviation / 2), np.cos(deviation / 2)
    # The density has faded where the squared sine has risen by this much.
    rise = np.minimum(DECAY / 2 / kappa, cosine * cosine)
    last_sine, last_cosine = np.sqrt(sine * sine + rise), np.sqrt(cosine * cosine - rise)
    half_arc = np.arctan2(
        rise / (last_sine * cosine + last_cosine * sine), last_cosine * cosine + last_sine * sine
    )

    def relative_density(t: float) -> Array:
        step = t * half_arc
        density: Array = np.exp(-2 * (kappa * np.sin(step) * np.sin(deviation + step)))
        return density

    log = _log_density(sine, kappa) + np.log(2 * half_arc * average(relative_density))
    return np.where(deviation < np.pi, log, -np.inf)


def _above(deviation: Array, kappa: Array) -> Array:
    tail = np.exp(_log_beyond(abs(deviation), kappa))
    return np.where(deviation < 0, 1 - tail, tail)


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
    logpdf=lambda x, loc, kappa: _log_density(np.sin(turn(loc, x) / 2), kappa),
    cdf=lambda x, loc, kappa: _above(-_deviation(x, loc), kappa),
    sf=lambda x, loc, kappa: _above(_deviation(x, loc), kappa),
    far_logcdf=lambda x, loc, kappa: _log_beyond(-_deviation(x, loc), kappa),
    far_logsf=lambda x, loc, kappa: _log_beyond(_deviation(x, loc), kappa),
    derivatives=Derivatives(lambda loc, kappa: (1.0, kappa), _density),
    ends=_ends,
    limits=lambda loc, kappa, limit: [Limit(kappa == np.inf, _ONE_ANGLE, [loc])],
    periodic=True,
)


@np.errstate(divide="ignore", invalid="ignore")
def _variance(loc: Floats, kappa: Floats) -> Floats:
    """Return the mean square of the deviation, which lies within half a turn."""
    kappa = np.asarray(kappa, np.float64)
    arc = 2 * np.arcsin(np.sqrt(np.minimum(DECAY / 2 / kappa, 1)))
    share = average(lambda t: t * t * arc * np.exp(_log_density(np.sin(t * arc / 2), kappa)))
    return np.where(kappa == np.inf, 0, 2 * share * arc * arc)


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
    variance=_variance,
    angles=("loc", "mean"),
    ties={"loc": None},
    uncertainty=Uncertainty(_information, serves=mle_or_moments),
)
