"""Drawing and refitting the replicates of every sample, a block at a time, on threads.

Each sample has a key of its own, and its blocks depend on nothing but its size. So the threads
never change a result.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from operator import index
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.censored import Censored
from ..core.estimation import estimate_from_data
from ..core.fit import Fit
from ..core.functions import Array
from ..core.memory import require_memory
from ..core.observations import Observations
from ..core.restriction import has_range
from ..core.sampling import kernel
from ..core.status import Status, warn
from ..core.threads import spread
from ..simulation.drawing import LIMIT, OPTIONS, fit_tile
from ..simulation.tiling import Tiling
from .batch import Batch, alike
from .distribution import Distribution
from .sample import Sample, check_whole
from .schemes import Resampled, Scheme, parametric

# In values. A block stays in the second-level cache between its draw and its statistic.
_BLOCK = 1 << 16
# The most that waits for the threads at once: values of the data, and blocks.
_HELD_VALUES, _HELD_BLOCKS = 1 << 20, 4096
_OPEN, _ONE = np.array([np.inf]), np.ones(1)


class Block(NamedTuple):
    """The same replicates of some samples: a row for each, one sample after another."""

    places: NDArray[np.intp]
    start: int
    estimates: Array
    """For each estimated parameter, and then for the limit of a family that has one."""
    model: Any
    """The `Sample` or `Batch` whose values stand for the columns of `seen`."""
    seen: Any
    """The `Observations`, if they were asked for."""

    def by_sample(self, values: NDArray[Any]) -> NDArray[Any]:
        """Give the samples an axis of their own, before that of the replicates."""
        return values.reshape(*values.shape[:-1], len(self.places), -1)

    def fitted(self, estimated: tuple[str, ...]) -> Distribution:
        """Return the refitted distributions, as a column."""
        law: Distribution = self.model.law
        rows = iter(self.estimates[..., np.newaxis])
        if isinstance(self.model, Batch):
            law = law.map(lambda column: column.repeat(len(self.seen.lower) // len(column), 0))
        pairs = zip(law.family.parameters, law.params, strict=True)
        params = tuple([next(rows) if name in estimated else value for name, value in pairs])
        return law._replace(params=params, limit=next(rows, np.nan))


Consumer: TypeAlias = Callable[[Block], None]


def check_reps(reps: int) -> int:
    if isinstance(reps, bool) or not hasattr(reps, "__index__") or index(reps) < 1:
        raise ValueError(f"reps must be a whole number of at least 1, not {reps!r}")
    return index(reps)


class Replicates:
    """The replicates of one call: from the fit, or if `resample`, from the data."""

    def __init__(self, fit: Fit[Any], reps: int, rng: Any, *, resample: bool, data: bool) -> None:
        """`data` says whether a block's observations are wanted too."""
        self.fit, self.reps, self.resample, self.data = fit, reps, resample, data
        self.count = int(np.size(fit.status))
        self.keys = np.random.default_rng(rng).integers(
            2**64, size=(self.count, 3), dtype=np.uint64
        )
        self.rows = len(fit.estimated) + fit.family.has_limit
        self.per_thread = threading.local()

    def run(
        self,
        batches: Iterable[Batch],
        consumer: Callable[[Any], Consumer],
        workers: int | None,
        *,
        singly: bool = False,
    ) -> None:
        """Hand every block to the consumer of its samples, on any thread.

        `consumer` is given a `Batch` of plain samples or any other `Sample`; if `singly`, always
        a `Sample`.
        """
        items: list[tuple[Fused | General, Consumer, int, int]] = []

        def task(first: int, stop: int) -> None:
            for origin, consume, row, start in items[first:stop]:
                consume(origin.draw(row, start, min(origin.block, self.reps - start)))

        def finish() -> None:
            # A value that is drawn and fitted costs as much as several that are only read.
            spread(task, len(items), 4 * _BLOCK, workers)
            items.clear()

        held = 0
        for batch in batches:
            for origin in self._origins(batch, singly):
                consume = consumer(origin.model)
                starts = range(0, self.reps, origin.block)
                for row, start in ((row, start) for row in origin.rows for start in starts):
                    items.append((origin, consume, row, start))
                    if len(items) == _HELD_BLOCKS:
                        finish()
            held += batch.seen.lower.size
            if held > _HELD_VALUES:
                finish()
                held = 0
        finish()

    def _origins(self, batch: Batch, singly: bool) -> Iterator["Fused | General"]:
        """Divide a batch by how its replicates are drawn, without the samples that have none."""
        if not (self.resample or (proper := batch.law.is_proper[:, 0]).all()):
            batch = batch[proper]
        fuses = batch.is_plain & ~(batch.is_weighted & self.resample) & (not has_range(batch.given))
        if not fuses.all():
            yield from (General(self, batch.sample(row)) for row in np.flatnonzero(~fuses).tolist())
            batch = batch[fuses]
        if not len(batch):
            return
        if batch.is_weighted.any():
            check_whole(batch.seen.weights)
        sizes, beyond = batch.seen.weights.sum(1), np.full((len(batch), 1), batch.law.is_beyond)
        for rows in alike(sizes, batch.is_weighted, batch.seen.trials[:, 0], beyond[:, 0]):
            part, size = batch[rows], int(sizes[rows][0])
            require_memory(8 * size, "a replicate")
            if singly:
                for row in range(len(part)):
                    yield Fused(self, part[row : row + 1], size, part.sample(row))
            else:
                yield Fused(self, part, size, part)

    def warn_of(self, failed: Floats) -> None:
        """Warn of replicates that failed, but for samples whose own fit has done so."""
        fit = self.fit
        told = (np.asarray(fit.status) >= Status.NO_MLE) | (fit.loglik == np.inf)
        if count := int(np.sum(failed, where=~told)):
            warn(
                f"{fit.family.name}: {count:,} of {self.reps * int(np.sum(~told)):,} replicates "
                "have no finite estimate, and are counted in `failed`"
            )


