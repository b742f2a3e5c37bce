"""A study as pictures: bias and MSE against n, and the sampling distributions."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ..core.extras import require
from .design import Design, Series
from .measures import Floats
from .records import Row

plt = require("matplotlib.pyplot", "plot")

BINS = 60
# Error bars reach this many standard errors either way.
BAR = 2


class Panel(NamedTuple):
    """One truth and target: its rows by rising n, and any estimates kept at the largest n."""

    rows: Sequence[Row]
    kept: Mapping[str, Floats]


def plot(design: Design, panels: Sequence[Panel], axes: Any) -> Any:
    """Draw a row of axes for each panel, and return them."""
    shape = len(panels), 3 if panels[0].kept else 2
    if axes is None:
        size = 4.2 * shape[1], 3.1 * shape[0] + 0.4
        figure, axes = plt.subplots(*shape, figsize=size, squeeze=False, layout="constrained")
        figure.suptitle(
            f"{design.title}\nsolid lines: exact theory; bars: ±{BAR} standard errors", size=10
        )
    elif np.size(axes) != shape[0] * shape[1]:
        raise ValueError(f"the plot needs {shape[0]} × {shape[1]} axes, not {np.size(axes)}")
    axes = np.reshape(axes, shape)
    styles = {
        label: {"color": f"C{index}", "marker": marker}
        for index, (label, marker) in enumerate(zip(design.estimators, cycle("os^Dv<>")))
    }
    for panel, row in zip(panels, axes, strict=True):
        for measure, axis in zip(("bias", "mse"), row, strict=False):
            _against_n(axis, design, panel.rows, measure, styles)
        row[1].legend(fontsize="small")
        if panel.kept:
            _distributions(row[2], panel, styles)
    return axes


def _against_n(
    axis: Any, design: Design, rows: Sequence[Row], measure: str, styles: Mapping[str, Any]
) -> None:
    truth, target = rows[0].truth, rows[0].target
    sizes = sorted({row.n for row in rows})
    between = np.union1d(sizes, np.geomspace(sizes[0], sizes[-1], 60).round().astype(int))
    for label in dict.fromkeys(row.estimator for row in rows):
        style = styles[label]
        values, errors = np.transpose(
            [
                (getattr(row, measure), getattr(row, f"{measure}_se"))
                for row in rows
                if row.estimator == label
            ]
        )
        theory = (design.exact(Series(label, target), truth, int(n)) for n in between)
        exact = np.array([getattr(entry, measure) for entry in theory])
        line = "" if np.isfinite(exact).any() else ":"
        axis.errorbar(
            sizes, values, BAR * errors, ls=line, mfc="none", capsize=2, label=label, **style
        )
        # One size leaves no curve to draw, so a dash marks the exact value.
        dash = {"marker": "_", "markersize": 24} if len(sizes) == 1 else {}
        axis.plot(between, exact, color=style["color"], linewidth=1, **dash)
    axis.set_xscale("log")
    axis.set_xticks(sizes, [f"{n:,}" for n in sizes])
    axis.set_xticks([], minor=True)
    if measure == "bias":
        axis.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    elif any(row.mse > 0 for row in rows):
        axis.set_yscale("log", nonpositive="clip" if all(row.mse > 0 for row in rows) else "mask")
    axis.set(xlabel="n", ylabel=f"{'MSE' if measure == 'mse' else measure} for {target}")
    axis.set_title(str(truth), size="medium")


def _distributions(axis: Any, panel: Panel, styles: Mapping[str, Any]) -> None:
    row = panel.rows[-1]
    axis.axvline(row.true_value, color="0.4", linewidth=0.8, linestyle="--")
    axis.set_xlabel(f"estimate of {row.target} (dashed: the truth)")
    axis.set_title(f"{row.truth}, n={row.n:,}", size="medium")
    tallies = {
        label: np.unique(x[np.isfinite(x)], return_counts=True)
        for label, x in panel.kept.items()
        if np.isfinite(x).any()
    }
    if all(len(values) <= BINS // 2 for values, _ in tallies.values()):
        axis.set_ylabel("share of estimates")
        for label, (values, counts) in tallies.items():
            shares = counts / counts.sum()
            axis.vlines(values, 0, shares, color=styles[label]["color"], linewidth=1, alpha=0.6)
            axis.plot(values, shares, ls="", markersize=4, mfc="none", **styles[label])
    else:
        axis.set_ylabel("density")
        ends = {label: _bulk(*tally) for label, tally in tallies.items()}
        low, high = _window(np.array(list(ends.values())))
        for label, (values, counts) in tallies.items():
            color = styles[label]["color"]
            if len(values) == 1:
                axis.axvline(values[0], color=color)
            else:
                start, stop = np.clip(ends[label], low, high)
                edges = np.linspace(start, stop, BINS + 1)
                axis.stairs(*_density(values, counts, edges), color=color, linewidth=1.2)
        if low < high:
            axis.set_xlim(low - 0.03 * (high - low), high + 0.03 * (high - low))
    axis.set_ylim(bottom=0)


def _bulk(values: Floats, counts: Any) -> Floats:
    """Return the ends of all but the outermost estimates."""
    return np.quantile(values, [0.002, 0.998], weights=counts, method="inverted_cdf")


def _window(ends: Floats) -> tuple[float, float]:
    """Span the estimators, but for wild ones that would squeeze the others into a line."""
    widths = ends[:, 1] - ends[:, 0]
    usual = np.quantile(widths[widths > 0], 0.5, method="lower") if widths.any() else 0.0
    tame = ends[widths <= 20 * usual]
    return tame.min(), tame.max()


def _density(values: Floats, counts: Any, edges: Floats) -> tuple[Floats, Floats]:
    """Return a histogram, its edges moved to between values so that a lattice makes no comb."""
    between = np.concatenate([values[:1], values[:-1] / 2 + values[1:] / 2, values[-1:]])
    first, last = np.searchsorted(values, edges[0]), np.searchsorted(values, edges[-1], "right")
    cuts = np.unique([first, *np.searchsorted(values, edges[1:-1]), last])
    below = np.concatenate([[0], counts.cumsum()])[cuts] / counts.sum()
    return np.diff(below) / np.diff(between[cuts]), between[cuts]
