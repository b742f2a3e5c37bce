"""Derivatives in the probability of success, which several counts share."""

from ..core.arrays import Floats
from ..core.derivatives import Flux, Jet
from ..core.functions import Array


def unit(p: Array) -> Array:
    return p * (1 - p)


def outcomes(place: int, successes: Floats, failures: Floats, p: Array) -> Jet:
    """Return the derivatives of successes ln p + failures ln(1 - p)."""
    q = 1 - p
    return Jet(
        {place: successes * q - failures * p},
        {(place, place): -successes * q * q - failures * p * p},
    )


def flux(place: int, factor: Array, successes: Floats, failures: Floats, p: Array) -> Flux:
    """Return the flux of a cdf whose slope is a multiple of p^successes (1 - p)^failures."""
    slope = outcomes(place, successes, failures, p).gradient[place]
    return Flux(factor, {place: 1.0}, {(place, place): slope})
