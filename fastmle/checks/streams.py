"""Random draws for the same replicates of several samples, each from a key of its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.functions import Array
from ..core.sampling import kernel
from .distribution import Distribution
from .rows import totals

# Drawing again gives way to inversion once it accepts less than this share.
_LEAST_ACCEPTED = 0.05
# The draws of a block are numbered, so that none depends on how many the other samples need.
_WAITS, _INVERSION, _FIRST, _STEPS = 0, 1, 2, 1 << 12


class Streams(NamedTuple):
    """Its results have a row for each replicate, one sample after another."""

    keys: NDArray[np.uint64]
    start: int
    reps: int

    def _fill(self, sampler: kernel.Sampler, inputs: Any, counts: Any, step: int) -> Array:
        """Return `counts` values for each sample, flat, given a row of constants for each."""
        stops = np.broadcast_to(counts, len(self.keys)).cumsum(dtype=np.intp)
        out, rows = np.empty(stops[-1]), np.empty((len(stops), np.shape(inputs)[-1]))
        rows[...] = inputs
        sampler.fill_runs(out, stops, self.keys, rows, self.start * _STEPS + step)
        return out

    def _draw(
        self, name: str, constants: Any, counts: Any, step: int, varying: Sequence[Array] = ()
    ) -> Array:
        """As `_fill`, from a family whose first parameters may be `varying`: one for each value."""
        return self._fill(kernel.Sampler(name, list(varying), [0, 0, 0]), constants, counts, step)

    def waits(self, width: int) -> Array:
        """Return standard exponential values that are independent of all the other draws."""
        return self._draw("exponential", [1.0], self.reps * width, _WAITS).reshape(-1, width)

    def values(self, law: Distribution, width: int) -> Array:
        """Draw from a law whose matrices have a row for each sample, and 1 or `width` columns."""
        family, params = law.source()
        constants = np.concatenate([each[:, :1] for each in params], 1)
        samples, each_sample = len(self.keys), self.reps * width
        shape, trials = (samples, self.reps, width), params[:1] * (params[0].shape[1] > 1)
        varying = [np.broadcast_to(each[:, np.newaxis], shape).ravel() for each in trials]
        x = self._draw(family.name, constants, each_sample, _FIRST, varying)
        if not law.ends:
            return x.reshape(-1, width)

        def at(matrix: Array, places: NDArray[np.intp]) -> Array:
            if matrix.size == 1:
                return np.broadcast_to(matrix[0], len(places))
            columns = places % width if matrix.shape[1] > 1 else 0
            return np.asarray(matrix[places // each_sample, columns])

        def count(places: NDArray[np.intp]) -> NDArray[np.intp]:
            return np.diff(np.searchsorted(places, each_sample * np.arange(samples + 1)))

        (low, high), cube = law.ends, x.reshape(shape)
        left = np.flatnonzero((cube < low[:, np.newaxis]) | (cube > high[:, np.newaxis]))
        tried, given_up, step = np.full(samples, each_sample), [left[:0]], _FIRST
        while left.size:
            missed, step = count(left), step + 1
            # A few misses say little of the share.
            again = missed <= np.maximum(tried * (1 - _LEAST_ACCEPTED), 16 * (step < 32))
            retried = again.repeat(missed)
            given_up.append(left[~retried])
            left, tried = left[retried], missed * again
            varying = [at(each, left) for each in trials]
            x[left] = drawn = self._draw(family.name, constants, tried, step, varying)
            left = left[(drawn < at(low, left)) | (drawn > at(high, left))]
        if (left := np.sort(np.concatenate(given_up))).size:
            q = self._draw("uniform", [0.0, 1.0], count(left), _INVERSION)
            x[left] = law.map(lambda matrix: at(matrix, left)).invert(q)
        return x.reshape(-1, width)

    def picks(self, units: Array, width: int) -> Array:
        """Count how often each of `width` columns comes up, as `units` of them are resampled."""
        size = units.shape[1]
        drawn = self._fill(kernel.Resampler(), units, self.reps * size, _FIRST)
        return totals(drawn.astype(np.intp).reshape(-1, size), None, width)

    def multinomial(self, sizes: Array, masses: Array) -> Array:
        """Share out each sample's size by its masses, halving them with one binomial a pair."""
        levels, width = [], masses.shape[1]
        while masses.shape[1] > 1:
            first, masses = masses[:, ::2], np.add.reduceat(masses, range(0, width, 2), 1)
            levels.append((width, first / np.where(masses > 0, masses, 1)))
            width = masses.shape[1]
        counts = sizes.repeat(self.reps).reshape(-1, 1)
        for step, (width, share) in enumerate(reversed(levels), _FIRST):
            varying = [counts.ravel(), share.repeat(self.reps, 0).ravel()]
            taken = self._draw("binomial", [0.0], counts.size // len(sizes), step, varying)
            halves = np.empty((len(counts), width))
            halves[:, ::2] = taken.reshape(counts.shape)
            halves[:, 1::2] = (counts - halves[:, ::2])[:, : width // 2]
            counts = halves
        return counts
