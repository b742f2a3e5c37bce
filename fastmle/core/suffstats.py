"""Sufficient statistics that merge, and finish into a fit without the data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .arrays import Floats, freeze, unwrap
from .constraints import Constraint, attach_trials
from .diagnosis import contradiction, explain, in_group, marked_earlier
from .estimation import Estimation
from .faces import fit_by_faces
from .fit import Fit
from .groups import as_samples
from .labels import outer_join
from .layout import Grid, Samples, is_incomplete
from .lineup import Lineup
from .model import Model, P
from .options import Errors, Options
from .restriction import Restriction, has_range
from .results import Results
from .status import Status
from .stored import Fields, decode, encode, with_labels
from .tables import Tabular
from .threads import spread

if TYPE_CHECKING:
    from ..family import Family

# What merging or solving one summary costs, counted in values.
_COST = 64


@cache
def _summary_plan(model: Model[Any], with_total: bool) -> engine.Plan:
    """Return a plan that gathers what any method needs, whichever parameters are known."""
    names, needs = model.parameters, 0
    subsets = [free for size in range(len(names) + 1) for free in combinations(names, size)]
    for method, free in product(range(len(model.methods) or 1), subsets):
        needs |= model.bare_plan(method, free, True).needs
    # Only values of both signs can cancel.
    if with_total and model.support.low < 0 and "mean" in engine.summary_fields(needs):
        needs |= engine.TOTAL_NEEDS
    return model.bare_plan(0, names, True, needs)


def _kernel_fields(model: Model[Any], with_total: bool = False) -> list[str]:
    return [name for name in engine.summary_fields(_summary_plan(model, with_total).needs) if name]


def _columns(model: Model[Any], fields: Fields) -> list[NDArray[np.float64] | None]:
    names = engine.summary_fields(_summary_plan(model, "total" in fields).needs)
    return [fields[name] if name else None for name in names]


@dataclass(frozen=True, eq=False, repr=False)
class Suffstats(Tabular, Generic[P]):
    """A fixed-size summary of each sample, made by `family.suffstats`. Merge them with `+`."""

    family: "Family[P]"
    _fields: Fields
    """C-ordered arrays of one shape: zeros for an empty sample, NaN for an invalid one."""
    groups: NDArray[Any] | None = None
    """The sorted labels of `by`, one for each entry of the first axis; None without `by`."""
    _axes: tuple[int, ...] = (-1,)
    """The axes that held one sample, counted from the end, for a fit to line up with."""

    def __post_init__(self) -> None:
        freeze(*self._fields.values(), self.groups)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.family, self._fields, self.groups, self._axes)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; () for one sample."""
        return self._fields["n"].shape

    @property
    def n(self) -> Floats:
        """The number of values, or the sum of their weights; NaN for an invalid sample."""
        return unwrap(self._fields["n"])

    def __add__(self, other: "Suffstats[P] | int") -> "Suffstats[P]":
        if isinstance(other, int) and other == 0:  # where `sum` starts
            return self
        if type(other) is not Suffstats:  # also for a labelled one, which then adds
            return NotImplemented
        if other.family is not self.family:
            raise ValueError(
                f"cannot merge statistics of {self.family.name} with those of {other.family.name}"
            )
        if self.groups is not None and other.groups is not None:
            if self.shape[1:] != other.shape[1:]:
                raise ValueError(
                    f"cannot merge groups of shapes {self.shape[1:]} and {other.shape[1:]}"
                )
            groups, ours, theirs = outer_join(self.groups, other.groups)
            return self._among(groups, ours)._pool(other._among(groups, theirs))
        grouped = self.groups is not None or other.groups is not None
        if grouped or other.shape != self.shape:
            # One empty sample is the identity for a batch of any shape.
            for empty, rest in ((self, other), (other, self)):
                if not empty.shape and empty.n == 0:
                    return rest
            if grouped:
                raise ValueError("cannot merge statistics by group with ones that have no labels")
            raise ValueError(f"cannot merge statistics of shapes {self.shape} and {other.shape}")
        return self._pool(other)

    __radd__ = __add__

    def _among(self, groups: NDArray[Any], places: NDArray[np.intp]) -> "Suffstats[P]":
        """Return these statistics at their places among more groups, the others empty."""
        if len(groups) == len(places):
            return replace(self, groups=groups)
        fields = {name: np.zeros((len(groups), *self.shape[1:])) for name in self._fields}
        for name, values in self._fields.items():
            fields[name][places] = values
        return replace(self, _fields=fields, groups=groups)

    def _pool(self, other: "Suffstats[P]") -> "Suffstats[P]":
        with_total = "total" in self._fields
        pooled = {name: np.empty(self.shape) for name in _kernel_fields(self.family, with_total)}
        columns = [_columns(self.family, part) for part in (self._fields, other._fields, pooled)]
        merge = engine.Merge(_summary_plan(self.family, with_total).needs, *columns)
        spread(merge, pooled["n"].size, _COST, None, engine.VECTOR_LANES)
        if name := self.family.per_value:
            ours, theirs = self._fields[name], other._fields[name]
            shared = np.where((ours == theirs) | (other.n == 0), ours, np.nan)
            pooled[name] = np.where((self.n == 0) & (other.n != 0), theirs, shared)
        axes = self._axes if self._axes == other._axes else (-1,)
        return Suffstats(self.family, pooled, self.groups, axes)

    def estimate(
        self,
        *,
        method: str = "mle",
        errors: Errors = "raise",
        workers: int | None = None,
        **known: Constraint,
    ) -> P:
        """Return the parameters, as `family.estimate` would from the data."""
        params: P = self._finish(
            method, known, Options(errors=errors, workers=workers), False
        ).params
        return params

    def fit(
        self,
        *,
        method: str = "mle",
        errors: Errors = "raise",
        workers: int | None = None,
        **known: Constraint,
    ) -> Fit[P]:
        """Return the fit, as `family.fit` would from the data."""
        results = self._finish(method, known, Options(errors=errors, workers=workers), True)
        return Fit(self.family, method, *results)

    def _finish(
        self, method: str, known: Mapping[str, Constraint], options: Options, loglik: bool
    ) -> Results:
        options.check()
        if name := self.family.per_value:
            if name in known:
                raise TypeError(f"{name} was given to suffstats, and cannot be given again")
            known = {**known, name: 0}
        if not has_range(known):
            return self._solve(method, known, options, loglik, warns=True)

        def kernel(own: Mapping[str, Constraint], errors: Errors) -> Results:
            return self._solve(method, own, options._replace(errors=errors), True, warns=False)

        restriction = Restriction(self.family, method, known)
        return fit_by_faces(restriction, kernel, None, options.errors, warns=True)

    def _solve(
        self,
        method: str,
        known: Mapping[str, Constraint],
        options: Options,
        loglik: bool,
        *,
        warns: bool,
    ) -> Results:
        name = self.family.per_value
        as_given = {name: unwrap(self._fields[name])} if name else {}
        estimation = Estimation(self.family, method, known, loglik)
        job = engine.Job(estimation.plan, _columns(self.family, self._fields))
        grid = Grid(self.shape)
        estimation.prepare(job, grid, count=False, as_given=as_given)
        cost = _COST * estimation.effort.solves
        spread(job, grid.count, cost, options.workers, engine.VECTOR_LANES)
        if options.errors == "raise" and job.troubled[Status.INVALID]:
            sample, values = estimation.first_invalid()
            own = sample if self.groups is None else sample[1:]
            marked = np.isnan(self._fields["n"][sample])
            error = marked_earlier(own) if marked else contradiction(self.family, own, values)
            raise error if self.groups is None else in_group(self.groups[sample[0]], error)
        return estimation.results(
            self._fields["n"], Lineup(self._axes, groups=self.groups), warns=warns
        )

    def _columns(self) -> dict[str, Any]:
        return dict(self._fields)

    def to_dict(self) -> dict[str, Any]:
        """Return a versioned form that JSON can hold, and that every later release reads."""
        return encode(self.family.name, self._fields, self.groups, self._axes)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Suffstats[Any]":
        """Rebuild the statistics from `to_dict`; raise ValueError if that is not their source."""
        family, fields, groups, axes = decode(stored)
        expected = {*_kernel_fields(family), *filter(None, [family.per_value])}
        if not family.summarizes or set(fields) != expected:
            raise ValueError(
                f"these are not statistics of {family.name}: they have the fields "
                f"{sorted(fields)}, not {sorted(expected)}"
            )
        summary: Suffstats[Any] = with_labels(cls(family, fields, groups, axes), stored)
        return summary

    def __repr__(self) -> str:
        size = f"shape {self.shape}" if self.shape else f"n={self.n:.15g}"
        size += "" if self.groups is None else ", by group"
        return f"<{self.family.name} sufficient statistics: {size}>"


