"""Batches of short samples, which have the most fast paths: every length, position and layout."""

import numpy as np
import pytest
from support.arrays import LAYOUTS
from support.cases import CASES, each, each_family, seeded
from support.checks import (
    allow_fit_warnings,
    assert_close,
    assert_matches_reference,
    assert_same_fit,
    assert_same_params,
)
from support.mixes import EFFORT, SEED, bad_values, draw, for_rounds, pick, retype, up_to

import fastmle as fm

pytestmark = allow_fit_warnings

LONGEST = 300
ORDERS = {"c": np.ascontiguousarray, **LAYOUTS}


def plain_fit(case, x):
    """Weights keep a fit off the paths for bare matrices."""
    return case.fit(x.astype(float), axis=-1, weights=np.ones(x.shape), errors="mark")


@each(CASES)
def test_layouts_agree_on_awkward_batches(case):
    def check(rng):
        count, n = up_to(rng, pick(rng, [40, 40, 600])), up_to(rng, LONGEST)
        if not case.model.summary:
            count = min(count, 19)
        x = retype(rng, case, draw(rng, case, (count, n)))
        if not case.model.local and n > 9 and x.dtype.char in "fd":
            assert_matches_reference(case, pick(rng, [x, np.asfortranarray(x)]))
        bad = bad_values(case, x.dtype)
        for row in rng.integers(count, size=rng.integers(4)):
            kind = rng.integers(3)
            if kind == 0 and bad.size:
                x[row, rng.integers(n)] = pick(rng, bad)
            elif kind == 1:
                x[row] = x[row, 0]
            elif x.dtype == float and case.model.summary and not case.given:
                x[row] = draw(rng, case, [n], pick(rng, case.model.extreme))
        want = plain_fit(case, x)
        for name in ("c", "fortran", pick(rng, list(LAYOUTS))):
            data, what = ORDERS[name](x), f"{x.dtype} {x.shape} {name}"
            options = {"axis": -1, "errors": "mark"}
            assert_same_fit(case, case.fit(data, **options), want, what)
            assert_same_params(case, case.estimate(data, **options), want.params, what=what)

    for_rounds(8 if case.model.summary else 3, check, case)


def lengths(rng):
    """All of them in a long run; else the shortest, and a random eighth of the others."""
    return [n for n in range(1, LONGEST + 1) if EFFORT > 1 or n < 36 or rng.random() < 1 / 8]


def spoil_each_position(rng, x, bad):
    """Give every position of a sample a bad value, each in a row of its own; say which rows."""
    rows = rng.permutation(len(x))[: x.shape[1] * bool(bad.size)]
    x[rows, np.arange(len(rows))] = rng.choice(bad, len(rows))
    return np.isin(np.arange(len(x)), rows)


@each_family(lambda case: case.model.summary)
def test_every_length_and_position(case):
    rng = seeded(SEED, case.name)
    pool = draw(rng, case, (LONGEST + 40, LONGEST))
    for n in lengths(rng):
        x = retype(rng, case, pool[: n + rng.integers(1, 40), :n]).copy()
        spoilt = spoil_each_position(rng, x, bad_values(case, x.dtype))
        want = plain_fit(case, x)
        assert np.array_equal(want.status == fm.Status.INVALID, spoilt)
        for order in "CF":
            data, what = x.copy(order), f"{x.dtype} {x.shape} {order}"
            options = {"axis": -1, "errors": "mark"}
            assert_same_fit(case, case.fit(data, **options), want, what)
            assert_same_params(case, case.estimate(data, **options), want.params, what=what)


@each_family()
def test_one_bad_value_anywhere_is_named(case):
    def check(rng):
        shape = up_to(rng, 70), up_to(rng, LONGEST)
        x = retype(rng, case, draw(rng, case, shape))
        if not (bad := bad_values(case, x.dtype)).size:
            return
        row, column = (pick(rng, [0, size - 1, rng.integers(size)]) for size in shape)
        x[row, column] = pick(rng, bad)
        for data in (x, np.asfortranarray(x), pick(rng, list(LAYOUTS.values()))(x)):
            with pytest.raises(fm.DataError, match=rf"x\[{row}, {column}\]"):
                pick(rng, [case.fit, case.estimate])(data, axis=-1)

    for_rounds(20 if case.model.summary else 5, check, case)


@pytest.mark.parametrize("name", ["mean", "moments", "mean_log", "extremes"])
def test_statistics_at_every_length_and_position(name):
    rng = seeded(SEED, name)
    pool = 1 + rng.gamma(3, 5, (LONGEST + 40, LONGEST))
    bad = np.array([np.nan, np.inf, -np.inf, *[0, -1] * (name == "mean_log")])
    for n in lengths(rng):
        x = pool[: n + rng.integers(1, 40), :n].astype(pick(rng, ["f8", "f8", "f4", "i8", "i4"]))
        v = x.astype(float)
        want = {
            "mean": [v.mean(1)],
            "moments": [np.full(len(v), n), v.mean(1), v.var(1), (v * v).mean(1)],
            "mean_log": [np.log(v).mean(1)],
            "extremes": [v.min(1), v.max(1)],
        }[name]
        spoilt = spoil_each_position(rng, x, bad if x.dtype.kind == "f" else bad[3:])
        for order in "CF":
            got = np.atleast_2d(getattr(fm.stats, name)(x.copy(order), axis=-1, errors="mark"))
            assert_close(got, np.where(spoilt, np.nan, want), 1e-12, what=f"{x.dtype} {x.shape}")
