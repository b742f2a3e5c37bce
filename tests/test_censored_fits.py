"""The kernels for censored and truncated data find the maximum, or say why there is none."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from support.checks import allow_fit_warnings, assert_close, bits
from support.incomplete import CENSORING, TRUNCATION, TRUTH, assert_is_maximum, draw, exact_loglik

import fastmle as fm
from fastmle import Censored, Status

inf = np.inf
every_family = pytest.mark.parametrize("name", TRUTH)
TWO = [name for name in TRUTH if name != "exponential"]
two_parameters = pytest.mark.parametrize("name", TWO)


def roles(name):
    """Return the names of the parameters that place and that spread the distribution."""
    first, second = TRUTH[name]
    return (second, first) if first == "shape" else (first, second)


def assert_same(got, want, rtol=1e-9):
    assert np.array_equal(got.status, want.status)
    for ours, theirs in zip((*got.params, got.loglik), (*want.params, want.loglik), strict=True):
        assert_close(ours, theirs, rtol, 1)


@every_family
@pytest.mark.parametrize("censoring", CENSORING)
def test_censored_maximum(name, censoring):
    data, _ = draw(name, 40, censoring)
    assert_is_maximum(fm.families[name].fit(data), data)


@every_family
@pytest.mark.parametrize("truncation", TRUNCATION[1:])
def test_truncated_maximum(name, truncation):
    data, ends = draw(name, 40, "mixed", truncation)
    weights = np.random.default_rng(1).uniform(0.5, 2, 40)
    fit = fm.families[name].fit(data, truncated=ends, weights=weights)
    assert_is_maximum(fit, data, ends, weights)
    assert fit.n == pytest.approx(weights.sum())


@every_family
@pytest.mark.parametrize("truncation", ["none", "both"])
def test_known_parameters(name, truncation):
    data, ends = draw(name, 20, "mixed", truncation)
    for known in (*[{key: value} for key, value in TRUTH[name].items()], TRUTH[name]):
        assert_is_maximum(fm.families[name].fit(data, truncated=ends, **known), data, ends)


@every_family
def test_one_of_picks_the_most_likely(name):
    family, (data, ends) = fm.families[name], draw(name, (20, 30), "right")
    key, values = family.parameters[-1], [0.5, 0.7, 1.2, 1.6]
    fit = family.fit(data, truncated=ends, **{key: fm.OneOf(values)})
    each = np.array([family.fit(data, truncated=ends, **{key: v}).loglik for v in values])
    assert np.array_equal(fit.params[-1], np.take(values, each.argmax(0)))
    assert_close(fit.loglik, each.max(0), 1e-14)


@allow_fit_warnings
def test_one_of_has_to_beat_a_supremum_that_is_not_reached():
    x, ends = [0.01, 0.02, 0.05, 0.1, 0.3, 4.0], (0, None)
    assert fm.logistic.fit(x, truncated=ends, scale=0.1).status == Status.OK
    assert fm.logistic.fit(x, truncated=ends, scale=fm.OneOf([0.1, 0.8])).status == Status.NO_MLE
    assert fm.logistic.estimate(x, truncated=ends, scale=fm.OneOf([0.1, 1e9])).scale == 0.1


@every_family
def test_exact_values_give_the_complete_fit(name):
    family = fm.families[name]
    x = draw(name, (11, 30), "none")[0].lower
    assert_same(family.fit(Censored(x, x)), family.fit(x))
    assert_same(family.fit(x, truncated=(-inf, None)), family.fit(x))


SCIPY = {
    "exponential": stats.expon,
    "weibull": stats.weibull_min,
    "gumbel": stats.gumbel_r,
    "normal": stats.norm,
    "lognormal": stats.lognorm,
    "logistic": stats.logistic,
    "log_logistic": stats.fisk,
}


@pytest.mark.once
@every_family
@pytest.mark.parametrize("censoring", ["right", "left", "binned"])
def test_agrees_with_scipy(name, censoring):
    data, _ = draw(name, 50, censoring)
    fit, law = fm.families[name].fit(data), SCIPY[name]
    theirs = stats.CensoredData.interval_censored(data.lower, data.upper)
    found = law.fit(theirs, **{} if "loc" in TRUTH[name] else {"floc": 0})
    quartiles = [0.25, 0.5, 0.75]
    assert_close(fit.ppf(quartiles), law.ppf(quartiles, *found), 1e-3)
    assert fit.loglik >= -law._penalized_nnlf(found, theirs) - 1e-10


@pytest.mark.once
@allow_fit_warnings
@two_parameters
def test_no_search_beats_a_truncated_fit(name):
    family, (data, (low, high)) = fm.families[name], draw(name, (4, 12), "none", "below", seed=3)
    fit = family.fit(data, truncated=(low, high))
    logs = [key not in ("loc", "mu") for key in family.parameters]
    assert (fit.status == Status.OK).any()
    for x, best in zip(data.lower[fit.status == 0], fit.loglik[fit.status == 0], strict=True):

        def cost(point, x=x):
            params = dict(zip(family.parameters, np.where(logs, np.exp(point), point), strict=True))
            return x.size * family.logsf(low, **params) - family.logpdf(x, **params).sum()

        assert -optimize.minimize(cost, [0.5, 0], method="Nelder-Mead").fun <= best + 1e-9


def test_exponential_is_exposure_over_failures():
    rng = np.random.default_rng(0)
    entry, flags = rng.uniform(0, 1e12, 50), rng.random(50) < 0.4
    x = entry + rng.exponential(2, 50)
    (scale,) = fm.exponential.estimate(Censored.right(x, flags), truncated=(entry, None))
    assert scale == pytest.approx((x - entry).sum() / (~flags).sum(), rel=1e-14)


def test_exponential_takes_zeros():
    assert fm.exponential.estimate(Censored.right([0, 0, 2, 4], [0, 1, 0, 1])).scale == 3


@every_family
@pytest.mark.parametrize("width", [1e-15, 1e-9, 1e-4, 0.005, 0.02, 0.1])
def test_narrow_intervals_keep_their_digits(name, width):
    x = np.array([0.3, 0.9, 1.0, 1.4, 2.6, 4.0])
    data = Censored(x, x * (1 + width))
    assert_is_maximum(fm.families[name].fit(data), data)


@every_family
@pytest.mark.parametrize("far", [(300, inf), (300, 301), (300, 300 + 1e-9), (-inf, 1e-200)])
def test_probabilities_far_in_a_tail(name, far):
    x = [0.9, 1.0, 1.05, 1.2]
    data, weights = Censored([*x, far[0]], [*x, far[1]]), np.array([1e5] * 4 + [1])
    assert_is_maximum(fm.families[name].fit(data, weights=weights), data, weights=weights)


@every_family
@pytest.mark.parametrize("survivors", [1e3, 1e8, 1e14])
def test_nearly_all_survive(name, survivors):
    data, weights = Censored.right([0.4, 0.7, 0.9, 1.0], [0, 0, 0, 1]), [1, 1, 1, survivors]
    assert_is_maximum(fm.families[name].fit(data, weights=weights), data, weights=weights)


@every_family
def test_a_huge_bound_is_an_open_end(name):
    family, (data, _) = fm.families[name], draw(name, 30, "right")
    capped = Censored(data.lower, np.minimum(data.upper, 1e308))
    assert_same(family.fit(capped, truncated=(-1e308, 1e308)), family.fit(data))


@every_family
@pytest.mark.parametrize("factor", [2.0**-1000, 2.0**1000])
def test_change_of_units(name, factor):
    family, (data, (low, high)) = fm.families[name], draw(name, 40, "binned", "both")
    plain = family.fit(data, truncated=(low, high))
    scaled = Censored(data.lower * factor, data.upper * factor)
    fit = family.fit(scaled, truncated=(low * factor, high * factor))
    assert_close(fit.ppf([0.3, 0.8]) / factor, plain.ppf([0.3, 0.8]), 1e-9)
    assert fit.loglik == pytest.approx(plain.loglik, rel=1e-12)


@pytest.mark.parametrize("name", ["normal", "logistic", "gumbel"])
def test_large_offset(name):
    family, (data, _) = fm.families[name], draw(name, 40, "binned")
    fit = family.fit(Censored(data.lower + 1e14, data.upper + 1e14))
    assert fit.params.scale == pytest.approx(family.estimate(data).scale, rel=1e-10)


@allow_fit_warnings
@every_family
@pytest.mark.parametrize(("count", "n"), [(19, 7), (9, 100), (9, 301), (2, 45), (1, 2051)])
def test_layouts_agree(name, count, n):
    family, (data, (low, high)) = fm.families[name], draw(name, (count, n), "mixed", "entry")
    want = family.fit(data, truncated=(low, high))
    lower, upper, low_by_column = (a.T.copy() for a in (data.lower, data.upper, low))
    assert_same(family.fit(Censored(lower, upper), truncated=(low_by_column, high), axis=0), want)
    last = family.fit(data[-1, ::-1], truncated=(low[-1, ::-1], high))
    assert_close(last.params, np.array(want.params)[:, -1], 1e-9, 1)


@pytest.mark.parametrize("name", ["exponential", "weibull", "normal"])
@pytest.mark.parametrize("shape", [(1000, 100), (140_000,)])
def test_workers_change_no_bit(name, shape):
    family, (data, ends) = fm.families[name], draw(name, shape, "right", "entry")
    one, three = (family.fit(data, truncated=ends, workers=workers) for workers in (1, 3))
    assert bits(one) == bits(three)
    assert np.all(one.status == Status.OK)


@allow_fit_warnings
@every_family
def test_small_samples_all_get_an_answer(name):
    family = fm.families[name]
    for censoring in CENSORING:
        for truncation in TRUNCATION:
            data, ends = draw(name, (40, 4), censoring, truncation)
            fit = family.fit(data, truncated=ends)
            assert (fit.status != Status.NOT_CONVERGED).all()
            at_truth = family.fit(data, truncated=ends, **TRUTH[name]).loglik
            assert not (fit.loglik < at_truth - 1e-9).any()


def assert_no_mle(name, data, **options):
    with pytest.warns(fm.FitWarning, match="NO_MLE"):
        fit = fm.families[name].fit(data, **options)
    assert fit.status == Status.NO_MLE
    assert np.isnan([fit.loglik, *[getattr(fit.params, free) for free in fit.estimated]]).all()


@every_family
def test_all_censored(name):
    assert_no_mle(name, Censored.right([1.0, 2.0, 3.0], True))
    assert_no_mle(name, Censored([-inf, -inf], inf))


@two_parameters
def test_spans_that_cannot_fix_a_scale(name):
    assert_no_mle(name, Censored.left([1.0, 2.0, 3.0], True))
    assert_no_mle(name, Censored([1, 2], [3, 4]))
    assert_no_mle(name, Censored([-inf, -inf, 3, 2], [1, 2.5, inf, inf]))
    assert_no_mle(name, Censored.right([1.0, 2.0], True), **{roles(name)[1]: 1.0})


@allow_fit_warnings
@two_parameters
def test_only_failure_is_the_latest_time(name):
    data, (place, spread) = Censored.right([2.0, 7.0, 5.0], [1, 0, 1]), roles(name)
    with pytest.warns(fm.FitWarning, match="BOUNDARY"):
        fit = fm.families[name].fit(data)
    assert (fit.status, fit.loglik) == (Status.BOUNDARY, inf)
    assert getattr(fit.params, spread) == (inf if spread == "shape" else 0)
    assert getattr(fit.params, place) == pytest.approx(np.log(7) if place == "mu" else 7)
    assert_is_maximum(fm.families[name].fit(data, **{spread: 2.0}), data)


@allow_fit_warnings
@two_parameters
@pytest.mark.parametrize("ends", [None, (0.5, 9)])
def test_two_neighbouring_bins(name, ends):
    fit = fm.families[name].fit(Censored([1, 2], [2, 3]), weights=[1, 3], truncated=ends)
    assert fit.status == Status.BOUNDARY
    assert fit.ppf(0.5) == pytest.approx(2)
    assert fit.loglik == pytest.approx(np.log(1 / 4) + 3 * np.log(3 / 4))


def test_limits_can_make_a_maximum_that_beats_neighbouring_bins():
    lower = np.array([-1, -1, 0, -1, 0, 0, 0, -1])
    data, low = Censored(lower, lower + 1), [-0.27, -1.19, -0.24, -3.15, 0.05, 0.01, -0.57, -0.74]
    fit = fm.gumbel.fit(data, truncated=(low, inf))
    assert_is_maximum(fit, data, (low, inf))
    assert fit.loglik > 4 * np.log(2 / 3) + 2 * np.log(1 / 3)


def test_such_a_maximum_far_from_the_first_scale_tried():
    lower = np.array([0, 1, 1, 0, 0, 0, 0, 0])
    data, low = Censored(lower, lower + 1), [0.15, 1.04, 0.37, 0.45, -0.15, 0.02, -0.6, -0.6]
    assert_is_maximum(fm.gumbel.fit(data, truncated=(low, inf)), data, (low, inf))


# Each has a lesser maximum, or a limit, that a climb from the usual start is drawn to.
HIDDEN = [
    (
        "gumbel",
        [1, 1, 1, 0, 1, 0, 1, 0],
        [2, 2, 2, 1, 2, 1, 2, 1],
        ([1.237, 0.706, 1.086, -1.014, 0.466, -0.346, 0.409, 0.12], inf),
    ),
    (
        "gumbel",
        [0, 0, 1, 0, 0],
        [1, 1, 2, 1, 1],
        ([0.7, -0.755, 0.77, 0.525, -0.681], [1.017, 0.16, 1.055, 6.405, 2.622]),
    ),
    (
        "logistic",
        [-0.28, -1.444, 0.509, 1.181],
        [5.806, -1.409, 0.823, 2.487],
        ([5.649, -2.297, 0.492, 1.994], [6.916, -1.228, 2.701, 2.234]),
    ),
    (
        "logistic",
        [-1.513, 0.79, -0.015, -0.09, 2.136],
        [-1.513, 5.688, 2.664, 2.781, 4.334],
        ([-1.615, 4.749, 2.53, 2.778, 2.021], [-0.995, 6.014, 2.994, 4.719, 3.672]),
    ),
    (
        "normal",
        [0.376, 1.152, 0.409, -1.0, -1.952],
        [0.376, 5.885, 1.351, 0.176, -0.421],
        ([-1.37, 4.348, -0.838, -0.972, -3.836], [0.53, 5.361, 3.794, -0.892, -0.646]),
    ),
]


@pytest.mark.parametrize(("name", "lower", "upper", "ends"), HIDDEN)
@pytest.mark.parametrize("known", [None, 0.1])
def test_limits_that_differ_hide_no_maximum(name, lower, upper, ends, known):
    family, data = fm.families[name], Censored(lower, upper)
    fit = family.fit(data, truncated=ends, **{"scale": known} if known else {})
    scales = [known] if known else np.geomspace(0.01, 3, 60)
    grid = {"loc": fm.OneOf(np.linspace(-2, 3, 251)), "scale": fm.OneOf(scales)}
    assert fit.status == Status.OK
    assert fit.loglik >= family.fit(data, truncated=ends, **grid).loglik - 1e-12


def test_a_span_at_its_limit_far_down_the_steep_side_is_certain():
    data, low = Censored([1, 1.001, 1.002, 9], [1, 1.001, 1.002, 10]), [0, 0, 0, 9]
    assert_same(fm.weibull.fit(data, truncated=(low, None)), fm.weibull.fit([1, 1.001, 1.002]))


@allow_fit_warnings
def test_a_normal_with_a_limit_for_each_value_has_a_maximum_where_theory_says():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(1000, 3))
    low = x - rng.exponential(size=x.shape) ** 2 / 2
    # The score in the coefficient of x^2, at the best exponential density.
    mean = (x - low).mean(1, keepdims=True)
    score = (x**2 - (low + mean) ** 2 - mean**2).mean(1)
    clear, status = (
        abs(score) > 0.01 * mean[:, 0] ** 2,
        fm.normal.fit(x, truncated=(low, None)).status,
    )
    assert np.array_equal(status[clear], np.where(score < 0, Status.OK, Status.NO_MLE)[clear])


SHARES = np.array([1e-9, 0.01, 0.3, 0.5, 0.9, 1 - 1e-9])


@two_parameters
@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
@pytest.mark.parametrize("ends", [(-inf, inf), (1.9, inf), (0.5, 2.5)])
def test_one_threshold_leaves_a_ridge(name, unit, ends):
    data, weights = Censored([-inf, 2 * unit], [2 * unit, inf]), np.stack([SHARES, 1 - SHARES], 1)
    low, high = np.multiply(ends, unit)
    fit = fm.families[name].fit(data, weights=weights, truncated=(low, high))
    assert (fit.status == Status.NOT_UNIQUE).all()
    assert np.isnan([fit.maximizers[key] for key in TRUTH[name]]).all()
    assert_close(fit.loglik, special.xlogy(weights, weights).sum(1), 1e-6)
    for row, params in enumerate(np.transpose(fit.params)):
        own = exact_loglik(name, params, data, (low, high), weights[row])
        assert float(own) == pytest.approx(fit.loglik[row], rel=1e-6)


@pytest.mark.parametrize("name", ["normal", "gumbel", "logistic", "cauchy", "laplace"])
def test_a_location_known_at_the_threshold_leaves_every_scale(name):
    family, data = fm.families[name], Censored([-inf, 2], [2, inf])
    below = family.cdf(2, loc=2, scale=1)
    for given, ends in (({}, (0, inf)), ({"scale": fm.Between(3, inf)}, (3, inf))):
        fit = family.fit(data, weights=[3, 7], loc=2, **given)
        assert fit.maximizers == {"scale": ends}
        assert fit.status == Status.NOT_UNIQUE and ends[0] < fit.params.scale < inf
        assert fit.loglik == pytest.approx(3 * np.log(below) + 7 * np.log1p(-below))


@pytest.mark.parametrize("name", ["weibull", "gamma"])
@pytest.mark.parametrize("shape", [fm.Between(0, inf), fm.Between(2, 3), fm.OneOf([2, 3])])
def test_a_ridge_passes_through_a_restricted_shape(name, shape):
    fit = fm.families[name].fit(Censored([0, 2], [2, inf]), weights=[3, 7], shape=shape)
    assert fit.status == Status.NOT_UNIQUE
    assert fit.cdf(2) == pytest.approx(0.3)


def test_a_range_that_the_ridge_misses_has_its_maximum_in_a_corner():
    box = {"loc": fm.Between(0, 1), "scale": fm.Between(1, 5)}
    fit = fm.normal.fit(Censored([-inf, 2], [2, inf]), weights=[3, 7], **box)
    assert (fit.status, fit.params) == (Status.BOUNDARY, (1, 5))


def test_known_location_inside_every_span():
    fit = fm.normal.fit(Censored([-1, 0], [2, 3]), loc=0)
    assert (fit.status, fit.params.scale) == (Status.BOUNDARY, 0)
    assert fit.loglik == pytest.approx(np.log(0.5))


def test_exponential_that_all_ended_early():
    fit = fm.exponential.fit(Censored.left([1.0, 2.0], True))
    assert (fit.status, fit.params.scale, fit.loglik) == (Status.BOUNDARY, 0, 0)


@two_parameters
def test_truncated_fit_escapes_to_a_limit(name):
    # More dispersed than an exponential above the limit, or piled up at both limits.
    view = np.positive if "loc" in TRUTH[name] else np.exp
    tail = np.array([0.01, 0.02, 0.05, 0.1, 0.3, 4.0])
    assert_no_mle(name, view(tail), truncated=(view(0), None))
    assert_no_mle(name, view(-tail), truncated=(None, view(0)))
    assert_no_mle(name, view([0.01, 0.05, 0.95, 0.99]), truncated=view([0, 1]))


@allow_fit_warnings
def test_truncated_fits_exist_where_theory_says():
    x = np.random.default_rng(0).exponential(size=(2000, 15))
    variation = x.std(1) / x.mean(1)
    clear = abs(variation - 1) > 1e-3
    status = fm.normal.fit(x, truncated=(0, None)).status
    assert np.array_equal(status[clear], np.where(variation < 1, Status.OK, Status.NO_MLE)[clear])
    u = np.exp(-x)
    status = fm.exponential.fit(u, truncated=(0, 1)).status
    assert np.array_equal(status, np.where(u.mean(1) < 0.5, Status.OK, Status.NO_MLE))
