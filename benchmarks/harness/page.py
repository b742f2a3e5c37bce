"""The generated part of docs/benchmarks.md, and the file of every row beside it."""

import csv
import platform
import textwrap
from collections.abc import Iterator
from importlib.metadata import version
from operator import attrgetter, methodcaller
from pathlib import Path
from statistics import median

from cpuinfo import get_cpu_info

import fastmle as fm
from fastmle.core.threads import usable_cpus
from fastmle.kernels import INSTRUCTION_SET

from . import chart, tables
from .cases import Section
from .rows import Report, Row, grouped
from .tables import number, tally
from .targets import NUMPY, heading

BEGIN, END = "<!-- figures: begin -->", "<!-- figures: end -->"
_PEERS = ("NumPy", "SciPy", "Numba", "bottleneck", "numbagg", "Polars")
_BY_FAMILY = ("estimate", "selection", "iterative", "small", "spread", "sample", "simulate")
_LAYOUT = ("shape", "dtype", "order", "simd")
_MEMORY_BOUND = "†"


def write(report: Report, page: Path) -> None:
    """Replace what stands between the page's markers. The chart and the rows go beside it."""
    before, rest = page.read_text(encoding="utf-8").split(BEGIN)
    _, after = rest.split(END)
    picture, listing = page.with_suffix(".svg"), page.with_suffix(".csv")
    _write_rows(report, listing)
    parts = [_machine(), _score(report, listing)]
    report = {section: rows for section, rows in report.items() if rows}
    if chart.draw(report, picture):
        parts.append(f"![Time per value of fastmle and its peers, by family]({picture.name})")
    parts += ["### By section", _overview(report), *_by_family(report)]
    for section, rows in report.items():
        if section.summaries:
            parts += [f"### {section.title}", _summaries(section, rows)]
    parts += _misses(report)
    page.write_text("\n\n".join([before + BEGIN, *parts, END + after]), encoding="utf-8")


def _write_rows(report: Report, path: Path) -> None:
    roles = tables.roles([row for rows in report.values() for row in rows])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["section", "case", "distance", "seconds", *map(heading, roles)])
        for section, rows in report.items():
            for row in rows:
                values = row.distance, row.result.seconds, *map(row.result.figures.get, roles)
                cells = ("" if value is None else f"{value:.4g}" for value in values)
                writer.writerow([section.name, row.case.label, *cells])


def _machine() -> str:
    processor = get_cpu_info().get("brand_raw", platform.machine())
    peers = ", ".join(f"{name} {version(name)}" for name in _PEERS)
    return _wrapped(
        f"{processor}, {usable_cpus()} threads, {platform.system()}; `{INSTRUCTION_SET}` kernels "
        f"unless a row names others. fastmle {fm.__version__}, "
        f"Python {platform.python_version()}, {peers}."
    )


def _score(report: Report, listing: Path) -> str:
    rows = [row for own in report.values() for row in own]
    text = f"{tally(rows)} rows meet their target."
    if bound := sum(row.is_memory_bound for row in rows):
        text += f" Another {bound} run at the speed of memory, once their output is counted."
    if unmeasured := sum(len(list(section.cases())) for section in report) - len(rows):
        text += f" Rows not measured: {unmeasured:,}."
    return _wrapped(f"{text} [{listing.name}]({listing.name}) has every figure of every row.")


def _overview(report: Report) -> str:
    lines = ["| section | figures | met |", "| --- | --- | ---: |"]
    for section, rows in report.items():
        figures = (f"{heading(role)} {tables.spread(rows, role)}" for role in tables.roles(rows))
        lines.append(f"| `{section.name}` | {'<br>'.join(figures)} | {tally(rows)} |")
    return "\n".join(lines)


def _by_family(report: Report) -> list[str]:
    columns = {
        section.name: grouped(rows, attrgetter("family"))
        for section, rows in report.items()
        if section.name in _BY_FAMILY
    }

    def cell(rows: list[Row]) -> str:
        figures = tables.figures_of(rows, NUMPY)
        return number(median(figures)) if figures else ""

    lines = [
        [family, *(cell(column.get(family, [])) for column in columns.values())]
        for family in sorted({family for column in columns.values() for family in column})
    ]
    caption = "The median speed-up over NumPy in each section."
    headings = ["", *(f"`{name}`" for name in columns)]
    return ["### By family", caption, tables.table(headings, lines)] if lines else []


def _summaries(section: Section, rows: list[Row]) -> str:
    groups: dict[str, list[Row]] = {}
    for facets in section.summaries:
        groups |= grouped(rows, methodcaller("describe", *facets.split()))
    return tables.summary_table(groups)


def _misses(report: Report) -> Iterator[str]:
    yield "### Rows that miss"
    yield _wrapped(
        "Each figure is a distance: how many times faster the row has to be. "
        f"{_MEMORY_BOUND} marks a row within 1.5 times the floor with output."
    )
    for section, rows in report.items():
        if missed := [row for row in rows if not row.holds]:
            yield f"<details><summary><code>{section.name}</code>: {len(missed)}</summary>"
            yield _wrapped(f"{section.title}. Target: {tables.targets(missed)}.")
            layouts = grouped(missed, methodcaller("describe", *_LAYOUT))
            yield "\n".join(_bullet(layout, own) for layout, own in layouts.items())
            yield "</details>"


def _bullet(layout: str, rows: list[Row]) -> str:
    items = "; ".join(map(_item, sorted(rows, key=lambda row: -row.distance)))
    return _wrapped(f"- **{layout}:** {items}" if layout else f"- {items}", indent="  ")


def _item(row: Row) -> str:
    name = row.case.describe("family", "variant", "kind", "workers")
    if row.result.differing:
        return f"{name} ANSWER DIFFERS"
    return f"{name} {number(row.distance)}{_MEMORY_BOUND * row.is_memory_bound}"


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 100, subsequent_indent=indent, break_on_hyphens=False)
