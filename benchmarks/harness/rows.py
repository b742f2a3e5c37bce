"""A case with its result, and the verdict on it."""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from .cases import Case, Section
from .measure import Result
from .targets import FLOOR, NEAR_THE_FLOOR, OUTPUT_FLOOR


class Row(NamedTuple):
    case: Case
    result: Result

    @property
    def distance(self) -> float:
        return inf if self.result.differing else self.case.target.distance(self.result.figures)

    @property
    def holds(self) -> bool:
        return self.distance <= 1

    @property
    def is_memory_bound(self) -> bool:
        """Whether it misses only because the floor writes no results."""
        writing = self.result.figures.get(OUTPUT_FLOOR, inf)
        return 1 < self.distance < inf and NEAR_THE_FLOOR.distance({FLOOR: writing}) <= 1


Report = dict[Section, list[Row]]


def grouped(rows: Iterable[Row], key: Callable[[Case], str]) -> dict[str, list[Row]]:
    """Return the rows under each key, in the order of their first appearance."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row.case), []).append(row)
    return groups


def worst(report: Report, count: int) -> list[tuple[Section, Row]]:
    """Return the `count` rows that are furthest from their targets, the furthest first."""
    pairs = [(section, row) for section, rows in report.items() for row in rows]
    return sorted(pairs, key=lambda pair: -pair[1].distance)[:count]
