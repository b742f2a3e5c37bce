from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Column: TypeAlias = NDArray[np.float64] | None
_Strided: TypeAlias = tuple[NDArray[Any], tuple[int, ...], tuple[int, ...]]

class _Domain(Protocol):
    @property
    def least(self) -> float: ...
    @property
    def greatest(self) -> float: ...
    @property
    def whole(self) -> bool: ...

KERNELS: dict[str, Kernel]
RUN_JOB: object
TOTAL_NEEDS: int
POINTWISE: dict[str, np.ufunc]
VECTOR_LANES: int
SAMPLE_COST: int

def raise_if_stopped() -> None: ...
def summary_fields(needs: int) -> list[str | None]: ...
def trust_whole_numbers(job: Job) -> None: ...

class Watch:
    def stop(self, error: BaseException) -> None: ...
    def run(self, task: Callable[[int, int], None], start: int, stop: int) -> None: ...

class Kernel:
    methods: tuple[str, ...]

class Data:
    panel: int
    block: int
    def __init__(
        self,
        sample_shape: tuple[int, ...],
        value_shape: tuple[int, ...],
        values: _Strided | None,
        weights: _Strided | None,
        trials: _Strided | None,
        masks: Sequence[_Strided | None],
        omit_nan: bool,
    ) -> None: ...
    def set_bounds(self, bounds: Sequence[_Strided | None], open_end: float) -> None: ...
    def share_scans(self, spread: Callable[[Callable[[int, int], None], int], None]) -> None: ...

class SeparateData(Data):
    def __init__(self, outline: Data, samples: tuple[NDArray[Any], ...]) -> None: ...

class RaggedData(Data):
    def __init__(self, whole: Data, stretches: NDArray[np.intp]) -> None: ...
    def panel_at(self, sample: int) -> int: ...

class Sorter:
    def __init__(self, codes: NDArray[Any], low: int) -> None: ...
    def count(self, start: int, stop: int, table: NDArray[np.intp]) -> None: ...
    def move(
        self, start: int, stop: int, table: NDArray[np.intp], origin: Data, out: NDArray[Any]
    ) -> None: ...

def number_labels(
    labels: NDArray[Any], codes: NDArray[np.int32]
) -> tuple[NDArray[Any], NDArray[np.intp]]: ...

class Plan:
    needs: int
    entries: tuple[tuple[int, int], ...]
    def __init__(
        self,
        kernel: Kernel,
        support: _Domain,
        domains: Mapping[str, _Domain],
        result_type: type,
        method: int,
        free: Collection[str],
        loglik: bool,
        per_value: str | None = None,
        more_needs: int = 0,
    ) -> None: ...
    def sharing(self, first: float, data: Data) -> Plan: ...
    def choosing(self, names: Collection[str], choices: NDArray[np.float64]) -> Plan: ...
    def quick(
        self,
        x: object,
        known: Mapping[str, object],
        axis: object = -1,
        nan_policy: str = "raise",
        errors: str = "raise",
        workers: int | None = None,
        weights: object = None,
    ) -> Any: ...

class Job:
    troubled: list[int]
    first_invalid: int
    not_unique: int
    def __init__(self, plan: Plan, data: Data | Sequence[_Column]) -> None: ...
    def fit_into(
        self,
        params: Sequence[_Column],
        n: _Column,
        loglik: _Column,
        limit: _Column,
        status: NDArray[np.int8] | None,
        lowest: Sequence[_Column],
        highest: Sequence[_Column],
    ) -> None: ...
    def inform_into(self, information: dict[tuple[int, int], Any], rival: _Column) -> None: ...
    def summarize_into(self, fields: Sequence[_Column]) -> None: ...
    def __call__(self, start: int, stop: int) -> None: ...

class Merge:
    def __init__(
        self,
        needs: int,
        left: Sequence[_Column],
        right: Sequence[_Column],
        pooled: Sequence[_Column],
    ) -> None: ...
    def __call__(self, first: int, stop: int) -> None: ...

_Rule: TypeAlias = tuple[int, float, float]

QUANTILE_RULES: dict[str, _Rule]
MEDIAN_RULE: _Rule
RANK_RULE: _Rule

def select_quickly(x: object, rule: _Rule, level: float) -> np.float64 | None: ...

class Selection:
    first_invalid: int
    def __init__(
        self, data: Data, rule: _Rule, levels: NDArray[np.float64], out: NDArray[np.float64]
    ) -> None: ...
    def __call__(self, start: int, stop: int) -> None: ...
