"""Very many samples, fitted a slab at a time by a fit that takes much memory for each."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, real_array
from .censored import Censored
from .constraints import Constraint, varies_by_value
from .layout import Grid, Samples
from .options import Options
from .origin import in_whole, placed_at
from .restriction import Restriction
from .results import Results
from .status import DataError, one_warning

SLAB = 1 << 15
"""The most samples that are fitted at once."""

Fitter: TypeAlias = Callable[[Restriction, object, Options], Results]


def in_slabs(
    fit: Fitter, restriction: Restriction, x: object, options: Options, *, loglik: bool
) -> Results:
    """Return what `fit` would for all samples; without `loglik`, at least `params` and `n`."""
    if options.by is not None or not isinstance(x, np.ndarray | Censored):
        return fit(restriction, x, options)
    samples = Samples(x, options)
    # Where weights add axes, trials for each sample of a slab could pass for one for each value.
    ambiguous = restriction.family.per_value and x.ndim < len(samples.shape)
    if samples.grid.count <= SLAB or ambiguous:
        return fit(restriction, x, options)

    slabs = _Slabs(restriction, x, samples)
    whole = _Assembly(Grid(samples.grid.shape), slabs.known, loglik)
    with one_warning():
        for start in range(0, samples.shape[slabs.axis], slabs.step):
            try:
                with placed_at(slabs.origin(start)):
                    part = in_slabs(fit, *slabs.arguments(start), loglik=loglik)
            except DataError as error:
                if error.sample:
                    error.sample = tuple(np.add(error.sample, slabs.first_sample(start)).tolist())
                raise
            results = whole.add(part, slabs.where(start))
    return results


class _Slabs:
    """The arguments of a call, cut along the longest axis of its samples."""

    def __init__(self, restriction: Restriction, x: Any, samples: Samples) -> None:
        self.restriction, self.x, self.samples = restriction, x, samples
        grid = samples.grid
        self.place = int(np.argmax(grid.shape))
        self.axis = samples.kept[self.place] - len(samples.shape)
        self.step = max(SLAB * grid.shape[self.place] // grid.count, 1)
        self.known = restriction.known_by_sample(grid)
        self.by_value = None
        if name := restriction.family.per_value:
            trials = restriction.known[name]
            if varies_by_value(name, trials.shape, x.shape, samples.shape, grid.shape):
                self.by_value, self.known[name] = name, trials
            else:
                self.known[name] = np.broadcast_to(trials, grid.shape)

    def _varies(self, array: NDArray[Any]) -> bool:
        return array.ndim >= -self.axis and array.shape[self.axis] > 1

    def _cut(self, array: NDArray[Any], start: int) -> NDArray[Any]:
        index: Any = (..., slice(start, start + self.step), *[slice(None)] * (-self.axis - 1))
        return array[index] if self._varies(array) else array

    def _cut_option(self, given: object, start: int) -> Any:
        if given is None:
            return None
        array, mask = real_array(given, "an option")
        return self._cut(array if mask is None else np.ma.array(array, mask=mask), start)

    def where(self, start: int) -> tuple[slice, ...]:
        """Return the index of a slab among the results."""
        return (*[slice(None)] * self.place, slice(start, start + self.step))

    def first_sample(self, start: int) -> list[int]:
        return [start * (place == self.place) for place in range(len(self.samples.kept))]

    def origin(self, start: int) -> dict[str, tuple[int, ...]]:
        origin = {"sample": in_whole("sample", self.first_sample(start))}
        for name, array in (("x", self.samples.values), ("weights", self.samples.weights)):
            if array is not None:
                shift = start * self._varies(array)
                first = [shift * (axis == self.axis) for axis in range(-array.ndim, 0)]
                origin[name] = in_whole(name, first)
        return origin

    def arguments(self, start: int) -> tuple[Restriction, object, Options]:
        x, options, whole = self.x, self.samples.options, self.restriction
        given: Mapping[str, Constraint] = {
            name: self._cut(value, start) if name == self.by_value else value[self.where(start)]
            for name, value in self.known.items()
            if whole.known[name].ndim
        }
        ends: Any = options.truncated
        ends = None if ends is None else [self._cut_option(end, start) for end in ends]
        return (
            Restriction(whole.family, "mle", {**whole.given, **given}),
            x.rearranged(lambda array: self._cut(array, start))
            if isinstance(x, Censored)
            else self._cut(x, start),
            options._replace(weights=self._cut_option(options.weights, start), truncated=ends),
        )


class _Assembly:
    """The results of all samples, filled in a slab at a time."""

    def __init__(self, grid: Grid, known: Mapping[str, Floats], loglik: bool) -> None:
        self.grid, self.known, self.loglik = grid, known, loglik
        self.arrays: dict[Hashable, NDArray[Any]] = {}
        self.maximizers: dict[str, tuple[Floats, Floats]] = {}

    def add(self, part: Results, where: tuple[slice, ...]) -> Results:
        """Return the results so far."""

        def put(key: Hashable, values: NDArray[Any] | None) -> Floats:
            if values is None:
                return None
            if key not in self.arrays:
                self.arrays[key] = self.grid.allocate(values.dtype)
            self.arrays[key][where] = values
            return self.arrays[key]

        own = part.params._asdict()
        estimates = {name: put(("params", name), own[name]) for name in part.estimated}
        params, n = part.params._replace(**self.known, **estimates), put("n", part.n)
        if not self.loglik:
            return Results(params, n, part.estimated)
        many = part.maximizers or {}
        for name in many.keys() - self.maximizers.keys():
            self.maximizers[name] = estimates[name].copy(), estimates[name].copy()
        for name, (lowest, highest) in self.maximizers.items():
            lowest[where], highest[where] = many.get(name, (own[name], own[name]))
        evidence = part.evidence
        return part._replace(
            params=params,
            n=n,
            loglik=put("loglik", part.loglik),
            status=put("status", part.status),
            limit=put("limit", part.limit),
            maximizers=self.maximizers,
            evidence=evidence._replace(
                information={key: put(key, entry) for key, entry in evidence.information.items()},
                rival=put("rival", evidence.rival),
            ),
        )
