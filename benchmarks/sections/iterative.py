"""The families whose solvers read the data again at every step."""

from collections.abc import Iterator
from functools import partial

from ..arrays import matrix
from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import NUMPY, SCIPY, faster
from ..subjects import ITERATIVE, Subject

_SHAPE = (20_000, 100)
_SCIPY_SAMPLES = 20


def _sides(subject: Subject, quick: bool) -> list[Side]:
    x = matrix(subject.draw, _SHAPE, quick)
    return [
        ours(subject.estimate(x)),
        Side(NUMPY, subject.numpy(x), tolerance=1e-6),
        subject.scipy_loop(x, 1 if quick else _SCIPY_SAMPLES),
    ]


def _cases() -> Iterator[Case]:
    target = faster(NUMPY, 10) & faster(SCIPY, 300)
    for subject in ITERATIVE:
        labels = {"shape": _SHAPE, "dtype": "float64", "order": "C", "variant": subject.variant}
        yield Case(subject.name, target, partial(_sides, subject), **labels)


SECTION = Section("iterative", "Iterative families", _cases, rank=20)
