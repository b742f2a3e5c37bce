"""`estimate` and `fit` where one pass over the data is enough, in every shape, order and type."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import ceil
from typing import Any

import numpy as np

from ..arrays import REALS, layouts, matrix
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import BASELINE, NEAR_THE_FLOOR, NUMPY, OTHER, Target, faster, within
from ..peers import libraries
from ..peers.floor import floors
from ..subjects import ONE_PASS, Subject

Sides = Callable[[Subject, np.ndarray], list[Side]]

TARGET = NEAR_THE_FLOOR | (faster(NUMPY, 10) & faster(OTHER, 2))
TARGET_ALONE = NEAR_THE_FLOOR | faster(NUMPY, 5)


def _cases(
    subject: Subject, target: Target, sides: Sides, workers: int | None = None
) -> Iterator[Case]:
    def build(shape: Shape, dtype: str, order: str, quick: bool) -> list[Side]:
        return sides(subject, matrix(subject.draw, shape, quick, dtype, order))

    for dtype, (shape, order) in product(subject.dtypes, layouts()):
        labels = {"shape": shape, "dtype": dtype, "order": order, "variant": subject.variant}
        built = partial(build, shape, dtype, order)
        yield Case(subject.name, target, built, workers=workers, **labels)


def _numpy(subject: Subject, x: np.ndarray) -> Side:
    return Side(NUMPY, subject.numpy(x), shared=(subject, x.shape, x.strides, x.dtype))


def numba_loop(subject: Subject, x: np.ndarray) -> Side:
    known = subject.known.values()
    if x.ndim == 2:
        return Side(OTHER, partial(subject.numba, x, *known), name="Numba")

    def each_plane() -> Any:
        return [subject.numba(plane, *known) for plane in x][-1]

    return Side(OTHER, each_plane, name="Numba", samples=slice(-1, None))


def _libraries(subject: Subject, x: np.ndarray) -> Iterator[Side]:
    # They are far behind the Numba loop, so a part of the samples shows it. That can only help.
    some = x[: ceil(len(x) / 4)] if x.flags.c_contiguous else x
    side = partial(Side, OTHER, samples=slice(len(some)), scale=len(x) / len(some))
    for module in libraries.suited_to(x.dtype.name) if subject.library else ():
        call = partial(subject.library, module, some, *subject.known.values())
        # Their results can be float32.
        yield side(call, name=module.__name__, tolerance=1e-5)


def _all_threads() -> Iterator[Case]:
    def sides(subject: Subject, x: np.ndarray) -> list[Side]:
        others = numba_loop(subject, x), *_libraries(subject, x)
        return [ours(subject.estimate(x)), _numpy(subject, x), *others, *floors(x, subject.outputs)]

    for subject in ONE_PASS:
        yield from _cases(subject, TARGET, sides)


def _one_thread() -> Iterator[Case]:
    def sides(subject: Subject, x: np.ndarray) -> list[Side]:
        mine = ours(subject.estimate(x, workers=1))
        return [mine, _numpy(subject, x), *floors(x, subject.outputs, workers=1)]

    for subject in ONE_PASS:
        yield from _cases(subject, TARGET_ALONE, sides, workers=1)


def _fits() -> Iterator[Case]:
    def sides(subject: Subject, x: np.ndarray) -> list[Side]:
        return [ours(subject.fit(x)), Side(BASELINE, subject.estimate(x))]

    for subject in ONE_PASS:
        if subject.is_family:
            yield from _cases(subject, within(BASELINE, 2 if subject.dtypes == REALS else 3), sides)


_BY_LAYOUT = ("shape order", "dtype")
ESTIMATE = Section("estimate", "`estimate` and `fm.stats`", _all_threads, 10, _BY_LAYOUT)
ONE_THREAD = Section("one_thread", "`estimate` with `workers=1`", _one_thread, 11, _BY_LAYOUT)
FIT = Section("fit", "`fit`, with `estimate` as the baseline", _fits, rank=12)
