"""The traps of Laplace, Cauchy and Student's t: ties, flat tops and rival maxima."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from support.checks import allow_fit_warnings

import fastmle as fm
from fastmle import Status


def test_laplace_reports_the_interval_between_the_middle_values():
    fit = fm.laplace.fit([[9, 1, 4, 0], [9, 4, 4, 0]])
    assert_array_equal(fit.params, [[2.5, 4], [3, 2.25]])
    assert_array_equal(fit.status, [Status.NOT_UNIQUE, Status.OK])
    assert_array_equal(fit.maximizers["loc"], [[1, 4], [4, 4]])
    assert fm.laplace.fit([1, 2, 10], weights=[0.1, 0.2, 0.3]).maximizers == {"loc": (2, 10)}


@pytest.mark.parametrize("df", [0.4, 1, 6])
@pytest.mark.parametrize("n", [2, 7, 60, 300])
def test_a_known_scale_gives_the_global_maximum(df, n):
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 1, (12, n)) * np.geomspace(3, 3000, 12)[:, None]
    fit = fm.student_t.fit(x, df=df, scale=1)
    assert (fit.status <= Status.NOT_UNIQUE).all()
    for row, loglik in zip(x, fit.loglik, strict=True):
        grid = np.add.outer(row, np.linspace(-2, 2, 9)).reshape(-1, 1)
        losses = np.log1p((row - grid) ** 2 / df).sum(1)
        assert loglik >= stats.t.logpdf(row - grid[losses.argmin()], df).sum() - 1e-9


def test_mirror_maxima_are_not_unique():
    fit = fm.cauchy.fit([-5, 5], scale=3)
    assert fit.status == Status.NOT_UNIQUE
    assert_allclose([*fit.maximizers["loc"], fit.params.loc], [-4, 4, 4], rtol=1e-12)
    fit = fm.student_t.fit([-10.2, -10, -9.9, 9.9, 10, 10.2], df=0.3, scale=0.5)
    assert fit.status == Status.NOT_UNIQUE
    assert_allclose(fit.maximizers["loc"], [-fit.params.loc, fit.params.loc], rtol=1e-10)


def test_a_top_that_is_flat_to_fourth_order():
    fit = fm.cauchy.fit([0, 2], scale=1)
    assert fit.status == Status.OK
    assert fit.params.loc == pytest.approx(1, abs=1e-4)


def test_a_scale_below_the_resolution_of_the_data_gives_up():
    with pytest.warns(fm.FitWarning, match="NOT_CONVERGED"):
        fit = fm.cauchy.fit(np.random.default_rng(0).normal(size=50), scale=1e-200)
    assert np.isnan(fit.params.loc)


def test_a_cauchy_with_most_values_tied_is_unbounded():
    with pytest.warns(fm.FitWarning, match="BOUNDARY"):
        fit = fm.cauchy.fit([1, 1, 1, 2, 5])
    assert (*fit.params, fit.loglik) == (1, 0, np.inf)


@pytest.mark.parametrize("x", [[1, 1, 2, 5], [1, 1, -2, 5], [1, 1, -2, -5]])
def test_a_cauchy_with_half_tied_has_a_finite_supremum(x):
    for known in ({}, {"loc": 1}):
        fit = fm.cauchy.fit(x, **known)
        assert (*fit.params, fit.status) == (1, 0, Status.BOUNDARY)
        assert fit.loglik == pytest.approx(stats.cauchy.logpdf(x, 1, 1e-9).sum(), rel=1e-12)


def test_a_cauchy_of_two_values_has_a_ridge():
    fit = fm.cauchy.fit([1, 7, 7, 1])
    assert (*fit.params, fit.status) == (4, 3, Status.NOT_UNIQUE)
    assert fit.maximizers == {"loc": (1, 7), "scale": (0, 3)}
    assert fit.loglik == pytest.approx(2 * stats.cauchy.logpdf([1, 7], 4, 3).sum())


def test_light_tails_give_the_normal():
    x = np.linspace(0, 1, 30) ** 2
    normal = fm.normal.fit(x)
    with pytest.warns(fm.FitWarning, match="BOUNDARY"):
        limit = fm.student_t.fit(x)
    given = fm.student_t.fit(x, df=np.inf)
    assert (limit.status, given.status) == (Status.BOUNDARY, Status.OK)
    for fit in (limit, given):
        assert fit.params == (np.inf, *normal.params)
        assert fit.loglik == pytest.approx(normal.loglik, rel=1e-14)
        assert fit.cdf(0.3) == normal.cdf(0.3)


@pytest.mark.parametrize("excess", [1e-2, 1e-4, 1e-6])
def test_a_barely_heavy_tail_has_a_huge_finite_df(excess):
    def sample(reach):
        return np.r_[np.linspace(-1, 1, 20), -reach, reach]

    x = sample(optimize.brentq(lambda reach: stats.kurtosis(sample(reach)) - excess, 1, 5))
    fit = fm.student_t.fit(x)
    # To second order in 1 / df, with the scale maximized out.
    sixth = np.mean(stats.zscore(x) ** 6)
    assert fit.status == Status.OK
    assert fit.params.df == pytest.approx((4 * sixth / 3 - 14) / excess, rel=100 * excess)


def test_a_shallow_maximum_beats_the_normal_that_is_a_local_maximum():
    x = [
        *(-2.5383662, -2.332043, -1.1274756, -0.8374411, -0.7931379, -0.5798437, -0.4636432),
        *(-0.0218787, 0.0218787, 0.0500032, 0.2406422, 0.3740514, 0.433885, 0.6809324),
        *(0.8517952, 0.9903685),
    ]
    fit = fm.student_t.fit(x)
    assert stats.kurtosis(x) < 0
    assert fit.status == Status.OK
    assert fit.loglik > fm.normal.fit(x).loglik + 0.0016


@pytest.mark.parametrize(
    ("x", "df"),
    [
        ([-1.0410816, -0.0786139, 0, 0.3555587, 2.0252474], 0.980),
        ([-0.9642556, -0.0797227, 0, 0.3254673, 2.0806242], 0.805),
        ([-1.6935354, -0.8874514, -0.2402245, 0, 0.0744247, 0.219071, 1.81799], 2.238),
    ],
)
def test_the_higher_of_two_close_maxima(x, df):
    assert fm.student_t.estimate(x).df == pytest.approx(df, abs=1e-3)


def test_a_tight_cluster_beats_the_normal_that_is_a_local_maximum():
    x = np.r_[np.linspace(-1, 1, 60), 0.6 + 1e-6 * np.linspace(-1, 1, 40)]
    fit = fm.student_t.fit(x)
    assert stats.kurtosis(x) < 0
    assert fit.status == Status.OK
    assert fit.params.loc == pytest.approx(0.6, abs=1e-6)
    assert fit.loglik > fm.normal.fit(x).loglik + 100


@allow_fit_warnings
def test_ties_that_leave_no_interior_maximum():
    assert fm.student_t.fit([0] * 20 + [1, -1, 3, -8]).status == Status.NO_MLE
    x = np.random.default_rng(0).standard_t(0.5, (300, 30)).round()
    assert set(fm.student_t.fit(x).status) == {Status.OK, Status.NO_MLE}
