"""Labels of every kind: coded, missing, merged and stored."""

import json
import pickle
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

import numpy as np
import pytest
from support.cases import each_family, seeded
from support.checks import allow_fit_warnings, assert_close, assert_same_fit

import fastmle as fm
from fastmle.core.labels import Coded

pytestmark = allow_fit_warnings


def objects(*items):
    return np.fromiter(items, object)


SORTED = [
    np.array([False, True]),
    np.array([-128, -1, 0, 127], "i1"),
    np.array([0, 200, 255], "u1"),
    np.array([-300, 2, 3], ">i2"),
    np.array([-(2**31), 5, 2**31 - 1], "i4"),
    np.array([-(2**63), -(2**63) + 2]),
    np.array([-(2**63), 0, 2**63 - 2, 2**63 - 1]),
    np.array([2**64 - 3, 2**64 - 1], "u8"),
    np.array([-np.inf, -1.5, 0, 5e-324, np.inf]),
    np.array([0.1, 3], "f2"),
    np.array([0.1, 3], "f4"),
    np.array(["", "a", "ab", "long label 1", "long label 2", "é"]),
    np.array([b"a", b"ab", b"\xff"]),
    np.array(["a", "b", "c" * 40], np.dtypes.StringDType()),
    np.array(["1960-01-01", "1960-01-03"], "M8[D]"),
    np.array(["1960-01-01", "2030-01-03"], "M8[ns]"),
    np.array([-5, 7], "m8[s]"),
    np.array([(1, "b"), (2, "a"), (2, "b")], [("year", "i4"), ("site", "U1")]),
    objects("a", "b", "c"),
    objects(-np.inf, 1, 2.5, Decimal("3.1"), 2**70),
    objects(np.int8(3), np.float32(3.5)),
    objects(date(2020, 1, 1), date(2021, 1, 1)),
    objects(datetime(2020, 1, 1, tzinfo=UTC), datetime(2020, 1, 1, 5, tzinfo=UTC)),
    objects(time(1), time(2)),
    objects(timedelta(-1, 3), timedelta(2, 0, 1)),
    objects(UUID(int=1), UUID(int=2)),
    objects((1, "a"), (1, "b"), (2, "a")),
]


