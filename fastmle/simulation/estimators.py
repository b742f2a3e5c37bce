"""The estimators of an experiment: as the caller names them, and once they are resolved."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..core.constraints import Between, Constraint, OneOf
from ..core.registry import as_family
from ..core.restriction import Restriction, has_range
from ..family import Family
from .records import Truth

Function: TypeAlias = Callable[[Any], Mapping[str, Any]]


def names_in(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


class Estimator:
    """A built-in estimator for `simulate`, with its own view of the model.

    Parameters
    ----------
    method
        One of the family's methods.
    family
        The family to fit, if it is not the one that is drawn from.
    known
        The parameters that it is given at their true values. The default is the study's.
    **constraints
        Parameters held at a number, right or wrong, or restricted by `OneOf` or `Between`.
    """

    def __init__(
        self,
        method: str = "mle",
        family: str | Family[Any] | None = None,
        known: str | Iterable[str] | None = None,
        **constraints: Constraint,
    ) -> None:
        self.method = method
        self.family = None if family is None else as_family(family)
        self.known = None if known is None else names_in(known)
        self.constraints = constraints
        for name, value in constraints.items():
            if np.ndim(value):  # type: ignore[arg-type]
                raise ValueError(f"{name} must be the same in every replication, not an array")
            if name in (self.known or ()):
                raise ValueError(f"{name} cannot be both known and constrained")

    def __repr__(self) -> str:
        options = {"family": self.family and self.family.name, "known": self.known}
        given = {name: value for name, value in options.items() if value is not None}
        arguments = (f", {name}={value!r}" for name, value in (given | self.constraints).items())
        return f"Estimator({self.method!r}{''.join(arguments)})"


class BuiltIn(NamedTuple):
    """An `Estimator` with nothing left to default."""

    family: Family[Any]
    method: str
    known: tuple[str, ...]
    constraints: Mapping[str, Constraint]

    @property
    def estimated(self) -> list[str]:
        """The parameters that it is not told."""
        fixed = [
            name
            for name, value in self.constraints.items()
            if np.isscalar(value) or isinstance(value, np.ndarray)
        ]
        return [name for name in self.family.parameters if name not in (*self.known, *fixed)]

    def given(self, truth: Truth) -> dict[str, Constraint]:
        """Return the arguments of `estimate` in a cell."""
        return {**{name: truth[name] for name in self.known}, **self.constraints}

    def description(self) -> list[object]:
        """Return what tells this estimator from others, in terms that JSON keeps."""
        constraints = {name: _plain(value) for name, value in self.constraints.items()}
        return [self.family.name, self.method, sorted(self.known), constraints]


def _plain(value: Any) -> object:
    if isinstance(value, Between):
        return repr(value)
    return list(value.values) if isinstance(value, OneOf) else np.float64(value).item()


Choice: TypeAlias = str | Estimator | Function


def resolve(
    estimators: Choice | Iterable[Choice] | Mapping[str, Choice],
    family: Family[Any],
    known: tuple[str, ...],
    truth: Truth,
) -> dict[str, BuiltIn | Function]:
    """Return each estimator under its label, or raise if one cannot work."""
    if not isinstance(estimators, Mapping):
        alone = isinstance(estimators, str) or not isinstance(estimators, Iterable)
        listed: list[Any] = [estimators] if alone else list(estimators)  # type: ignore[arg-type]
        estimators = {_label(each): each for each in listed}
        if len(estimators) < len(listed):
            raise ValueError("two estimators have the same name; pass a dict with a label for each")
    if not estimators:
        raise ValueError("simulate needs at least one estimator")
    return {
        str(label): each if callable(each) else _built_in(each, family, known, truth)
        for label, each in estimators.items()
    }


def _label(estimator: Choice) -> str:
    if isinstance(estimator, Estimator):
        return estimator.method
    return str(getattr(estimator, "__name__", estimator))


def _built_in(
    estimator: object, drawn: Family[Any], shared: tuple[str, ...], truth: Truth
) -> BuiltIn:
    if isinstance(estimator, str):
        estimator = Estimator(estimator)
    if not isinstance(estimator, Estimator):
        raise TypeError(
            f"an estimator is a method's name, an Estimator or a function, not {estimator!r}"
        )
    family, constraints = estimator.family or drawn, estimator.constraints
    known = estimator.known
    if known is None:
        known = tuple(name for name in shared if name in family.domains and name not in constraints)
    # No method can do without the binomial's trials, so it goes without saying.
    if family.per_value in truth and family.per_value not in (*known, *constraints):
        known = (*known, str(family.per_value))
    family.check_known(estimator.method, [*known, *constraints])
    if absent := [name for name in known if name not in truth]:
        raise ValueError(f"{estimator!r} is to know {absent[0]}, but truth has no value for it")
    built_in = BuiltIn(family, estimator.method, known, constraints)
    if has_range(constraints):
        Restriction(family, estimator.method, built_in.given(truth))
    return built_in
