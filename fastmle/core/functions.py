"""Distribution functions: what a family defines, and the edges that are the same for all."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, real_array, unwrap
from .blocks import apply_in_blocks
from .derivatives import Derivatives, Standard
from .domain import REAL, Domain, show
from .memory import require_memory
from .search import first_true
from .threads import check_workers

Array: TypeAlias = NDArray[np.float64]
Formula: TypeAlias = Callable[..., Array]

TINY = 1e-280
"""A probability below this may have lost digits to underflow."""


class Functions(NamedTuple):
    """A family's formulas. Each takes x or q, then the parameters, as flat arrays.

    A parameter has the length of x, or one value for all.
    A formula meets no NaN, nothing outside the support, no q of 0 or 1 and none of the `limits`.
    Floating-point warnings are off.
    """

    logpdf: Formula
    cdf: Formula
    sf: Formula
    far_logcdf: Formula | None = None
    """ln cdf, used only where `cdf` is below `TINY`."""
    far_logsf: Formula | None = None
    ppf: Formula | None = None
    solved_ppf: Formula | None = None
    """In place of `ppf`, a numerical solution. Where that is NaN, the quantile is searched for."""
    derivatives: Derivatives | None = None
    standard: Standard | None = None
    """In place of `derivatives`, for a distribution that families are made from."""
    ends: Callable[..., tuple[Floats, Floats]] | None = None
    """The ends of the support from the parameters, if it depends on them."""
    limits: "Callable[..., Iterable[Limit]] | None" = None
    """From the parameters and the keyword `limit` (`Fit.limit`): where another law takes over."""
    periodic: bool = False
    """Whether the formulas take any real x, and `ends` bound the quantiles only."""


class Limit(NamedTuple):
    """Where a family has become another, with the parameters of that one."""

    where: NDArray[np.bool_]
    functions: Functions
    params: Sequence[Floats]


def _zeros(x: Array, _: Array) -> Array:
    return np.zeros_like(x)


_POINT = Functions(_zeros, _zeros, _zeros, ppf=lambda q, at: at, ends=lambda at: (at, at))


def point(where: NDArray[np.bool_], at: Floats) -> list[Limit]:
    """Return the limit that has all its probability at one value."""
    return [Limit(where, _POINT, [at])]


def fill(out: Array, where: NDArray[np.bool_], formula: Formula, *arguments: Array) -> Array:
    """Set `out` to a formula of flat arrays, evaluating it only `where` it is wanted."""
    if (wanted := np.count_nonzero(where)) == where.size:
        out[...] = formula(*arguments)
    elif wanted:
        out[where] = formula(*[each[where] if each.size > 1 else each for each in arguments])
    return out


def _everywhere(where: NDArray[np.bool_]) -> bool:
    return bool(np.count_nonzero(where) == where.size)  # quicker than `all` on a few values


def _fresh(formula: Formula, x: Array, params: Sequence[Array]) -> Array:
    """Return a formula in an array of its own, though it may give back one of its arguments."""
    out = np.empty(x.shape)
    out[...] = formula(x, *params)
    return out


class Law(NamedTuple):
    """The formulas of one family, completed over all real numbers."""

    functions: Functions
    support: Domain

    def _ends(self, params: Sequence[Array]) -> tuple[Floats, Floats]:
        ends = self.functions.ends
        return ends(*params) if ends else (self.support.low, self.support.high)

    def _reach(self, params: Sequence[Array]) -> tuple[Floats, Floats]:
        return (-np.inf, np.inf) if self.functions.periodic else self._ends(params)

    def logpdf(self, x: Array, *params: Array) -> Array:
        low, high = self._reach(params)
        if self.functions is _POINT:
            return np.where(x == low, 0.0 if self.support.whole else np.inf, -np.inf)
        inside = self.support.contains(x)
        if self.functions.ends:
            inside &= (x >= low) & (x <= high)
        if _everywhere(inside):
            return _fresh(self.functions.logpdf, x, params)
        return fill(np.full_like(x, -np.inf), inside, self.functions.logpdf, x, *params)

    def _between(self, x: Array, params: Sequence[Array]) -> tuple[Array, Any, Floats]:
        """Return x as the formulas take it, where neither tail is empty, and the upper end."""
        low, high = self._reach(params)
        if self.support.whole:
            x = np.floor(x)
        return x, (x >= low if self.support.whole else x > low) & (x < high), high

    def _tail(self, upper: bool, x: Array, *params: Array) -> Array:
        x, between, high = self._between(x, params)
        formula = self.functions.sf if upper else self.functions.cdf
        if _everywhere(between):
            return _fresh(formula, x, params)
        return fill(((x >= high) != upper).astype(np.float64), between, formula, x, *params)

    def _log_tail(self, upper: bool, x: Array, *params: Array) -> Array:
        tail = self._tail(upper, x, *params)
        out = np.log(tail)
        fill(out, tail > 0.75, lambda *both: np.log1p(-self._tail(not upper, *both)), x, *params)
        if far := self.functions.far_logsf if upper else self.functions.far_logcdf:
            x, between, _ = self._between(x, params)
            fill(out, between & (tail < TINY), far, x, *params)
        return out + 0.0  # never -0.0

    def cdf(self, x: Array, *params: Array) -> Array:
        return self._tail(False, x, *params)

    def sf(self, x: Array, *params: Array) -> Array:
        return self._tail(True, x, *params)

    def logcdf(self, x: Array, *params: Array) -> Array:
        return self._log_tail(False, x, *params)

    def logsf(self, x: Array, *params: Array) -> Array:
        return self._log_tail(True, x, *params)

    def ppf(self, q: Array, *params: Array) -> Array:
        formula = self.functions.ppf or self._solve
        if _everywhere(inside := (q > 0) & (q < 1)):
            return _fresh(formula, q, params)
        out = np.asarray(np.where(q == 0, *self._ends(params)), np.float64)
        return fill(out, inside, formula, q, *params)

    def _solve(self, q: Array, *params: Array) -> Array:
        solved = self.functions.solved_ppf
        out = solved(q, *params) if solved else np.full_like(q, np.nan)
        return fill(out, np.isnan(out), self._search, q, *params)

    def _attains(self, x: Array, q: Array, *params: Array) -> NDArray[np.bool_]:
        # Counts go by the cdf alone, so that ppf(cdf(x)) is x.
        upper = (q > 0.5) & (not self.support.whole)
        tail = fill(np.empty_like(x), upper, self.sf, x, *params)
        fill(tail, ~upper, self.cdf, x, *params)
        return np.where(upper, tail <= 1 - q, tail >= q)

    def _search(self, q: Array, *params: Array) -> Array:
        low, high, guess, *arguments = np.broadcast_arrays(*self._ends(params), np.nan, q, *params)
        return first_true(self._attains, arguments, low, high, guess, self.support.whole)

    def evaluate(self, name: str, x: Array, limit: Array, *params: Array) -> Array:
        gaps = [gap for gap in map(np.isnan, (x, *params)) if np.count_nonzero(gap)]
        limits = self.functions.limits
        reached = limits(*params, limit=limit) if limits else ()
        reached = [each for each in reached if np.count_nonzero(each.where)]
        formula: Formula = getattr(self, name)
        if not reached and not gaps:
            return formula(x, *params)
        out, left = np.full_like(x, np.nan), np.ones(x.shape, bool)
        for gap in gaps:
            left &= ~gap
        for where, functions, others in reached:
            law = Law(functions, self.support if self.support.whole else REAL)
            arguments = np.broadcast_arrays(x, limit, *others)
            fill(out, left & where, lambda *own, law=law: law.evaluate(name, *own), *arguments)
            left &= ~where
        return fill(out, left, formula, x, *params)


def evaluate(
    functions: Functions,
    support: Domain,
    name: str,
    x: object,
    params: Sequence[Floats],
    limit: Floats = None,
    workers: int | None = 1,
) -> Floats:
    """Return the function `name`, broadcast over x and the parameters; NaN where any is NaN."""
    check_workers(workers)
    label = "q" if name == "ppf" else "x"
    values, mask = real_array(x, label)
    inputs = [values, *map(np.asarray, (np.nan if limit is None else limit, *params))]
    try:
        out = np.empty(np.broadcast(*inputs).shape)
    except ValueError:
        raise ValueError(
            f"{label} of shape {values.shape} does not broadcast against parameters of shapes "
            + ", ".join(str(np.asarray(param).shape) for param in params)
        ) from None
    require_memory(out.nbytes, "the result")
    law = Law(functions, support)

    def formula(x: Array, *rest: Array) -> Array:
        if mask is not None:
            x, rest = np.where(rest[-1], np.nan, x), rest[:-1]
        if name == "ppf" and np.count_nonzero(outside := (x < 0) | (x > 1)):
            raise ValueError(f"q must be in [0, 1], not {show(x[outside][0])}")
        return law.evaluate(name, x, *rest)

    apply_in_blocks(formula, inputs if mask is None else [*inputs, mask], out, workers)
    return unwrap(out)
