"""The record that ties a kernel to its names, support and parameter ranges."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .domain import Domain
from .options import Options
from .tables import tuple_to_frame
from .uncertainty.records import FROM_KERNEL, Uncertainty, entries_of

P = TypeVar("P", bound=tuple[Any, ...])


def suggest(name: object, names: Iterable[str], others: Iterable[str] = ()) -> str:
    """Return the end of an error about an unknown name: the closest match, and the choices.

    The match may also be one of `others`, which are not listed.
    """
    from difflib import get_close_matches

    names = list(names)
    close = get_close_matches(str(name).lower(), [*names, *set(others) - {name}], n=1)
    start = f"did you mean {close[0]!r}? Choose" if close else "choose"
    return f"{start} from {', '.join(names)}"


class Model(Generic[P]):
    """A kernel with what is needed to call it and to check its input.

    `domains` gives each parameter's range, in the order of `Params`. `requires` names the
    parameter that a method cannot do without. `narrow` gives the support under known parameters,
    and `conflict` says how else data can contradict them. `per_value` names a parameter that must
    be known and may differ between the values of a sample. `ties` maps a parameter that can have
    many maximizers to the one that is then known, or to None if it always can. `has_limit` says
    that `Fit.limit` is reported. `drawn_from` names the size of the population, if a sample is
    drawn without replacement. `uncertainty` is the theory of standard errors and intervals.
    """

    angles: tuple[str, ...] = ()

    def __init__(
        self,
        name: str,
        params: Callable[..., P],
        *,
        support: Domain,
        domains: Mapping[str, Domain],
        requires: Mapping[str, str] | None = None,
        narrow: Callable[..., Domain] | None = None,
        conflict: str = "",
        per_value: str | None = None,
        ties: Mapping[str, str | None] | None = None,
        has_limit: bool = False,
        drawn_from: str | None = None,
        uncertainty: Uncertainty = FROM_KERNEL,
    ) -> None:
        self.name = name
        self.Params: Any = params
        params.to_frame = tuple_to_frame  # type: ignore[attr-defined]
        self.support = support
        self.domains = dict(domains)
        self.parameters = tuple(domains)
        self.kernel = engine.KERNELS[name]
        self.incomplete_kernel = engine.KERNELS.get(f"incomplete {name}")
        self.methods = self.kernel.methods
        self.requires = requires or {}
        self.narrow = narrow
        self.conflict = conflict
        self.per_value = per_value
        self.ties = ties or {}
        self.has_limit = has_limit
        self.drawn_from = drawn_from
        self.uncertainty = uncertainty
        self.plan = cache(self._plan)
        self.incomplete_plan = cache(self._incomplete_plan)

    def check_names(self, names: Iterable[str]) -> None:
        """Raise unless all of these are parameters."""
        for name in names:
            if name not in self.domains:
                raise TypeError(
                    f"{self.name} has no parameter or option {name!r}; "
                    + suggest(name, self.parameters, ("method", *Options._fields))
                )

    def check_known(self, method: str, known: Collection[str]) -> None:
        """Raise unless `method` exists and can work with just these parameters known."""
        self.check_names(known)
        if self.methods and method not in self.methods:
            raise ValueError(
                f"{self.name} has no method {method!r}; {suggest(method, self.methods)}"
            )
        if self.per_value and self.per_value not in known:
            raise ValueError(f"{self.name} needs {self.per_value} to be known")
        if method in self.requires and self.requires[method] not in known:
            raise ValueError(
                f"the method {method!r} of {self.name} needs {self.requires[method]} to be known"
            )

    def check_incomplete(self, method: str) -> None:
        """Raise unless censored or truncated data has a meaning under `method`."""
        if not self.methods:
            raise TypeError(f"{self.name} needs exact values, not censored or truncated data")
        if self.drawn_from:
            raise ValueError(
                f"{self.name} takes neither censored nor truncated data: its draws depend on "
                "each other, so one has no probability of its own"
            )
        if self.angles:
            raise ValueError(
                f"{self.name} takes neither censored nor truncated data: on a circle, no angle "
                "is above or below another"
            )
        if method != "mle":
            raise ValueError(
                f"censored or truncated data needs method='mle'; {method!r} is for complete data"
            )

    def check_together(self, values: Mapping[str, NDArray[np.float64]]) -> None:
        """Raise if known parameters, each possible on its own, rule each other out."""

    def _plan(self, method: str, loglik: bool, *known: str) -> engine.Plan:
        self.check_known(method, known)
        free = [name for name in self.parameters if name not in known]
        plan = self.bare_plan(self.methods.index(method) if self.methods else 0, free, loglik)
        theory = self.uncertainty
        if (
            loglik
            and (theory.needs_kernel or not theory.has_formula)
            and theory.serves(method, free)
        ):
            plan.entries = entries_of([self.parameters.index(name) for name in free])
        return plan

    def _incomplete_plan(self, _method: str, loglik: bool, *known: str) -> engine.Plan:
        assert self.incomplete_kernel is not None
        free = [name for name in self.parameters if name not in known]
        # A bound may lie outside the support, so this kernel checks the data itself.
        anything = Domain(extended=True)
        plan = engine.Plan(
            self.incomplete_kernel, anything, self.domains, self.Params, 0, free, loglik
        )
        plan.entries = entries_of([self.parameters.index(name) for name in free])
        return plan

    def bare_plan(
        self, method: int, free: Collection[str], loglik: bool, more_needs: int = 0
    ) -> engine.Plan:
        """Return a plan that has not been checked to make sense."""
        return engine.Plan(
            self.kernel,
            self.support,
            self.domains,
            self.Params,
            method,
            free,
            loglik,
            self.per_value,
            more_needs,
        )
