"""The families by name."""

from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn

from .model import suggest

if TYPE_CHECKING:
    from .family import Family


class _Families(dict[str, "Family[Any]"]):
    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"there is no family {name!r}; {suggest(name, self)}")


FAMILIES = _Families()
families = MappingProxyType(FAMILIES)


def as_family(family: "str | Family[Any]") -> "Family[Any]":
    """Return a family, given itself or its name."""
    name = getattr(family, "name", family)
    if not isinstance(name, str) or name not in FAMILIES:
        raise ValueError(f"there is no family {family!r}; {suggest(name, FAMILIES)}")
    return FAMILIES[name]
