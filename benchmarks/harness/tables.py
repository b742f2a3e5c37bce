"""Results as Markdown tables, aligned so that they read in a terminal too."""

from collections.abc import Mapping, Sequence
from statistics import median

from .cases import Section
from .measure import Result
from .rows import Row
from .targets import heading


def rows_table(rows: Sequence[Row]) -> str:
    """Return one line for each row, with its verdict."""
    own = roles(rows)
    lines = [[row.case.label, *_figures(row, own), _verdict(row)] for row in rows]
    return table(["case", "fastmle", *map(heading, own), "target"], lines)


def ranking_table(ranked: Sequence[tuple[Section, Row]]) -> str:
    """Return one line for each row, of whatever section, with its distance."""
    own = roles([row for _, row in ranked])
    lines = [
        [f"{section.name}: {row.case.label}", number(row.distance), *_figures(row, own)]
        for section, row in ranked
    ]
    return table(["case", "distance", "fastmle", *map(heading, own)], lines)


def summary_table(groups: Mapping[str, Sequence[Row]]) -> str:
    """Return one line for each group, with the median and the range of each figure."""
    own = roles([row for rows in groups.values() for row in rows])
    lines = [
        [name, *(spread(rows, role) for role in own), tally(rows)] for name, rows in groups.items()
    ]
    return table(["", *map(heading, own), "met"], lines)


def tally(rows: Sequence[Row]) -> str:
    return f"{sum(row.holds for row in rows):,} of {len(rows):,}"


def targets(rows: Sequence[Row]) -> str:
    return "; ".join(dict.fromkeys(row.case.target.text for row in rows))


def roles(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(role for row in rows for role in row.result.figures))


def figures_of(rows: Sequence[Row], role: str) -> list[float]:
    return [row.result.figures[role] for row in rows if role in row.result.figures]


def spread(rows: Sequence[Row], role: str) -> str:
    """Return the median of a figure, and its range in brackets."""
    known = figures_of(rows, role)
    if len(known) < 2:
        return "".join(map(number, known))
    return f"{number(median(known))} ({number(min(known))}–{number(max(known))})"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(headings: list[str], lines: list[list[str]]) -> str:
    """Return the table without its empty columns."""
    columns = [column for column in zip(headings, *lines, strict=True) if any(column[1:])]
    padded = []
    for place, (top, *cells) in enumerate(columns):
        width = max(3, len(top), *map(len, cells))
        pad, rule = (str.rjust, "-" * (width - 1) + ":") if place else (str.ljust, "-" * width)
        padded.append([pad(cell, width) for cell in (top, rule, *cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded, strict=True))


def _figures(row: Row, roles: list[str]) -> list[str]:
    return [_duration(row.result.seconds), *(_figure(row.result, role) for role in roles)]


def _figure(result: Result, role: str) -> str:
    if role not in result.figures:
        return ""
    winner = f"({result.winners[role]}) " if role in result.winners else ""
    return winner + number(result.figures[role])


def _verdict(row: Row) -> str:
    if row.result.differing:
        return f"ANSWER DIFFERS from {', '.join(row.result.differing)}"
    return "met" if row.holds else "missed"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{number(seconds * 1e6)} µs" if seconds < 1e-3 else f"{number(seconds * 1e3)} ms"
