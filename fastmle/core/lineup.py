"""Lining up the parameters of a batch of fits with new values."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .status import Status


class Lineup(NamedTuple):
    """Where the samples lay in the data of a fit."""

    axes: tuple[int, ...] = (-1,)
    """The axes that held one sample."""
    by_value: tuple[str, ...] = ()
    """The parameters that were given for each value, and so have the data's own shape."""
    groups: NDArray[Any] | None = None
    """The labels along the first axis of the batch, if the data was divided by labels."""

    def from_end(self, batch_ndim: int) -> tuple[int, ...]:
        """Return the axes in one spelling: negative and in order, or the last for one sample."""
        ndim = batch_ndim + len(self.axes)
        return tuple(sorted(axis % ndim - ndim for axis in self.axes)) if batch_ndim else (-1,)

    def values(self, x: Any, batch_ndim: int) -> Any:
        """Return x, laid along the fitted axes if it has just as many as those."""
        if not batch_ndim or x.ndim != len(self.axes):
            return x
        ndim = batch_ndim + x.ndim
        fitted = [axis % ndim for axis in self.axes]
        return np.expand_dims(x, [axis for axis in range(ndim) if axis not in fitted])

    def by_sample(self, values: Floats) -> Floats:
        """Return one number for each sample, with the fitted axes put back."""
        return np.expand_dims(values, self.axes) if np.ndim(values) else values


SAMPLES_LAST = Lineup()


def line_up(fit: Any, x: Any) -> tuple[Any, list[Floats], Floats]:
    """Return x, the parameters and the limit of a fit, shaped to broadcast. Any may be lazy."""
    lineup, status, limit = fit._lineup, fit.status, fit.limit

    def place(by_sample: Floats) -> Floats:
        return lineup.by_sample(by_sample) if x.ndim or lineup.by_value else by_sample

    params = [
        value if name in lineup.by_value else place(value)
        for name, value in zip(fit.family.parameters, fit.params, strict=True)
    ]
    # Known parameters outlive a failed fit, and may be all there are.
    params[-1] = np.where(place(status) < int(Status.NO_MLE), params[-1], np.nan)
    return lineup.values(x, np.ndim(status)), params, None if limit is None else place(limit)
