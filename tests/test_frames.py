"""pandas, Polars and Arrow give the array's answer, and pair nothing by position in silence."""

import datetime
import pickle
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from support.cases import PLAIN, each

import fastmle as fm
from fastmle.core import grouping
from fastmle.interop import parts

pytestmark = pytest.mark.once

TABLES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}
each_table = pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
rng = np.random.default_rng(0)
X = rng.gamma(2, 3, (40, 3))
COLUMNS = dict(zip("abc", X.T, strict=True))
SHOP = np.array(["north", "east"])[np.arange(40) % 2]
W = rng.uniform(0.5, 2, 40)


def as_dict(frame):
    if isinstance(frame, pa.Table):
        return frame.to_pydict()
    return {name: frame[name].to_list() for name in frame.columns}


@each(list(PLAIN.values()))
def test_every_family(case):
    x = case.draw((3, 40))
    expected = case.fit(x)
    for table in TABLES.values():
        data = table(dict(zip("abc", x, strict=True)))
        fit = case.fit(data)
        assert isinstance(fit, fm.Fit)
        assert_allclose(fit.params, expected.params, rtol=1e-9)
        assert_allclose(fit.loglik, expected.loglik, rtol=1e-10)
        assert_allclose(case.estimate(data["b"]), np.array(expected.params)[:, 1], rtol=1e-9)


@each_table
def test_named_columns_give_groups_and_weights(table):
    fit = fm.gamma.fit(table({**COLUMNS, "shop": SHOP, "w": W}), by="shop", weights="w")
    expected = fm.gamma.fit(X, axis=0, by=SHOP, weights=W[:, None])
    assert_allclose(fit.params, expected.params, rtol=1e-10)
    rows = as_dict(fit.to_frame())
    assert rows["shop"] == ["east"] * 3 + ["north"] * 3
    assert rows["column"] == list("abcabc")
    assert rows["status"] == ["OK"] * 6
    assert_allclose(rows["scale"], expected.params.scale.ravel(), rtol=1e-10)


