"""`to_dict` keeps the labels of a table's columns and of a DataArray's coordinates."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import fastmle as fm
from fastmle.interop.labelled import Labelled, Labels

pytestmark = pytest.mark.once

X = np.random.default_rng(0).gamma(2, 3, (12, 3))
BY = np.arange(12) % 2
DAYS = pd.date_range("2020-03-28", periods=3)


def reopened(summary):
    return fm.Suffstats.from_dict(json.loads(json.dumps(summary.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("by", [None, BY])
@pytest.mark.parametrize(
    "columns",
    [
        pd.Index(["c", "a", "a"], name="sensor"),
        pd.Index([2.5, np.nan, -np.inf], name=7),
        pd.Index([1, "a", (2, 3)], tupleize_cols=False),
        pd.MultiIndex.from_arrays([["a", "a", "b"], DAYS], names=["site", None]),
        DAYS.tz_localize("Europe/Paris"),
        DAYS.to_period("D"),
        pd.interval_range(0, 3),
    ],
    ids=lambda index: str(index.dtype),
)
def test_pandas_columns(columns, by):
    summary = fm.gamma.suffstats(pd.DataFrame(X, columns=columns), by=by)
    found, expected = (reopened(summary) + summary).estimate(), (summary + summary).estimate()
    pd.testing.assert_frame_equal(
        pd.DataFrame(found.shape), pd.DataFrame(expected.shape), check_freq=False
    )


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_stored_columns_must_agree_to_merge(table):
    first, second = (
        table({**dict(zip(names, X.T, strict=True)), "k": BY}) for names in ("abc", "bac")
    )
    summary = fm.gamma.suffstats(first, by="k")
    assert reopened(summary).fit().to_frame().equals(summary.fit().to_frame())
    with pytest.raises(ValueError, match="different labels"):
        reopened(summary) + reopened(fm.gamma.suffstats(second, by="k"))


@pytest.mark.parametrize("by", [None, "time.month"])
@pytest.mark.parametrize("form", ["grid", "stacked", "bare", "point", "lazy"])
def test_coordinates(form, by):
    coords = {
        "time": pd.date_range("2020-01-30", periods=6),
        "lat": ("lat", [30, 10], {"units": "degrees"}),
        "day": DAYS,
        "height": (("lat", "day"), [[1, np.nan, 3], [4, 5, 6]]),
        "model": "a",
    }
    x = xr.DataArray(X.reshape(6, 2, 3), coords, ["time", "lat", "day"])
    x = {
        "grid": x,
        "stacked": x.stack(cell=["lat", "day"]),
        "bare": x.drop_vars(["lat", "height"]),
        "point": x[:, 0, 0],
        "lazy": x,
    }[form]
    summary = fm.gamma.suffstats(x, dim="time", by=by)
    found = reopened(summary)
    if form == "lazy":
        lazy = fm.gamma.suffstats(x.chunk(lat=1), dim="time", by=by)
        found = fm.Suffstats.from_dict(lazy.to_dict().compute())
    xr.testing.assert_identical((found + summary).n, 2 * summary.n)
    xr.testing.assert_allclose(found.fit().cdf(x), summary.fit().cdf(x))


def test_without_its_labels_a_dict_is_that_of_the_array():
    stored = fm.gamma.suffstats(pd.DataFrame(X)).to_dict()
    del stored["labels"]
    assert stored == fm.gamma.suffstats(X, axis=0).to_dict()
    assert "labels" not in fm.gamma.suffstats(pd.Series(X[:, 0]), by=BY).to_dict()


def test_labels_that_cannot_be_stored_are_warned_of():
    summary = fm.gamma.suffstats(pd.DataFrame(X, columns=[min, max, sum]))
    with pytest.warns(UserWarning, match="stored without labels"):
        assert reopened(summary).n.tolist() == [12] * 3


@pytest.mark.parametrize("wrap", [pd.DataFrame, xr.DataArray])
def test_damaged_labels_are_refused(wrap):
    given = {"dim": "dim_0"} if wrap is xr.DataArray else {}
    stored, narrow = (fm.gamma.suffstats(wrap(x), **given).to_dict() for x in (X, X[:, :2]))
    for labels in (narrow["labels"], stored["labels"] | {"library": "os"}, {}, None, "pandas"):
        with pytest.raises(ValueError, match="damaged"):
            fm.Suffstats.from_dict(stored | {"labels": labels})


def test_a_table_s_fit_as_the_first_release_pickled_it():
    labels, plain = Labels({"column": list("abc")}), fm.gamma.fit(X, axis=0)
    labels.library = "polars"
    fit = pickle.loads(pickle.dumps(Labelled(plain, labels)))
    np.testing.assert_array_equal(fit.cdf(2.0), plain.cdf(2.0))
    assert fit.to_frame()["column"].to_list() == list("abc")


@pytest.mark.parametrize("by", [None, BY])
def test_a_data_array_s_statistics_as_the_first_release_pickled_them(by):
    array = xr.DataArray(X, {"day": DAYS, "depth": 2.0}, ["row", "day"])
    summary, old = (fm.gamma.suffstats(array, dim="row", by=by) for _ in range(2))
    coords = ({} if by is None else {"group": summary.groups}) | dict(array.coords.variables)
    old._labels.__dict__ = {"keys": old._labels.keys, "coords": coords, "fitted": ["row"]}
    opened = pickle.loads(pickle.dumps(old))
    xr.testing.assert_identical((opened + summary).fit().cdf(2), (summary + summary).fit().cdf(2))
    assert opened.to_dict() == summary.to_dict()
