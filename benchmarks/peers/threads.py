"""Running compiled loops that release the GIL on as many threads as fastmle may use."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from fastmle.core.threads import usable_cpus

THREADS = usable_cpus()
_POOL = ThreadPoolExecutor(THREADS)


def in_parallel(task: Callable[[int], object], items: Iterable[int]) -> None:
    """Call `task` on every item. The calling thread takes part, so that it starts at once."""
    queue = iter(items)

    def drain() -> None:
        for item in queue:
            task(item)

    helpers = [_POOL.submit(drain) for _ in range(THREADS - 1)]
    drain()
    for helper in helpers:
        helper.result()
