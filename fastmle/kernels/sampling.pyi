from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .engine import Job

_Floats: TypeAlias = NDArray[np.float64]

def next_key(bit_generator: np.random.BitGenerator) -> list[int]: ...
def raw_words(key: Sequence[int], block: int) -> bytes: ...

class Sampler:
    def __init__(self, family: str, parameters: list[_Floats], key: Sequence[int]) -> None: ...
    def fill(self, out: NDArray[Any], block_size: int, first: int, last: int) -> bool: ...
    def fill_runs(
        self,
        out: _Floats,
        stops: NDArray[np.intp],
        keys: NDArray[np.uint64],
        inputs: _Floats,
        block: int,
    ) -> None: ...

class Resampler(Sampler):
    def __init__(self) -> None: ...

class Tally:
    def __init__(self, scales: _Floats, pairs: NDArray[np.intp]) -> None: ...
    def add(self, estimates: _Floats, width: int, sums: _Floats) -> None: ...

class Replicator:
    def __init__(
        self,
        sampler: Sampler,
        tile: _Floats,
        batch: int,
        jobs: tuple[Job, ...],
        fitted: Sequence[_Floats],
        known: Sequence[_Floats] = (),
    ) -> None: ...
    def run(
        self,
        start: int,
        reps: int,
        tally: Tally | None = None,
        sums: _Floats | None = None,
        estimates: _Floats | None = None,
        samples: _Floats | None = None,
    ) -> None: ...
    def run_each(
        self,
        keys: NDArray[np.uint64],
        inputs: _Floats,
        known: _Floats,
        start: int,
        reps: int,
        estimates: _Floats,
        samples: _Floats | None,
    ) -> None: ...
