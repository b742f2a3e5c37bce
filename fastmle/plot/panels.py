"""A fit against its data: density, distribution function, Q-Q and P-P panels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks.batch import read_batches
from ..checks.sample import Sample
from ..core.censored import Data
from ..core.containers import adapter_for
from ..core.extras import require
from ..core.fit import Fit
from ..core.functions import Array
from ..core.observations import Observations
from ..core.options import NanPolicy, Options, Range
from ..core.status import DataError
from .observed import Observed, observe

_DATA, _FIT = "C0", "C3"
_CURVE_POINTS, _MOST_BARS, _MOST_MASSES = 300, 80, 60
# The fitted law of values with their own trials or ranges is averaged over this many of them.
_DESIGNS = 128


def diagnostics(
    fit: Fit[Any],
    x: Data,
    *,
    axes: Any = None,
    sample: int | tuple[int, ...] | None = None,
    nan_policy: NanPolicy = "raise",
    weights: ArrayLike | None = None,
    by: ArrayLike | None = None,
    truncated: Range | None = None,
) -> Any:
    """Draw density, CDF, Q-Q and P-P panels of a fit against `x`, and return their 2 × 2 axes.

    A fit does not hold its data, so `x` and its options are given again, as they were to `fit`.

    Parameters
    ----------
    axes
        Four matplotlib axes to draw on, in any shape. The default is a new figure.
    sample
        For a batch, the index of the sample to draw.
    """
    pyplot = require("matplotlib.pyplot", "plot")
    if not isinstance(fit, Fit):
        raise TypeError(f"diagnostics needs the result of a family's fit, not {type(fit).__name__}")
    if axes is not None and np.size(axes) != 4:
        raise ValueError(f"diagnostics needs 4 axes, not {np.size(axes)}")
    fit = getattr(fit, "_plain", fit)
    x, weights = (_numbers(*pair) for pair in ((x, "x"), (weights, "weights")))
    if adapter := adapter_for(by):
        by = adapter.codes(by)
    axis = fit._lineup.axes if np.ndim(fit.status) else None
    if axis and fit.groups is not None:
        axis = tuple(each - 1 for each in axis)
    if axis and max(axis) >= max(np.ndim(x), np.ndim(weights)):
        raise ValueError(f"x has shape {np.shape(x)}: pass the whole batch that was fitted")
    chosen = _chosen(
        fit, x, sample, Options(axis, nan_policy, "raise", None, weights, truncated, by)
    )
    observed, model = observe(chosen), _model(chosen)
    if not observed.x.size:
        raise DataError("there is nothing to draw: no observation has a finite bound")

    if axes is None:
        figure, axes = pyplot.subplots(2, 2, figsize=(8.4, 6.6), layout="constrained")
        shown = zip(fit.family.parameters, chosen.law.params, strict=True)
        params = ", ".join(f"{name}={value:.4g}" for name, value in shown if not np.ndim(value))
        figure.suptitle(f"{fit.family.name}({params}), n={chosen.n:,.10g}")
    axes = np.reshape(axes, (2, 2))
    window = _window(observed, chosen)
    _density(axes[0, 0], observed, chosen.n, model, window)
    thin = observed.thinned()
    _distribution(axes[0, 1], thin, model, window)
    _against(axes[1, 0], axes[1, 1], thin, model)
    if fit.family.support.whole:
        for each in axes[0, 0].xaxis, axes[0, 1].xaxis, axes[1, 0].xaxis, axes[1, 0].yaxis:
            each.set_major_locator(pyplot.MaxNLocator("auto", integer=True))
    return axes


def _numbers(data: Any, name: str) -> Any:
    adapter = None if hasattr(data, "partner") else adapter_for(data)
    return adapter.numbers(data, name) if adapter else data


def _chosen(fit: Fit[Any], x: Data, index: Any, options: Options) -> Sample:
    wanted = np.zeros(np.shape(fit.status), bool)
    wanted[() if index is None else index] = True
    if wanted.sum() != 1:
        raise ValueError(f"the fit has samples of shape {wanted.shape}: pick one with sample=")
    family = fit.family
    trials = {family.per_value: getattr(fit.params, family.per_value)} if family.per_value else {}
    batches = read_batches(fit, x, options, trials, wanted)
    sample = next((batch.sample(0) for batch in batches), None)
    if sample is None or not sample.law.is_proper.all():
        raise ValueError("there is nothing to draw: the fit has failed, or has a single value")
    seen = sample.seen
    if sample.is_plain and not sample.is_weighted:
        bad = ~family.support.contains(seen.lower)
    else:
        bad = seen.impossible(family.support)
    if bad.any():
        raise DataError(
            f"x has {bad.sum():,} values that are missing, or that {family.name} cannot give: pass "
            "the data and the options that were fitted"
        )
    if family.functions.periodic:
        start = sample.law.untruncated("ppf", 0.0)
        turned = start + (seen.lower - start) % (2 * np.pi)
        return Sample(seen._replace(lower=turned, upper=turned), sample.law)
    return sample


def _model(sample: Sample) -> Sample:
    """Return the sample whose pooled distribution is the one that `observe` estimates."""
    if not sample.varies:
        return sample
    seen, law = sample.seen, sample.law
    if not sample.is_censored:
        shares = np.linspace(0, sample.n, 2 * _DESIGNS + 1)[1::2]
        picked = np.searchsorted(seen.weights.cumsum(), shares)
        if len(seen.lower) <= 4 * _DESIGNS:
            return sample
        few = Observations._make(array[picked] for array in seen)
        return Sample(few._replace(weights=np.ones(_DESIGNS)), law.map(lambda v: v[picked]))
    # Kaplan-Meier allows for entries that differ, and gives the law from the earliest of them on.
    side = sample.open_side
    far_end = law.ends[side > 0] if law.ends and side else seen.low
    if any(map(np.ndim, (*law.params, far_end))) or not (seen.lower == seen.upper).any():
        raise ValueError(
            "censored values with their own trials or ranges have no common distribution to draw, "
            "unless the censoring is on one side and the ranges differ only on the other"
        )
    return Sample(seen, law._replace(ends=(seen.low.min(), seen.high.max())))


def _inner(observed: Observed, share: float) -> Array:
    """Return the points that cut off a share of the steps at either end."""
    start, stop = observed.before[0], observed.after[-1]
    levels = start + np.array([share, 1 - share]) * (stop - start)
    return np.asarray(observed.x.take(np.searchsorted(observed.after, levels), mode="clip"))


def _window(observed: Observed, sample: Sample) -> tuple[float, float]:
    """Span the data, but for far outliers that would squeeze the rest into a line."""
    x, (first, last) = observed.x, _inner(observed, 0.1)
    reach = 3 * (last - first) or np.inf
    low, high = (
        x[np.searchsorted(x, first - reach)],
        x[np.searchsorted(x, last + reach, "right") - 1],
    )
    if low == high and not sample.family.support.whole:
        low, high = sample.pooled_quantiles(np.array([0.01, 0.99]))
        low, high = min(low, x[0]), max(high, x[0])
    return float(low), float(high)


def _density(
    axis: Any, observed: Observed, n: float, model: Sample, window: tuple[float, float]
) -> None:
    low, high = window
    whole = model.family.support.whole
    inside = observed.x[
        np.searchsorted(observed.x, low) : np.searchsorted(observed.x, high, "right")
    ]
    # Freedman and Diaconis's width, from the interquartile range.
    spread = np.ptp(_inner(observed, 0.25)) or high - low or 1
    bars = int(np.clip(n ** (1 / 3) * (high - low) / spread / 2, 4, _MOST_BARS))
    if not observed.is_exact:
        edges = (
            inside
            if observed.label == "bins"
            else np.append(inside[:: len(inside) // 12 + 1], high)
        )
    elif whole:
        step = 1 if high - low < _MOST_MASSES else np.ceil((high - low + 1) / bars)
        edges = np.arange(low - 1, high + step, step)
    else:
        edges = np.linspace(low, high, bars + 1)
        edges[0] = np.nextafter(low, -np.inf)
    edges = np.unique(edges)
    if len(edges) > 1:
        heights = np.diff(observed.cdf(edges)) / np.diff(edges)
        axis.stairs(
            heights, edges + whole / 2, fill=True, color=_DATA, alpha=0.45, label=observed.label
        )
    fine = _grid(edges[0] if whole else low, high, whole)
    fitted = np.diff(model.pooled_cdf(fine)) / np.diff(fine)
    style = "o" if whole and len(fine) <= _MOST_MASSES + 1 else "-"
    axis.plot((fine[:-1] + fine[1:] + whole) / 2, fitted, style, color=_FIT, ms=4, label="fit")
    if len(edges) > 1 and fitted.max(initial=0) > 3 * heights.max() > 0:
        axis.set_ylim(0, 3 * heights.max())
    axis.set(title="Mass" if whole else "Density", xlabel="x")
    axis.set_ylabel("probability" if whole else "density")
    axis.legend(fontsize="small")


def _grid(low: float, high: float, whole: bool) -> Array:
    points = np.linspace(low, high, _CURVE_POINTS)
    return np.unique(np.rint(points) if whole else points)


def _distribution(
    axis: Any, observed: Observed, model: Sample, window: tuple[float, float]
) -> None:
    whole = model.family.support.whole
    low, high = window
    # The distribution function of an angle starts again beyond half a turn.
    margin = 0 if model.family.functions.periodic else max(0.03 * (high - low), whole)
    fine = _grid(low - margin, high + margin, whole)
    if observed.is_exact:
        x = np.append(observed.x[0], observed.x)
        steps = np.append(observed.before[0], observed.after)
        axis.step(x, steps, where="post", color=_DATA, label=observed.label)
    else:
        axis.plot(observed.x, observed.after, "o", ms=3, color=_DATA, label=observed.label)
    style = "steps-post" if whole else "default"
    cdf = model.pooled_cdf(fine)
    axis.plot(fine, cdf, color=_FIT, lw=1.2, drawstyle=style, label="fit")
    axis.set(title="CDF", xlabel="x", ylabel="P(X ≤ x)", xlim=(low - margin, high + margin))
    axis.legend(fontsize="small")


def _against(quantiles: Any, probabilities: Any, observed: Observed, model: Sample) -> None:
    x, positions = observed.x, observed.positions
    inner = (positions > 1e-12) & (positions < 1 - 1e-12)
    expected = model.pooled_quantiles(positions[inner])
    shares = observed.after if model.family.support.whole else positions
    for axis, points in (
        (quantiles, (expected, x[inner])),
        (probabilities, (model.pooled_cdf(x), shares)),
    ):
        axis.plot(*points, "o", ms=3.5 if len(x) < 200 else 2, color=_DATA)
        anchor = float(points[1][0]) if len(points[1]) else 0.0
        axis.axline((anchor, anchor), slope=1, color=_FIT, lw=1)
    quantiles.set(title="Q-Q", xlabel="fitted quantile", ylabel="observed quantile")
    probabilities.set(title="P-P", xlabel="fitted probability", ylabel="observed probability")
