"""One sample of 100 values, where the cost of the call itself counts."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import NUMPY, SCIPY, faster
from ..subjects import ITERATIVE, ONE_PASS, Subject

_N = 100


def _sample(subject: Subject) -> np.ndarray:
    return subject.draw(np.random.default_rng(0), _N)


def _estimate(subject: Subject, quick: bool) -> list[Side]:
    x = _sample(subject)
    return [ours(subject.estimate(x)), Side(NUMPY, subject.numpy(x), tolerance=1e-6)]


def _fit(subject: Subject, quick: bool) -> list[Side]:
    x = _sample(subject)
    return [ours(subject.fit(x)), subject.scipy_loop(x, 1)]


def _cases() -> Iterator[Case]:
    for subject in (*ONE_PASS, *ITERATIVE):
        calls = [("estimate", faster(NUMPY, 5), _estimate)]
        if subject.scipy:
            calls.append(("fit", faster(SCIPY, 2), _fit))
        for call, target, sides in calls:
            variant = f"{subject.variant} {call}".strip()
            yield Case(subject.name, target, partial(sides, subject), shape=(_N,), variant=variant)


SECTION = Section("small", "One sample of 100 values", _cases, rank=15)
