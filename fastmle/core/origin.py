"""Where the data of a call lies in a larger array, so that errors can name the caller's index."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Origin: TypeAlias = Mapping[str, tuple[int, ...]]
"""The index of the first element of "x", "weights" and the like, and of the first "sample"."""

_origin: ContextVar[Origin | None] = ContextVar("origin", default=None)


@contextmanager
def placed_at(origin: Origin) -> Iterator[None]:
    """Make the errors raised meanwhile count from an origin."""
    token = _origin.set(origin)
    try:
        yield
    finally:
        _origin.reset(token)


def in_whole(name: str, index: Sequence[int]) -> tuple[int, ...]:
    """Return an index into a part as one into the whole. The last axes correspond."""
    starts = (0,) * len(index) + (_origin.get() or {}).get(name, ())
    return tuple(
        i + start for i, start in zip(index, starts[len(starts) - len(index) :], strict=True)
    )
