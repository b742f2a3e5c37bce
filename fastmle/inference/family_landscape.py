"""The likelihood of a built-in family: compiled fits for its maxima, formulas for the rest."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.censored import Censored, Data
from ..core.constraints import Between, Constraint, OneOf, attach_trials
from ..core.estimation import estimate_from_data
from ..core.fit import Fit
from ..core.functions import Array
from ..core.general.objective import Objective, Surface
from ..core.general.terms import Index
from ..core.groups import as_samples
from ..core.layout import is_incomplete
from ..core.memory import copy_in_steps, require_memory
from ..core.options import Options
from ..core.results import Results
from ..core.status import Status
from ..core.theory import RatioLaw
from .gathering import gathered
from .landscape import Coordinate, Landscape, Summit, link_for

if TYPE_CHECKING:
    from ..family import Family


def _arrays_in(x: Data, options: Options) -> list[Array]:
    parts = [x.values, x.partner] if isinstance(x, Censored) else [x]
    return [part for part in (*parts, *options) if type(part) is np.ndarray]


class FamilyLandscape(Landscape):
    """It holds a copy of the data, which is checked by fitting it."""

    batched = True

    def __init__(
        self, family: "Family[Any]", x: Data, options: Options, given: Mapping[str, Constraint]
    ) -> None:
        self.family, self.title = family, family.name
        self.names, self.Params, self.domains = family.parameters, family.Params, family.domains
        self.has_corner = family.terrain.multimodal
        arrays = _arrays_in(x, options)
        require_memory(sum(array.nbytes for array in arrays), "the likelihood's copy of the data")
        results = self._results(x, options, given)
        copies = {id(array): copy_in_steps(array) for array in arrays}
        self._x, self._options, self._given = deepcopy((x, options, dict(given)), copies)
        self.samples = as_samples(self._x, self._options)
        if name := family.per_value:
            attach_trials(self.samples, name, self._given[name], family.domains[name])
        self.shape, self.n = self.samples.grid.shape, np.ravel(results.n)
        # A parameter that varies within a sample has no one value.
        params = [
            np.full(self.n.shape, np.nan) if name in results.lineup.by_value else np.ravel(value)
            for name, value in zip(self.names, results.params, strict=True)
        ]
        self._top = Summit(np.array(params), np.ravel(results.loglik))
        self._limit = None if results.limit is None else np.ravel(results.limit)
        self._sets: dict[str, Constraint] = {
            k: v for k, v in given.items() if isinstance(v, OneOf | Between)
        }
        self.free, self.known = {}, {}
        for place, (name, domain) in enumerate(family.domains.items()):
            if name in given and name not in self._sets:
                self.known[place] = params[place]
            else:
                own = Coordinate(domain, link_for(domain), angle=name in family.angles)
                own = own.restricted(name, given.get(name))
                cliff = None if place else family.terrain.cliff
                if cliff and own.domain.low < cliff.edge and cliff.floor < own.domain.high:
                    own = own.restricted(name, Between(self._floor(cliff.floor), inf))
                self.free[place] = own

    def _floor(self, usual: float) -> float:
        """Return the least shape that all samples can be searched at, given their censoring."""
        if not is_incomplete(self._x, self._options):
            return usual
        share, shapes = self._objective.exact_on_top.max(initial=0), self.top.params[0]
        floor = usual / share if share else -inf
        return float(np.min(10 * shapes[shapes < floor], initial=floor))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.family, self._x, self._options, self._given)

    def _results(self, x: Data, options: Options, given: Mapping[str, Constraint]) -> Results:
        return estimate_from_data(
            self.family, x, "mle", given, options, loglik=True, count=True, warns=False
        )

    @property
    def top(self) -> Summit:
        return self._top

    @property
    def is_plain(self) -> bool:
        """Whether the data is complete and every parameter is free."""
        return not (self._given or self.samples.bounds)

    def fit(self) -> Fit[Any]:
        return self.family.fit(self._x, **self._options._asdict(), **self._given)  # type: ignore[arg-type]

    @cached_property
    def _objective(self) -> Objective:
        return Objective(self.family, self.samples)

    def limits(self, points: Array, rows: Index) -> Array | None:
        """Return `Fit.limit` at the points that are their sample's estimate."""
        if self._limit is None:
            return None
        at_top = (points == self.top.params[:, rows]).all(axis=0)
        return np.where(at_top, self._limit[rows], np.nan)

    def surface(self, points: Array, rows: Index, wanted: Sequence[int] = ()) -> Surface:
        limit, workers = self.limits(points, rows), self._options.workers
        return self._objective.evaluate(points, rows, wanted, limit=limit, workers=workers)

    def units(self, points: Array) -> Array:
        return self._objective.units(points)

    def ratio_law(self, tested: Sequence[int], slopes: Array | None = None) -> RatioLaw:
        free, names = {self.names[i] for i in self.free}, {self.names[i] for i in tested}
        law = self.family.ratio_law and self.family.ratio_law(names, free, slopes)
        return law or super().ratio_law(tested, slopes)

    def pinned(self, held: Mapping[int, Array], rows: Index) -> Summit:
        fixed = {place: values[rows] for place, values in self.known.items()} | dict(held)
        params = np.full((len(self.names), len(rows)), np.nan)
        params[list(fixed)] = list(fixed.values())
        out = Summit(params, np.full(len(rows), -np.inf))
        lanes = np.arange(len(rows))
        if self.family.drawn_from:
            lanes = lanes[~(params[1] > params[0])]
        for part, x, options, trials in gathered(self.samples, rows[lanes]):
            some = lanes[part]
            given = self._sets | {self.names[place]: fixed[place][some] for place in fixed}
            given |= {self.family.per_value: trials} if self.family.per_value else {}
            results = self._results(x, options, given)
            out.value[some] = np.where(results.status == Status.INVALID, -np.inf, results.loglik)
            for place in self.free:
                out.params[place, some] = results.params[place]
        # Without a maximum above a parameter's floor, the likelihood rises towards that floor.
        floored = self.family.terrain.cliff and 0 not in fixed and self.free[0].domain.low > -inf
        if floored and (lost := np.isnan(out.value)).any():
            edge = {other: values[lost] for other, values in held.items()}
            edge[0] = np.full(lost.sum(), self.free[0].domain.low)
            out.params[:, lost], out.value[lost] = self.pinned(edge, rows[lost])
        return out
