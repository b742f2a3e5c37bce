"""Derivatives of a function that has no formula for them."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from ..core.functions import Array


@cache
def _stencil(size: int, mixed: bool) -> Array:
    axes = np.eye(size)
    pairs = [axes[i] + axes[j] for i, j in combinations(range(size), 2)] if mixed else []
    half = np.array([*axes, *pairs])
    return np.concatenate([np.zeros((1, size)), half, -half]).T


def differences(
    function: Callable[[Array], Array],
    points: Array,
    places: Sequence[int],
    steps: Array,
    box: tuple[Array, Array],
    *,
    mixed: bool = True,
) -> tuple[Array, Array]:
    """Return the gradient (k, points) and Hessian (k, k, points), in units of the `steps`.

    `function` takes (parameters, probes, points). It is called once, and only within the `box`,
    which has a column of lower and one of upper bounds. Without `mixed` the Hessian is diagonal.
    """
    size, (low, high), own = len(places), box, points[places]
    moves = np.minimum(np.maximum(steps, 4 * np.spacing(abs(own))), high / 2 - low / 2)
    moves = (own + moves) - own
    middle = np.clip(own, low + moves, high - moves)
    stencil = _stencil(size, mixed)
    probes = np.repeat(points[:, None], stencil.shape[1], axis=1)
    moved = middle[:, None] + stencil[..., None] * moves[:, None]
    probes[places] = np.clip(moved, low[:, None], high[:, None])
    values = function(probes)
    up, down = np.split(values[1:] - values[0], 2)
    bends, hessian = up + down, np.zeros((size, size, points.shape[1]))
    hessian[range(size), range(size)] = bends[:size]
    for bend, (i, j) in zip(bends[size:], combinations(range(size), 2), strict=False):
        hessian[i, j] = hessian[j, i] = (bend - bends[i] - bends[j]) / 2
    gradient, shift, ratio = (up - down)[:size] / 2, (own - middle) / moves, steps / moves
    gradient += np.where(abs(shift) > 0, hessian * shift, 0.0).sum(axis=1)
    return gradient * ratio, hessian * ratio * ratio[:, None]
