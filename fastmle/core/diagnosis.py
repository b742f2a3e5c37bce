"""Finding out why a sample is invalid. The kernels only say that it is."""

from collections.abc import Mapping
from functools import partial
from math import isnan
from textwrap import shorten
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import CHUNK
from .domain import Domain, show
from .groups import GroupedSamples
from .labels import show_label
from .layout import Samples
from .model import Model
from .observations import Observations
from .origin import in_whole
from .separate import SeparateSamples
from .status import DataError

MARK = "pass errors='mark' to flag such samples and go on"


def _place(name: str, array: NDArray[Any], index: tuple[int, ...]) -> str:
    """Return an element as the caller would write it, given its index once broadcast."""
    own = index[len(index) - array.ndim :]
    inside = in_whole(
        name, [i if size > 1 else 0 for i, size in zip(own, array.shape, strict=True)]
    )
    return f"{name}[{', '.join(map(str, inside))}]" if inside else name


def _first_culprit(
    samples: Samples, sample: tuple[int, ...], support: Domain
) -> tuple[tuple[int, ...], Observations] | None:
    """Return the index of a sample's first bad element, and that element."""
    fixed = dict(zip(samples.kept, sample, strict=True))
    selection = tuple(fixed.get(axis, slice(None)) for axis in range(len(samples.shape)))
    sizes = [size for axis, size in enumerate(samples.shape) if axis not in fixed]

    def chunk(start: int, array: NDArray[Any]) -> NDArray[Any]:
        return array[(*selection, ...)].flat[start : start + CHUNK]

    for start in range(0, samples.length, CHUNK):
        seen = samples.observations(partial(chunk, start))
        bad = seen.impossible(support)
        if bad.any():
            at = int(bad.argmax())
            within = iter(np.unravel_index(start + at, sizes))
            index = tuple(
                part if isinstance(part, int) else int(next(within)) for part in selection
            )
            return index, Observations._make(each[at] for each in seen)
    return None


def _bounds_fault(place: str, seen: Any, support: Domain, name: str) -> str | None:
    """Say what is wrong with an element, unless it is an exact value outside the support."""
    ends = f"({show(seen.low)}, {show(seen.high)})"
    if isnan(seen.low) or isnan(seen.high):
        return f"the truncation range of {place} is {ends}; pass nan_policy='omit' to leave it out"
    if seen.lower > seen.upper:
        return f"{place} has a lower bound, {show(seen.lower)}, above its upper, {show(seen.upper)}"
    exact = seen.lower == seen.upper
    what = show(seen.lower) if exact else f"censored to [{show(seen.lower)}, {show(seen.upper)}]"
    if not seen._replace(low=-np.inf, high=np.inf).impossible(support):
        outside = seen.upper < seen.low or seen.lower > seen.high or seen.low > seen.high
        fault = "outside" if outside else "which has no probability in"
        return f"{place} is {what}, {fault} its truncation range {ends}; give it a weight of 0"
    if exact:
        return None
    return (
        f"{place} is {what}, which has no probability under {name}, whose support is {support}; "
        "give it a weight of 0"
    )


def _known_text(known: Mapping[str, object]) -> str:
    return ", ".join(
        f"{name}={show(value) if isinstance(value, float) else shorten(repr(value), 80)}"
        for name, value in known.items()
    )


def which(sample: tuple[int, ...]) -> str:
    sample = in_whole("sample", sample)
    return f"sample {sample[0] if len(sample) == 1 else sample}" if sample else "the sample"


def contradiction(
    model: Model[Any], sample: tuple[int, ...], known: Mapping[str, object]
) -> DataError:
    """Return the error for a sample that is invalid as a whole, with no one value to blame."""
    return DataError(
        f"{which(sample)} cannot come from {model.name}({_known_text(known)})"
        f"{model.conflict and ': '}{model.conflict}. Check the data and the parameters, "
        f"or {MARK}"
    )


def marked_earlier(sample: tuple[int, ...]) -> DataError:
    """Return the error for a summary that was made of invalid data."""
    return DataError(f"{which(sample)} had invalid data when it was summarized; {MARK}")


def in_group(label: Any, error: DataError) -> DataError:
    """Return an error about one group, with its label."""
    return DataError(f"in the group {show_label(label)}, {error}")


def explain(
    model: Model[Any], samples: Samples, sample: tuple[int, ...], stated: Mapping[str, object]
) -> DataError:
    """Return the error for an invalid sample, given its known values, sets and ranges."""
    error = _cause(model, samples, sample, stated)
    error.sample = sample
    return error


def _cause(
    model: Model[Any], samples: Samples, sample: tuple[int, ...], stated: Mapping[str, object]
) -> DataError:
    if isinstance(samples, GroupedSamples):
        error = explain(model, samples.alone(sample[0]), sample[1:], stated)
        return in_group(samples.groups[sample[0]], error)
    if isinstance(samples, SeparateSamples):
        samples = samples.alone(sample[0])
    known = {name: value for name, value in stated.items() if isinstance(value, float)}
    support = model.narrow(**known) if model.narrow else model.support
    culprit = _first_culprit(samples, sample, support)
    if culprit is None and model.conflict:
        return contradiction(model, sample, stated)
    if culprit is None:
        return DataError(f"the weights of {which(sample)} add up to more than a float64 holds")

    index, seen = culprit
    weight, trials = float(seen.weights), float(seen.trials)
    value = np.nan if isnan(seen.upper) else float(seen.lower)
    place = _place("x", samples.values, index)
    if samples.weights is not None and not 0 <= weight < np.inf:
        place, value = _place("weights", samples.weights, index), weight
        if not isnan(weight):
            return DataError(f"{place} is {show(weight)}; weights must be finite and not negative")
    if isnan(value):
        return DataError(f"{place} is NaN; pass nan_policy='omit' to leave it out, or {MARK}")
    if model.per_value:
        support, known = support._replace(high=trials), {model.per_value: trials}
    if samples.bounds and (fault := _bounds_fault(place, seen, support, model.name)):
        return DataError(f"{fault}, or {MARK}")
    given = f" with {_known_text(known)}" if support != model.support else ""
    leave_out = "x > 0" if value == 0 and not given else "np.isfinite(x)" if np.isinf(value) else ""
    way_out = f"pass weights={leave_out}" if leave_out else "give it a weight of 0"
    return DataError(
        f"{place} is {show(value)}, outside the support of {model.name}{given}, which is "
        f"{support}; {way_out} to leave it out, or {MARK}"
    )


def check_not_empty(samples: Samples) -> None:
    """Raise if the samples have no values and errors are to be raised."""
    if not samples.length and samples.grid.count and samples.options.errors == "raise":
        raise DataError(f"the sample is empty (x has shape {samples.values.shape}); {MARK}")