@each_table
def test_long_columns_are_not_copied_and_warn_once(table):
    n = 300_000
    data = table({"a": rng.random(n), "b": np.ones(n, np.int32), "c": np.full(n, 2.0)})
    with pytest.warns(fm.FitWarning, match="2 of 3") as caught:
        fit = fm.normal.fit(data, loc=[0.5, 1, 2])
    assert len(caught) == 1
    assert_allclose(fit.params.scale, [12**-0.5, 0, 0], rtol=0.01)
    assert_allclose(fit.cdf(0.5), [0.5, 0, 0])
    assert_allclose(fm.normal.suffstats(data).estimate(scale=1).loc, fm.stats.mean(data))
    tracemalloc.start()
    fm.stats.mean(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n


@each_table
@pytest.mark.parametrize("rows", [500, 2_500])
@pytest.mark.parametrize("nulls", [False, True])
def test_many_columns_on_threads(table, rows, nulls, monkeypatch):
    monkeypatch.setattr(parts, "_PART_VALUES", 3 * rows)
    x = rng.random((40, rows))
    x[4], loc = 0, np.linspace(0, 1, len(x)) * (np.arange(len(x)) != 4)
    columns = {f"c{place}": column.copy() for place, column in enumerate(x)}
    columns["c4"] = np.zeros(rows, np.int16)
    if nulls:
        columns["c9"], x[9, -1] = [*x[9, :-1].tolist(), None], np.nan
    data, given = table(columns), {"workers": 2, "nan_policy": "omit"}
    with pytest.warns(fm.FitWarning, match=f"1 of {len(x)} "):
        found = fm.normal.estimate(data, loc=loc, **given)
    assert_allclose(found.scale, np.sqrt(np.nanmean((x.T - loc) ** 2, 0)))
    with pytest.raises(fm.DataError, match=r"column 'c4', x\[0\] is 0"):
        fm.gamma.estimate(data, **given)


@each(list(PLAIN.values()))
def test_every_family_reads_columns_where_they_lie(case):
    x = case.draw((3, 2100))
    fit, expected = case.fit(pa.table(dict(zip("abc", x, strict=True)))), case.fit(x)
    assert_allclose(fit.params, expected.params, rtol=1e-8)
    assert_allclose(fit.loglik, expected.loglik, rtol=1e-10)


@each_table
@pytest.mark.parametrize("rows", [1_100, 140_000])
def test_separate_columns_of_mixed_types_with_options(table, rows):
    counts = rng.integers(1, 9, (5, rows))
    columns = dict(
        zip("abcde", map(np.astype, counts, ["i1", "f4", "u2", "f8", "i8"]), strict=True)
    )
    columns["d"][7] = np.nan
    x, data = np.array(list(columns.values())).T, table(columns)
    w, by = rng.random((rows, 5)), np.arange(rows) % 3
    for function, given in [
        (fm.gamma.estimate, {"weights": w, "shape": np.arange(1, 6)}),
        (fm.gamma.estimate, {"weights": np.ma.masked_less(w[:, :1], 0.2)}),
        (fm.gamma.estimate, {"weights": np.stack([w, 1 - w])}),
        (fm.gamma.estimate, {"shape": fm.OneOf([1, 3])}),
        (fm.gamma.estimate, {"shape": fm.Between(1, 2)}),
        (fm.gamma.estimate, {"by": by}),
        (fm.binomial.estimate, {"trials": np.arange(8, 13)}),
        (fm.stats.quantile, {"q": [0.1, 0.6]}),
    ]:
        expected = function(x, axis=-2, nan_policy="omit", **given)
        assert_allclose(function(data, nan_policy="omit", **given), expected, rtol=1e-10)
    with pytest.raises(fm.DataError, match=r"column 'd', x\[7\] is NaN"):
        fm.stats.median(data)


def test_separate_columns_keep_large_integers():
    x = 2**62 + rng.integers(0, 1000, (3, 3000))
    found = fm.stats.order_statistics(pa.table(dict(zip("abc", x, strict=True))), [0, 17])
    assert found.tolist() == np.sort(x).T[[0, 17]].tolist()


@each_table
@pytest.mark.parametrize("values", [["x", "y"], [datetime.datetime(2020, 1, 1)] * 2])
def test_text_and_dates_are_named(table, values):
    with pytest.raises(TypeError, match="column 'when'"):
        fm.normal.fit(table({"a": [1.0, 2.0], "when": values}))


@each_table
def test_bad_values_name_their_column(table):
    with pytest.raises(fm.DataError, match=r"column 'b', x\[1\] is -2"):
        fm.gamma.fit(table({"a": [1.0, 2.0], "b": [1.0, -2.0]}))
    with pytest.raises(ValueError, match="by='shop' must name"):
        fm.gamma.fit(table(COLUMNS), by="shop")


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, None, 0, 1], dtype="Int64"),
        pd.Series([1, None, 0, 1], dtype="Float32"),
        pd.Series([True, None, False, True], dtype="boolean"),
        pd.Series([1, None, 0, 1], dtype="int32[pyarrow]"),
        pd.Series([1, pd.NA, 0, 1], dtype=object),
        pd.Series([True, None, 0.0, Decimal(1)]),
        pa.array([1, None, 0, 1]).dictionary_encode(),
        pa.array([7, 1, None, 0, 1]).slice(1),
        pl.Series([1, None, 0, 1], dtype=pl.Int8),
        pl.Series([True, None, False, True]),
        pa.array([1, None, 0, 1]),
        pa.chunked_array([[True, None], [False, True]]),
    ],
)
def test_nulls_follow_nan_policy(column):
    assert fm.bernoulli.estimate(column, nan_policy="omit").p == 2 / 3
    assert fm.bernoulli.estimate(column[2:]).p == 1 / 2
    with pytest.raises(fm.DataError, match=r"x\[1\] is NaN"):
        fm.bernoulli.estimate(column)


@pytest.mark.parametrize("name", [name for name in dir(pl) if name.startswith(("Int", "UInt"))])
def test_polars_integers_of_every_width(name):
    column = pl.Series([1, 2, 6], dtype=getattr(pl, name))
    assert fm.stats.mean(column) == 3
    assert fm.stats.mean(column.to_frame()) == [3]


