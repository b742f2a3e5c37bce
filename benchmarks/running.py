"""Measuring the chosen cases, each in a process that has its instruction set."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from functools import cache
from itertools import groupby
from time import perf_counter

from .harness.cases import Case, Section
from .harness.instruction_sets import process_for
from .harness.measure import Bench, Result
from .sections import SECTIONS, in_running_order


def run(
    chosen: Mapping[Section, list[Case]], quick: bool, effort: float
) -> Iterator[tuple[Section, Case, Result]]:
    """Yield each result as it is measured. Progress and the time taken go to stderr."""
    queue = in_running_order(chosen)
    spent = dict.fromkeys((section.name for section in chosen), 0.0)
    for simd, jobs in groupby(enumerate(queue), lambda job: job[1][1].simd):
        with process_for(simd) if simd else nullcontext() as child:
            for done, (section, case) in jobs:
                if sys.stderr.isatty():
                    print(f"{done}/{len(queue)} {case.label}\x1b[K", end="\r", file=sys.stderr)
                began, job = perf_counter(), (section.name, case.label, quick, effort)
                result = child.submit(_measure, *job).result() if child else _measure(*job)
                spent[section.name] += perf_counter() - began
                yield section, case, result
    times = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in spent.items())
    print("took", times, file=sys.stderr)


def _measure(section: str, label: str, quick: bool, effort: float) -> Result:
    # By name, because a case cannot be pickled.
    try:
        return _bench(quick, effort).measure(_cases(section)[label])
    except Exception as error:
        error.add_note(f"in the case {section}: {label}")
        raise


_bench = cache(Bench)


@cache
def _cases(name: str) -> dict[str, Case]:
    [section] = (section for section in SECTIONS if section.name == name)
    return {case.label: case for case in section.cases()}