def through_json(summary):
    return fm.Suffstats.from_dict(json.loads(json.dumps(summary.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("labels", SORTED, ids=lambda labels: str(labels.dtype))
def test_labels_of_any_sortable_kind(labels):
    codes = seeded("codes").integers(len(labels), size=400)
    for step in (1, -2):
        summary = fm.poisson.suffstats(codes[::step], by=labels[codes][::step])
        for each in (summary, through_json(summary), pickle.loads(pickle.dumps(summary))):
            fit = (each + summary).fit()
            assert fit.groups.tolist() == labels.tolist()
            assert fit.params.rate.tolist() == list(range(len(labels)))
            assert fit.n.tolist() == (2 * np.bincount(codes[::step])).tolist()
            assert fit.groups.dtype.kind == labels.dtype.kind or labels.dtype.kind == "T"


@pytest.mark.parametrize("kind", ["dense", "stray", "far stray", "sparse", "float", "text"])
def test_many_labels_on_threads(kind):
    by = seeded("many").integers(-10_000, 10_000, 270_000)
    by[77] = {"stray": 20_000, "far stray": 10**15}.get(kind, 0)
    by = by << 40 if kind == "sparse" else by / 8 if kind == "float" else by
    labels, codes = np.unique(by, return_inverse=True)
    if kind == "text":
        labels = np.sort(labels.astype("U6"))
    fit = fm.poisson.fit(codes, by=labels[codes], workers=2)
    assert np.array_equal(fit.groups, labels)
    assert np.array_equal(fit.params.rate, np.arange(len(labels)))
    assert np.array_equal(fit.n, np.bincount(codes))


@pytest.mark.parametrize("dtype", ["S3", "S9", "U1", "U5", "U7", "U30"])
def test_many_texts_of_any_width_sort_as_numpy_does(dtype):
    rng, unit = seeded("texts"), np.dtype("u1" if "S" in dtype else "u4")
    width = np.dtype(dtype).itemsize // unit.itemsize
    letters = rng.integers(256 if "S" in dtype else 50_000, size=(3000, width)).astype(unit)
    letters[::2, : width // 2 + 1] = 65  # a common start
    letters[::3, width // 2 + 1 :] = 0  # and a shorter text
    labels = np.unique(letters.view(dtype))
    codes = rng.permutation(3 * len(labels)) % len(labels)
    fit = fm.poisson.fit(codes, by=labels[codes])
    assert np.array_equal(fit.groups, labels)
    assert np.array_equal(fit.params.rate, np.arange(len(labels)))


@pytest.mark.parametrize("kind", ["nearly unique", "unique and sparse", "sparse", "signed zeros"])
def test_each_part_keeps_the_order_within_a_group(kind):
    rng, n = seeded("parts"), 540_000
    by = rng.choice([-0.0, 0.0, 1.5], n) if kind == "signed zeros" else rng.integers(n, size=n)
    by, x = by // 20 if kind == "sparse" else by, rng.normal(size=n)
    by = by << 20 if "sparse" in kind else by
    order = np.argsort(by, kind="stable")
    found = fm.stats.mean(x, by=by, workers=4)
    assert np.array_equal(found, fm.stats.mean(x[order], by=by[order], workers=1))
    codes = np.unique(by, return_inverse=True)[1]
    assert_close(found, np.bincount(codes, x) / np.bincount(codes), 1e-11, 1)


def test_equal_labels_are_one_group_whatever_their_bytes():
    assert fm.stats.mean([1, 2, 6], by=[-0.0, 1, 0.0]).tolist() == [3.5, 2]
    assert fm.stats.mean([1, 2, 6], by=objects(1, 2, 1.0)).tolist() == [3.5, 2]
    assert fm.stats.mean([1, 2, 6], by=np.array([2, 0, 1], "u1").view(bool)).tolist() == [2, 3.5]


def test_a_list_is_not_rounded_into_fewer_labels():
    by = [2**63 + 1, -1, 2**63]
    assert fm.poisson.fit([1, 2, 3], by=by).groups.tolist() == sorted(by)


class Null:
    """Compares as a data frame's null does."""

    __hash__ = object.__hash__

    def __eq__(self, other):
        return self

    def __bool__(self):
        raise TypeError


@pytest.mark.parametrize(
    "by",
    [
        [2.0, np.nan, 1.0, -np.nan, 2.0],
        ["b", None, "a", None, "b"],
        ["b", np.nan, "a", np.nan, "b"],
        objects("b", Null(), "a", None, "b"),
        np.array([2, "NaT", 1, "NaT", 2], "m8[s]"),
        np.array(["b", None, "a", None, "b"], np.dtypes.StringDType(na_object=None)),
        Coded(np.array([0, -1, 2, -1, 0], "i1"), np.array(["b", "unused", "a"])),
    ],
    ids=["nan", "none", "text-nan", "null", "nat", "string-dtype", "coded"],
)
def test_missing_labels_follow_the_nan_policy(by):
    x = [1, -5, 7, -5, 3]
    for errors in ("raise", "mark"):
        with pytest.raises(fm.DataError, match=r"by\[1\] is missing; pass nan_policy='omit'"):
            fm.poisson.fit(x, by=by, errors=errors)
    fit = fm.poisson.fit(x, by=by, nan_policy="omit")
    assert len(fit.groups) == 2
    assert fit.params.rate.tolist() == [7, 2]


def test_masked_labels_are_always_left_out():
    for labels in ([2, 9, 1, 2], [2, np.nan, 1, 2], objects(2, "unsortable", 1, 2)):
        fit = fm.poisson.fit([1, -5, 7, 3], by=np.ma.array(labels, mask=[0, 1, 0, 0]))
        assert fit.groups.tolist() == [1, 2]
        assert fit.params.rate.tolist() == [7, 2]
    with pytest.raises(fm.DataError, match=r"by\[2\] is missing"):
        fm.poisson.fit([1, 2, 3], by=np.ma.array([np.nan, 1, np.nan], mask=[1, 0, 0]))


@pytest.mark.parametrize("by", [[1, "a"], [1j, 2j], objects([1], [2]), objects({1}, {2})])
def test_labels_without_an_order(by):
    with pytest.raises(TypeError, match="sorted"):
        fm.stats.mean([1, 2], by=by)


@each_family(lambda case: case.model.summary)
def test_summaries_merge_as_an_outer_join(case):
    x = case.draw((2, 300))
    by = np.array(list("fedcba"))[np.arange(300) // 75 + seeded("join").integers(3, size=300)]
    cuts = (slice(0, 100), slice(100, 100), slice(100, 220), slice(220, 300))
    parts = [through_json(case.suffstats(x[:, cut], by=by[cut])) for cut in cuts]
    assert len({tuple(part.groups) for part in parts}) == len(parts)
    for merged in (sum(parts), sum(reversed(parts), case.suffstats([]))):
        fit = case.finish(merged)
        assert fit.groups.tolist() == merged.groups.tolist() == list("abcdef")
        assert_same_fit(case, fit, case.fit(x, by=by))


def summary(by, x=None):
    return fm.poisson.suffstats(np.arange(1, len(by) + 1) if x is None else x, by=by)


def test_labels_of_different_types_merge_by_value():
    merged = summary([1, 2]) + summary([0.5, 2.0])
    assert merged.groups.tolist() == [0.5, 1, 2]
    assert merged.n.tolist() == [1, 1, 2]
    assert (summary(["a"]) + summary(objects("a", "bb"))).n.tolist() == [2, 1]
    assert (summary(["a"]) + summary(["a", "ab"])).groups.tolist() == ["a", "ab"]
    assert (summary([2**62 + 1]) + summary(np.array([2**62], "u8"))).n.tolist() == [1, 1]
    days, hours = (np.array(["2020-01-01"], unit) for unit in ("M8[D]", "M8[h]"))
    assert (summary(days) + summary(hours)).n.tolist() == [2]


def test_what_cannot_merge():
    nanoseconds = np.array([1], "M8[ns]")
    for left, right in (([1], ["1"]), ([1], nanoseconds), (objects(1), nanoseconds)):
        with pytest.raises(TypeError, match="cannot be sorted"):
            summary(left) + summary(right)
    with pytest.raises(ValueError, match="no labels"):
        summary([1, 2]) + fm.poisson.suffstats(np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"shapes \(\) and \(3,\)"):
        summary([1, 2]) + summary([1, 2], np.ones((3, 2)))


def test_a_summary_names_its_invalid_group():
    marked = fm.poisson.suffstats([1, -1], by=["a", "b"], errors="mark") + summary(["0", "b"])
    with pytest.raises(fm.DataError, match="in the group 'b', the sample had invalid data"):
        marked.fit()
    assert_close(marked.estimate(errors="mark").rate, [1, 1, np.nan], 0)


def test_the_stored_form():
    assert fm.poisson.suffstats([1]).to_dict()["version"] == 1
    stored = summary(["b", "a"]).to_dict()
    assert stored["version"] == 2
    assert stored["groups"] == {"dtype": "<U1", "labels": ["a", "b"]}
    for labels in (["b", "a"], ["a", "a"], ["a"], ["aa", "bb"], [None, "a"], [{"x": 1}, "a"]):
        with pytest.raises(ValueError, match="damaged"):
            fm.Suffstats.from_dict(stored | {"groups": {"dtype": "<U1", "labels": labels}})
    with pytest.raises(TypeError, match="cannot store the label"):
        summary(objects(Fraction(1, 3))).to_dict()
