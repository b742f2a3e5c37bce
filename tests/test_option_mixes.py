"""Random mixes of shape, type, layout, axes and options against a tidy copy of the same data."""

import os

import numpy as np
from support.arrays import LAYOUTS
from support.cases import CASES, each, seeded
from support.checks import allow_fit_warnings, assert_same_fit, assert_same_params

ROUNDS = int(os.environ.get("FASTMLE_TEST_ROUNDS", "8"))


def pick(rng, options):
    return options[rng.integers(len(options))]


def scatter(rng, array):
    """The same values, with the axes in a random order in memory and a random layout."""
    order = rng.permutation(array.ndim)
    arrange = pick(rng, [np.ascontiguousarray] * 4 + list(LAYOUTS.values()))
    return arrange(array.transpose(order).copy()).transpose(np.argsort(order))


def tidy(array, shape, axes):
    """float64, in C order, one sample a row."""
    kept = len(shape) - len(axes)
    moved = np.moveaxis(np.broadcast_to(array, shape), axes, range(kept, len(shape)))
    return np.array(moved.reshape(*moved.shape[:kept], -1), float, order="C")


@allow_fit_warnings
@each(CASES)
def test_option_mixes(case):
    for seed in range(ROUNDS):
        rng = seeded(str(case), seed)
        shape = [int(rng.integers(1, 10)) for _ in range(rng.integers(1, 5))]
        shape[rng.integers(len(shape))] = int(2 ** rng.uniform(1, 15 - 2 * len(shape)))
        axes = tuple(rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist())
        dtypes = ["f8", "f4", ">f8", *(["i8", "i4", "u2"] if case.model.discrete else [])]
        x = case.draw(tuple(shape), seed=seed).astype(pick(rng, dtypes))

        options, counted = {"axis": axes, "errors": "mark"}, np.ones(shape)
        if rng.random() < 0.5:
            weights = rng.integers(0, 4, [pick(rng, [1, size, size]) for size in shape])
            options["weights"] = scatter(rng, weights.astype(pick(rng, ["f8", "f4", "i8"])))
            counted = counted * weights
        if x.dtype.kind == "f" and rng.random() < 0.3:
            x.flat[rng.integers(x.size)] = np.inf
        if x.dtype.kind == "f" and rng.random() < 0.4:
            x[rng.random(shape) < 0.2] = np.nan
            options["nan_policy"], counted = "omit", counted * ~np.isnan(x)
        data = scatter(rng, x)
        if rng.random() < 0.3:
            data = np.ma.array(data, mask=scatter(rng, rng.random(shape) < 0.2))
            counted = counted * ~data.mask

        rows, weights = tidy(x, shape, axes), tidy(counted, shape, axes)
        want = case.fit(rows, weights=weights, axis=-1, errors="mark")
        what = f"seed {seed}, {x.dtype} {shape}, axis {axes}"
        assert_same_fit(case, case.fit(data, **options), want, what)
        assert_same_params(case, case.estimate(data, **options), want.params, what=what)
