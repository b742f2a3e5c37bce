"""The floor: reading every byte of an array once, and doing next to nothing with it."""

from functools import partial

import numba
import numpy as np

from ..harness.cases import Side
from ..harness.targets import FLOOR
from .threads import THREADS

_CACHE_LINE = 64


@numba.njit(cache=True)
def _one_stream(words):
    seen = np.uint64(0)
    for i in range(len(words)):
        seen ^= words[i]
    return seen


@numba.njit(cache=True)
def _four_streams(words):
    # A core keeps more reads in flight when its prefetcher has several streams to follow.
    length = len(words) // 32 * 8
    a, b, c, d = words, words[length:], words[2 * length :], words[3 * length :]
    seen = _one_stream(words[4 * length :])
    for i in range(length):
        seen ^= a[i] ^ b[i] ^ c[i] ^ d[i]
    return seen


@numba.njit(cache=True, parallel=True)
def _in_parallel(words, threads, several):
    length = (len(words) // (8 * threads) + 1) * 8
    seen = np.empty(threads, np.uint64)
    for thread in numba.prange(threads):
        part = words[thread * length : (thread + 1) * length]
        seen[thread] = _four_streams(part) if several else _one_stream(part)
    return seen


def floor(x: np.ndarray, workers: int | None = None) -> list[Side]:
    """Return the ways to read a contiguous array, of which the fastest counts."""
    data = x.ravel("K").view(np.uint8)
    # Whole cache lines only: unaligned vectors would be slower.
    data = data[-data.ctypes.data % _CACHE_LINE :]
    words = data[: len(data) // _CACHE_LINE * _CACHE_LINE].view(np.uint64)
    if workers == 1:
        calls = [partial(read, words) for read in (_one_stream, _four_streams)]
    else:
        calls = [partial(_in_parallel, words, workers or THREADS, way) for way in (False, True)]
    return [Side(FLOOR, call, tolerance=None) for call in calls]
