"""The function that runs an experiment."""

import os
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ..core.extras import require
from ..core.registry import as_family
from ..core.sampling import new_key
from ..core.status import warn
from ..core.threads import check_workers
from ..core.uncertainty.records import check_level
from ..family import Family
from . import estimators as estimating
from . import targets as targeting
from .checkpoint import Checkpoint
from .design import Data, Design, pick, truths_in, whole_number
from .experiment import Experiment
from .ledger import Ledger
from .measures import TRIED
from .schedule import Finished, on_executor, on_threads
from .study import Study

if TYPE_CHECKING:
    from distributed import Client

# A run shows its bar only once it has taken this many seconds.
PROGRESS_DELAY = 1.0


def simulate(
    family: str | Family[Any],
    truth: Mapping[str, ArrayLike],
    *,
    n: ArrayLike,
    reps: int = 10_000,
    known: str | Iterable[str] = (),
    estimators: estimating.Choice
    | Iterable[estimating.Choice]
    | Mapping[str, estimating.Choice] = "mle",
    targets: str | Iterable[str] | Mapping[str, targeting.Target] | None = None,
    data: Data | None = None,
    level: float | None = None,
    rng: Any = None,
    keep: bool = False,
    workers: int | None = None,
    executor: "Executor | Client | None" = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Study:
    """Draw `reps` samples in each cell of a grid, and measure how well each estimator does.

    Parameters
    ----------
    family, truth, n
        What to draw from: a value for every parameter, and the sample size. Lists span a grid.
    known
        The parameters that estimators are given at their true values.
    estimators
        Names of methods, or a dict from a label to a name, an `Estimator`, or a function from a
        block of samples (one a row) to `{target: estimates}`. All of them see the same samples.
    targets
        Names of parameters, "mean" and "variance", or a dict from a label to such a name or to a
        function of `Params`. The default is the unknown parameters.
    data
        `data(rng, size, truth)` replaces the family's sampler.
    level
        Measure how often intervals hold the truth: those of `Fit.interval(level)` and
        `Fit.derive`, and those that a function returns as `{target: (estimates, low, high)}`.
    rng
        Whatever `np.random.default_rng` takes. Neither `workers`, `executor` nor the other cells
        of the grid change what a seed gives.
    keep
        Keep every estimate, for `Study.estimates` and the plot.
    workers, executor
        The number of threads, or a `concurrent.futures.Executor` or Dask client to use instead.
        Functions are called from several threads at once unless `workers` is 1.
    progress
        Whether to show a bar. None shows one on long runs in a terminal or notebook.
    checkpoint
        A file to save progress in, and to resume from if it is there.

    Warns
    -----
    FitWarning
        If some estimates are not finite. They are counted, and left out of the measures.
    """
    check_workers(workers)
    if level is not None:
        check_level(level)
    family, truths = as_family(family), truths_in(truth)
    known = tuple(pick("parameter", name, family.parameters) for name in estimating.names_in(known))
    if family.per_value and family.per_value not in known:
        known = (*known, family.per_value)
    design = Design(
        family,
        known,
        whole_number("reps", reps),
        estimating.resolve(estimators, family, known, truths[0]),
        targeting.resolve(targets, family, known),
        data,
        None if level is None else float(level),
    )
    cells = design.cells(truths, n)
    path = None if checkpoint is None else Path(checkpoint)
    saved = Checkpoint.read(path) if path and path.exists() else None
    key = saved.key if saved and rng is None else new_key(rng)
    first, runner = Experiment.pilot(design, cells[0], key)
    experiments = [first, *(Experiment.pilot(design, cell, key)[0] for cell in cells[1:])]
    ledger = Ledger(experiments, key, keep, path)
    if saved:
        ledger.resume(saved)
        experiments = ledger.experiments
    ledger.save()
    if executor is None:
        finished = on_threads(experiments, ledger.done, keep, workers, runner)
    else:
        finished = on_executor(experiments, ledger.done, keep, _standard(executor))
    del runner  # its tile can be large
    _collect(finished, ledger, progress)
    _warn_of_failures(ledger)
    return Study(experiments, ledger.sums, ledger.kept)


def _standard(executor: Any) -> Executor:
    """Return a Dask client as an executor, and an executor as it is."""
    # Dask would hash each task to share it between runs, one of which may cancel it.
    is_client = hasattr(executor, "get_executor")
    standard: Executor = executor.get_executor(pure=False) if is_client else executor
    return standard


def _collect(finished: Finished, ledger: Ledger, progress: bool | None) -> None:
    """Add up the blocks. However that ends, stop the rest and save."""
    with ExitStack() as stack:
        stack.callback(ledger.save)
        stack.enter_context(closing(finished))
        bar = None
        in_terminal = sys.stderr is not None and sys.stderr.isatty()
        is_watched = in_terminal or "ipykernel" in sys.modules
        if progress or (progress is None and is_watched and find_spec("tqdm")):
            tqdm = require("tqdm.auto", "progress").tqdm
            total = len(ledger.experiments) * ledger.experiments[0].design.reps
            delay = 0 if progress else PROGRESS_DELAY
            bar = tqdm(
                total=total, initial=sum(ledger.done), unit=" reps", unit_scale=True, delay=delay
            )
            stack.enter_context(bar)
        for cell, block in finished:
            ledger.add(cell, block)
            ledger.save_if_due()
            if bar is not None:
                bar.update(int(block.sums[0, TRIED]))


def _warn_of_failures(ledger: Ledger) -> None:
    series = ledger.experiments[0].series
    totals = ledger.sums[:, : len(series)].sum(axis=0)
    failures = [
        f"{int(sums[TRIED] - sums[0]):,} of {int(sums[TRIED]):,} by {label!r} for {target}"
        for (label, target), sums in zip(series, totals, strict=True)
        if sums[0] < sums[TRIED]
    ]
    if failures:
        warn(f"estimates that are not finite were left out of the measures: {'; '.join(failures)}")