class Fused:
    """Plain samples of one size. The engine fits each tile of replicates as soon as it is drawn."""

    def __init__(self, call: Replicates, batch: Batch, size: int, model: Sample | Batch) -> None:
        self.call, self.batch, self.model = call, batch, model
        family, values = batch.law.family, _BLOCK if call.data else 2 * _BLOCK
        self.tiling = Tiling.cut(family, size, values // size)
        self.block = self.tiling.block_reps
        self.rows = range(0, len(batch), max(self.block // max(call.reps, self.tiling.width), 1))
        self.keys = call.keys[batch.places]
        self.source: str | None = None
        if call.resample:
            self.inputs = np.ascontiguousarray(batch.seen.lower)
        else:
            source, params = batch.law.source()
            self.source, self.inputs = source.name, np.concatenate(params, 1)
        self.known = {
            name: column
            for name, column in batch.known(batch.law.params).items()
            if isinstance(column, np.ndarray) and name != family.per_value
        }
        self.known_values = np.concatenate([np.empty((len(batch), 0)), *self.known.values()], 1)

    def _replicator(self, row: int) -> kernel.Replicator:
        """Return this thread's, which serves on while the size, sampler and trials stay."""
        fit, own, batch, width = self.call.fit, self.call.per_thread, self.batch, self.tiling.width
        # A job may build on a known value that all its samples share, as the only one does.
        shared = self.known_values[row].tolist() if width == 1 else None
        family, serves = fit.family, (self.tiling, self.source, batch.seen.trials[0, 0], shared)
        if getattr(own, "serves", None) != serves:
            tile = self.tiling.new_tile()
            known = batch.known(tuple(column[row, 0] for column in batch.law.params))
            known |= {name: np.full(width, known[name]) for name in self.known}
            job, columns = fit_tile(family, tile, fit.method, known, family.has_limit, family)
            fitted = [columns[name] for name in (*fit.estimated, *[LIMIT] * family.has_limit)]
            own.replicator = kernel.Replicator(
                kernel.Sampler(self.source, [], [0, 0, 0]) if self.source else kernel.Resampler(),
                tile,
                self.tiling.batch_reps,
                (job,) if fitted else (),
                fitted,
                [columns[name].reshape(-1) for name in self.known],
            )
            own.serves = serves
        replicator: kernel.Replicator = own.replicator
        return replicator

    def draw(self, row: int, start: int, reps: int) -> Block:
        rows = slice(row, row + self.rows.step)
        places = self.batch.places[rows]
        estimates = np.empty((self.call.rows, len(places) * reps))
        x = np.empty((len(places) * reps, self.tiling.n)) if self.call.data else None
        self._replicator(row).run_each(
            self.keys[rows], self.inputs[rows], self.known_values[rows], start, reps, estimates, x
        )
        if x is None:
            return Block(places, start, estimates, self.model, None)
        model = self.batch[rows] if self.model is self.batch and len(self.rows) > 1 else self.model
        seen = Observations(x, x, -_OPEN, _OPEN, _ONE, _OPEN)
        return Block(places, start, estimates, model, seen)


class General:
    """Any other sample, whose replicates are drawn by a scheme and fitted as a matrix."""

    rows = range(1)

    def __init__(self, call: Replicates, sample: Sample) -> None:
        if not (call.resample or sample.is_censored):
            require_memory(8 * sample.size, "a replicate")
        self.call, self.model, self.key = call, sample, call.keys[sample.place].tolist()

    @cached_property
    def scheme(self) -> Scheme:
        """Chosen after the consumer, whose refusal of the data would say more."""
        return Resampled(self.model) if self.call.resample else parametric(self.model)

    @property
    def block(self) -> int:
        return max(_BLOCK // self.scheme.width, 1)

    def draw(self, _row: int, start: int, reps: int) -> Block:
        fit, model, shape = self.call.fit, self.scheme.model, (reps, self.scheme.width)
        family = fit.family
        seen = self.scheme.draw(np.random.Generator(np.random.SFC64([*self.key, start])), reps)
        lower, known = np.broadcast_to(seen.lower, shape), dict(model.known)
        if family.per_value:
            known[family.per_value] = np.broadcast_to(seen.trials, shape)
        options = OPTIONS._replace(
            weights=seen.weights if seen.weights.ndim > 1 else None,
            truncated=(model.law.ends[0], model.law.ends[1]) if model.law.ends else None,
        )
        x = Censored(lower, seen.upper) if model.is_censored else lower
        found = estimate_from_data(
            family, x, fit.method, known, options, loglik=family.has_limit, warns=False
        )
        rows = [getattr(found.params, name) for name in fit.estimated]
        rows += [found.limit] * family.has_limit
        return Block(np.array([model.place]), start, np.reshape(rows, (-1, reps)), model, seen)
