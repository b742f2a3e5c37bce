"""Refuses what cannot fit in memory, which the system would otherwise grant and fail on later."""

import os


def require_memory(size: int, purpose: str) -> None:
    """Raise MemoryError if `size` bytes are more than the machine has."""
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if size > total:
        raise MemoryError(
            f"{purpose} needs {size / 1e9:,.1f} GB, but this machine has {total / 1e9:,.1f} GB"
        )
