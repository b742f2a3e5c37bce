"""The chain rule: derivatives of a family from those of its standard distribution."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.derivatives import Derivatives, Flux, Gradient, Hessian, Jet, Slopes, Standard
from ..core.functions import Array, Formula


class Change(NamedTuple):
    """How the variable z depends on the parameters of a change of variable, in their `units`."""

    units: Callable[..., Sequence[Floats]]
    moves: Callable[..., Jet]
    """(z, *own): the derivatives of z, with every entry of the gradient."""
    log_slope: Jet
    """The derivatives of ln(dz / dx), which are constants."""


LOCATION_SCALE = Change(
    lambda loc, scale: (scale, scale),
    lambda z, loc, scale: Jet({0: -1.0, 1: -z}, {(1, 0): 1.0, (1, 1): 2 * z}),
    Jet({1: -1.0}, {(1, 1): 1.0}),
)
SCALE = Change(
    lambda scale: (scale,),
    lambda z, scale: Jet({0: -z}, {(0, 0): 2 * z}),
    Jet({0: -1.0}, {(0, 0): 1.0}),
)
POWER = Change(
    lambda shape, scale: (shape, scale),
    lambda z, shape, scale: Jet({0: z, 1: -shape}, {(1, 0): -shape, (1, 1): shape}),
    Jet({0: 1.0}, {(0, 0): -1.0}),
)


def _through(moves: Jet, first: Floats, slopes: Slopes, shapes: int) -> tuple[Gradient, Hessian]:
    """Return the jet of a function whose derivatives in z are `first`, then those in `slopes`."""
    gradient, hessian = {}, {}
    for i, move in moves.gradient.items():
        gradient[i + shapes] = first * move
        if shapes:
            hessian[i + shapes, 0] = slopes.shape_z * move
        bend = slopes.z_z * move
        for j in range(i + 1):
            hessian[i + shapes, j + shapes] = bend * moves.gradient[j]
    for (i, j), second in moves.hessian.items():
        hessian[i + shapes, j + shapes] = hessian[i + shapes, j + shapes] + first * second
    return gradient, hessian


def chained(standard: Standard, logpdf: Formula, forward: Formula, change: Change) -> Derivatives:
    """Return the derivatives of the family in which `forward(x, *own)` is standard."""
    shapes = int(standard.shape_unit is not None)

    def units(*p: Array) -> Sequence[Floats]:
        shape = [standard.shape_unit(p[0])] if standard.shape_unit else []
        return [*shape, *change.units(*p[shapes:])]

    def density(x: Array, *p: Array) -> Jet:
        z = forward(x, *p[shapes:])
        slopes = standard.slopes(z, *p[:shapes])
        gradient, hessian = _through(change.moves(z, *p[shapes:]), slopes.z, slopes, shapes)
        for i, term in change.log_slope.gradient.items():
            gradient[i + shapes] = gradient[i + shapes] + term
        for (i, j), term in change.log_slope.hessian.items():
            hessian[i + shapes, j + shapes] = hessian[i + shapes, j + shapes] + term
        if shapes:
            gradient[0], hessian[0, 0] = slopes.shape, slopes.shape_shape
        return Jet(gradient, hessian)

    def tail(upper: bool, log_tail: Array, x: Array, *p: Array) -> Flux:
        z = forward(x, *p[shapes:])
        slopes = standard.slopes(z, *p[:shapes])
        # The cdf's derivatives are the density's own, one order down.
        lowered = Slopes(1.0, slopes.z, shape_z=slopes.shape)
        gradient, hessian = _through(change.moves(z, *p[shapes:]), 1.0, lowered, shapes)
        if standard.shape_flux:
            gradient[0], hessian[0, 0] = standard.shape_flux(z, p[0])
        factor = standard.hazard(upper, z) if standard.hazard else None
        if factor is None:
            factor = np.exp(logpdf(z, *p[:shapes]) - log_tail)
        return Flux(factor, gradient, hessian)

    differenced = {0: lambda *p: 1.0} if shapes and not standard.shape_flux else {}
    return Derivatives(units, density, tail, differenced)
