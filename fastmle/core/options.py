"""The options that are the same wherever data goes in."""

from typing import Literal, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from .threads import check_workers

Axis: TypeAlias = int | tuple[int, ...] | None
NanPolicy: TypeAlias = Literal["raise", "omit"]
Errors: TypeAlias = Literal["raise", "mark"]
Range: TypeAlias = tuple[ArrayLike | None, ArrayLike | None]


class _Default(int):
    """An axis that the caller did not choose."""


LAST: int = _Default(-1)


class Options(NamedTuple):
    """The options of one call."""

    axis: Axis = LAST
    nan_policy: NanPolicy = "raise"
    errors: Errors = "raise"
    workers: int | None = None
    weights: ArrayLike | None = None
    truncated: Range | None = None
    by: ArrayLike | None = None

    def check(self) -> None:
        """Raise if an option has a value that does not exist."""
        if self.nan_policy not in ("raise", "omit"):
            raise ValueError(f"nan_policy must be 'raise' or 'omit', not {self.nan_policy!r}")
        if self.errors not in ("raise", "mark"):
            raise ValueError(f"errors must be 'raise' or 'mark', not {self.errors!r}")
        check_workers(self.workers)

    @property
    def axis_given(self) -> bool:
        return not isinstance(self.axis, _Default)
