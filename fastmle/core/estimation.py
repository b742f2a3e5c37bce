"""One call, from checked input to result arrays."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import engine
from .arrays import Floats, unwrap
from .constraints import Constraint, Constraints, attach_trials
from .diagnosis import check_not_empty, explain
from .faces import fit_by_faces
from .groups import as_samples
from .layout import PLAIN, Effort, Grid, Samples, is_incomplete
from .lineup import Lineup
from .model import Model
from .options import Errors, Options
from .registry import as_family
from .restriction import Restriction, has_range
from .results import Results
from .slabs import in_slabs
from .status import Status, warn_of_trouble
from .uncertainty.records import Evidence


class Estimation:
    """The plan and the result arrays of one call."""

    def __init__(
        self,
        model: Model[Any],
        method: str,
        given: Mapping[str, Constraint],
        loglik: bool,
        incomplete: bool = False,
    ) -> None:
        self.model = model
        self.loglik, self.incomplete = loglik, incomplete
        plan = model.incomplete_plan if incomplete else model.plan
        self.plan = plan(method, loglik, *given)
        self.constraints = Constraints(given, model.domains, model.per_value)
        model.check_together(self.constraints.known)
        self.effort = PLAIN
        if sets := self.constraints.sets:
            if method != "mle":
                raise ValueError(
                    f"OneOf picks by likelihood, so it needs method='mle', not {method!r}"
                )
            choices = self.constraints.choices()
            self.plan = plan(method, True, *given).choosing(sets, choices)
            rereads = incomplete or not as_family(model.name).summarizes
            self.effort = Effort(len(choices), len(choices) if rereads else 1)

    def plan_for(self, data: engine.Data) -> engine.Plan:
        """Return the plan, with a table if the samples share a known first parameter."""
        first = self.constraints.known.get(self.model.parameters[0])
        if first is None or first.size != 1 or self.incomplete:
            return self.plan
        return self.plan.sharing(first.item(), data)

    def prepare(
        self, job: engine.Job, grid: Grid, *, count: bool, as_given: Mapping[str, NDArray[Any]]
    ) -> None:
        """Allocate the outputs. The kernels do not read the parameters in `as_given`."""
        known, names = self.constraints.known, self.model.parameters
        self.job, self.grid, self.as_given = job, grid, as_given
        self.columns = {
            name: np.zeros(())
            if name in as_given
            else self.constraints.column(name, grid)
            if name in known
            else grid.allocate()
            for name in names
        }
        self.estimated = tuple(
            [name for name in names if name not in known and name not in as_given]
        )
        self.n = grid.allocate() if count else None
        self.logliks = grid.allocate() if self.loglik else None
        self.limit = grid.allocate() if self.loglik and self.model.has_limit else None
        self.status = grid.allocate(np.int8, zeros=True) if self.loglik else None
        ties = [name for name, given in self.model.ties.items() if not given or given in known]
        self.ends = {
            name: (grid.allocate(), grid.allocate())
            for name in self.estimated
            if self.loglik and (self.constraints.sets or name in ties or self.incomplete)
        }
        lowest, highest = zip(*[self.ends.get(name, (None, None)) for name in names], strict=True)
        job.fit_into(
            list(self.columns.values()),
            self.n,
            self.logliks,
            self.limit,
            self.status,
            lowest,
            highest,
        )
        # What a kernel keeps of a `per_value` parameter is its mean, which is often known.
        keeps = self.loglik and (bool(as_given) or not self.model.per_value)
        self.information = {key: grid.allocate() for key in self.plan.entries if keeps}
        self.rival = grid.allocate() if self.loglik and self.constraints.sets else None
        job.inform_into(self.information, self.rival)

    def first_invalid(self) -> tuple[tuple[int, ...], dict[str, object]]:
        """Return the index of an invalid sample and what was said of its parameters."""
        sample = self.grid.locate(self.job.first_invalid)
        return sample, self.constraints.stated(sample)

    def _filled(self, value: NDArray[Any]) -> Floats:
        shape = self.grid.shape
        if value.shape == shape:
            return self.grid.result(value)
        return unwrap(np.broadcast_to(value.reshape(()), shape))

    def results(
        self, n: NDArray[np.float64] | None, lineup: Lineup, *, warns: bool = True
    ) -> Results:
        """Warn of estimates that are of no use, and return everything; `n` if none was counted."""
        job, names = self.job, self.model.parameters
        if warns:
            warn_of_trouble(self.model.name, job.troubled, self.grid.count)
        params = self.model.Params._make(
            self.as_given[name] if name in self.as_given else self._filled(column)
            for name, column in self.columns.items()
        )
        counted = self.n if n is None else n
        total = None if counted is None else self._filled(counted)
        if self.logliks is None or self.status is None:
            return Results(params, total, self.estimated)
        result = self.grid.result
        return Results(
            params,
            total,
            self.estimated,
            result(self.logliks),
            result(self.status) if self.status.ndim else Status(self.status.item()),
            None if self.limit is None else result(self.limit),
            {
                name: (result(low), result(high))
                for name, (low, high) in self.ends.items()
                if job.not_unique >> names.index(name) & 1
            },
            lineup,
            Evidence(
                {key: result(entry) for key, entry in self.information.items()},
                not self.incomplete,
                chosen=tuple(self.constraints.sets),
                rival=None if self.rival is None else result(self.rival),
            ),
        )


def start_job(
    model: Model[Any],
    x: object,
    method: str,
    given: Mapping[str, Constraint],
    options: Options,
    *,
    loglik: bool = False,
    count: bool = False,
) -> tuple[Estimation, Samples, engine.Data]:
    """Check the input and allocate the outputs, leaving `Estimation.job` ready to run."""
    estimation = Estimation(model, method, given, loglik, is_incomplete(x, options))
    samples = as_samples(x, options)
    as_given = {}
    if (name := model.per_value) and attach_trials(samples, name, given[name], model.domains[name]):
        as_given[name] = estimation.constraints.known[name]
    check_not_empty(samples)
    data = samples.for_kernels()
    job = engine.Job(estimation.plan_for(data), data)
    varies = options.errors == "mark" or options.nan_policy == "omit"
    varies = varies or samples.weights is not None or bool(samples.masks) or options.by is not None
    estimation.prepare(job, samples.grid, count=count and varies, as_given=as_given)
    return estimation, samples, data


def estimate_from_data(
    model: Model[Any],
    x: object,
    method: str,
    given: Mapping[str, Constraint],
    options: Options,
    *,
    loglik: bool = False,
    count: bool = False,
    warns: bool = True,
) -> Results:
    """Fit each sample of `x`, with a kernel if there is one and else the general maximizer."""
    if incomplete := is_incomplete(x, options):
        model.check_known(method, given)
        model.check_incomplete(method)
    if has_range(given) or (incomplete and model.incomplete_kernel is None):
        restriction = Restriction(as_family(model.name), method, given)
        fit = partial(_fit_generally, warns=warns)
        return in_slabs(fit, restriction, x, options, loglik=loglik)
    estimation, samples, data = start_job(
        model, x, method, given, options, loglik=loglik, count=count
    )
    samples.run(estimation.job, data, estimation.effort)
    if options.errors == "raise" and estimation.job.troubled[Status.INVALID]:
        raise explain(model, samples, *estimation.first_invalid())
    n = np.array(float(samples.length)) if count and estimation.n is None else None
    return estimation.results(n, samples.lineup(tuple(estimation.as_given)), warns=warns)


def _fit_generally(restriction: Restriction, x: object, options: Options, warns: bool) -> Results:
    from .general.fitting import GeneralFit

    family = restriction.family
    if is_incomplete(x, options) and not family.incomplete_kernel:
        return GeneralFit(restriction, x, options).results(warns=warns)
    samples = as_samples(x, options)

    def kernel(known: Mapping[str, Constraint], errors: Errors) -> Results:
        own = options._replace(errors=errors)
        return estimate_from_data(
            family, samples, "mle", known, own, loglik=True, count=True, warns=False
        )

    def search(*arguments: Any) -> None:
        GeneralFit(restriction, samples, options).improve(*arguments)

    smooth = family.functions.derivatives is not None and not family.angles
    return fit_by_faces(
        restriction,
        kernel,
        search if smooth else None,
        options.errors,
        warns=warns,
        rugged=samples.limits_differ,
    )
