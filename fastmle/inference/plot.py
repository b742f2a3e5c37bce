"""A likelihood as a picture: one profile, or the contours of two parameters."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.extras import require
from ..core.functions import Array
from .calibration import allowed_fall
from .induced import induced_ends, induced_profile, ratio_law_of
from .intervals import parameter_ends
from .landscape import Coordinate, Landscape
from .targets import Target

plt = require("matplotlib.pyplot", "plot")

_CURVE_POINTS = 201
_GRID_POINTS = 81
# Where each point is a search of its own.
_SEARCHED_POINTS = 21
# A picture reaches to a fall in log-likelihood of this many times the one that is marked.
_MARGIN = 2.2


def plot(
    land: Landscape,
    row: int,
    chosen: Sequence[int | Callable[[Any], Any]],
    ax: Any,
    level: float,
    span: Any,
) -> Any:
    """Draw on `ax`, or on a new figure, and return the axes."""
    if span is None and not np.isfinite(land.top.value[row]):
        raise ValueError("this likelihood has no finite maximum to centre on: give span=")
    if span is not None and np.shape(span) != (2,) * len(chosen):
        raise ValueError(f"span must be {'a pair of ' * (len(chosen) - 1)}(low, high), not {span}")
    ax = ax or plt.subplots(figsize=(5.2, 3.8), layout="constrained")[1]
    if len(chosen) == 1:
        _curve(ax, land, np.array([row]), chosen[0], level, span)
    else:
        _contours(ax, land, np.array([row]), chosen, level, span or (None, None))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small")
    return ax


def _grid(own: Coordinate, ends: Any, estimate: float, count: int) -> Array:
    """Return values between two ends, with the estimate; an open end is drawn a way out."""
    if own.choices:
        return np.array(own.choices)
    low, high = ends
    sizes = [abs(each) for each in (estimate - low, high - estimate, estimate, low, high, 1.0)]
    reach = 5 * next(size for size in sizes if 0 < size < np.inf)
    anchor = next(each for each in (estimate, low, high, 0.0) if np.isfinite(each))
    low = low if np.isfinite(low) else anchor - reach
    high = high if np.isfinite(high) else anchor + reach
    values = np.linspace(low, high, count)
    if low < estimate < high:
        values[1 + abs(values[1:-1] - estimate).argmin()] = estimate
    values = np.unique(np.rint(values) if own.domain.whole else values)
    return values[own.contains(values)]  # type: ignore[no-any-return]


def _curve(ax: Any, land: Landscape, rows: Any, of: Any, level: float, span: Any) -> None:
    top, target = land.top.take(rows), Target(land, of, rows)
    law = ratio_law_of(target) if callable(of) else land.ratio_law([of])
    fall = allowed_fall(law, level, land.n[rows])

    def ends(fall: Array) -> Array:
        if callable(of):
            return induced_ends(target, top.value - fall)[:, 0]
        return parameter_ends(land, of, rows, top, top.value - fall)[:, 0]

    own = target.coordinate if callable(of) else land.free[of]
    estimate = (target.value(top.params, 0 * rows) if callable(of) else top.params[of])[0]
    count = _CURVE_POINTS if land.batched or len(land.free) == 1 else 2 * _SEARCHED_POINTS
    values = _grid(own, ends(_MARGIN * fall) if span is None else span, estimate, count)
    repeated = np.repeat(rows, len(values))
    if callable(of):
        heights = induced_profile(Target(land, of, repeated), values)
    else:
        heights = land.profile({of: values}, repeated).value
    dots = own.discrete and len(values) < _CURVE_POINTS // 2
    (line,) = ax.plot(values, np.where(np.isfinite(heights), heights, np.nan), "." if dots else "-")
    if np.isfinite(top.value[0]):
        color, (low, high) = line.get_color(), ends(fall)
        shown = np.clip([low, high], values[0], values[-1])
        label = f"{100 * level:g}% interval: {low:.4g} to {high:.4g}"
        if values[0] <= estimate <= values[-1]:
            ax.plot(estimate, top.value[0], "o", color=color, label=f"maximum at {estimate:.4g}")
        ax.axvspan(*shown, color=color, alpha=0.12, linewidth=0, label=label)
        ax.axhline(top.value[0] - fall[0], color=color, linestyle=":", linewidth=1)
    name = getattr(of, "__name__", "function").replace("<lambda>", "function of the parameters")
    kind = "profile " if callable(of) or len(land.free) > 1 else ""
    ax.set(xlabel=name if callable(of) else land.names[of], ylabel=f"{kind}log-likelihood")


def _contours(ax: Any, land: Landscape, rows: Any, places: Any, level: float, spans: Any) -> None:
    top = land.top.take(rows)
    fall = allowed_fall(land.ratio_law(places), level, land.n[rows])
    count = _GRID_POINTS if land.batched or len(land.free) == 2 else _SEARCHED_POINTS
    floor, axes = top.value - _MARGIN * fall, []
    for place, span in zip(places, spans, strict=True):
        ends = parameter_ends(land, place, rows, top, floor)[:, 0] if span is None else span
        axes.append(_grid(land.free[place], ends, top.params[place, 0], count))
    x, y = np.meshgrid(*axes)
    held = dict(zip(places, (x.ravel(), y.ravel()), strict=True))
    heights = land.profile(held, np.repeat(rows, x.size)).value.reshape(x.shape)
    finite = np.isfinite(top.value[0])
    peak = top.value[0] if finite else heights[np.isfinite(heights)].max()
    relative = np.ma.masked_invalid(np.minimum(heights - peak, 0))
    bands = np.linspace(-_MARGIN * fall[0], 0, 12)
    filled = ax.contourf(x, y, relative, bands, cmap="Blues", extend="min")
    label = "profile " * (len(land.free) > 2) + "log-likelihood less its maximum"
    ax.figure.colorbar(filled, ax=ax, label=label, format="%.1f")
    if finite:
        ax.contour(x, y, relative, -fall, colors="C3", linestyles="solid", linewidths=1.2)
        ax.plot([], [], color="C3", linewidth=1.2, label=f"{100 * level:g}% region")
        ax.plot(*top.params[places], "o", color="C1", clip_on=False, label="maximum")
    ax.set(xlabel=land.names[places[0]], ylabel=land.names[places[1]])
