"""The GEV and generalized Pareto: several maxima, none, and the edges of the support."""

import numpy as np
import pytest
from scipy import optimize
from support.cases import seeded
from support.checks import allow_fit_warnings, assert_close

import fastmle as fm
from fastmle import Status

pytestmark = allow_fit_warnings

GPD = fm.generalized_pareto


def profile_peaks(family, x):
    """Each row's highest interior maximum over a fine grid of the support's end, or -inf.

    Given that end, the logarithm of the distance to it is Gumbel, or exponential.
    """
    low = x.min(1, keepdims=True) * (family is fm.gev)
    width = x.max(1, keepdims=True) - low
    slopes = np.expm1(np.arange(-15.025, 40, 0.05))[:, None, None]
    logs = np.log1p(slopes * ((x - low) / width))
    inner = fm.gumbel if family is fm.gev else fm.exponential
    level = inner.fit(logs / slopes).loglik - logs.sum(-1) - x.shape[1] * np.log(width.T)
    peak = (level[1:-1] > level[:-2]) & (level[1:-1] > level[2:])
    return np.where(peak, level[1:-1], -np.inf).max(0), peak.sum(0)


def clustered(family, size):
    """Samples with a tight cluster at their low end, which often gives a second maximum."""
    rng = seeded(family.name, size)
    share, tightness = rng.uniform(0.1, 0.4, (size[0], 1)), 10 ** rng.uniform(-5, -1, (size[0], 1))
    return np.where(rng.random(size) < share, tightness * rng.random(size), rng.weibull(2, size))


@pytest.mark.parametrize("size", [(150, 5), (80, 12), (40, 41), (24, 100)])
@pytest.mark.parametrize("family", [fm.gev, GPD], ids=["gev", "generalized_pareto"])
def test_the_highest_of_several_maxima_or_none(family, size):
    x = clustered(family, size)
    fit = family.fit(x)
    best, counts = profile_peaks(family, x)
    assert (counts > 1).any() or (counts == 0).any()
    assert np.array_equal(fit.status, np.where(counts, Status.OK, Status.NO_MLE))
    assert (fit.loglik >= best - 1e-9)[counts > 0].all()
    assert (fit.loglik < best + 0.01)[counts > 0].all()


def test_a_shape_of_zero_is_the_gumbel_or_the_exponential():
    x = seeded().exponential(size=(9, 30))
    for known in ({}, {"loc": 0.4}, {"scale": 2}, {"loc": 0.4, "scale": 2}):
        general, special = fm.gev.fit(x, shape=0, **known), fm.gumbel.fit(x, **known)
        assert_close(general.params[1:], special.params, 1e-11, 1)
        assert_close(general.loglik, special.loglik, 1e-12)
    assert_close(GPD.estimate(x, shape=0).scale, x.mean(1), 1e-11)


def test_an_estimate_of_exactly_zero():
    """The score in the shape vanishes at 0 when the mean square is twice the squared mean."""
    assert_close(GPD.estimate([1, 1, 1, 1, 6]), (0, 2), 1e-11, 1)


def test_a_shape_of_minus_one():
    x = np.array([0.5, 1.0, 4.5])
    for fit, params, loglik in [
        (GPD.fit(x, shape=-1), (-1, 4.5), -3 * np.log(4.5)),
        (fm.gev.fit(x, shape=-1), (-1, 2, 2.5), -3 * np.log(2.5) - 3),
        (fm.gev.fit(x, shape=-1, scale=4), (-1, 0.5, 4), -3 * np.log(4) - 7.5 / 4),
        (fm.gev.fit(x, shape=-1, loc=1.5), (-1, 1.5, 3), -3 * np.log(3) - 7.5 / 3),
        (fm.gev.fit(x, shape=-1, loc=6), (-1, 6, 4), -3 * np.log(4) - 6),
    ]:
        assert fit.status == Status.OK
        assert_close([*fit.params, fit.loglik], [*params, loglik], 1e-14)


def test_a_shape_below_minus_one_has_no_maximum():
    x = seeded().random(20)
    for family, known in ((GPD, {}), (fm.gev, {}), (fm.gev, {"scale": 1}), (fm.gev, {"loc": 0})):
        assert family.fit(x, shape=-1.5, **known).status == Status.NO_MLE


def test_ties_at_the_low_end_with_a_known_shape():
    x = [0, 0, 0, 1, 2]
    for family, limit in ((GPD, (1, 0)), (fm.gev, (1, 0, 0))):
        fit = family.fit(x, shape=1)
        assert (fit.status, fit.params, fit.loglik) == (Status.BOUNDARY, limit, np.inf)
        assert family.fit(x, shape=0.6).status == Status.OK
    assert fm.gev.fit(x, shape=1, loc=0.5).status == Status.OK


@pytest.mark.parametrize("x", [[3.0], [3.0] * 50, [0.0] * 3, [1.0, 2.0], [1.0, 2.0] * 40])
def test_too_few_distinct_values(x):
    for family in (fm.gev, GPD):
        with pytest.warns(fm.FitWarning, match="NO_MLE"):
            assert np.isnan(family.estimate(x)).all()


def test_data_beyond_a_known_end():
    with pytest.raises(fm.DataError, match=r"x\[1\] is 5, .*\[0, 4\]"):
        GPD.fit([1, 5], shape=-0.5, scale=2)
    with pytest.raises(fm.DataError, match=r"x\[0\] is -4, .*\[-3, inf\)"):
        fm.gev.fit([-4, 5], shape=0.5, loc=1, scale=2)


@pytest.mark.parametrize("known", [{}, {"shape": -0.5}])
@pytest.mark.parametrize("weight", [1e-11, 1e-14, 1e-200])
def test_a_largest_value_of_negligible_weight_still_bounds_the_support(weight, known):
    x = GPD.sample(60, shape=-0.5, scale=1, rng=1)
    fit = GPD.fit(np.r_[x, 3], weights=np.r_[np.ones(60), weight], **known)
    shape = known.get("shape", np.log1p(-x / 3).mean())
    assert fit.status == Status.OK
    assert_close(fit.params, (shape, -3 * shape), 1e-10)
    assert np.isfinite(fit.logpdf(3))


def test_an_outlier_of_two_hundred_decades():
    x = np.r_[seeded().exponential(size=11), 1e200]
    fit = GPD.fit(x)

    def score(log_slope):
        logs = np.logaddexp(0, log_slope + np.log(x))
        return (1 + logs.mean()) * np.exp(-logs).mean() - 1

    log_slope = optimize.brentq(score, -20, 50, xtol=1e-14)
    assert_close(fit.params.shape / fit.params.scale, np.exp(log_slope), 1e-9)


@pytest.mark.parametrize("shape", [-0.9, -0.5, 0, 1, 4])
def test_long_samples_next_to_the_end_of_the_support(shape):
    for family, truth in ((fm.gev, {"loc": 1e3, "scale": 2}), (GPD, {"scale": 2})):
        x = family.sample(100_000, shape=shape, rng=1, **truth)
        fit = family.fit(x)
        assert fit.status == Status.OK
        assert_close(fit.params, (shape, *truth.values()), 0.04, 0.5)
        assert_close(fit.loglik, fit.logpdf(x).sum(), 1e-10)
