"""The exact intervals that several families share. `alpha` is the probability of a miss."""

import numpy as np

from ..core.arrays import Floats
from ..core.uncertainty.wald import once_each
from ._special import compiled, special

# These are wrong for the beta at a = 1000, and far in the gamma's lower tail for large shapes.
_IN_SCIPY = {
    "gamma_ppf": "gammaincinv",
    "gamma_isf": "gammainccinv",
    "beta_ppf": "betaincinv",
    "beta_isf": "betainccinv",
}


def _quantile(name: str, tail: float, *shapes: Floats) -> Floats:
    """Return the kernels' quantile, or SciPy's where it is beyond their range."""
    scale = [1.0] if len(shapes) == 1 else []
    with np.errstate(all="ignore"):
        found = compiled(name)(tail, *shapes, *scale)
    if (lost := np.isnan(found)).any():
        return np.where(lost, getattr(special, _IN_SCIPY[name])(*shapes, tail), found)
    return found


def gamma_ends(shape: Floats, alpha: float) -> Floats:
    """Return the two quantiles that leave equal tails of a standard gamma."""

    def quantiles(shape: Floats) -> Floats:
        return _quantile("gamma_ppf", alpha / 2, shape), _quantile("gamma_isf", alpha / 2, shape)

    return once_each(quantiles, shape)


def of_rate(value: Floats, n: Floats, terms: Floats, alpha: float) -> tuple[Floats, Floats]:
    """For an estimate that is the truth times n / G, with G gamma of the shape `terms`."""
    low, high = gamma_ends(terms, alpha)
    return value * (low / n), value * (high / n)


def of_scale(
    value: Floats, n: Floats, terms: Floats, alpha: float, power: Floats = 1.0
) -> tuple[Floats, Floats]:
    """For an estimate that is the truth times (G / n)^power."""
    low, high = gamma_ends(terms, alpha)
    return value * (n / high) ** power, value * (n / low) ** power


def student(freedom: Floats, alpha: float) -> Floats:
    return once_each(lambda freedom: -special.stdtrit(freedom, alpha / 2), freedom)


def of_normal(
    mean: Floats, deviation: Floats, n: Floats, free: tuple[bool, bool], alpha: float
) -> list[tuple[Floats, Floats]]:
    """For the MLE of a normal's two parameters, given which are free."""
    freedom = n - free[0]
    if free[1]:
        reach = deviation * (student(freedom, alpha) / np.sqrt(freedom))
    else:
        reach = deviation * (-special.ndtri(alpha / 2) / np.sqrt(n))
    return [(mean - reach, mean + reach), of_scale(deviation, n / 2, freedom / 2, alpha, 0.5)]


def as_count(total: Floats) -> Floats:
    """Undo the rounding in a total that comes from a mean. Weights can make one a fraction."""
    whole = np.rint(total)
    return np.where(abs(total - whole) < 1e-13 * whole, whole, total)


def of_chance(
    successes: Floats, failures: Floats, alpha: float, *, ends_on_success: bool = False
) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval, for a fixed number of trials or else of successes."""

    def ends(successes: Floats, failures: Floats) -> Floats:
        low = _quantile("beta_ppf", alpha / 2, successes, failures + 1)
        high = _quantile("beta_isf", alpha / 2, successes + (not ends_on_success), failures)
        return np.where(successes == 0, 0.0, low), np.where(failures == 0, 1.0, high)

    low, high = once_each(ends, as_count(successes), as_count(failures))
    return low, high
