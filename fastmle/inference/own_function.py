"""A log-likelihood that the user wrote, with its parameter set and its derivatives."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.functions import Array
from .differences import differences
from .landscape import Coordinate

# A difference quotient steps so far that the function bends by about this much.
_BEND = 1e-4


def magnitude(value: float) -> float:
    """Return the unit for changes in a log-likelihood: 1, unless rounding would hide those."""
    return max(1, 1e-6 * abs(value))


class OwnFunction:
    """Evaluates one point at a time, and only within the parameter set."""

    def __init__(
        self, loglik: Callable[..., Any], names: Sequence[str], ranges: Sequence[Coordinate]
    ) -> None:
        self._loglik, self.names, self.ranges = loglik, names, ranges
        self.low = np.array([each.domain.least for each in ranges])
        self.high = np.array([each.domain.greatest for each in ranges])
        self._whole = [place for place, each in enumerate(ranges) if each.domain.whole]

    def __call__(self, point: Array) -> float:
        if not np.isfinite(point).all():
            return np.nan
        arguments: list[object] = list(point)
        for place in self._whole:
            arguments[place] = int(point[place])
        try:
            value = self._loglik(**dict(zip(self.names, arguments, strict=True)))
        except ArithmeticError:
            return -np.inf
        except ValueError:
            # Such as math.log(0), on the edge of a closed interval.
            if ((point == self.low) | (point == self.high)).any():
                return -np.inf
            raise
        if np.size(value) != 1 or np.asarray(value).dtype.kind not in "biuf":
            said = f"an array of shape {np.shape(value)}" if np.ndim(value) else repr(value)
            raise TypeError(
                f"loglik must return one real number, the sum over the data, not {said}"
            )
        number = float(np.asarray(value).item())
        return number if number == number else -np.inf

    def at(self, points: Array) -> Array:
        """Return the values at (parameters, ...)."""
        flat = points.reshape(len(points), -1).T
        return np.array([self(point) for point in flat], np.float64).reshape(points.shape[1:])

    def derivatives(self, point: Array, places: list[int], steps: Array) -> tuple[Array, Array]:
        """Return the gradient and the Hessian, each times the `steps`."""
        box = self.low[places, None], self.high[places, None]
        gradient, hessian = differences(self.at, point[:, None], places, steps[:, None], box)
        return gradient[:, 0], hessian[..., 0]

    def refined(self, point: Array, places: list[int], units: Array) -> tuple[Array, Array, bool]:
        """Return the gradient and the Hessian in `units`, and whether the function is smooth there.

        They are extrapolated from two step sizes, which agree where it is.
        """
        step = np.sqrt(_BEND)
        (g1, h1), (g2, h2) = (self.derivatives(point, places, k * step * units) for k in (1, 0.5))
        g1, h1, g2, h2 = g1 / step, h1 / step**2, 2 * g2 / step, 4 * h2 / step**2
        smooth = bool(abs(h1 - h2).max() <= 0.02 * abs(h2).max())
        return (4 * g2 - g1) / 3, (4 * h2 - h1) / 3, smooth

    def units(self, point: Array, places: list[int]) -> Array:
        """Return for each parameter about one standard error, were the others known."""
        value = self(point)
        return np.array([self._unit(point, value, place) for place in places])

    def _unit(self, point: Array, value: float, place: int) -> float:
        """Bisect for the step over which the function bends by `_BEND`."""
        at, probe = point[place], point.copy()
        low, high, size = self.low[place], self.high[place], abs(at) or 1.0
        step, short, long = 1e-3 * size, 0.0, np.inf
        least, most = 4 * np.spacing(abs(at)), min(high / 4 - low / 4, 1e3 * max(size, 1))
        for _ in range(40):
            step = min(max(step, least), most)
            first = 0 if at - step <= low else -2 if at + step >= high else -1
            values = []
            for count in range(first, first + 3):
                probe[place] = at + count * step
                values.append(self(probe) if count else value)
            rises = np.diff(values) / magnitude(value)
            # A steep slope sets the scale too, and beside a wall only one side has any.
            sound = abs(rises[np.isfinite(rises)])
            if len(sound) == 1 and step < 1e-9 * size:
                return float(min(step / (sound[0] or 1e-9), size))
            bend = np.inf if len(sound) < 2 else max(abs(rises[1] - rises[0]), sound[0] ** 2 / 1e2)
            if _BEND / 4 < bend < _BEND * 4 or step == (least if bend > _BEND else most):
                break
            short, long = (short, step) if bend > _BEND else (step, long)
            step *= np.clip(np.sqrt(np.divide(_BEND, bend)), 1e-2, 1e3)
            if not short < step < long:
                step = np.sqrt(short) * np.sqrt(long)
            if long < 1.5 * short:
                step = short
                break
        return float(step / np.sqrt(_BEND))
