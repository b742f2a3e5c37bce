"""Results as Markdown tables, aligned so that they read in a terminal too."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from .cases import Case, Section
from .measure import Result
from .targets import COSTS, MEMORY


class Row(NamedTuple):
    case: Case
    result: Result

    @property
    def holds(self) -> bool:
        return not self.result.differing and self.case.target.holds(self.result.figures)


Report = dict[Section, list[Row]]


def rows_table(rows: Sequence[Row]) -> str:
    """Return one line for each row, with its verdict."""
    roles = _roles(rows)
    lines = [
        [
            row.case.label,
            _duration(row.result.seconds),
            *(_figure(row.result, role) for role in roles),
            _verdict(row),
        ]
        for row in rows
    ]
    return _table(["case", "fastmle", *map(_heading, roles), "target"], lines)


def summary_table(rows: Sequence[Row]) -> str:
    """Return one line for each family, with the median and the range of each figure."""
    roles = _roles(rows)
    lines = []
    for family in dict.fromkeys(row.case.family for row in rows):
        own = [row for row in rows if row.case.family == family]
        spreads = [_spread(row.result.figures.get(role) for row in own) for role in roles]
        lines.append([family, *spreads, tally(own)])
    return _table(["", *map(_heading, roles), "targets met"], lines)


def tally(rows: Sequence[Row]) -> str:
    return f"{sum(row.holds for row in rows)} of {len(rows)}"


def targets(rows: Sequence[Row]) -> str:
    return "; ".join(dict.fromkeys(row.case.target.text for row in rows))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _roles(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(role for row in rows for role in row.result.figures))


def _heading(role: str) -> str:
    return role if role == MEMORY else f"time / {role}" if role in COSTS else f"× {role}"


def _figure(result: Result, role: str) -> str:
    if role not in result.figures:
        return ""
    winner = f"({result.winners[role]}) " if role in result.winners else ""
    return winner + number(result.figures[role])


def _verdict(row: Row) -> str:
    if row.result.differing:
        return f"ANSWER DIFFERS from {', '.join(row.result.differing)}"
    return "met" if row.holds else "missed"


def _spread(figures: Iterable[float | None]) -> str:
    known = [figure for figure in figures if figure is not None]
    if len(known) < 2:
        return "".join(map(number, known))
    return f"{number(median(known))} ({number(min(known))}–{number(max(known))})"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{number(seconds * 1e6)} µs" if seconds < 1e-3 else f"{number(seconds * 1e3)} ms"


def _table(headings: list[str], lines: list[list[str]]) -> str:
    columns = [column for column in zip(headings, *lines, strict=True) if any(column[1:])]
    padded = []
    for place, (heading, *cells) in enumerate(columns):
        width = max(3, len(heading), *map(len, cells))
        pad, rule = (str.rjust, "-" * (width - 1) + ":") if place else (str.ljust, "-" * width)
        padded.append([pad(cell, width) for cell in (heading, rule, *cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded, strict=True))
