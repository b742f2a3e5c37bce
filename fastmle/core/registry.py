"""The families by name. Each is imported on first use, which keeps `import fastmle` light."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from ..kernels import engine
from .model import suggest

if TYPE_CHECKING:
    from ..family import Family

# The other kernels are plain statistics, or such as "incomplete normal".
_NAMES = sorted(name for name, each in engine.KERNELS.items() if each.methods and " " not in name)


class _Families(Mapping[str, "Family[Any]"]):
    _load: Callable[[str], "Family[Any]"]

    def __getitem__(self, name: str) -> "Family[Any]":
        if name not in _NAMES:
            raise KeyError(f"there is no family {name!r}; {suggest(name, _NAMES)}")
        return self._load(name)

    def __contains__(self, name: object) -> bool:
        return name in _NAMES

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)

    def __repr__(self) -> str:
        return repr(dict(self))


_families = _Families()
families: Mapping[str, "Family[Any]"] = _families


def register_families(load: Callable[[str], "Family[Any]"]) -> None:
    """Have `load(name)` give each family."""
    _families._load = cache(load)


def as_family(family: "str | Family[Any]") -> "Family[Any]":
    """Return a family, given itself or its name."""
    name = getattr(family, "name", family)
    if not isinstance(name, str) or name not in families:
        raise ValueError(f"there is no family {family!r}; {suggest(name, families)}")
    return families[name]
