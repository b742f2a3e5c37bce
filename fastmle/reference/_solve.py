"""Iteration over a whole batch at once, for the estimators that have no closed form."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from fastmle.reference._sample import Values

State: TypeAlias = tuple[Values, ...]

# Newton's error after a step is about the square of that step.
_LAST_STEP = 1e-8


def iterate(
    step: Callable[..., tuple[State, Values]],
    state: State,
    data: Sequence[Values],
    limit: int = 100,
) -> State:
    """Repeat ``state, relative_change = step(*state, *data)`` until every sample has settled.

    Every array leads with the shape of the batch. A sample whose state is NaN counts as settled.
    One that rounding keeps moving stops after `limit` steps, as close as its equation allows.
    """
    for taken in range(1, limit + 1):
        state, change = step(*state, *data)
        moving = change > _LAST_STEP
        count = np.count_nonzero(moving)
        if count == 0:
            break
        if 2 * count <= moving.size:
            rest = iterate(
                step,
                tuple(part[moving] for part in state),
                [part[moving] for part in data],
                limit - taken,
            )
            for part, finished in zip(state, rest, strict=True):
                part[moving] = finished
            break
    return state


def positive_root(
    equation: Callable[..., tuple[Values, Values]], start: Values, *data: Values
) -> Values:
    """The root t > 0 of ``value, slope = equation(t, *data)``, whose value is positive below it.

    Newton's method, with a bisection wherever it would leave the bracket found so far.
    """

    def step(t: Values, low: Values, high: Values, *data: Values) -> tuple[State, Values]:
        value, slope = equation(t, *data)
        low, high = np.where(value > 0, t, low), np.where(value > 0, high, t)
        newton = t - value / slope
        floor, ceiling = np.maximum(low, t / 16), np.minimum(high, t * 16)
        inside = (floor <= newton) & (newton <= ceiling)
        moved = np.where(inside, newton, np.sqrt(floor) * np.sqrt(ceiling))
        return (moved, low, high), abs(moved / t - 1)

    return iterate(step, (start, 0.0, np.inf), data)[0]


def trigamma(x: Values) -> Values:
    """To six digits, enough for a Newton slope, at a fraction of the cost of SciPy's."""
    r = 1 / (x + 3)
    r2 = r * r
    series = r + r2 * (0.5 + r * (1 / 6 - r2 * (1 / 30 - r2 / 42)))
    return 1 / (x * x) + 1 / (x + 1) ** 2 + 1 / (x + 2) ** 2 + series
