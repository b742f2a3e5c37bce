"""Making Dask tasks, and what they need of the worker that runs them."""

import sys
from collections.abc import Callable, Mapping, Sequence
from multiprocessing import parent_process
from typing import Any, TypeAlias
from uuid import uuid4

import dask
import dask.array as da
import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.system import CPU_COUNT
from dask.task_spec import Task, TaskRef

from ...core.origin import Origin, placed_at
from ...core.status import FitWarning, one_warning, warn
from ...core.threads import process_cpus

Chunks: TypeAlias = tuple[tuple[int, ...], ...]
Index: TypeAlias = tuple[int, ...]
Step: TypeAlias = tuple[Any, ...]
"""A function and its arguments. `TaskRef` and `Task` among those stand for their results."""

# An entry for each call of `with_idle_threads` that is under way.
_running: list[None] = []


def indices(chunks: Chunks) -> list[Index]:
    """Return the index of every block, in C order."""
    return list(np.ndindex(*map(len, chunks)))


def block(array: Any, index: Index) -> TaskRef:
    return TaskRef((array.name, *index))


def _graph(name: str, steps: Mapping[Any, Step], sources: Sequence[Any]) -> HighLevelGraph:
    layer = {key: Task(key, *step) for key, step in steps.items()}
    return HighLevelGraph.from_collections(name, layer, sources)


def array_of(
    label: str,
    chunks: Chunks,
    step: Callable[[Index], Step],
    sources: Sequence[Any],
    dtype: Any = object,
) -> Any:
    """Return the array whose blocks `step` makes. With no `dtype`, a block may be any result."""
    name = f"{label}-{uuid4().hex}"
    graph = _graph(name, {(name, *index): step(index) for index in indices(chunks)}, sources)
    return da.Array(graph, name, chunks, meta=np.empty((0,) * len(chunks), dtype))


def _listed(*values: Any) -> list[Any]:
    return list(values)


def _on_cluster() -> bool:
    distributed = sys.modules.get("distributed")
    try:
        return bool(distributed and distributed.get_worker())
    except ValueError:
        return False


def _scheduler_threads() -> int:
    """Return how many tasks may run at once in this process."""
    if _on_cluster():
        return int(sys.modules["distributed"].get_worker().state.nthreads)
    return int(dask.config.get("num_workers", None) or CPU_COUNT)


def run_inside(steps: Sequence[Step], sources: Sequence[Any], rivals: int) -> list[Any]:
    """Return the results of some steps from within a task, one of `rivals` that do so at once."""
    name = f"pass-{uuid4().hex}"
    keyed: dict[Any, Step] = {(name, i): step for i, step in enumerate(steps)}
    keyed[name] = (_listed, *map(TaskRef, keyed))
    listed = Delayed(name, _graph(name, keyed, sources))
    if _on_cluster():
        return list(listed.compute(scheduler=sys.modules["distributed"].get_client()))
    # A local scheduler starts another pool for each such task.
    return list(listed.compute(num_workers=max(_scheduler_threads() // rivals, 1)))


def with_idle_threads(call: Callable[..., Any], blocks: int, x: Any, /, **arguments: Any) -> Any:
    """Make the call for one of a few large blocks, on its share of the scheduler's threads."""
    _running.append(None)
    try:
        # A scheduler of processes has one for each CPU, which know nothing of each other.
        threads = _scheduler_threads() if _on_cluster() or not parent_process() else 1
        share = min(threads, process_cpus()) // max(blocks, len(_running))
        return call(x, **arguments | {"workers": max(share, 1)})
    finally:
        _running.pop()


def as_part(origin: Origin, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function on a part of the data, so that its errors and warnings make sense outside."""

    def warn_caller(message: str) -> None:
        if any(first := origin.get("sample", ())):
            message += f", in the block that begins at {list(first)}"
        if _on_cluster():
            sys.modules["distributed"].warn(message, FitWarning)
        else:
            warn(message)

    with placed_at(origin), one_warning(warn_caller):
        return function(*arguments)