@pytest.mark.parametrize(
    "by",
    [
        pd.Series(["b", "a", None, "b"]),
        pd.Series(pd.Categorical(["b", "a", None, "b"], ["z", "b", "a"])),
        pd.Series([2**60 + 1, 2**60, None, 2**60 + 1], dtype="Int64"),
        pl.Series(["b", "a", None, "b"]),
        pl.Series(["b", "a", None, "b"], dtype=pl.Categorical),
        pl.Series(["b", "a", None, "b"], dtype=pl.Enum(["z", "b", "a"])),
        pl.Series([2**60 + 1, 2**60, None, 2**60 + 1]),
        pa.array(["b", "a", None, "b"]).dictionary_encode(),
        pa.chunked_array([["b", "a"], [None, "b"]]),
        pl.Series([Decimal(2**60 + 1), Decimal(2**60), None, Decimal(2**60 + 1)]),
    ],
)
def test_kinds_of_labels(by):
    x = np.array([1.0, 2, 4, 8])
    fit = fm.exponential.fit(x, by=by, nan_policy="omit")
    assert fit.params.scale.tolist() == [2, 4.5]
    assert fit.groups.tolist() in (["a", "b"], [2**60, 2**60 + 1])
    with pytest.raises(fm.DataError, match="missing"):
        fm.exponential.fit(x, by=by)


def test_pandas_results_are_labelled():
    frame = pd.DataFrame(COLUMNS, index=np.arange(40) * 10)
    fit, expected = fm.gamma.fit(frame), fm.gamma.fit(X, axis=0)
    fit = pickle.loads(pickle.dumps(fit))
    assert fit.params.shape["b"] == pytest.approx(expected.params.shape[1])
    assert fit.aic.index.tolist() == fit.ppf(0.5).index.tolist() == list("abc")
    assert fit.ppf([0.1, 0.9]).loc[0.9, "c"] == pytest.approx(expected.ppf(0.9)[2])
    assert fit.cdf(frame[["c", "a", "b"]]).loc[20, "c"] == pytest.approx(expected.cdf(X)[2, 2])
    assert_allclose(fit.cdf(fit.ppf(0.3)[::-1]), 0.3)
    assert fm.stats.quantile(frame, [0.25, 0.5]).loc[0.5, "b"] == np.median(X[:, 1])
    assert fm.gamma.estimate(frame).to_frame()["column"].tolist() == list("abc")
    assert fm.stats.mean(frame, axis=1)[20] == pytest.approx(X[2].mean())
    assert fm.stats.mean(frame, axis=None) == pytest.approx(X.mean())
    assert fm.gamma.fit(frame["a"]).sf(frame["b"]).index.equals(frame.index)
    by_shop = fm.gamma.fit(frame["a"], by=SHOP)
    assert by_shop.n.to_dict() == {"east": 20, "north": 20}
    assert_allclose(by_shop.cdf(by_shop.ppf(0.3)), 0.3)


def test_pandas_arguments_line_up_by_label():
    x, w, shop = pd.Series(X[:, 0]), pd.Series(W), pd.Series(SHOP)
    expected = fm.gamma.estimate(X[:, 0], weights=W, by=SHOP, shape=[1, 2])
    known = pd.Series({"north": 2, "east": 1})
    found = fm.gamma.estimate(x, weights=w[::-1], by=shop[::-1], shape=known)
    assert found.scale.tolist() == expected.scale.tolist()
    shapes = pd.Series({"c": 3, "a": 1, "b": 2})
    assert_allclose(
        fm.gamma.estimate(pd.DataFrame(COLUMNS), shape=shapes).scale, X.mean(0) / [1, 2, 3]
    )
    trials = pd.Series([2, 10])
    assert fm.binomial.estimate(pd.Series([1, 8]), trials=trials[::-1]).p == 0.75
    for name, value in (("weights", w), ("by", shop)):
        with pytest.raises(ValueError, match=f"index of {name} must line up"):
            fm.gamma.fit(x, **{name: value.set_axis(range(1, 41))})


def test_censored_columns_line_up_too():
    x, flags = pd.Series(X[:, 0]), pd.Series(W > 1.5)
    expected = fm.weibull.estimate(fm.Censored.right(X[:, 0], W > 1.5), weights=W)
    data = fm.Censored.right(x, flags[::-1])
    assert fm.weibull.estimate(data, weights=pd.Series(W)[::-1]) == expected
    with pytest.raises(ValueError, match="index of censored"):
        fm.Censored.right(x, flags[1:])


def test_labelled_summaries_merge_only_with_the_same_columns():
    frame = pd.DataFrame({**COLUMNS, "shop": SHOP})
    nights = [fm.gamma.suffstats(part, by="shop") for part in (frame[:1], frame[1:])]
    pd.testing.assert_frame_equal(sum(nights).fit().loglik, fm.gamma.fit(frame, by="shop").loglik)
    with pytest.raises(ValueError, match="different labels"):
        nights[0] + fm.gamma.suffstats(frame[["b", "a", "c", "shop"]], by="shop")


