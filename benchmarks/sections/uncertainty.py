"""What the standard errors of a batch cost beside its fit, and a fit beside its estimates."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..arrays import matrix
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import BASELINE, within
from ..subjects import ITERATIVE, ONE_PASS, Subject


def _stderr(subject: Subject, shape: Shape, quick: bool) -> list[Side]:
    call = subject.fit(matrix(subject.draw, shape, quick))
    fit = call()
    # A copy, since a fit remembers its errors.
    return [ours(lambda: replace(fit).stderr), Side(BASELINE, call, tolerance=None)]


def _fit(subject: Subject, shape: Shape, quick: bool) -> list[Side]:
    x = matrix(subject.draw, shape, quick)
    return [ours(subject.fit(x)), Side(BASELINE, subject.estimate(x))]


def _cases() -> Iterator[Case]:
    rows = [(each, (2_000_000, 10), "stderr") for each in ONE_PASS if each.is_family]
    rows += [(each, (20_000, 100), call) for each in ITERATIVE for call in ("stderr", "fit")]
    for subject, shape, call in rows:
        sides, most = (_stderr, 1) if call == "stderr" else (_fit, 2)
        variant = f"{subject.variant} {call}".strip()
        build = partial(sides, subject, shape)
        yield Case(subject.name, within(BASELINE, most), build, shape=shape, variant=variant)


SECTION = Section(
    "uncertainty",
    "`stderr` against `fit`, and an iterative `fit` against `estimate`",
    _cases,
    rank=21,
)
