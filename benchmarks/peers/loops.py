"""The drivers of the hand-written Numba peers: one pass, in the order of memory, on all threads.

A peer is a `Pass`, which folds each sample into two numbers, and a solver, which turns those into
estimates while they are still in cache. They have `fastmath` and check nothing.
"""

from collections.abc import Callable
from functools import partial, reduce
from inspect import getmodule, getsource
from math import ceil
from typing import Any
from zlib import crc32

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, register_jitable

from .threads import THREADS, in_parallel

_OPTIONS = {"fastmath": True, "error_model": "numpy"}
_BLOCK = 1 << 15  # samples whose sums stay in L2 until they are solved
_STRIP = 1 << 10  # samples whose sums stay in L1 while columns pass

helper = register_jitable(**_OPTIONS)


def _binary_intrinsic(name: str) -> Callable[[float, float], float]:
    def generate(context, builder, signature, arguments):
        double = ir.DoubleType()
        kind = ir.FunctionType(double, [double, double])
        return builder.call(builder.module.declare_intrinsic(name, [double], kind), arguments)

    return intrinsic(lambda context, a, b: (numba.float64(numba.float64, numba.float64), generate))


# Loops over Numba's own min and max, or over a comparison, are not vectorized.
smaller, larger = _binary_intrinsic("llvm.minnum"), _binary_intrinsic("llvm.maxnum")


def _compile(loop: Callable[..., None], inner: Callable[..., Any]) -> Callable[..., None]:
    # Numba's cache goes by name, and would not notice a change to the file of `inner`.
    version = crc32(getsource(getmodule(inner)).encode())
    loop.__qualname__ = f"{loop.__name__}_{inner.__name__}_{version}"
    return numba.njit(loop, cache=True, nogil=True, **_OPTIONS)


class Pass:
    """Folds a sample by `a, b = step(a, b, value, first)`, with `first` its first value.

    `start` holds the first a and b, and `merge` the ufuncs that join those of two parts. With only
    one ufunc, b is not stored, and neither is the solver's second number.
    """

    def __init__(
        self,
        step: Callable[..., tuple[Any, Any]],
        start: tuple[float, ...] = (0.0, 0.0),
        merge: tuple[np.ufunc, ...] = (np.add, np.add),
        keeps_integers: bool = False,
    ) -> None:
        step, pair = helper(step), len(merge) == 2
        index = np.uint64  # spares the test for a negative index, which stops vectorization

        def by_rows(x, low, high, left, right, start, sums):
            for i in range(index(low), index(high)):
                a, b = start
                first = x[i, 0]
                for j in range(index(left), index(right)):
                    a, b = step(a, b, x[i, j], first)
                sums[0, i] = a
                if pair:
                    sums[1, i] = b

        def by_columns(x, low, high, left, right, start, sums):
            a, b = np.full(_STRIP, start[0]), np.full(_STRIP, start[1])
            for top in range(low, high, _STRIP):
                bottom = min(top + _STRIP, high)
                first = x.T[0, top:bottom]
                a[:], b[:] = start
                for j in range(left, right):
                    column = x.T[j, top:bottom]
                    for i in range(len(column)):
                        a[i], second = step(a[i], b[i], column[i], first[i])
                        if pair:
                            b[i] = second
                for i in range(bottom - top):
                    sums[0, index(top + i)] = a[i]
                    if pair:
                        sums[1, index(top + i)] = b[i]

        self.by_rows, self.by_columns = _compile(by_rows, step), _compile(by_columns, step)
        self.start, self.merge, self.keeps_integers = start, merge, keeps_integers


class Loop:
    """A peer: `solve(a, b, n, first, known)` returns two numbers for a sample.

    They are the estimates, or else `arrange(them, n, known)` makes the answer of them.
    """

    def __init__(
        self,
        fold: Pass,
        solve: Callable[..., tuple[Any, Any]],
        arrange: Callable[..., tuple[Any, ...]] = lambda found, n, known: tuple(found),
    ) -> None:
        solve, pair = helper(solve), len(fold.merge) == 2

        def solve_all(sums, low, high, n, firsts, known):
            for i in range(np.uint64(low), np.uint64(high)):
                b = sums[1, i] if pair else 0.0
                sums[0, i], b = solve(sums[0, i], b, n, firsts[i], known)
                if pair:
                    sums[1, i] = b

        self._fold, self._solve, self._arrange = fold, _compile(solve_all, solve), arrange

    def __call__(
        self, x: np.ndarray, known: float = 0.0, *, alone: bool = False
    ) -> tuple[np.ndarray, ...]:
        """Fit each row; `alone` is for a caller that has threads of its own."""
        (count, n), width = x.shape, len(self._fold.merge)
        # Integers add up faster as integers.
        whole = self._fold.keeps_integers and x.dtype.kind != "f"
        start = tuple(map(int, self._fold.start)) if whole else self._fold.start
        by_rows = x.flags.c_contiguous or x.strides[1] < x.strides[0]
        fold = self._fold.by_rows if by_rows else self._fold.by_columns
        solve = partial(self._solve, n=float(n), firsts=x[:, 0], known=float(known))
        if alone:
            sums = np.empty((width, count))
            fold(x, 0, count, 0, n, start, sums)
            solve(sums, 0, count)
        elif count == 1:
            parts, length = np.empty((THREADS, width, 1)), ceil(n / THREADS)
            in_parallel(
                lambda k: fold(x, 0, 1, k * length, min(n, (k + 1) * length), start, parts[k]),
                range(THREADS),
            )
            sums = np.array([reduce(join, parts[:, k]) for k, join in enumerate(self._fold.merge)])
            solve(sums, 0, 1)
        else:
            sums, block = np.empty((width, count)), min(_BLOCK, ceil(count / THREADS))

            def task(low: int) -> None:
                high = min(low + block, count)
                fold(x, low, high, 0, n, start, sums)
                solve(sums, low, high)

            in_parallel(task, range(0, count, block))
        return self._arrange(sums, n, known)
