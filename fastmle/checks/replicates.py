"""Drawing and refitting the replicates of every sample, a block at a time, on threads.

Each sample has a key of its own, and its blocks depend on nothing but its size. So the threads
never change a result.
"""

import threading
from collections.abc import Callable, Iterable
from operator import index
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Floats
from ..core.censored import Censored
from ..core.estimation import estimate_from_data, start_job
from ..core.fit import Fit
from ..core.functions import Array
from ..core.memory import require_memory
from ..core.observations import Observations
from ..core.restriction import has_range
from ..core.sampling import kernel
from ..core.status import Status, warn
from ..core.threads import spread
from ..kernels import engine
from ..simulation.drawing import OPTIONS
from ..simulation.tiling import Tiling
from .distribution import Distribution
from .sample import Sample
from .schemes import Resampled, parametric

# In values. A block stays in the second-level cache between its draw and its statistic.
_BLOCK = 1 << 16
# The samples that are held at once: by their values, and a few more for each sample.
_HELD_VALUES, _SAMPLE_COST = 1 << 20, 256
_OPEN, _ONE = np.array([np.inf]), np.ones(1)


class Block(NamedTuple):
    """Some replicates of one sample, a row each."""

    start: int
    estimates: Array
    """A row for each estimated parameter, and then the limit of a family that has one."""
    model: Sample
    """The sample whose values stand for the columns of `seen`."""
    seen: Any
    """The `Observations`, if they were asked for."""

    def fitted(self, estimated: tuple[str, ...]) -> Distribution:
        """Return the refitted distributions, as a column."""
        law, rows = self.model.law, iter(self.estimates[..., np.newaxis])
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
        self, samples: Iterable[Sample], consumer: Callable[[Sample], Consumer], workers: int | None
    ) -> None:
        """Hand every block of each sample to that sample's consumer, on any thread."""
        items: list[tuple[Fused | General, Consumer, int]] = []

        def task(first: int, stop: int) -> None:
            for origin, consume, start in items[first:stop]:
                consume(origin.draw(start, min(origin.block, self.reps - start)))

        held = 0
        for sample in samples:
            if not (self.resample or sample.law.is_proper.all()):
                continue
            fuses = sample.is_plain and not has_range(sample.known)
            fuses = fuses and not (self.resample and sample.is_weighted)
            require_memory(
                0 if self.resample or sample.is_censored else 8 * sample.size, "a replicate"
            )
            consume, origin = consumer(sample), (Fused if fuses else General)(self, sample)
            items += [(origin, consume, start) for start in range(0, self.reps, origin.block)]
            held += len(sample.seen.lower) + _SAMPLE_COST
            if held > _HELD_VALUES or len(items) * _SAMPLE_COST > _HELD_VALUES:
                spread(task, len(items), _BLOCK, workers)
                items, held = [], 0
        spread(task, len(items), _BLOCK, workers)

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
    """Complete values, each tile of them fitted by the engine as soon as it is drawn."""

    def __init__(self, call: Replicates, sample: Sample) -> None:
        self.call, self.sample = call, sample
        values = _BLOCK if call.data else 2 * _BLOCK
        self.tiling = Tiling.cut(sample.family, sample.size, values // sample.size)
        self.block = self.tiling.block_reps
        key = call.keys[sample.place].tolist()
        self.sampler: kernel.Sampler
        if call.resample:
            self.sampler = kernel.Resampler(np.ascontiguousarray(sample.seen.lower), key)
        else:
            family, params = sample.law.source()
            self.sampler = kernel.Sampler(family.name, list(map(np.array, params)), key)

    def _replicator(self) -> kernel.Replicator:
        """Return this thread's, which serves on while the size and the constraints stay."""
        fit, own, known = self.call.fit, self.call.per_thread, self.sample.known
        family = fit.family
        if getattr(own, "serves", None) != (self.tiling, known):
            tile = self.tiling.new_tile()
            estimation, *_ = start_job(
                family, tile, fit.method, known, OPTIONS, loglik=family.has_limit
            )
            if family.support.whole:
                engine.trust_whole_numbers(estimation.job)
            fitted: list[Any] = [estimation.columns[name] for name in fit.estimated]
            fitted += [estimation.limit] * family.has_limit
            jobs = (estimation.job,) if fitted else ()
            own.replicator = kernel.Replicator(
                self.sampler, tile, self.tiling.batch_reps, jobs, fitted, engine.RUN_JOB
            )
            own.serves = self.tiling, known
        replicator: kernel.Replicator = own.replicator
        replicator.sampler = self.sampler
        return replicator

    def draw(self, start: int, reps: int) -> Block:
        estimates = np.empty((self.call.rows, reps))
        x = np.empty((reps, self.tiling.n)) if self.call.data else None
        self._replicator().run(start, reps, None, None, estimates, x)
        seen = None if x is None else Observations(x, x, -_OPEN, _OPEN, _ONE, _OPEN)
        return Block(start, estimates, self.sample, seen)


class General:
    """Any other data, drawn by a scheme and fitted as a batch."""

    def __init__(self, call: Replicates, sample: Sample) -> None:
        self.call, self.key = call, call.keys[sample.place].tolist()
        self.scheme = Resampled(sample) if call.resample else parametric(sample)
        self.block = max(_BLOCK // self.scheme.width, 1)

    def draw(self, start: int, reps: int) -> Block:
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
        return Block(start, np.reshape(rows, (-1, reps)), model, seen)
