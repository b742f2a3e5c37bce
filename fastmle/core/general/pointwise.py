"""The value and the derivatives of each term of a log-likelihood."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..derivatives import Derivatives, Gradient, Hessian
from ..functions import Array, Law
from .solution import Mask
from .terms import Kind

# Of the five-point differences: their errors of truncation and of rounding are both near 1e-11.
_STEP = 4e-3
# An interval with less than this share of its tail is its width times the density in its middle.
_NARROW = 1e-5


class Each(NamedTuple):
    """One entry for each term."""

    value: Array
    gradient: Gradient
    hessian: Hessian

    def put(self, where: Mask, other: "Each") -> None:
        """Take the entries `where` from `other`, which has just those."""
        self.value[where] = other.value
        pairs: Any = zip(self[1:], other[1:], strict=True)
        for own, theirs in pairs:
            for key in own.keys() | theirs.keys():
                own.setdefault(key, np.zeros_like(self.value))[where] = theirs.get(key, 0.0)


class Formulas(NamedTuple):
    """A family's terms, with derivatives in the `wanted` parameters."""

    law: Law
    wanted: tuple[int, ...]
    limit: Array | None
    """`Fit.limit` for each term, or None if no parameter is NaN or at a limit."""

    @property
    def derivatives(self) -> Derivatives:
        assert self.law.functions.derivatives is not None
        return self.law.functions.derivatives

    def terms(self, kind: Kind, bounds: Sequence[Array], params: Sequence[Array]) -> Each:
        if kind == "between":
            return self._between(bounds[0], bounds[1], params)
        if kind == "exact":
            return self._density(bounds[0], params)
        return self._tail(kind == "above", bounds[0], params)

    def _value(self, name: str, x: Array, params: Sequence[Array]) -> Array:
        if self.limit is not None:
            return self.law.evaluate(name, x, self.limit, *params)
        value: Array = getattr(self.law, name)(x, *params)
        return value

    def _part(self, where: Mask) -> "Formulas":
        return self if self.limit is None else self._replace(limit=self.limit[where])

    def _density(self, x: Array, params: Sequence[Array]) -> Each:
        value, wanted = self._value("logpdf", x, params), self.wanted
        gradient, hessian = self.derivatives.density(x, *params) if wanted else ({}, {})
        return Each(
            value,
            {i: entry for i, entry in gradient.items() if i in wanted},
            {(i, j): entry for (i, j), entry in hessian.items() if i in wanted and j in wanted},
        )

    def _tail(self, upper: bool, x: Array, params: Sequence[Array]) -> Each:
        name = "logsf" if upper else "logcdf"
        value = self._value(name, x, params)
        if not self.wanted:
            return Each(value, {}, {})
        gradient, hessian = self._differences(name, value, x, params)
        if self.derivatives.tail:
            flux = self.derivatives.tail(upper, value, x, *params)
            factor = -flux.factor if upper else flux.factor
            gradient |= {i: factor * m for i, m in flux.gradient.items() if i in self.wanted}
            for (i, j), second in flux.hessian.items():
                if i in self.wanted and j in self.wanted:
                    hessian[i, j] = factor * second - gradient[i] * gradient[j]
        # Beyond the support a tail is everything or nothing, and the formulas do not apply.
        if (level := (value == 0) | (value == -np.inf)).any():
            gradient = {i: np.where(level, 0.0, entry) for i, entry in gradient.items()}
            hessian = {key: np.where(level, 0.0, entry) for key, entry in hessian.items()}
        return Each(value, gradient, hessian)

    def _differences(
        self, name: str, value: Array, x: Array, params: Sequence[Array]
    ) -> tuple[Gradient, Hessian]:
        """Return the derivatives of a log-tail in the parameters that have no formula for them."""
        reaches = self.derivatives.differenced
        steps = {i: _STEP * reach(*params) for i, reach in reaches.items() if i in self.wanted}

        def along(*moved: int) -> tuple[Array, Array]:
            rises = []
            for count in (-2, -1, 1, 2):
                shifted = list(params)
                for i in moved:
                    shifted[i] = params[i] * (1 + count * steps[i])
                rises.append(self._value(name, x, shifted) - value)
            first = (8 * (rises[2] - rises[1]) - (rises[3] - rises[0])) / 12
            return first, (16 * (rises[2] + rises[1]) - (rises[3] + rises[0])) / 12

        own = {i: along(i) for i in steps}
        hessian = {(i, i): own[i][1] / steps[i] ** 2 for i in steps}
        for j, i in combinations(sorted(steps), 2):
            hessian[i, j] = (along(i, j)[1] - own[i][1] - own[j][1]) / (2 * steps[i] * steps[j])
        return {i: own[i][0] / steps[i] for i in steps}, hessian

    def _between(self, first: Array, second: Array, params: Sequence[Array]) -> Each:
        out = Each(np.empty_like(first), {}, {})
        # The difference is taken in whichever tail is the smaller.
        high = self._value("logcdf", first, params) > -np.log(2)
        for upper, near, far in ((True, first, second), (False, second, first)):
            if (where := high == upper).any():
                own = [param[where] for param in params]
                out.put(where, self._part(where)._difference(upper, near[where], far[where], own))
        return out

    def _difference(self, upper: bool, near: Array, far: Array, params: Sequence[Array]) -> Each:
        """Return the tail beyond `near` less that beyond `far`."""
        whole, rest = self._tail(upper, near, params), self._tail(upper, far, params)
        drop = np.minimum(rest.value - whole.value, 0)
        share, left = -np.expm1(drop), np.exp(drop)
        odds = left / share
        log_share = np.where(left < 0.5, np.log1p(-left), np.log(share))
        value = np.where(whole.value == -np.inf, -np.inf, whole.value + log_share)

        def pull(difference: Array) -> Array:
            return np.where(odds == 0, 0.0, odds * difference)

        apart = {i: entry - rest.gradient[i] for i, entry in whole.gradient.items()}
        out = Each(
            value,
            {i: entry + pull(apart[i]) for i, entry in whole.gradient.items()},
            {
                (i, j): entry + pull(entry - rest.hessian[i, j] - apart[i] * apart[j] / share)
                for (i, j), entry in whole.hessian.items()
            },
        )
        narrow = (share < _NARROW) & (abs(far - near) < 1e-4 * np.maximum(abs(near), abs(far)))
        if not self.law.support.whole and narrow.any():
            near, far = near[narrow], far[narrow]
            middle = self._part(narrow)._density(near / 2 + far / 2, [p[narrow] for p in params])
            out.put(narrow, middle._replace(value=middle.value + np.log(abs(far - near))))
        return out