def summarize(
    family: "Family[P]",
    x: object,
    given: Mapping[str, Constraint],
    options: Options,
    *,
    with_total: bool = False,
) -> Suffstats[P]:
    """Return the sufficient statistics of each sample of `x`.

    Those `with_total` merge only with each other, and keep every digit of a mean that cancels
    between them. Callers get them `without_total`.
    """
    if not family.summarizes:
        raise TypeError(f"{family.name} has no sufficient statistics of a fixed size; use fit")
    if is_incomplete(x, options):
        raise TypeError("suffstats takes neither censored nor truncated data; use fit")
    name = family.per_value
    for extra in given.keys() - {name}:
        raise TypeError(f"suffstats takes no {extra!r}; known parameters go to its fit or estimate")
    samples = as_samples(x, options)
    fields = {field: samples.grid.allocate() for field in _kernel_fields(family, with_total)}
    if name:
        family.check_known("mle", given)
        attach_trials(samples, name, given[name], family.domains[name])
        fields[name] = _shared_trials(samples)
    data = samples.for_kernels()
    job = engine.Job(_summary_plan(family, with_total), data)
    job.summarize_into(_columns(family, fields))
    samples.run(job, data)
    if options.errors == "raise" and job.troubled[Status.INVALID]:
        raise explain(family, samples, samples.grid.locate(job.first_invalid), {})
    fields = {key: np.asarray(samples.grid.result(each), order="C") for key, each in fields.items()}
    return Suffstats(family, fields, samples.groups, samples.lineup().from_end(fields["n"].ndim))


def without_total(summary: Suffstats[P]) -> Suffstats[P]:
    fields = {name: each for name, each in summary._fields.items() if not name.startswith("total")}
    return replace(summary, _fields=fields)


def _shared_trials(samples: Samples) -> NDArray[np.float64]:
    """Return the trials of each sample, or NaN where they differ between its values."""
    assert samples.trials is not None
    shared = np.full(samples.grid.shape, np.nan)
    if samples.trials.size and shared.size:
        fewest, most = (samples.reduce(end, samples.trials) for end in (np.minimum, np.maximum))
        shared[...] = np.where(fewest == most, most, np.nan)
    return shared
