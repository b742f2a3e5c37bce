"""Rows of the other sections again, on the instruction sets that older processors have."""

from collections.abc import Iterator
from dataclasses import replace

from fastmle import kernels

from ..harness.cases import Case, Section
from . import iterative, one_pass, selection, simulation

# One family for each way of drawing, since the peers take long.
_SIMULATED = ("poisson", "normal", "gamma", "weibull")


def _originals() -> Iterator[tuple[str, Case]]:
    for section in (one_pass.ESTIMATE, one_pass.FIT, selection.SECTION, iterative.SECTION):
        for case in section.cases():
            if (case.shape[-1], case.dtype, case.order) == (100, "float64", "C"):
                yield section.name, case
    for case in simulation.SIMULATE.cases():
        if case.shape[-1] == 100 and case.family in _SIMULATED:
            yield simulation.SIMULATE.name, case


def _cases() -> Iterator[Case]:
    for simd in reversed(kernels.available()[:-1]):
        for work, case in _originals():
            yield replace(case, kind=work, simd=simd)


SECTION = Section(
    "instruction_sets",
    "Float64 samples of 100 on older instruction sets",
    _cases,
    rank=22,
    summaries=("kind simd",),
)
