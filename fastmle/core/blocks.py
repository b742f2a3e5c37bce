"""Applying a NumPy formula to broadcast arrays, a block at a time and on threads."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .threads import spread, usable_cpus

# In values. A formula's temporary arrays stay in cache, and too small for malloc to give them back
# to the system after each block.
_BLOCK = 1 << 13
# About the seconds for which a block holds the GIL, or waits for it.
_UNDER_THE_GIL = 35e-6
# What a value costs, counted in the values of a plain fit.
_COST = 16

Array = NDArray[np.float64]


def apply_in_blocks(
    formula: Callable[..., Array], inputs: Sequence[NDArray[Any]], out: Array, workers: int | None
) -> None:
    """Fill a new array with a formula of flat float64 arrays, with floating-point warnings off.

    The first argument is as long as the result. Each other one is too, or has one value for all.
    """
    if out.size <= _BLOCK:
        _apply_at_once(formula, inputs, out)
        return
    began = perf_counter()
    _apply_to_range(formula, inputs, out, 0, _BLOCK)
    # More threads than this would only queue for the GIL.
    useful = min(int((perf_counter() - began) / _UNDER_THE_GIL), out.size // (2 * _BLOCK))
    threads = workers or (min(useful, usable_cpus()) if useful > 1 else 1)

    def apply_to_rest(start: int, stop: int) -> None:
        _apply_to_range(formula, inputs, out, _BLOCK + start, _BLOCK + stop)

    spread(apply_to_rest, out.size - _BLOCK, _COST, threads, _BLOCK)


@np.errstate(all="ignore")
def _apply_at_once(
    formula: Callable[..., Array], inputs: Sequence[NDArray[Any]], out: Array
) -> None:
    arguments: list[Array] = []
    for each in inputs:
        fits = each.size == out.size or (each.size == 1 and arguments)
        whole = each if fits else np.broadcast_to(each, out.shape)
        arguments.append(np.asarray(whole, np.float64).ravel())
    out.ravel()[:] = formula(*arguments)


@np.errstate(all="ignore")
def _apply_to_range(
    formula: Callable[..., Array], inputs: Sequence[NDArray[Any]], out: Array, start: int, stop: int
) -> None:
    arguments = [each.astype(np.float64).ravel() if each.size == 1 else each for each in inputs]
    varying = [place for place, each in enumerate(inputs) if each.size > 1 or not place]
    modes: Any = [["readonly"]] * len(varying) + [["writeonly"]]
    blocks = np.nditer(
        [*[inputs[place] for place in varying], out],
        ["external_loop", "buffered", "ranged", "delay_bufalloc"],
        modes,
        op_dtypes=[np.float64] * len(modes),
        casting="same_kind",
        buffersize=_BLOCK,
    )
    with blocks:
        blocks.iterrange = start, stop  # type: ignore[misc]
        for *block, result in blocks:
            engine.raise_if_stopped()
            for place, each in zip(varying, block, strict=True):
                arguments[place] = each
            result[...] = formula(*arguments)