def test_errors_keep_the_labels():
    frame = pd.DataFrame({"<a>": X[:, 0], "b": X[:, 1].astype(np.float32)})
    fit, expected = fm.weibull.fit(frame), fm.weibull.fit(frame["b"].to_numpy())
    assert fit.stderr.shape["b"] == pytest.approx(expected.stderr.shape)
    assert fit.interval().scale[1]["b"] == pytest.approx(expected.interval().scale[1])
    assert fit.derive("mean").stderr["b"] == pytest.approx(expected.derive("mean").stderr)
    assert fit.to_frame()["scale_stderr"][1] == pytest.approx(expected.stderr.scale)
    assert "<a>" in str(fit)
    assert "&lt;a&gt;" in fit._repr_html_()


def test_plain_results_become_tables():
    assert fm.gamma.fit(X[:, 0]).to_frame()["n"].tolist() == [40]
    assert fm.gamma.estimate(X.T).to_frame().columns.tolist() == ["sample", "shape", "scale"]
    assert fm.normal.suffstats(X[:, 0], by=SHOP).to_frame()["group"].tolist() == ["east", "north"]
    assert fm.stats.moments(X.T).to_frame()["n"].tolist() == [40] * 3


@each_table
def test_labels_are_counted_once(table, monkeypatch):
    calls, tally = [], grouping.tally_labels
    monkeypatch.setattr(grouping, "tally_labels", lambda *a: calls.append(a) or tally(*a))
    monkeypatch.setattr(parts, "_PART_VALUES", 40)
    fm.gamma.estimate(table({**COLUMNS, "d": np.arange(1, 41), "shop": SHOP}), by="shop")
    assert len(calls) == 1


@each_table
@pytest.mark.parametrize("name", ["*", "^a.*$", "column"])
def test_any_name_can_label_the_groups(table, name):
    fit = fm.gamma.fit(table({**COLUMNS, name: SHOP}), by=name)
    assert_allclose(fit.params, fm.gamma.estimate(X, axis=0, by=SHOP))
    assert as_dict(fit.to_frame())["column"] == list("abcabc")


@each_table
def test_other_tables_line_up_by_their_names(table):
    data, reordered = table(COLUMNS), table({name: COLUMNS[name] for name in "cab"})
    found = fm.gamma.fit(data).cdf(reordered)
    assert_allclose(found, fm.gamma.fit(X, axis=0).cdf(X))
    assert_allclose(fm.stats.mean(data, weights=reordered), np.average(X, 0, X))


def test_a_table_given_by_keyword_is_still_a_table():
    found = fm.bootstrap(family="normal", x=pd.DataFrame(COLUMNS), reps=5, rng=1)
    assert found.stderr.loc.index.tolist() == list("abc")


def test_arrow_zeros_are_one_group_and_its_scalars_are_numbers():
    assert fm.stats.mean([1, 3, 5], by=pa.array([0.0, -0.0, 1])).tolist() == [2, 5]
    assert fm.normal.estimate(pa.array([1, 5]), loc=pa.scalar(3)).scale == 2


def test_an_empty_column_or_summary_changes_nothing():
    frame = pd.DataFrame({"a": [1.0, 2], "b": [None, None]}, index=[0.5, 1.5])
    assert fm.normal.fit(frame, nan_policy="omit").n.tolist() == [2, 0]
    assert fm.stats.mean(frame[["a"]], axis=(-1,))[1.5] == 2
    total = fm.normal.suffstats(frame["a"].iloc[:0]) + fm.normal.suffstats(frame[["a"]])
    assert total.n.to_dict() == {"a": 2}


@pytest.mark.parametrize(
    ("x", "by", "words"),
    [
        (pd.DataFrame(COLUMNS).groupby("a"), None, "neither a Series"),
        (pa.table(COLUMNS).to_reader(), None, "neither an array"),
        (X[:, 0], pd.DataFrame(COLUMNS), "one column"),
        ([1], pl.Series([{"a": 1}]), "plain label"),
        ([1], pa.array([{"a": 1}]), "plain label"),
    ],
)
def test_other_objects_of_these_libraries_are_refused(x, by, words):
    with pytest.raises(TypeError, match=words):
        fm.stats.mean(x, by=by)


def test_polars_dates_label_groups():
    days = pl.Series([datetime.date(2020, 1, day) for day in (2, 1, 2)])
    assert fm.stats.mean([1, 5, 3], by=days).tolist() == [5, 2]
