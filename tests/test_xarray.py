"""A DataArray gives the array's answer, with its coordinates."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from support.cases import PLAIN, each

import fastmle as fm

pytestmark = pytest.mark.once

rng = np.random.default_rng(0)
X = rng.gamma(2, 3, (3, 60, 4))
COORDS = {
    "lat": ("lat", [10, 20, 30], {"units": "degrees"}),
    "time": pd.date_range("2020-01-01", periods=60),
    "lon": [1, 2, 3, 4],
    "height": (("lat", "lon"), np.ones((3, 4))),
}
RAIN = xr.DataArray(X, COORDS, ["lat", "time", "lon"])


@each(list(PLAIN.values()))
def test_every_family(case):
    x = case.draw((3, 40))
    fit = case.fit(xr.DataArray(x.T, dims=["time", "site"]), dim="time")
    assert fit.status.dims == ("site",)
    assert_allclose(fit.params, case.estimate(x), rtol=1e-9)


def test_results_keep_the_coordinates():
    fit, expected = fm.gamma.fit(RAIN, dim="time"), fm.gamma.fit(X, axis=1)
    for member in (*fit.params, fit.n, fit.loglik, fit.status, fit.ppf(0.5)):
        assert set(member.coords) == {"lat", "lon", "height"}
        assert member.lat.units == "degrees"
    assert_allclose(fit.loglik, expected.loglik)
    assert fit.to_frame()["lat"].tolist() == [10] * 4 + [20] * 4 + [30] * 4
    median = fm.stats.quantile(RAIN, [0.1, 0.5], dim=["time", "lon"]).sel(quantile=0.5)
    xr.testing.assert_allclose(median.drop_vars("quantile"), RAIN.median(["time", "lon"]))
    assert fm.gamma.estimate(RAIN[0, :, 0]).scale.lat == 10


def test_distribution_functions_line_up_by_name():
    fit, expected = fm.gamma.fit(RAIN, dim="time"), fm.gamma.fit(X, axis=1)
    shuffled = RAIN.transpose("lon", "time", "lat").isel(lat=[2, 0, 1])
    found = fit.cdf(shuffled)
    assert found.dims == shuffled.dims
    assert_allclose(found.transpose(*RAIN.dims).sortby("lat"), expected.cdf(X))
    assert found.time.equals(RAIN.time)
    levels = fit.ppf([0.9, 0.99])
    assert levels.dims == ("quantile", "lat", "lon")
    assert_allclose(fit.cdf(levels).sel(quantile=0.99), 0.99)


def test_arguments_line_up_by_name():
    w = xr.DataArray(rng.random((60, 2)), {"time": RAIN.time, "part": ["u", "v"]})
    shape = xr.DataArray([3, 2, 1], {"lat": [30, 20, 10]})
    scale = fm.gamma.estimate(RAIN, dim="time", weights=w[::-1], shape=shape).scale
    expected = RAIN.weighted(w).mean("time") / shape
    xr.testing.assert_allclose(scale, expected.transpose(*scale.dims).sortby("lat"))
    wet = fm.gamma.fit(RAIN, dim="time", weights=RAIN > 3)
    xr.testing.assert_equal(wet.n, (RAIN > 3).sum("time"))
    trials = xr.DataArray([2, 10], dims="time")
    counts = xr.DataArray([[1, 8], [2, 4]], dims=["site", "time"])
    assert fm.binomial.estimate(counts, dim="time", trials=trials).p.values.tolist() == [0.75, 0.5]


def test_groups_from_a_coordinate():
    fit = fm.exponential.fit(RAIN, dim="time", by="time.month")
    expected = RAIN.groupby("time.month").mean().transpose("month", ...)
    xr.testing.assert_allclose(fit.params.scale, expected)
    assert_allclose(fit.cdf(fit.ppf([0.2, 0.7])).sel(quantile=0.7), 0.7)


def test_censored():
    data = fm.Censored.right(RAIN.clip(max=9), (RAIN > 9).transpose("time", ...))
    expected = fm.weibull.estimate(fm.Censored.right(np.minimum(X, 9), X > 9), axis=1)
    assert_allclose(fm.weibull.estimate(data, dim="time"), expected)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, ValueError, "dim="),
        ({"axis": 1}, TypeError, "dim="),
        ({"dim": "day"}, ValueError, "no dimension 'day'"),
        ({"dim": "time", "weights": RAIN[:, 1:]}, ValueError, "'time' of weights"),
        ({"dim": "time", "weights": X}, TypeError, "named dimensions"),
        ({"dim": "time", "shape": RAIN}, ValueError, "dimension 'time'"),
    ],
)
def test_bad_arguments(arguments, error, words):
    with pytest.raises(error, match=words):
        fm.gamma.fit(RAIN, **arguments)


def test_dimensions_as_xarray_takes_them():
    for dim in ([], {"time"}, ("time", "lon")):
        xr.testing.assert_allclose(fm.stats.mean(RAIN, dim=dim), RAIN.mean(dim))
    assert_allclose(fm.stats.mean(RAIN.variable, dim="time"), X.mean(1))
    stacked = RAIN.stack(cell=["lat", "lon"])
    xr.testing.assert_allclose(fm.stats.mean(stacked, dim="time"), stacked.mean("time"))
    found = fm.stats.mean(RAIN, dim=["time", "lon"], by="time.month")
    assert_allclose(
        found, RAIN.groupby("time.month").mean(["time", "lon"]).T.transpose(*found.dims)
    )
    with pytest.raises(ValueError, match="rename by"):
        fm.stats.mean(RAIN, dim="time", by=RAIN.time.dt.month.rename("lat"))
    with pytest.raises(ValueError, match="rename that of x"):
        fm.stats.quantile(RAIN.rename(lat="quantile"), [0.1, 0.2, 0.3], dim="time")


def test_labels_that_are_no_data_array_are_read_as_elsewhere():
    x = xr.DataArray([1.0, 2, 4, 8], dims="t")
    masked = np.ma.array([1, 1, 5, 2], mask=[0, 0, 1, 0])
    assert fm.stats.mean(x, by=masked).values.tolist() == [1.5, 8]
    assert fm.stats.mean(x, by=[2**63 + 1, 2**63, -1, -1]).values.tolist() == [6, 2, 1]


def test_a_series_and_a_data_array_line_up():
    x, w = RAIN[0, :, 0], RAIN[1, :, 1]
    expected = pytest.approx(np.average(X[0, :, 0], weights=X[1, :, 1]))
    assert fm.stats.mean(x, weights=w.to_series()[::-1]).item() == expected
    assert fm.stats.mean(x.to_series(), weights=w[::-1]) == expected
    assert fm.stats.mean(x, weights=pd.Series(w.values)).item() == expected


def test_scalar_coordinates_give_way_to_dimensions():
    assert fm.gamma.fit(RAIN[0, :, 0]).cdf(RAIN).lat.values.tolist() == [10, 20, 30]
    fit = fm.gamma.fit(RAIN.assign_coords(quantile=0.5), dim="time")
    assert fit.ppf([0.1, 0.2])["quantile"].values.tolist() == [0.1, 0.2]
    assert fit.cdf(RAIN[0]).lat.values.tolist() == [10, 20, 30]
    assert fit.cdf(RAIN.isel(time=0)).time == RAIN.time[0]
