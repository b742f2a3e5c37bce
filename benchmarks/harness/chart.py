"""The chart of the docs: time per value, for each family and each side."""

from math import prod
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .rows import Report, Row
from .targets import FLOOR, NUMPY, OTHER

_SECTIONS = ("estimate", "iterative")
_SAMPLE_SIZE = 100
_MARKERS = {
    FLOOR: {"label": "reading the array once", "marker": "|", "color": "black", "zorder": 4},
    "fastmle": {"label": "fastmle", "marker": "o", "color": "#0072b2", "zorder": 3},
    OTHER: {"label": "best of Numba, bottleneck, numbagg", "marker": "^", "color": "#e69f00"},
    NUMPY: {"label": "NumPy", "marker": "s", "color": "#777777"},
}


def draw(report: Report, path: Path) -> bool:
    """Draw the chart, unless none of its rows has been measured."""
    rows = [
        row
        for section, own in report.items()
        for row in own
        if section.name in _SECTIONS
        and (row.case.shape[-1], row.case.dtype, row.case.order) == (_SAMPLE_SIZE, "float64", "C")
    ]
    if not rows:
        return False
    # Text stays text and ids stay the same, which keeps the file and its diffs small.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fastmle", "font.size": 9}):
        figure = Figure(figsize=(8, 1.3 + 0.22 * len(rows)), layout="constrained")
        _plot(figure.subplots(), sorted(rows, key=lambda row: -_nanoseconds(row)[NUMPY]))
        figure.legend(loc="outside upper center", ncols=len(_MARKERS), frameon=False)
        figure.savefig(path, metadata={"Date": None})
    return True


def _nanoseconds(row: Row) -> dict[str, float]:
    mine = row.result.seconds * 1e9 / prod(row.case.shape)
    figures = row.result.figures.items()
    return {"fastmle": mine} | {
        role: mine / figure if role == FLOOR else mine * figure for role, figure in figures
    }


def _plot(axes: Axes, rows: list[Row]) -> None:
    times = [_nanoseconds(row) for row in rows]
    places = range(len(rows))
    ends = ([time[role] for time in times] for role in ("fastmle", NUMPY))
    axes.hlines(places, *ends, color="#cccccc", zorder=1)
    for role, style in _MARKERS.items():
        axes.scatter([time.get(role, float("nan")) for time in times], places, **style)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(which="minor", labelbottom=False)
    axes.set_xlabel(f"nanoseconds per value (estimate on float64 samples of {_SAMPLE_SIZE})")
    axes.set_yticks(places, [f"{row.case.family} {row.case.variant}".strip() for row in rows])
    axes.grid(axis="x", color="#eeeeee")
    axes.set_axisbelow(True)
    speedups = axes.secondary_yaxis("right")
    speedups.set_yticks(places, [f"{row.result.figures[NUMPY]:.1f}×" for row in rows])
    speedups.set_ylabel("speed-up over NumPy")
