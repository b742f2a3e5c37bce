"""`estimate` and `fit` where one pass over the data is enough, in every shape, order and type."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from ..arrays import REALS, layouts, matrix
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import BASELINE, FLOOR, NUMPY, OTHER, Target, faster, within
from ..peers import libraries
from ..peers.floor import floor
from ..subjects import ONE_PASS, Subject

Sides = Callable[[Subject, np.ndarray], list[Side]]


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


def _others(subject: Subject, x: np.ndarray) -> Iterator[Side]:
    known = subject.known.values()
    yield Side(OTHER, partial(subject.numba, x, *known), name="Numba")
    for module in libraries.suited_to(x.dtype.name) if subject.library else ():
        call = partial(subject.library, module, x, *known)
        # Their results can be float32.
        yield Side(OTHER, call, name=module.__name__, tolerance=1e-5)


def _all_threads() -> Iterator[Case]:
    def sides(subject: Subject, x: np.ndarray) -> list[Side]:
        return [ours(subject.estimate(x)), _numpy(subject, x), *_others(subject, x), *floor(x)]

    target = within(FLOOR, 1.5) | (faster(NUMPY, 10) & faster(OTHER, 2))
    for subject in ONE_PASS:
        yield from _cases(subject, target, sides)


def _one_thread() -> Iterator[Case]:
    def sides(subject: Subject, x: np.ndarray) -> list[Side]:
        return [ours(subject.estimate(x, workers=1)), _numpy(subject, x), *floor(x, workers=1)]

    for subject in ONE_PASS:
        yield from _cases(subject, within(FLOOR, 1.5) | faster(NUMPY, 5), sides, workers=1)


def _fits() -> Iterator[Case]:
    def sides(subject: Subject, x: np.ndarray) -> list[Side]:
        return [ours(subject.fit(x)), Side(BASELINE, subject.estimate(x))]

    for subject in ONE_PASS:
        if subject.is_family:
            yield from _cases(subject, within(BASELINE, 2 if subject.dtypes == REALS else 3), sides)


ESTIMATE = Section("estimate", "`estimate` and `fm.stats`", _all_threads, rank=10)
ONE_THREAD = Section("one_thread", "The same with `workers=1`", _one_thread, rank=11)
FIT = Section("fit", "`fit`, with `estimate` as the baseline", _fits, rank=12)
