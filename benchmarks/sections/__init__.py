"""The tables of the benchmark. A new one is a module here that defines a `Section`."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pkgutil import iter_modules

from ..harness.cases import Case, Section

SECTIONS = sorted(
    {
        member
        for module in iter_modules(__path__)
        for member in vars(import_module(f"{__name__}.{module.name}")).values()
        if isinstance(member, Section)
    },
    key=lambda section: (section.rank, section.name),
)


def in_running_order(chosen: Mapping[Section, Iterable[Case]]) -> list[tuple[Section, Case]]:
    """Return the cases with those that use the same process and data side by side."""
    pairs = [(section, case) for section, cases in chosen.items() for case in cases]
    return sorted(pairs, key=lambda pair: (pair[1].simd, pair[1].data or pair[1].family))
