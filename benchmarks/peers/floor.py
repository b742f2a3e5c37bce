"""The floors: reading every byte of an array once, and writing fresh results or nothing."""

from functools import partial

import numba
import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from ..harness.cases import Side
from ..harness.targets import FLOOR, OUTPUT_FLOOR
from .threads import THREADS

_CACHE_LINE = 64
_BLOCK = 1 << 13  # samples that are read before their results are written
_TRIFLE = 0.025  # of the input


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


@numba.njit(cache=True)
def _read_and_write(words, outputs, low, high, several):
    share = len(words) / len(outputs[0])
    for start in range(low, high, _BLOCK):
        stop = min(start + _BLOCK, high)
        part = words[int(start * share) // 8 * 8 : int(stop * share) // 8 * 8]
        seen = _four_streams(part) if several else _one_stream(part)
        for output in outputs:
            output[start:stop] = seen


@numba.njit(cache=True, parallel=True)
def _read_and_write_in_parallel(words, outputs, threads, several):
    count = len(outputs[0])
    for thread in numba.prange(threads):
        low, high = count * thread // threads, count * (thread + 1) // threads
        _read_and_write(words, outputs, low, high, several)


def _with_output(words: np.ndarray, count: int, outputs: int, threads: int, several: bool) -> None:
    fresh = tuple(np.empty(count, np.uint64) for _ in range(outputs))
    if threads == 1:
        _read_and_write(words, fresh, 0, count, several)
    else:
        _read_and_write_in_parallel(words, fresh, threads, several)


def _words(x: np.ndarray) -> np.ndarray:
    """Return the cache lines that an array lies in. Those of a strided one hold its gaps too."""
    first, last = byte_bounds(x)
    span = as_strided(x, [(last - first) // x.itemsize], [x.itemsize]).view(np.uint8)
    # Whole lines only: unaligned vectors would be slower.
    span = span[-first % _CACHE_LINE :]
    return span[: len(span) // _CACHE_LINE * _CACHE_LINE].view(np.uint64)


def floors(x: np.ndarray, outputs: int, workers: int | None = None) -> list[Side]:
    """Return the ways to read an array, of which the fastest counts.

    Where it is more than a trifle, so do the ways that also write `outputs` numbers a sample.
    """
    words, threads, count = _words(x), workers or THREADS, x.size // x.shape[-1]
    if threads == 1:
        reads = [partial(read, words) for read in (_one_stream, _four_streams)]
    else:
        reads = [partial(_in_parallel, words, threads, way) for way in (False, True)]
    sides = [Side(FLOOR, read, tolerance=None) for read in reads]
    if count * outputs >= _TRIFLE * len(words):
        writes = (
            partial(_with_output, words, count, outputs, threads, way) for way in (False, True)
        )
        sides += [Side(OUTPUT_FLOOR, write, tolerance=None) for write in writes]
    return sides
