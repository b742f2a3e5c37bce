"""The fit of a model that the user wrote."""

import copyreg
from collections import namedtuple
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, NoReturn

from numpy.typing import ArrayLike

from ..core.arrays import Floats, freeze
from ..core.fit import Fit


@cache
def params_type(names: tuple[str, ...]) -> Any:
    """Return the named tuple with these fields, which can be pickled."""
    params: Any = namedtuple("Params", names)  # type: ignore[misc]
    copyreg.pickle(params, lambda values: (_params, (names, tuple(values))))
    return params


def _params(names: tuple[str, ...], values: tuple[Floats, ...]) -> Any:
    return params_type(names)._make(values)


class OwnModel(NamedTuple):
    """What stands in a fit in place of a family. It holds neither the function nor the data."""

    name: str
    parameters: tuple[str, ...]

    @property
    def Params(self) -> Any:
        return params_type(self.parameters)


@dataclass(frozen=True, eq=False, repr=False)
class OwnFit(Fit[Any]):
    """A fit that has no distribution to evaluate."""

    hessian: Floats = None
    """The second derivatives at the maximum; NaN for each parameter in which it is not regular."""

    def __post_init__(self) -> None:
        super().__post_init__()
        freeze(self.hessian)

    def _evaluate(self, name: str, x: ArrayLike) -> NoReturn:
        raise TypeError(f"{name} needs a built-in family; a model of your own is only its loglik")

    def to_scipy(self) -> NoReturn:
        self._evaluate("to_scipy", ())
