"""Data whose values are known only to lie within bounds."""

from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import CHUNK, real_array
from .containers import adapter_for, is_lazy
from .domain import show
from .origin import in_whole
from .status import DataError


class Censored:
    """Observations that each say `lower <= X <= upper`. It goes wherever `x` goes in a fit.

    Equal bounds are an exact value and infinite ones are open ends. Binned data is
    `Censored(edges[:-1], edges[1:])` with the counts as `weights`. Both ends belong to an
    interval, which matters for counts. The arrays are broadcast, and neither copied nor changed.
    """

    __slots__ = ("labelled_like", "masks", "open_end", "partner", "values")

    values: NDArray[Any]
    """The lower bounds, or the `x` of `right` and `left`."""
    partner: NDArray[Any]
    """The upper bounds, or the `censored` of `right` and `left`."""
    open_end: float
    """Where a flagged value's interval ends: inf for `right`, -inf for `left`, otherwise 0."""
    masks: list[NDArray[np.bool_]]
    labelled_like: Any
    """The container that `values` came from, if it was one, for results to take its labels."""

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        self._hold({"lower": lower, "upper": upper}, 0.0)
        if (index := self._first(np.greater)) is not None:
            raise DataError(
                f"{_element('lower', index)} is {show(self.values[index])}, above "
                f"{_element('upper', index)}, which is {show(self.partner[index])}"
            )

    @classmethod
    def right(cls, x: ArrayLike, censored: ArrayLike) -> Self:
        """Return values that are exact, or where `censored` is true, at least `x`."""
        return cls._flagged(x, censored, np.inf)

    @classmethod
    def left(cls, x: ArrayLike, censored: ArrayLike) -> Self:
        """Return values that are exact, or where `censored` is true, at most `x`."""
        return cls._flagged(x, censored, -np.inf)

    @classmethod
    def _flagged(cls, x: ArrayLike, censored: ArrayLike, open_end: float) -> Self:
        data = cls.__new__(cls)
        data._hold({"x": x, "censored": censored}, open_end)
        if data.partner.dtype.kind != "b":
            index = data._first(lambda _, flags: (flags != 0) & (flags != 1) & (flags == flags))
            if index is not None:
                raise DataError(
                    f"{_element('censored', index)} is {show(data.partner[index])}; "
                    "it must be true or false, 1 or 0"
                )
        return data

    def _hold(self, given: dict[str, ArrayLike], open_end: float) -> None:
        first, second = given.values()
        adapter = adapter_for(first)
        self.labelled_like = first if adapter else None
        if adapter:
            given = dict(zip(given, adapter.pair(first, second, list(given)), strict=True))
        self.open_end = open_end
        try:
            self.values, self.partner, *self.masks = _broadcast(given)
        except ValueError:
            shapes = [f"{name} of shape {np.shape(each)}" for name, each in given.items()]
            raise ValueError(f"{' and '.join(shapes)} do not broadcast together") from None

    def _first(self, wrong: Callable[[Any, Any], Any]) -> tuple[int, ...] | None:
        """Return the index of the first unmasked pair of value and partner that is wrong."""

        def find(order: Any) -> int | None:
            flags: Any = ["external_loop", "buffered", "zerosize_ok"]
            arrays = [self.values, self.partner, *self.masks]
            chunks = np.nditer(arrays, flags, order=order, buffersize=CHUNK)
            for values, partner, *masks in chunks:
                bad = wrong(values, partner)
                for mask in masks:
                    bad &= ~mask
                if bad.any():
                    return chunks.iterindex + int(bad.argmax())
            return None

        # The order of memory is the fast one, and the order of indices tells the place.
        if is_lazy(self.values) or find("K") is None:
            return None
        return tuple(map(int, np.unravel_index(find("C") or 0, self.shape)))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def ndim(self) -> int:
        return self.values.ndim

    @property
    def lower(self) -> NDArray[np.float64]:
        """A new array of the lower bounds, NaN where an observation is missing."""
        return self._end(0)

    @property
    def upper(self) -> NDArray[np.float64]:
        """A new array of the upper bounds, NaN where an observation is missing."""
        return self._end(1)

    def _end(self, which: int) -> NDArray[np.float64]:
        end = np.array(interval(self.values, self.partner, self.open_end)[which], np.float64)
        for mask in self.masks:
            end[mask] = np.nan
        return end

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Self:
        return self.rearranged(lambda array: array[index])

    def rearranged(self, move: Callable[[NDArray[Any]], Any]) -> Self:
        """Return the data with each of its arrays indexed or transposed, and without labels."""
        part = type(self).__new__(type(self))
        moved = map(move, (self.values, self.partner, *self.masks))
        part.values, part.partner, *part.masks = (
            array if is_lazy(array) else np.asarray(array) for array in moved
        )
        part.open_end, part.labelled_like = self.open_end, None
        return part

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            "censored data has no exact values, which this needs; a family's estimate, fit and "
            "likelihood take it, and its lower and upper are arrays"
        )

    def __repr__(self) -> str:
        name = {np.inf: ".right", -np.inf: ".left"}.get(self.open_end, "")
        return f"<Censored{name} of shape {self.shape}>"


Data: TypeAlias = ArrayLike | Censored


def interval(values: Any, partner: Any, open_end: float) -> tuple[Any, Any]:
    """Return the lower and upper bounds that the fields of a `Censored` stand for."""
    if not open_end:
        return values, partner
    end = np.where(partner == 0, values, np.where(partner == partner, open_end, np.nan))
    return (values, end) if open_end > 0 else (end, values)


def _broadcast(given: dict[str, Any]) -> Any:
    """Return the arrays and then any masks, all of one shape."""
    if lazy := list(filter(is_lazy, given.values())):
        # These keep their masks, and are checked block by block when they are computed.
        return adapter_for(lazy[0]).broadcast(given)
    arrays, masks = zip(*[real_array(data, name) for name, data in given.items()], strict=True)
    return np.broadcast_arrays(*arrays, *[mask for mask in masks if mask is not None])


def _element(name: str, index: tuple[int, ...]) -> str:
    return f"{name}[{', '.join(map(str, in_whole('x', index)))}]" if index else name
