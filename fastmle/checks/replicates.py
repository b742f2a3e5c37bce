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
from .rows import repeated
from .sample import compact
from .schemes import Scheme, choose, keys
from .streams import Streams

# In values. A block stays in the second-level cache between its draw and its statistic.
_BLOCK = 1 << 16
# Resampling into a one-pass fit is so quick that another thread pays only beyond such a block.
_QUICK_BLOCK, _QUICK_REPS = 1 << 20, 1 << 14
# The most that waits for the threads at once: values of the data, and blocks.
_HELD_VALUES, _HELD_BLOCKS = 1 << 20, 4096
# Up to this mean weight, values are repeated and resampled as plain ones. It is higher where a fit
# is one pass, and so costs little for each value.
_MOST_UNROLLED = {False: 4, True: 16}
_OPEN, _ONE = np.array([np.inf]), np.ones(1)


class Block(NamedTuple):
    """The same replicates of some samples: a row for each, one sample after another."""

    places: NDArray[np.intp]
    start: int
    estimates: Array
    """For each estimated parameter, and then for the limit of a family that has one."""
    law: Any
    """The samples' own `Distribution`, with a row each, if the observations were asked for."""
    seen: Any
    """The `Observations`, if they were asked for."""

    def by_sample(self, values: NDArray[Any]) -> NDArray[Any]:
        """Give the samples an axis of their own, before that of the replicates."""
        return values.reshape(*values.shape[:-1], len(self.places), -1)

    def fitted(self, estimated: tuple[str, ...]) -> Distribution:
        """Return the refitted distributions, as a column."""
        reps = len(self.seen.lower) // len(self.places)
        law: Distribution = self.law.map(lambda matrix: repeated(matrix, reps))
        rows = iter(self.estimates[..., np.newaxis])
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
        self, batches: Iterable[Batch], consumer: Callable[[Batch], Consumer], workers: int | None
    ) -> None:
        """Hand every block to the consumer of its samples, on any thread.

        `consumer` is given samples that were observed alike.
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
            for origin in self._origins(batch):
                consume = consumer(origin.batch)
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

    def _origins(self, batch: Batch) -> Iterator["Fused | General"]:
        """Divide a batch by how its replicates are drawn, without the samples that have none."""
        if not (self.resample or (proper := batch.law.is_proper[:, 0]).all()):
            batch = batch[proper]
        if not len(batch):
            return
        fuses = batch.is_plain
        if self.resample:
            fuses &= batch.sizes <= _MOST_UNROLLED[self.fit.family.summarizes] * batch.width
        if not fuses.all():
            rest, batch = batch[~fuses], batch[fuses]
            yield from (General(self, rest[rows]) for rows in alike(*keys(rest, self.resample)))
        if len(batch):
            shared = batch.sizes, batch.is_weighted, batch.seen.trials[:, 0], batch.is_beyond
            yield from (Fused(self, batch[rows]) for rows in alike(*shared))

    def refit(self, model: Batch, seen: Observations) -> Array:
        """Return the estimates from replicates in memory, whose columns are those of `model`."""
        fit, law, shape = self.fit, model.observed_law, seen.lower.shape
        family, reps = fit.family, shape[0] // len(model)

        def each_value(matrix: Any) -> Array:
            return np.broadcast_to(repeated(matrix, reps), shape)

        known = {
            name: value
            if not isinstance(value, np.ndarray)
            else each_value(value)
            if name == family.per_value
            else compact(repeated(value, reps)[:, 0])
            for name, value in model.known(law.params).items()
        }
        options = OPTIONS._replace(
            weights=seen.weights if seen.weights.ndim > 1 else None,
            truncated=(each_value(law.ends[0]), each_value(law.ends[1])) if law.ends else None,
        )
        x = Censored(seen.lower, seen.upper) if model.is_censored[0] else seen.lower
        found = estimate_from_data(
            family, x, fit.method, known, options, loglik=family.has_limit, warns=False
        )
        rows = [getattr(found.params, name) for name in fit.estimated]
        return np.reshape(rows + [found.limit] * family.has_limit, (-1, shape[0]))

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

    def __init__(self, call: Replicates, batch: Batch) -> None:
        self.call, self.batch, size = call, batch, int(batch.sizes[0])
        require_memory(8 * size, "a replicate")
        # A range takes several kernels, and so needs the replicates in memory.
        self.has_range = has_range(batch.given)
        self.in_memory = call.data or self.has_range
        family, values = batch.law.family, _BLOCK if self.in_memory else 2 * _BLOCK
        block = values // size
        if call.resample and family.summarizes and not self.in_memory:
            block = max(block, min(_QUICK_BLOCK // size, _QUICK_REPS))
        self.tiling = Tiling.cut(family, size, block)
        self.block = self.tiling.block_reps
        self.rows = range(0, len(batch), max(self.block // max(call.reps, self.tiling.width), 1))
        self.keys = call.keys[batch.places]
        self.source: str | None = None
        if call.resample:
            x = batch.seen.lower
            self.inputs = batch.unroll(x) if batch.is_weighted[0] else np.ascontiguousarray(x)
        else:
            source, params = batch.law.source()
            self.source, self.inputs = source.name, np.concatenate(params, 1)
        self.known = {
            name: column
            for name, column in batch.known(batch.law.params).items()
            if isinstance(column, np.ndarray) and name != family.per_value and not self.has_range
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
            job, columns, fitted = None, dict[str, Any](), []
            if not self.has_range:
                known = batch.known(tuple(column[row, 0] for column in batch.law.params))
                known |= {name: np.full(width, known[name]) for name in self.known}
                job, columns = fit_tile(family, tile, fit.method, known, family.has_limit, family)
                fitted = [columns[name] for name in (*fit.estimated, *[LIMIT] * family.has_limit)]
            own.replicator = kernel.Replicator(
                kernel.Sampler(self.source, [], [0, 0, 0]) if self.source else kernel.Resampler(),
                tile,
                self.tiling.batch_reps,
                (job,) if job and fitted else (),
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
        x = np.empty((len(places) * reps, self.tiling.n)) if self.in_memory else None
        self._replicator(row).run_each(
            self.keys[rows], self.inputs[rows], self.known_values[rows], start, reps, estimates, x
        )
        if x is None:
            return Block(places, start, estimates, None, None)
        model = self.batch[rows] if len(self.rows) > 1 else self.batch
        seen = _observations(x, x, _ONE)
        estimates = self.call.refit(model, seen) if self.has_range else estimates
        return Block(places, start, estimates, model.law, seen)


class General:
    """Any other samples, whose replicates are drawn by a scheme and fitted as a matrix."""

    def __init__(self, call: Replicates, batch: Batch) -> None:
        self.call, self.batch = call, batch

    @cached_property
    def block(self) -> int:
        """Asked for after the consumer, whose refusal of the data would say more."""
        _, width = choose(self.batch, self.call.resample)
        require_memory(8 * width, "a replicate")
        return max(_BLOCK // width, 1)

    @property
    def rows(self) -> range:
        return range(0, len(self.batch), max(self.block // self.call.reps, 1))

    def _scheme(self, row: int) -> Scheme:
        """Return this thread's, which serves on for further blocks of the same samples."""
        own = self.call.per_thread
        if getattr(own, "draws_for", None) != (self, row):
            kind, _ = choose(self.batch, self.call.resample)
            own.scheme, own.draws_for = kind(self.batch[row : row + self.rows.step]), (self, row)
        scheme: Scheme = own.scheme
        return scheme

    def draw(self, row: int, start: int, reps: int) -> Block:
        model = (scheme := self._scheme(row)).model
        seen = _observations(*scheme.draw(Streams(self.call.keys[model.places], start, reps)))
        return Block(model.places, start, self.call.refit(model, seen), model.observed_law, seen)


def _observations(lower: Array, upper: Array, weights: Array) -> Observations:
    """The ranges and the trials are left to the block's law."""
    return Observations(lower, upper, -_OPEN, _OPEN, weights, _OPEN)
