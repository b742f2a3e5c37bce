"""The two origins of a cell's samples, each with the built-in estimators run on them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.constraints import Constraint
from ..core.estimation import estimate_from_data, start_job
from ..core.fit import Fit
from ..core.options import Options
from ..core.restriction import has_range
from ..core.sampling import kernel
from ..family import Family
from ..kernels import engine
from .design import Cell, Design
from .estimators import BuiltIn
from .measures import Floats
from .records import Truth
from .tiling import Tiling

OPTIONS = Options(axis=-1, errors="mark", workers=1)
LIMIT = "limit"


class Output(NamedTuple):
    """What a built-in estimator reports: a parameter, or the LIMIT of a family that has one."""

    estimator: str
    name: str


class Drawn(NamedTuple):
    """Some replications: a row of estimates for each output, and the samples if wanted."""

    estimates: Floats
    samples: Any


def _fitted(design: Design, outputs: Sequence[Output]) -> Mapping[str, BuiltIn]:
    labels = {output.estimator for output in outputs}
    return {k: v for k, v in design.estimators.items() if k in labels and isinstance(v, BuiltIn)}


def _estimates(
    estimators: Mapping[str, BuiltIn], outputs: Sequence[Output], x: Any, truth: Truth
) -> dict[Output, Floats]:
    """Return the outputs of these estimators, from samples that are in memory."""
    found: dict[Output, Floats] = {}
    for label, each in estimators.items():
        limit = Output(label, LIMIT) in outputs
        results = estimate_from_data(
            each.family, x, each.method, each.given(truth), OPTIONS, loglik=limit, warns=False
        )
        columns = {**results.params._asdict(), LIMIT: results.limit}
        found |= {Output(label, name): column for name, column in columns.items()}
    return found


def fit_block(estimator: BuiltIn, x: Any, truth: Truth) -> Fit[Any]:
    """Return all that a built-in estimator finds in samples that are in memory."""
    family, method, given = estimator.family, estimator.method, estimator.given(truth)
    found = estimate_from_data(
        family, x, method, given, OPTIONS, loglik=True, count=True, warns=False
    )
    return Fit(family, method, *found)


def fit_tile(
    family: Family[Any],
    tile: Floats,
    method: str,
    given: Mapping[str, Constraint],
    limit: bool,
    source: Family[Any],
) -> tuple[engine.Job, dict[str, Any]]:
    """Return a job that fits draws from `source`, and its arrays of parameters and of the LIMIT."""
    estimation, *_ = start_job(family, tile, method, given, OPTIONS, loglik=limit)
    if source.support.whole:
        engine.trust_whole_numbers(estimation.job)
    return estimation.job, {**estimation.columns, LIMIT: estimation.limit}


class FromFamily:
    """The family's own sampler, fused with the engine. One serves one thread."""

    def __init__(
        self, design: Design, cell: Cell, key: list[int], tiling: Tiling, outputs: Sequence[Output]
    ) -> None:
        family, tile = design.family, tiling.new_tile()
        jobs = []
        columns: dict[str, dict[str, Any]] = {}
        estimators = _fitted(design, outputs)
        self.unfused = {k: each for k, each in estimators.items() if has_range(each.constraints)}
        """The estimators that take several kernels, and so need the samples in memory."""
        for label, each in estimators.items():
            if label in self.unfused:
                columns[label] = dict.fromkeys(
                    [*each.family.parameters, LIMIT], np.zeros(tiling.width)
                )
                continue
            limit = Output(label, LIMIT) in outputs
            given = each.given(cell.truth)
            job, columns[label] = fit_tile(each.family, tile, each.method, given, limit, family)
            jobs.append(job)
        parameters = [np.array(cell.truth[name]) for name in family.parameters]
        fitted: list[Any] = [columns[label][name] for label, name in outputs]
        sampler = kernel.Sampler(family.name, parameters, key)
        self.replicator = kernel.Replicator(sampler, tile, tiling.batch_reps, tuple(jobs), fitted)
        self.cell, self.outputs = cell, outputs

    def draw(self, start: int, reps: int, *, samples: bool) -> Drawn:
        x = np.empty((reps, self.cell.n)) if samples or self.unfused else None
        drawn = Drawn(np.empty((len(self.outputs), reps)), x)
        self.replicator.run(start, reps, None, None, *drawn)
        found = _estimates(self.unfused, self.outputs, x, self.cell.truth)
        for row, output in zip(drawn.estimates, self.outputs, strict=True):
            if output in found:
                row[:] = found[output]
        return drawn


class FromFunction:
    """The caller's `data` function, with a NumPy generator for each block."""

    def __init__(
        self, design: Design, cell: Cell, key: list[int], outputs: Sequence[Output]
    ) -> None:
        self.data: Any = design.data
        self.cell, self.key, self.outputs = cell, key, outputs
        self.estimators = _fitted(design, outputs)

    def draw(self, start: int, reps: int, *, samples: bool) -> Drawn:
        truth, size = self.cell.truth, (reps, self.cell.n)
        rng = np.random.Generator(np.random.SFC64([*self.key, start]))
        x = self.data(rng, size, type(truth)(truth))
        x = np.asarray(x) if isinstance(x, list | tuple) else x
        if np.shape(x) != size:
            raise ValueError(f"data must return the size it is given, {size}, not {np.shape(x)}")
        found = _estimates(self.estimators, self.outputs, x, truth)
        estimates = np.array([found[output] for output in self.outputs])
        return Drawn(estimates.reshape(-1, reps), x)
