"""The fit of a model that the user wrote."""

import copyreg
from collections import namedtuple
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from numpy.typing import ArrayLike

from ..core.arrays import Floats, freeze
from ..core.domain import Domain
from ..core.fit import Fit
from ..core.uncertainty.records import Uncertainty
from ..core.uncertainty.root import inverse_root

# The information is that of all the data, which need not be counted.
_UNCERTAINTY = Uncertainty(root=lambda at: inverse_root(at.kept, range(len(at.params))))


@cache
def params_type(names: tuple[str, ...]) -> Any:
    """Return the named tuple with these fields, which can be pickled."""
    params: Any = namedtuple("Params", names)  # type: ignore[misc]
    copyreg.pickle(params, lambda values: (_params, (names, tuple(values))))
    return params


def _params(names: tuple[str, ...], values: tuple[Floats, ...]) -> Any:
    return params_type(names)._make(values)


@dataclass(frozen=True)
class OwnModel:
    """What stands in a fit in place of a family. It holds neither the function nor the data."""

    name: str
    parameters: tuple[str, ...]
    domains: Mapping[str, Domain]
    units_at_fit: tuple[float, ...]
    uncertainty = _UNCERTAINTY
    support = None
    angles = ()

    def units(self, _params: object) -> tuple[float, ...]:
        return self.units_at_fit

    def moment(self, name: str, *_: object) -> NoReturn:
        raise TypeError(f"a model of your own has no {name}; derive it with a function of Params")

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

    def _evaluate(self, name: str, x: ArrayLike, workers: int | None = None) -> NoReturn:
        raise TypeError(f"{name} needs a built-in family; a model of your own is only its loglik")

    def to_scipy(self) -> NoReturn:
        self._evaluate("to_scipy", ())
