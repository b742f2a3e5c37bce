"""Seeded random shapes, types, layouts and options, each with a tidy copy of the same data."""

import os
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import as_strided

from support.arrays import DTYPES, LAYOUTS
from support.cases import seeded

EFFORT = int(os.environ.get("FASTMLE_TEST_EFFORT", "1"))
"""Multiplies the rounds of the random tests. Above 1 it also turns the slowest tests on."""
SEED = os.environ.get("FASTMLE_TEST_SEED", "0")


@contextmanager
def _named(number):
    try:
        yield
    except Exception as error:
        error.add_note(f"in round {number} of FASTMLE_TEST_SEED={SEED}")
        raise


def for_rounds(count, check, *key):
    """Call `check(rng)` with one generator after another."""
    for number in range(count * EFFORT):
        with _named(number):
            check(seeded(SEED, number, *map(str, key)))


def pick(rng, options):
    return options[rng.integers(len(options))]


def up_to(rng, most):
    """From 1 to `most`, small numbers more often."""
    return int((most + 1) ** rng.random())


def draw(rng, case, shape, truth=None):
    return case.draw(tuple(shape), truth, seed=int(rng.integers(2**32)))


def suffers_from_ties(case):
    """Tied values can give these families several equal maxima, and rounding picks one."""
    return case.model.local or case.name in ("cauchy", "von_mises")


def retype(rng, case, x):
    """The values as near as a random type holds them, if that keeps them in the support."""
    dtype = np.dtype(pick(rng, ["f8", "f8", "f4", "i8", "i4", *[pick(rng, DTYPES)] * 3]))
    if dtype.kind == "b" and not case.model.discrete:
        return x
    with np.errstate(all="ignore"):
        near = x if dtype.kind == "f" else np.ceil(abs(x) if dtype.kind == "u" else x)
        typed = (near if dtype.kind == "f" else near.clip(-127, 127)).astype(dtype)
    coarse = dtype.kind != "f" or dtype.itemsize == 2
    if coarse and suffers_from_ties(case):
        return x
    return typed if case.family.support.contains(typed.astype(float)).all() else x


def bad_values(case, dtype):
    """The values outside the support that a type holds exactly."""
    values = np.array([np.nan, np.inf, -np.inf, *case.model.outside])
    with np.errstate(all="ignore"):
        typed = values.astype(dtype)
    return typed[(typed == values) | np.isnan(typed)]


def scatter(rng, array):
    """The same values, with the axes in a random order in memory and a random layout."""
    order = rng.permutation(array.ndim)
    arrange = pick(rng, [np.ascontiguousarray] * 4 + list(LAYOUTS.values()))
    return arrange(array.transpose(order).copy()).transpose(np.argsort(order))


def overlapping(rng, array):
    """A view of some of the values, with small strides that may be zero or negative."""
    flat = np.resize(array, 3 * sum(array.shape))
    steps = rng.integers(0, 4, array.ndim) * array.itemsize
    view = as_strided(flat, array.shape, steps.tolist(), writeable=False)
    return np.flip(view, np.flatnonzero(rng.random(array.ndim) < 0.3).tolist())


def random_shape(rng, largest):
    """A shape of one to four dimensions, and the axes that hold a sample."""
    shape = [int(rng.integers(1, 10)) for _ in range(rng.integers(1, 5))]
    shape[rng.integers(len(shape))] = up_to(rng, max(9, largest >> 2 * len(shape)))
    axes = rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)]
    return tuple(shape), tuple(sorted(axes.tolist()))


def tidy(array, shape, axes):
    """float64, in C order, one sample a row."""
    kept = len(shape) - len(axes)
    moved = np.moveaxis(np.broadcast_to(array, shape), axes, range(kept, len(shape)))
    return np.array(moved.reshape(*moved.shape[:kept], -1), float, order="C")


@dataclass
class Mix:
    """`data` with `options` means the same as `rows` with `weights`."""

    data: np.ndarray
    options: dict
    rows: np.ndarray
    weights: np.ndarray
    tidy: partial  # lays another array of the data's shape out like `rows`

    def __str__(self):
        data = self.data
        return f"{data.dtype} {data.shape} {data.strides} {self.options['axis']} {[*self.options]}"


def random_mix(rng, case, *, weighted=True, largest=2**15):
    shape, axes = random_shape(rng, largest)
    x = retype(rng, case, draw(rng, case, shape))
    options = {"axis": axes, "errors": "mark", "workers": pick(rng, [None, None, 1, 3])}
    counted = np.ones(shape)

    if weighted and rng.random() < 0.4:
        weights = rng.integers(0, 4, [pick(rng, [1, size, size]) for size in shape])
        weights = weights.astype(pick(rng, ["f8", "f4", "i8", pick(rng, DTYPES)]))
        options["weights"], counted = scatter(rng, weights), counted * weights.astype(float)
    if (bad := bad_values(case, x.dtype)).size and rng.random() < 0.3:
        x.flat[rng.integers(x.size)] = pick(rng, bad)
    if x.dtype.kind == "f" and rng.random() < 0.3:
        x[rng.random(shape) < 0.2] = np.nan
        options["nan_policy"] = "omit"
    overlaps = rng.random() < 0.15 and not suffers_from_ties(case)
    data = x = overlapping(rng, x) if overlaps else scatter(rng, x)
    if "nan_policy" in options:
        counted = counted * ~np.isnan(x)
    if rng.random() < 0.2:
        data = np.ma.array(x, mask=scatter(rng, rng.random(shape) < 0.2))
        counted = counted * ~data.mask

    lay_out = partial(tidy, shape=shape, axes=axes)
    if rng.random() < 0.25:
        labels = rng.integers(0, up_to(rng, 6), [shape[axis] for axis in axes])
        options["by"] = scatter(rng, labels * pick(rng, [1, -3, 10**12, 0.5]))
        flat, groups = options["by"].ravel(), np.unique(options["by"])
        rows = np.stack([lay_out(x)] * len(groups))
        weights = np.stack([lay_out(counted) * (flat == label) for label in groups])
        return Mix(data, options, rows, weights, lay_out)
    return Mix(data, options, lay_out(x), lay_out(counted), lay_out)
