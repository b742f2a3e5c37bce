"""The ranges that a search is given, and what it finds. The last axis runs over the samples."""

from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..functions import Array
from ..memory import require_memory
from ..status import Status

Mask: TypeAlias = NDArray[np.bool_]
Record = TypeVar("Record", bound=tuple[Any, ...])


def part(record: Record, which: Any) -> Record:
    """Return some samples of a named tuple of arrays."""
    return type(record)(*[member[..., which] for member in record])


def put(record: Record, which: Any, other: Record) -> None:
    """Overwrite some samples of a named tuple of arrays with those that `other` consists of."""
    for member, new in zip(record, other, strict=True):
        member[..., which] = new


@np.errstate(invalid="ignore")
def middle(lowest: Array, highest: Array, value: Array) -> Array:
    """Return the midpoint of a stretch of maximizers, or without one a point by `value`."""
    inner = np.where(value > lowest, value, 2 * lowest)
    return np.where((lowest > -np.inf) & (highest < np.inf), lowest / 2 + highest / 2, inner)


class Box(NamedTuple):
    """The closed range of each parameter, as (parameters, samples). Equal ends pin it."""

    low: Array
    high: Array

    @property
    def pinned(self) -> Mask:
        pinned: Mask = self.low == self.high
        return pinned

    def copy(self) -> "Box":
        return Box(np.array(self.low), np.array(self.high))

    def clip(self, points: Array) -> Array:
        return np.clip(points, self.low, self.high)


class Solution(NamedTuple):
    """Estimates. Where there is none, `params` and `loglik` are as far as the search got."""

    params: Array
    loglik: Array
    status: NDArray[np.int8]
    limit: Array
    lowest: Array
    """With `highest`, the ends of the set of maximizers."""
    highest: Array
    information: Array
    """(parameters, parameters, samples): the lower triangle holds `Evidence.information`."""
    rival: Array
    """The log-likelihood of the runner-up of the finite sets."""

    @classmethod
    def at(cls, params: Array, loglik: Any, status: Any, limit: Any = 0.0) -> "Solution":
        """Return a solution of its own arrays, with one maximizer for each sample."""
        count = params.shape[1]
        # A search holds the best so far beside another.
        require_memory(16 * params.size * (len(params) + 4), "searching for so many estimates")
        members = np.full(count, loglik), np.full(count, status, np.int8), np.full(count, limit)
        information, rival = np.full((len(params), *params.shape), np.nan), np.full(count, -np.inf)
        return cls(params.copy(), *members, params.copy(), params.copy(), information, rival)

    @classmethod
    def none(cls, shape: tuple[int, ...]) -> "Solution":
        """Return the solution that any other improves on."""
        return cls.at(np.broadcast_to(np.nan, shape), -np.inf, Status.INVALID)

    @property
    def usable(self) -> Mask:
        return (self.status < Status.NO_MLE) & (self.loglik > -np.inf)

    @property
    def on_ridge(self) -> Mask:
        """Where the maximizers are a curve, which has no ends to report."""
        ridge: Mask = (self.status == Status.NOT_UNIQUE) & np.isnan(self.lowest).any(axis=0)
        return ridge

    def ties(self, other: "Solution", share: float) -> Mask:
        """Say where two log-likelihoods differ by no more than this share."""
        with np.errstate(invalid="ignore"):
            close = abs(self.loglik - other.loglik) < share * abs(self.loglik)
        tied: Mask = close | (self.loglik == other.loglik)
        return tied

    def take(self, where: Mask, other: "Solution") -> None:
        which = np.flatnonzero(where)
        pairs: Any = zip(self, other, strict=True)
        for member, new in pairs:
            member[..., which] = new.take(which, axis=-1)

    def choose(self, other: "Solution") -> None:
        """Take the next of a finite set where it is more likely, or as likely and so a tie."""
        lost = (self.status == Status.NOT_CONVERGED) | (other.status == Status.NOT_CONVERGED)
        tied = self.usable & other.usable & self.ties(other, 2e-15)
        lowest = np.minimum(self.lowest[:, tied], other.lowest[:, tied])
        highest = np.maximum(self.highest[:, tied], other.highest[:, tied])
        rival = np.fmax(self.rival, np.minimum(self.loglik, other.loglik))
        self.take(tied | (other.loglik > self.loglik) | (self.status == Status.INVALID), other)
        self.rival[:] = rival
        self.lowest[:, tied], self.highest[:, tied] = lowest, highest
        self.status[tied], self.status[lost] = Status.NOT_UNIQUE, Status.NOT_CONVERGED
