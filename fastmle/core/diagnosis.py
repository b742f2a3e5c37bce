"""Finding out why a sample is invalid. The kernels only say that it is."""

from collections.abc import Mapping
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import CHUNK
from .domain import NON_NEGATIVE, Domain, show
from .layout import Samples
from .model import Model
from .status import DataError

_MARK = "pass errors='mark' to flag such samples and fit the others"


def _place(name: str, array: NDArray[Any], index: tuple[int, ...]) -> str:
    """Return an element as the caller would write it, given its index once broadcast."""
    own = index[len(index) - array.ndim :]
    inside = [str(i if size > 1 else 0) for i, size in zip(own, array.shape, strict=True)]
    return f"{name}[{', '.join(inside)}]" if inside else name


def _first_culprit(
    samples: Samples, sample: tuple[int, ...], support: Domain
) -> tuple[tuple[int, ...], float, float, float] | None:
    """Return the index, value, weight and trials of a sample's first bad element."""
    fixed = dict(zip(samples.kept, sample, strict=True))
    selection = tuple(fixed.get(axis, slice(None)) for axis in range(len(samples.shape)))
    arrays = [
        samples.values,
        1.0 if samples.weights is None else samples.weights,
        np.inf if samples.trials is None else samples.trials,
        *samples.masks,
    ]
    views = [np.broadcast_to(array, samples.shape)[(*selection, ...)] for array in arrays]
    for start in range(0, samples.length, CHUNK):
        with np.errstate(over="ignore"):
            x, weights, trials, *masks = (
                view.flat[start : start + CHUNK].astype(np.float64) for view in views
            )
        counts = weights != 0
        for mask in masks:
            counts &= mask == 0
        if samples.options.nan_policy == "omit":
            counts &= ~np.isnan(x) & ~np.isnan(weights)
        bad = counts & ~(support.contains(x) & (x <= trials) & NON_NEGATIVE.contains(weights))
        if bad.any():
            at = int(bad.argmax())
            within = iter(np.unravel_index(start + at, views[0].shape))
            index = tuple(
                part if isinstance(part, int) else int(next(within)) for part in selection
            )
            return index, x[at], weights[at], trials[at]
    return None


def _known_text(known: Mapping[str, float]) -> str:
    return ", ".join(f"{name}={show(value)}" for name, value in known.items())


def _which(sample: tuple[int, ...]) -> str:
    return f"sample {sample[0] if len(sample) == 1 else sample}" if sample else "the sample"


def contradiction(
    model: Model[Any], sample: tuple[int, ...], known: Mapping[str, float]
) -> DataError:
    """Return the error for a sample that is invalid as a whole, with no one value to blame."""
    return DataError(
        f"{_which(sample)} cannot come from {model.name}({_known_text(known)})"
        f"{model.conflict and ': '}{model.conflict}. Check the data and the known parameters, "
        f"or {_MARK}"
    )


def marked_earlier(sample: tuple[int, ...]) -> DataError:
    """Return the error for a summary that was made of invalid data."""
    return DataError(f"{_which(sample)} had invalid data when it was summarized; {_MARK}")


def explain(
    model: Model[Any], samples: Samples, sample: tuple[int, ...], known: Mapping[str, float]
) -> DataError:
    """Return the error for an invalid sample, given its known parameters."""
    support = model.narrow(**known) if model.narrow else model.support
    culprit = _first_culprit(samples, sample, support)
    if culprit is None and model.conflict:
        return contradiction(model, sample, known)
    if culprit is None:
        return DataError(f"the weights of {_which(sample)} add up to more than a float64 holds")

    index, value, weight, trials = culprit
    place = _place("x", samples.values, index)
    if samples.weights is not None and not 0 <= weight < np.inf:
        place, value = _place("weights", samples.weights, index), weight
        if not isnan(weight):
            return DataError(f"{place} is {show(weight)}; weights must be finite and not negative")
    if isnan(value):
        return DataError(f"{place} is NaN; pass nan_policy='omit' to leave it out, or {_MARK}")
    if model.per_value:
        support, known = support._replace(high=trials), {model.per_value: trials}
    given = f" with {_known_text(known)}" if support != model.support else ""
    leave_out = "x > 0" if value == 0 and not given else "np.isfinite(x)" if np.isinf(value) else ""
    way_out = f"pass weights={leave_out}" if leave_out else "give it a weight of 0"
    return DataError(
        f"{place} is {show(value)}, outside the support of {model.name}{given}, which is "
        f"{support}; {way_out} to leave it out, or {_MARK}"
    )


def check_not_empty(samples: Samples) -> None:
    """Raise if the samples have no values and errors are to be raised."""
    if not samples.length and samples.grid.count and samples.options.errors == "raise":
        raise DataError(f"the sample is empty (x has shape {samples.values.shape}); {_MARK}")
