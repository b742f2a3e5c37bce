"""What `fit` takes beyond its result, on data that a conversion or a copy would show up."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import SHAPES, matrix
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.memory import MEASURABLE
from ..harness.targets import MEMORY, within
from ..peers.threads import THREADS
from ..subjects import ITERATIVE, ONE_PASS, Subject

MEGABYTES = 32 * THREADS
_LONG, _MIDDLE, _, _SHORT = SHAPES


def _sides(subject: Subject, shape: Shape, order: str, variant: str, quick: bool) -> list[Side]:
    x = matrix(subject.draw, shape, quick, "float32", order)
    options = {}
    if variant:
        options = {"weights": np.resize(np.float32([1, 2, 0]), x.shape[-1]), "nan_policy": "omit"}
    return [ours((subject.fit if subject.is_family else subject.estimate)(x, **options))]


def _case(subject: Subject, shape: Shape, order: str, variant: str = "", copy: int = 0) -> Case:
    return Case(
        subject.name,
        within(MEMORY, MEGABYTES + copy * 8 / 1e6),
        partial(_sides, subject, shape, order, variant),
        shape=shape,
        dtype="float32",
        order=order,
        variant=f"{subject.variant} {variant}".strip(),
        memory=True,
    )


def _cases() -> Iterator[Case]:
    if not MEASURABLE:
        return
    for subject in ONE_PASS:
        yield _case(subject, _LONG, "C")
        yield _case(subject, _MIDDLE, "C", "weighted")
        yield _case(subject, _SHORT, "F")
    for subject in ITERATIVE:
        # Shorter, for the sake of time, but a second copy would still break the bound.
        yield _case(subject, (1, 10_000_000), "C", copy=10_000_000)


SECTION = Section("memory", "Peak memory of `fit` beyond its result", _cases, rank=81)
