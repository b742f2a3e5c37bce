"""Damped Newton ascent over a batch, for estimators that read the data again at every step."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from fastmle.reference._sample import Sample, Values
from fastmle.reference._solve import State, iterate

Derivatives: TypeAlias = Callable[..., tuple[Values, Sequence[Values], Sequence[Sequence[Values]]]]
"""From the unknowns as columns, and the data: the value, the gradient and minus the Hessian.

A value of inf ends a climb that is heading for an unbounded corner.
"""


def as_rows(sample: Sample) -> tuple[Values, Values]:
    """The values as a float64 matrix, and each one's share of its row; one column if all equal."""
    n = sample.x.shape[-1]
    x = np.broadcast_to(sample.x.astype(np.float64, copy=False), (*sample.shape, n)).reshape(-1, n)
    if sample.weights is None:
        return x, np.full((len(x), 1), 1 / n)
    return x, (sample.weights / sample.n[..., None]).reshape(-1, n)


def per_row(sample: Sample, value: Values) -> Values:
    return np.broadcast_to(value, sample.shape).reshape(-1)


def average(shares: Values, *factors: Values) -> Values:
    """The mean of a product along each row."""
    if shares.shape[1] > 1:
        return np.einsum(",".join(["ij"] * (len(factors) + 1)) + "->i", shares, *factors)
    return np.einsum(",".join(["ij"] * len(factors)) + "->i", *factors) * shares[:, 0]


def _uphill(gradient: Values, curvature: Values) -> tuple[Values, Values]:
    """Newton's step, with the curvature made positive where it is not, and where it was."""
    minors = [np.linalg.det(curvature[:, :k, :k]) for k in range(1, gradient.shape[1] + 1)]
    concave = np.min(minors, axis=0) > 0
    if not concave.all():
        bends, turns = np.linalg.eigh(np.nan_to_num(curvature[~concave], posinf=0, neginf=0))
        bends = abs(bends) + 1e-9 * abs(bends).max(1, keepdims=True) + 1e-100
        curvature[~concave] = turns * bends[:, None] @ turns.transpose(0, 2, 1)
    return np.linalg.solve(curvature, gradient[..., None])[..., 0], concave


def ascend(
    derivatives: Derivatives, start: Sequence[Values], free: Sequence[int], *data: Values
) -> tuple[Values, Values]:
    """Return a local maximum of each row, a column an unknown, and its value; NaN for none."""

    def step(
        point: Values, level: Values, move: Values, _: Values, *data: Values
    ) -> tuple[State, Values]:
        trial = point + move
        value, gradient, curvature = derivatives(*trial.T[..., None], *data)
        newton = np.zeros_like(point)
        newton[:, free], concave = _uphill(
            np.array([gradient[i] for i in free]).T,
            np.array([[curvature[max(i, j)][min(i, j)] for i in free] for j in free]).T,
        )
        length = (abs(newton) / (1 + abs(trial))).max(1)
        better = (value >= level - 1e-13 * (1 + abs(level))) & np.isfinite(length + value)
        newton *= np.minimum(1, 0.5 / length)[:, None]
        gain = sum(gradient[i] * newton[:, i] for i in free)
        done = better & concave & (length < 1e-6) & (gain < 1e-12)
        point = np.where(better[:, None], trial, point)
        move = np.where(better[:, None], newton, move / 3)
        going = ~done & (abs(move).max(1) > 1e-10) & (value != np.inf)
        return (point, np.where(better, value, level), move, done), going

    point = np.stack(np.broadcast_arrays(*start), axis=1, dtype=np.float64)
    state = point, np.full(len(point), -np.inf), np.zeros_like(point), np.zeros(len(point), bool)
    point, level, move, done = iterate(step, state, data, limit=150)
    return np.where(done[:, None], point + move, np.nan).T, np.where(done, level, np.nan)
