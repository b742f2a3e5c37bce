"""Distribution functions: what a family defines, and the edges that are the same for all."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, real_array, unwrap
from .derivatives import Derivatives, Standard
from .domain import REAL, Domain, show
from .search import first_true

Array: TypeAlias = NDArray[np.float64]
Formula: TypeAlias = Callable[..., Array]

TINY = 1e-280
"""A probability below this may have lost digits to underflow."""

# Values in a block, so that a formula's temporary arrays stay in cache.
_BLOCK = 1 << 14


class Functions(NamedTuple):
    """A family's formulas. Each takes x or q, then the parameters, as flat arrays of one length.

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
    """Without one, the quantile is searched for, from `guess` if there is one."""
    guess: Formula | None = None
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
    if where.all():
        out[...] = formula(*arguments)
    elif where.any():
        out[where] = formula(*[argument[where] for argument in arguments])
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
        inside = self.support.contains(x) & (x >= low) & (x <= high)
        return fill(np.full_like(x, -np.inf), inside, self.functions.logpdf, x, *params)

    def _between(self, x: Array, params: Sequence[Array]) -> tuple[Array, Any, Any]:
        """Return x as the formulas take it, where neither tail is empty, and where x is past."""
        low, high = self._reach(params)
        if self.support.whole:
            x = np.floor(x)
        return x, (x >= low if self.support.whole else x > low) & (x < high), x >= high

    def _tail(self, upper: bool, x: Array, *params: Array) -> Array:
        x, between, past = self._between(x, params)
        formula = self.functions.sf if upper else self.functions.cdf
        return fill((past != upper).astype(np.float64), between, formula, x, *params)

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
        low, high = self._ends(params)
        out = np.asarray(np.where(q == 0, low, high), np.float64)
        return fill(out, (q > 0) & (q < 1), self.functions.ppf or self._search, q, *params)

    def _attains(self, x: Array, q: Array, *params: Array) -> NDArray[np.bool_]:
        # Counts go by the cdf alone, so that ppf(cdf(x)) is x.
        upper = (q > 0.5) & (not self.support.whole)
        tail = fill(np.empty_like(x), upper, self.sf, x, *params)
        fill(tail, ~upper, self.cdf, x, *params)
        return np.where(upper, tail <= 1 - q, tail >= q)

    def _search(self, q: Array, *params: Array) -> Array:
        guess = self.functions.guess(q, *params) if self.functions.guess else np.nan
        low, high, guess, _ = np.broadcast_arrays(*self._ends(params), guess, q)
        return first_true(self._attains, (q, *params), low, high, guess, self.support.whole)

    def evaluate(self, name: str, x: Array, limit: Array, *params: Array) -> Array:
        out = np.full_like(x, np.nan)
        left = np.logical_not(np.isnan([x, *params]).any(axis=0))
        limits = self.functions.limits
        for where, functions, others in limits(*params, limit=limit) if limits else ():
            law = Law(functions, self.support if self.support.whole else REAL)
            arguments = np.broadcast_arrays(x, limit, *others)
            fill(out, left & where, lambda *own, law=law: law.evaluate(name, *own), *arguments)
            left &= ~where
        return fill(out, left, getattr(self, name), x, *params)


def evaluate(
    functions: Functions,
    support: Domain,
    name: str,
    x: object,
    params: Sequence[Floats],
    limit: Floats = None,
) -> Floats:
    """Return the function `name`, broadcast over x and the parameters; NaN where any is NaN."""
    label = "q" if name == "ppf" else "x"
    values, mask = real_array(x, label)
    if mask is not None:
        values = np.where(mask, np.nan, values)
    if name == "ppf" and (outside := (values < 0) | (values > 1)).any():
        raise ValueError(f"q must be in [0, 1], not {show(values[outside][0])}")
    inputs = [values, np.nan if limit is None else limit, *params]
    try:
        out = np.empty(np.broadcast(*inputs).shape)
    except ValueError:
        raise ValueError(
            f"{label} of shape {values.shape} does not broadcast against parameters of shapes "
            + ", ".join(str(np.asarray(param).shape) for param in params)
        ) from None
    law = Law(functions, support)
    modes: Any = [["readonly"]] * len(inputs) + [["writeonly"]]
    blocks = np.nditer(
        [*inputs, out],
        ["external_loop", "buffered", "zerosize_ok"],
        modes,
        op_dtypes=[np.float64] * (len(inputs) + 1),
        casting="same_kind",
        buffersize=_BLOCK,
    )
    with blocks, np.errstate(all="ignore"):
        for *block, result in blocks:
            result[...] = law.evaluate(name, *block)
    return unwrap(out)
