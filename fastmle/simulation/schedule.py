"""Runs the blocks of a study in any order, and hands them back in one."""

import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, Future
from itertools import islice
from time import perf_counter
from typing import TypeAlias

from ..core.threads import spread, usable_cpus
from .experiment import Block, Experiment
from .runner import Runner

Finished: TypeAlias = Generator[tuple[int, Block], None, None]
"""The result of each block with the index of its cell."""

# Progress and checkpoints get their turn between waves.
WAVE_SECONDS = 0.2
LONGEST_WAVE = 4096
# For an executor: the blocks in a task, and the tasks that are submitted but not yet collected.
FUSED_TASK_BLOCKS = 16
TASKS_AHEAD = 256


def _left(
    experiments: Sequence[Experiment], done: Sequence[int]
) -> Iterator[tuple[int, Experiment, range]]:
    for cell, (experiment, count) in enumerate(zip(experiments, done, strict=True)):
        yield cell, experiment, experiment.blocks_after(count)


def on_threads(
    experiments: Sequence[Experiment],
    done: Sequence[int],
    keep: bool,
    workers: int | None,
    runner: Runner,
) -> Finished:
    """Run what is left after `done` replications a cell, in waves on the library's threads.

    The caller's thread starts with `runner`, which is of the first cell.
    """
    queue = ((cell, block) for cell, _, blocks in _left(experiments, done) for block in blocks)
    own = threading.local()
    own.worker, own.cell = experiments[0].worker(keep, runner), 0
    del runner
    results: dict[int, Block] = {}

    def run(start: int, stop: int) -> None:
        for place in range(start, stop):
            cell, block = wave[place]
            if getattr(own, "cell", None) != cell:
                own.worker, own.cell = experiments[cell].worker(keep), cell
            results[place] = own.worker(block)

    shortest = 2 * (workers or usable_cpus())
    cheap = experiments[0].design.is_cheap
    length = shortest * ((32 if cheap else 4) if experiments[0].is_fused else 1)
    while wave := list(islice(queue, length)):
        began = perf_counter()
        values = sum(experiments[i].reps_in(block) * experiments[i].cell.n for i, block in wave)
        # Overstating full blocks makes threads take them one at a time, and without a trial.
        spread(run, len(wave), (4 if cheap else 32) * values // len(wave), workers)
        timely = int(len(wave) * WAVE_SECONDS / (perf_counter() - began))
        length = max(min(timely, LONGEST_WAVE), shortest)
        for place, (cell, _) in enumerate(wave):
            yield cell, results.pop(place)


def _run_blocks(experiment: Experiment, blocks: range, keep: bool) -> list[Block]:
    return list(map(experiment.worker(keep), blocks))


def on_executor(
    experiments: Sequence[Experiment], done: Sequence[int], keep: bool, executor: Executor
) -> Finished:
    """As `on_threads`, through an executor. Closing the generator cancels what has not begun."""
    size = FUSED_TASK_BLOCKS if experiments[0].is_fused and not keep else 1
    submitted = (
        (cell, executor.submit(_run_blocks, experiment, blocks[start : start + size], keep))
        for cell, experiment, blocks in _left(experiments, done)
        for start in range(0, len(blocks), size)
    )
    pending: deque[tuple[int, Future[list[Block]]]] = deque()
    try:
        pending.extend(islice(submitted, TASKS_AHEAD))
        while pending:
            cell, future = pending[0]
            yield from ((cell, block) for block in future.result())
            pending.popleft()
            pending.extend(islice(submitted, 1))
    finally:
        for _, future in pending:
            future.cancel()
