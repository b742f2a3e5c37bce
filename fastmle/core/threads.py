"""Spreading a task that releases the GIL over Python threads."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from math import ceil
from operator import index
from time import perf_counter
from typing import TYPE_CHECKING, TypeAlias

from ..kernels import engine

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Task: TypeAlias = Callable[[int, int], None]

# In values. Ctrl-C lands between pieces, and also within those of a slow kernel.
_LARGEST_PIECE = 1 << 21
_TRIAL_PIECE = 1 << 14
# Waking a thread pays only if it gets about this many seconds of work.
_WORTH_A_THREAD = 120e-6
# The modules that run the tasks of Dask and joblib, and those of the pools that they use. joblib's
# process pool is not among them: it sets OMP_NUM_THREADS to each worker's share.
_TASK_RUNNERS = frozenset({"dask.local", "distributed.worker", "joblib.parallel"})
_POOLS = frozenset(
    {
        "concurrent.futures.process",
        "concurrent.futures.thread",
        "distributed.threadpoolexecutor",
        "multiprocessing.pool",
    }
)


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


def _is_one_of_many_tasks() -> bool:
    """Say whether a pool of Dask or joblib runs this call. Neither marks its threads."""
    modules, frame = set(), sys._getframe()
    while frame.f_back:
        frame = frame.f_back
        modules.add(frame.f_globals.get("__name__"))
    return bool(modules & _TASK_RUNNERS and modules & _POOLS)


def usable_cpus() -> int:
    """Return the CPUs this call may use: one in a task of Dask or joblib, else the process's."""
    return 1 if _is_one_of_many_tasks() else process_cpus()


def process_cpus() -> int:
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
def _pool(bits: int) -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    # A pool starts another thread whenever a helper is late, so it fills up to any bound.
    return ThreadPoolExecutor(min(1 << bits, 256), thread_name_prefix="fastmle")


# A forked child has the pool but none of its threads.
os.register_at_fork(after_in_child=_pool.cache_clear)


def spread(task: Task, count: int, size: int, workers: int | None, unit: int = 1) -> None:
    """Call `task(start, stop)` on pieces that cover `range(count)`, cut at multiples of `unit`.

    `size` is about how many values one item holds. Where the cuts fall depends on the threads and
    on timing, so the task's results must not depend on them.
    """

    def whole_units(items: float) -> int:
        return max(1, ceil(items / unit)) * unit

    watch, done = engine.Watch(), 0
    threads = workers or 1
    if workers is None and count * size >= _LARGEST_PIECE:
        threads = usable_cpus()
    elif workers is None and count:
        # A value can cost a fraction of a nanosecond or hundreds, so time a few.
        done = min(count, whole_units(_TRIAL_PIECE / size))
        began = perf_counter()
        watch.run(task, 0, done)
        worthwhile = int((perf_counter() - began) * (count - done) / done / _WORTH_A_THREAD)
        threads = min(worthwhile, usable_cpus()) if worthwhile > 1 else 1

    share = count if threads == 1 else (count - done) / (8 * threads)
    piece = whole_units(min(share, _LARGEST_PIECE / size))
    pieces = len(range(done, count, piece))
    threads = min(threads, pieces) or 1
    run = ceil(pieces / threads)
    turns = iter(range(run * threads))

    def drain() -> None:
        for turn in turns:
            # Pieces that run together lie far apart, or threads would clear the same fresh pages.
            start = done + (turn % threads * run + turn // threads) * piece
            if start < count:
                watch.run(task, start, min(start + piece, count))

    helpers: list[Future[None]] = []
    try:
        # No thread can start while the interpreter shuts down; the caller then works alone.
        with suppress(RuntimeError):
            for _ in range(threads - 1):
                helpers.append(_pool(int(threads).bit_length()).submit(drain))
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    except BaseException as error:
        watch.stop(error)
        for helper in helpers:
            if not helper.cancel():
                helper.exception()
        raise
