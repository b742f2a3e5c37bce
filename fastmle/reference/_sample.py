"""A batch of samples along the last axis, with their weighted statistics and support checks."""

import math
from collections.abc import Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Axis: TypeAlias = int | tuple[int, ...] | None
Values: TypeAlias = Any  # an array or, for one sample, a NumPy scalar
Known: TypeAlias = Mapping[str, Values]
Estimates: TypeAlias = tuple[Values, ...]


def require(holds: Values, what: str) -> None:
    """Raise unless `holds` is true throughout."""
    if not holds.all():
        raise ValueError(f"the data must be {what}")


def _to_last(array: NDArray[Any], axis: Axis) -> NDArray[Any]:
    if axis == -1:
        return array
    if axis is None:
        return array.reshape(-1)
    axes = axis if isinstance(axis, tuple) else (axis,)
    kept = array.ndim - len(axes)
    moved = np.moveaxis(array, axes, range(kept, array.ndim))
    return moved.reshape(*moved.shape[:kept], math.prod(moved.shape[kept:]))


def _lies_in_rows(x: NDArray[Any]) -> bool:
    """Say whether `x` is a batch of rows, along which `ufunc.reduce` is not NumPy's fastest."""
    return x.ndim > 1 and x.strides[-1] == min(x.strides)


def _reduce(ufunc: np.ufunc, x: NDArray[Any]) -> Values:
    n = x.shape[-1]
    if _lies_in_rows(x) and n <= 7:
        return reduce(ufunc, np.moveaxis(x, -1, 0))
    if _lies_in_rows(x) and x.flags.c_contiguous:
        return ufunc.reduceat(x.ravel(), np.arange(0, x.size, n)).reshape(x.shape[:-1])
    return ufunc.reduce(x, -1)


class Sample:
    """`x` keeps its dtype, and every statistic of it is float64. `n` is the total weight."""

    def __init__(self, x: NDArray[Any], weights: NDArray[Any] | None, n: Values, axis: Axis):
        self.x, self.weights, self.n, self._axis = x, weights, n, axis
        self.shape = (x if weights is None else weights).shape[:-1]

    @classmethod
    def along(cls, data: ArrayLike, axis: Axis, weights: ArrayLike | None = None) -> "Sample":
        x = np.asarray(data)
        if x.dtype.kind not in "biuf":
            raise TypeError(f"the data must be real numbers, not {x.dtype}")
        if weights is None:
            x = _to_last(x, axis)
            if x.shape[-1] == 0:
                raise ValueError("a sample is empty")
            return cls(x, None, x.shape[-1], axis)

        wide, w = np.broadcast_arrays(x, np.asarray(weights, np.float64))
        # One sample under many sets of weights stays one sample: its logs are taken once.
        if axis != -1 or x.shape[-1:] != w.shape[-1:]:
            x, w = _to_last(wide, axis), _to_last(w, axis)
        n, lightest = w.sum(-1), w.min()
        if not (lightest >= 0 and np.isfinite(n).all() and (n > 0).all()):
            raise ValueError("weights must be finite, non-negative and not all zero")
        if lightest == 0:
            # A value left out may be anything: stand one that counts in its place.
            heaviest = w.argmax(-1, keepdims=True)
            x = np.where(w > 0, x, np.take_along_axis(np.broadcast_to(x, w.shape), heaviest, -1))
        return cls(x, w, n, axis)

    def of(self, values: NDArray[Any]) -> "Sample":
        """Other values under the same weights."""
        return Sample(values, self.weights, self.n, self._axis)

    def beside(self, values: NDArray[Any]) -> "Sample":
        """The same, for values laid out as the caller's `x` was."""
        return self.of(_to_last(values, self._axis))

    def one_each(self, value: Values) -> Values:
        """`value` in the shape of a result, unless it has an entry for each value of x."""
        if np.ndim(value) > len(self.shape):
            return value
        if not self.shape:
            return np.float64(value)
        return value if np.shape(value) == self.shape else np.full(self.shape, value, np.float64)

    def sum(self) -> Values:
        if self.weights is None and _lies_in_rows(self.x):
            return np.einsum("...i->...", self.x, dtype=np.float64, casting="same_kind")
        if self.weights is None:
            return self.x.sum(-1, np.float64)
        return np.einsum("...i,...i", self.x, self.weights, dtype=np.float64, casting="same_kind")

    def mean(self) -> Values:
        mean = self.sum() / self.n
        # An infinity or a NaN shows in the mean, which saves a pass to look for them.
        require(np.isfinite(mean), "finite")
        return mean

    def sum_of_squares(self, about: Values = None) -> Values:
        if about is None:
            gaps = self.x.astype(np.float64, copy=False)
        else:
            gaps = np.subtract(self.x, about[..., None], dtype=np.float64)
        if self.weights is None:
            return np.einsum("...i,...i", gaps, gaps)
        return np.einsum("...i,...i,...i", gaps, gaps, self.weights)

    def moments(self) -> tuple[Values, Values]:
        """The mean, and the variance with divisor n."""
        mean = self.mean()
        variance = self.sum_of_squares(mean) / self.n
        return mean, self.zero_if_constant(variance, noise=1e-20 * mean * mean)

    def zero_if_constant(self, spread: Values, noise: Values) -> Values:
        """Rounding gives constant data a spread; those within `noise` of zero are looked into."""
        suspect = spread <= noise
        if not suspect.any():
            return spread
        rows = np.broadcast_to(self.x, (*self.shape, self.x.shape[-1]))[suspect]
        spread = np.array(spread)
        spread[suspect] = np.where(rows.min(-1) == rows.max(-1), 0.0, spread[suspect])
        return spread[()]

    def bessel(self) -> Values:
        """The factor n / (n - 1), or NaN for too few values."""
        return np.where(self.n > 1, np.divide(self.n, self.n - 1), np.nan)

    def log(self) -> "Sample":
        return self.of(np.log(self.x, dtype=np.float64))

    def mean_log(self) -> Values:
        mean_log = self.log().sum() / self.n
        require(np.isfinite(mean_log), "positive and finite")
        return mean_log

    def min(self) -> Values:
        return _reduce(np.minimum, self.x).astype(np.float64, copy=False)

    def max(self) -> Values:
        return _reduce(np.maximum, self.x).astype(np.float64, copy=False)

    def require_counts(self, start: int = 0) -> None:
        kind = self.x.dtype.kind
        if kind == "f":
            require(self.x == np.floor(self.x), "whole numbers")
        if kind in "if" or start > 0:
            require(self.x.min() >= start, f"at least {start}")

    def require_binary(self) -> None:
        if self.x.dtype.kind == "f":
            require((self.x == 0) | (self.x == 1), "0 or 1")
        elif self.x.dtype.kind != "b":
            require((self.x.min() >= 0) & (self.x.max() <= 1), "0 or 1")
