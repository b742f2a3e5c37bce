"""Spreading a task that releases the GIL over Python threads."""

import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from math import ceil
from operator import index
from time import perf_counter
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Task: TypeAlias = Callable[[int, int], None]

# In values. A piece is the most that a thread does between checks for Ctrl-C.
_LARGEST_PIECE = 1 << 21
_TRIAL_PIECE = 1 << 14
# Waking a thread pays only if it gets about this many seconds of work.
_WORTH_A_THREAD = 120e-6


@cache
def _quota() -> float:
    """Return the CPUs that the container's control group allows."""
    for paths in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            fields = []
            for path in paths:
                with open(f"/sys/fs/cgroup/{path}") as file:
                    fields += file.read().split()
            quota, period = map(int, fields)
            if quota > 0:
                return ceil(quota / period)
    return float("inf")


def usable_cpus() -> int:
    """Return the CPUs this process may use, by affinity, quota and `OMP_NUM_THREADS`."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    wanted = int(limit) if limit.isdigit() else 0
    return int(min(cpus or 1, _quota(), wanted or float("inf")))


def check_workers(workers: int | None) -> None:
    """Raise unless `workers` is None or a number of threads."""
    if workers is not None and not (hasattr(workers, "__index__") and index(workers) >= 1):
        raise ValueError(f"workers must be None or a whole number of at least 1, not {workers!r}")


@cache
def _pool() -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    # It starts a thread only when none is idle, so this bound is rarely reached.
    return ThreadPoolExecutor(256, thread_name_prefix="fastmle")


# A forked child has the pool but none of its threads.
os.register_at_fork(after_in_child=_pool.cache_clear)


def spread(task: Task, count: int, size: int, workers: int | None, unit: int = 1) -> None:
    """Call `task(start, stop)` on pieces that cover `range(count)`, cut at multiples of `unit`.

    `size` is about how many values one item holds. Where the cuts fall depends on the threads and
    on timing, so the task's results must not depend on them.
    """

    def whole_units(items: float) -> int:
        return max(1, ceil(items / unit)) * unit

    done = 0
    threads = workers or 1
    if workers is None and count * size >= _LARGEST_PIECE:
        threads = usable_cpus()
    elif workers is None and count:
        # A value can cost a fraction of a nanosecond or hundreds, so time a few.
        done = min(count, whole_units(_TRIAL_PIECE / size))
        began = perf_counter()
        task(0, done)
        worthwhile = int((perf_counter() - began) * (count - done) / done / _WORTH_A_THREAD)
        threads = min(worthwhile, usable_cpus()) if worthwhile > 1 else 1

    share = count if threads == 1 else (count - done) / (8 * threads)
    piece = whole_units(min(share, _LARGEST_PIECE / size))
    starts = range(done, count, piece)
    queue = iter(starts)

    def drain() -> None:
        try:
            for start in queue:
                task(start, min(start + piece, count))
        finally:
            deque(queue, maxlen=0)

    helpers: list[Future[None]] = []
    try:
        # No thread can start while the interpreter shuts down; the caller then works alone.
        with suppress(RuntimeError):
            for _ in range(min(threads, len(starts)) - 1):
                helpers.append(_pool().submit(drain))
        drain()
    finally:
        deque(queue, maxlen=0)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
