"""A function of the parameters, with its own standard error and interval."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, float_array, freeze, unwrap
from ..model import suggest
from ..status import Status
from .errors import Errors
from .records import Estimate, check_level, entries_of

if TYPE_CHECKING:
    from ..fit import Fit

_MOMENTS = ("mean", "variance")
# Where along an interval the function is evaluated, since it need not be monotone.
_SHARES = np.linspace(0, 1, 17)[1:-1]


class Derived:
    """The estimate of a function of the parameters, made by `Fit.derive`."""

    def __init__(self, fit: "Fit[Any]", h: str | Callable[[Any], Any]) -> None:
        if not callable(h) and h not in (names := dict.fromkeys([*fit.params._fields, *_MOMENTS])):
            raise ValueError(
                f"there is no {h!r} to derive: pass a function; or {suggest(h, names)}"
            )
        self._fit, self._h = fit, h
        self.value: Floats = _finished(self._at({}))
        """The function of the estimates; NaN where there are none."""

    @cached_property
    def stderr(self) -> Floats:
        """By the delta method; NaN where the parameters have none, or the function is flat."""
        return _finished(self._deviation)

    @np.errstate(all="ignore")
    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Return (low, high), which stay within the values that the function can take.

        A function of one free parameter takes that parameter's interval with it, so it is exact
        if that is. Any other is followed along the line on which it changes fastest.
        """
        check_level(level)
        errors = self._errors
        if len(errors.free) < 2 and not errors.evidence.chosen:
            low, high = self._of_one(errors.places, self._fit.interval(level))
            return _finished(low), _finished(high)
        moves = {i: slope != 0 for i, slope in self._slopes.items()}
        count = sum(moves.values())
        ends: Any = np.full((2, *np.shape(self.value)), np.nan)
        if np.any(count > 1):
            is_bound = errors.theory.root and errors.theory.kinks
            own = self._in_box(level) if is_bound else self._along_line(level)
            ends = np.where(count > 1, own, ends)
        if np.any(count == 1):
            intervals = self._fit.interval(level)
            for i, moved in moves.items():
                if np.any(alone := moved & (count == 1)):
                    ends = np.where(alone, self._of_one([i], intervals), ends)
        ends = np.where(np.isnan(self._deviation), np.nan, ends)
        return _finished(ends[0]), _finished(ends[1])

    def __reduce__(self) -> tuple[Any, ...]:
        # What is cached holds the family's formulas, which do not pickle.
        return Derived, (self._fit, self._h)

    def __repr__(self) -> str:
        from ..report import brief

        return f"<derived value={brief(self.value)}, stderr={brief(self.stderr)}>"

    @cached_property
    def _errors(self) -> Errors:
        return Errors(self._fit)

    def _place(self, values: Floats) -> Floats:
        """Line up one number a sample with a parameter that was given for each value."""
        lineup = self._fit._lineup
        return lineup.by_sample(np.asarray(values)) if lineup.by_value else values

    @np.errstate(all="ignore")
    def _at(self, changes: Mapping[int, Floats]) -> Floats:
        """Return the function with some parameters changed."""
        fit, h = self._fit, self._h
        params = fit.params._make(
            value if name in fit._lineup.by_value else self._place(changes.get(i, value))
            for i, (name, value) in enumerate(fit.params._asdict().items())
        )
        if callable(h):
            value = h(params)
        elif h in params._fields:
            value = getattr(params, h)
        else:
            value = fit.family.moment(h, params, fit.limit)
        value = float_array(value, "what h returns")
        # A comparison would turn a NaN into a number.
        lost = reduce(np.logical_or, map(np.isnan, changes.values()), fit.status >= Status.NO_MLE)
        lost = self._place(lost)
        if np.ndim(lost) and value.ndim and value.shape[-1] != (shape := lost.shape)[-1] != 1:
            raise ValueError(f"h must give one number a sample, shape {shape}, not {value.shape}")
        return np.where(lost, np.nan, value)

    @cached_property
    def _root(self) -> dict[tuple[int, int], Floats]:
        errors = self._errors
        pairs = entries_of(errors.places)

        def entries(part: Estimate) -> list[Floats]:
            root = errors.root(part)
            return [root.entry(*pair) for pair in pairs]

        return dict(zip(pairs, errors.gather(len(pairs), entries), strict=True))

    @cached_property
    @np.errstate(all="ignore")
    def _slopes(self) -> dict[int, Floats]:
        """The change of the function for one standard error of each free parameter."""
        slopes = {}
        for i in self._errors.places:
            value, error = self._fit.params[i], self._fit.stderr[i]
            low, high = self._errors.links[i]
            reach = np.minimum(error, np.minimum(value - low, high - value))
            # Long enough to rise above the value's rounding, as far as the error leaves room.
            step = np.clip(1e-6 * abs(value), 1e-4 * reach, 0.1 * reach)
            step = np.maximum(step, np.spacing(abs(value)))
            up, down = value + step, value - step
            rise = self._at({i: up}) - self._at({i: down})
            slopes[i] = rise * self._place(error / (up - down))
        return slopes

    @cached_property
    @np.errstate(all="ignore")
    def _parts(self) -> dict[int, Floats]:
        """The function's error, as a sum of these times independent errors of size 1."""
        parts = dict.fromkeys(self._errors.places, 0.0)
        for (i, j), entry in self._root.items():
            parts[j] = parts[j] + self._slopes[i] * self._place(entry / self._fit.stderr[i])
        return parts

    @cached_property
    @np.errstate(all="ignore")
    def _deviation(self) -> Floats:
        deviation = reduce(np.hypot, self._parts.values(), 0.0 * self.value)
        # A flat function's error is of second order, which the delta method would call 0.
        return np.where((deviation == 0) & bool(self._fit.estimated), np.nan, deviation)

    def _of_one(self, places: list[int], intervals: Any) -> Any:
        if not places:
            return self.value, self.value
        (i,) = places
        low, high = intervals[i]
        inner = ({i: low + share * (high - low)} for share in _SHARES)
        return self._extent([{i: low}, {i: high}], inner)

    def _along_line(self, level: float) -> Any:
        """Within the Wald ellipsoid of the parameters, each on the line of its link."""
        errors, params = self._errors, self._fit.params
        (reach,) = errors.gather(1, lambda part: [errors.critical_value(part.n, 1 - level)])
        steps = dict.fromkeys(errors.places, 0.0)
        for (i, j), entry in self._root.items():
            along = entry / errors.links[i].unit(params[i])
            steps[i] = steps[i] + along * reach * (self._parts[j] / self._deviation)

        def points(*shares: float) -> Iterator[dict[int, Floats]]:
            for share in shares:
                yield {i: errors.links[i].moved(params[i], share * s) for i, s in steps.items()}

        return self._extent(points(-1, 1), points(*(2 * _SHARES[1::2] - 1)))

    def _in_box(self, level: float) -> Any:
        """For errors that are far from normal: intervals that all hold at once, this often."""
        places = self._errors.places
        intervals = self._fit.interval(1 - (1 - level) / len(places))
        corners = product(*[intervals[i] for i in places])
        return self._extent([dict(zip(places, each, strict=True)) for each in corners], [])

    def _extent(
        self, ends: Iterable[Mapping[int, Floats]], inner: Iterable[Mapping[int, Floats]]
    ) -> Any:
        """Return the least and the greatest value, or NaN if there is none at one of the ends."""
        values = [self.value, *map(self._at, ends)]
        low, high = reduce(np.minimum, values), reduce(np.maximum, values)
        for value in map(self._at, inner):
            low, high = np.where(value < low, value, low), np.where(value > high, value, high)
        return np.array([low, high])


def _finished(values: Floats) -> Floats:
    result = unwrap(np.asarray(values))
    freeze(result)
    return result
