"""What a family says about the derivatives of its functions in the parameters.

Every derivative is taken in `units`: it is multiplied by the unit of each parameter that it is
taken in. So none overflows, whatever the units of the data.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from .arrays import Floats

Gradient: TypeAlias = dict[int, Floats]
"""By the place of the parameter. An entry that is absent is 0."""
Hessian: TypeAlias = dict[tuple[int, int], Floats]
"""By (row, column) with column <= row."""


class Jet(NamedTuple):
    """The first and second derivatives of one function."""

    gradient: Gradient
    hessian: Hessian


class Flux(NamedTuple):
    """The derivatives of the cdf over a tail's probability, as a common `factor` times a jet."""

    factor: Floats
    gradient: Gradient
    hessian: Hessian


class Derivatives(NamedTuple):
    """A family's formulas for derivatives, which take flat arrays as those of `Functions` do."""

    units: Callable[..., Sequence[Floats]]
    """From the parameters: a positive one itself, p (1 - p) for a probability, and for any other
    a change that would matter."""
    density: Callable[..., Jet]
    """(x, *params): the derivatives of the log-density."""
    tail: Callable[..., Flux] | None = None
    """(upper, log_tail, x, *params), with nothing that is in the `differenced` alone."""
    differenced: Mapping[int, Callable[..., Floats]] = {}
    """The positive parameters in which the tails have no closed derivative. Each gives, from the
    parameters, about how far its logarithm must move to change the distribution."""


class Slopes(NamedTuple):
    """The derivatives of a standard log-density in z and in its shape, if it has one."""

    z: Floats
    z_z: Floats
    shape: Floats = None
    shape_z: Floats = None
    shape_shape: Floats = None


class Standard(NamedTuple):
    """The derivatives of a standard distribution, from which a change of variable makes others."""

    slopes: Callable[..., Slopes]
    """(z, *shapes)"""
    hazard: Callable[..., Floats] | None = None
    """(upper, z): the density over a tail, or None; for tails whose logarithms lose its digits."""
    shape_unit: Callable[[Floats], Floats] | None = None
    shape_flux: Callable[..., tuple[Floats, Floats]] | None = None
    """(z, shape): the two derivatives of the cdf in the shape, over the density."""
