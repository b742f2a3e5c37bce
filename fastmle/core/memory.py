"""Refuses what cannot fit in memory, which the system would otherwise grant and fail on later."""

import os
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def capacity() -> int:
    """Return the bytes of memory that the machine has, or that its container may use."""
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError), open(path) as file:
            sizes.append(int(file.read()))
    return min(sizes)


def require_memory(size: int, purpose: str) -> None:
    """Raise MemoryError if `size` bytes are more than there are."""
    if size > capacity():
        raise MemoryError(
            f"{purpose} needs at least {size / 1e9:,.1f} GB, but this machine has "
            f"{capacity() / 1e9:,.1f} GB"
        )


def copy_in_steps(array: NDArray[Any]) -> NDArray[Any]:
    """Return a copy, made in steps between which Ctrl-C can land."""
    copy = np.empty_like(array)
    flags: Any = ["external_loop", "buffered", "zerosize_ok", "refs_ok"]
    with np.nditer(
        [array, copy], flags, [["readonly"], ["writeonly"]], buffersize=1 << 18
    ) as steps:
        for source, target in steps:
            target[...] = source
    return copy
