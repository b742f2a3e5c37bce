"""The generated part of docs/benchmarks.md."""

import platform
from importlib.metadata import version
from pathlib import Path

from cpuinfo import get_cpu_info

import fastmle as fm
from fastmle.core.threads import usable_cpus
from fastmle.kernels import INSTRUCTION_SET

from . import chart
from .cases import Section
from .tables import Report, Row, rows_table, summary_table, tally, targets

BEGIN, END = "<!-- figures: begin -->", "<!-- figures: end -->"
_PEERS = ("NumPy", "SciPy", "Numba", "bottleneck", "numbagg")


def write(report: Report, page: Path) -> None:
    """Replace what stands between the page's markers, and draw the chart beside it."""
    before, rest = page.read_text(encoding="utf-8").split(BEGIN)
    _, after = rest.split(END)
    rows = [row for own in report.values() for row in own]
    parts = [_machine(), f"{tally(rows)} rows meet their target."]
    picture = page.with_suffix(".svg")
    if chart.draw(report, picture):
        parts.append(f"![Time per value of fastmle and its peers, by family]({picture.name})")
    for section, own in report.items():
        parts += _section(section, own)
    page.write_text("\n\n".join([before + BEGIN, *parts, END + after]), encoding="utf-8")


def _machine() -> str:
    processor = get_cpu_info().get("brand_raw", platform.machine())
    peers = ", ".join(f"{name} {version(name)}" for name in _PEERS)
    return (
        f"{processor}, {usable_cpus()} threads, `{INSTRUCTION_SET}` kernels, {platform.system()}.\n"
        f"fastmle {fm.__version__}, Python {platform.python_version()}, {peers}."
    )


def _section(section: Section, rows: list[Row]) -> list[str]:
    parts = [f"### {section.title}"]
    if unmeasured := len(list(section.cases())) - len(rows):
        parts.append(f"Rows not measured: {unmeasured}.")
    if rows:
        parts += [f"Target: {targets(rows)}.", summary_table(rows)]
    if missed := [row for row in rows if not row.holds]:
        heading = f"<details><summary>Rows that miss: {len(missed)}</summary>"
        parts += [heading, rows_table(missed), "</details>"]
    return parts
