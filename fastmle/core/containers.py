"""Handing the arrays and tables of other libraries to their adapters in `fastmle.interop`.

An adapter is imported only when its library's data turns up. It offers

- `apply(call, x, arguments, joins)`: run `call(array, **arguments)` on plain data and label the
  result. `joins` says that results for parts of the batch can be joined.
- `numbers(data, name)` and `codes(data)`: one argument as plain values, or as group labels.
- `pair(first, second, names)`: two arguments as plain values, lined up like the first.
"""

from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from typing import Any, TypeVar, cast

from numpy import ndarray

_ADAPTERS = {
    "dask": "dask_data",
    "pandas": "pandas_data",
    "polars": "polars_data",
    "pyarrow": "arrow_data",
    "xarray": "xarray_data",
}

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _adapter_of(kind: type) -> Any:
    for base in kind.__mro__:
        if name := _ADAPTERS.get(base.__module__.partition(".")[0]):
            return import_module(f"fastmle.interop.{name}").ADAPTER
    return None


def adapter_for(data: object) -> Any:
    """Return the adapter for a container, or for censored data made of one; else None."""
    return _adapter_of(type(like(data)))  # type: ignore[arg-type]


def is_lazy(data: object) -> bool:
    """Say whether data is Dask's, and so must not be read yet."""
    return type(data).__module__.startswith("dask.")


def like(data: Any) -> Any:
    """Return the container whose labels the data has: itself, unless it is censored."""
    if not hasattr(type(data), "labelled_like"):
        return data
    if data.labelled_like is not None:
        return data.labelled_like
    return data.values if is_lazy(data.values) else data


def takes_containers(position: int = 0, *, joins: bool = False) -> Callable[[F], F]:
    """Let a function take labelled data as its argument `x`, which stands at `position`."""

    def decorate(function: F) -> F:
        @wraps(function)
        def dispatch(*args: Any, **arguments: Any) -> Any:
            if len(args) > position and type(args[position]) is ndarray:
                return function(*args, **arguments)
            if len(args) == position and "x" in arguments:
                args = (*args, arguments.pop("x"))
            if len(args) <= position or not (adapter := adapter_for(args[position])):
                return function(*args, **arguments)
            call = Call(dispatch, args[:position], args[position + 1 :])
            return adapter.apply(call, args[position], arguments, joins)

        return cast(F, dispatch)

    return decorate


class Call:
    """A public function with its positional arguments, waiting for the data and the options."""

    def __init__(
        self,
        function: Callable[..., Any],
        before: tuple[Any, ...] = (),
        after: tuple[Any, ...] = (),
    ) -> None:
        self.function, self.before, self.after = function, before, after

    def __call__(self, x: Any, **arguments: Any) -> Any:
        return self.function(*self.before, x, *self.after, **arguments)
