"""Handing the arrays and tables of other libraries to the adapters that are registered for them.

An adapter is loaded only when its library's data turns up. It offers

- `apply(call, x, arguments, joins)`: run `call(array, **arguments)` on plain data and label the
  result. `joins` says that results for parts of the batch can be joined.
- `numbers(data, name)` and `codes(data)`: one argument as plain values, or as group labels.
- `pair(first, second, names)`: two arguments as plain values, lined up like the first.
- `restore(stored, groups)`: the labels that `to_dict` wrote, which can `attach` to a result.
"""

from collections.abc import Callable, Iterable
from functools import cache, wraps
from typing import Any, TypeVar, cast

from numpy import ndarray

F = TypeVar("F", bound=Callable[..., Any])

_loaders: dict[str, Callable[[str], Any]] = {}


def register_adapters(libraries: Iterable[str], load: Callable[[str], Any]) -> None:
    """Have `load(library)` give the adapter for the types of each of these top-level packages."""
    _loaders.update(dict.fromkeys(libraries, load))


def adapter_named(library: str) -> Any:
    """Return the adapter for a library, or None."""
    return _loaders[library](library) if library in _loaders else None


@cache
def _adapter_of(kind: type) -> Any:
    adapters = (adapter_named(base.__module__.partition(".")[0]) for base in kind.__mro__)
    return next(filter(None, adapters), None)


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
        names = function.__code__.co_varnames[: position + 1]

        @wraps(function)
        def dispatch(*args: Any, **arguments: Any) -> Any:
            if len(args) > position and type(args[position]) is ndarray:
                return function(*args, **arguments)
            while len(args) <= position and names[len(args)] in arguments:
                args = (*args, arguments.pop(names[len(args)]))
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
