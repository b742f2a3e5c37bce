"""How a fit ended, and the error and the warning that report it."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum
from types import FrameType

_held: ContextVar[list[tuple[str, Sequence[int], int]] | None] = ContextVar("held", default=None)


class Status(IntEnum):
    """How the fit of one sample ended. A batch holds these as an int8 array."""

    OK = 0
    """A unique maximum inside the parameter set."""
    NOT_UNIQUE = 1
    """Many maximizers; the estimate is one of them, and `Fit.maximizers` has them all."""
    BOUNDARY = 2
    """The supremum is at the edge of the parameter set; the estimate is that limit."""
    NO_MLE = 3
    """No maximum and no single limit, or an estimate outside the parameter set."""
    NOT_CONVERGED = 4
    """The solver gave up."""
    INVALID = 5
    """Bad data, under `errors="mark"`."""
    EMPTY = 6
    """No values."""


class DataError(ValueError):
    """Data that the family, with its known parameters, cannot have produced."""

    sample: tuple[int, ...] = ()
    """The index of the sample in its batch, where one is to blame."""


class FitWarning(RuntimeWarning):
    """Valid data gave estimates that are not finite, or an unbounded likelihood."""


def describe_counts(counts: Sequence[int]) -> str:
    """Return the nonzero counts by status, such as "3 OK, 1 BOUNDARY"."""
    return ", ".join(f"{count} {Status(code).name}" for code, count in enumerate(counts) if count)


@contextmanager
def one_warning(emit: Callable[[str], None] | None = None) -> Iterator[None]:
    """Add up what the parts of one call would warn of, and warn once, or `emit` the message."""
    parts: list[tuple[str, Sequence[int], int]] = []
    token = _held.set(parts)
    try:
        yield
    finally:
        _held.reset(token)
    if parts:
        names, counts, totals = zip(*parts, strict=True)
        warn_of_trouble(names[0], list(map(sum, zip(*counts, strict=True))), sum(totals), emit)


def warn_of_trouble(
    name: str, counts: Sequence[int], total: int, emit: Callable[[str], None] | None = None
) -> None:
    """Warn if valid samples, counted by status, have estimates that are of no use."""
    if emit is None and (parts := _held.get()) is not None:
        parts.append((name, counts[: Status.INVALID], total))
        return
    if any(troubled := counts[: Status.INVALID]):
        (emit or warn)(
            f"{name}: {sum(troubled)} of {total} samples have an estimate that is not finite or an "
            f"unbounded likelihood ({describe_counts(troubled)})"
        )


def warn(message: str) -> None:
    """Emit a `FitWarning` that points at the first caller outside this package."""
    package = os.path.dirname(os.path.dirname(__file__)) + os.sep
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FitWarning, stacklevel=level)
