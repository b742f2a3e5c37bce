"""The memory that a call takes beyond its result. Linux with glibc only."""

import ctypes
import platform
import re
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

MEASURABLE = platform.libc_ver()[0] == "glibc"


def extra_megabytes(call: Callable[[], Any]) -> float:
    """Return the rise in peak resident memory, which unlike tracemalloc sees the kernels' too."""
    # Freed pages that the allocator still holds could be reused unseen.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _peak_bytes()
    result = call()
    rise = _peak_bytes() - before
    outputs = {id(array): array.nbytes for array in _buffers(result)}
    return max(0, rise - sum(outputs.values())) / 1e6


def _peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _buffers(result: Any) -> Iterator[np.ndarray]:
    if isinstance(result, np.ndarray):
        yield result.base if isinstance(result.base, np.ndarray) else result
    elif isinstance(result, tuple):
        for member in result:
            yield from _buffers(member)
    elif isinstance(result, dict):
        yield from _buffers(tuple(result.values()))
    elif is_dataclass(result):
        yield from _buffers(vars(result))
