"""Censored and truncated fits by the general maximizer."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from support import designs
from support.designs import ORDERED, Data, check_maximum, required, typical
from support.models import MODELS

import fastmle as fm
from fastmle import Status
from fastmle.core.general.fitting import GeneralFit
from fastmle.core.options import Options
from fastmle.core.restriction import Restriction

pytestmark = pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
INF = np.inf
GENERAL = [name for name in ORDERED if fm.families[name].incomplete_kernel is None]


def generally(name, x, given=None, **options):
    """Fit with the general maximizer, even where there is a kernel."""
    restriction = Restriction(fm.families[name], "mle", given or {})
    return GeneralFit(restriction, x, Options(**options)).results(warns=False)


@pytest.mark.parametrize("kind", ["mixed", "both"])
@pytest.mark.parametrize("name", GENERAL)
def test_no_point_is_more_likely(name, kind):
    data = designs.draw(name, kind, (1, 150))
    fit = fm.families[name].fit(data.x, **data.options, **required(name))
    check_maximum(name, data, fit, required(name))


@pytest.mark.parametrize("name", ORDERED)
def test_exact_values_give_the_kernel_fit(name):
    x = fm.families[name].sample((3, 40), rng=2, **typical(name))
    expected, found = fm.families[name].fit(x, **required(name)), generally(name, x, required(name))
    np.testing.assert_array_equal(found.status, expected.status)
    np.testing.assert_allclose(found.params, expected.params, rtol=1e-8)
    np.testing.assert_allclose(found.loglik, expected.loglik, rtol=1e-11)


@pytest.mark.parametrize("name", sorted(set(ORDERED) - set(GENERAL)))
def test_it_agrees_with_the_censored_kernels(name):
    data = designs.draw(name, "both", (2, 300))
    expected = fm.families[name].fit(data.x, **data.options)
    found = generally(name, data.x, **data.options)
    np.testing.assert_allclose(found.params, expected.params, rtol=1e-8)


@pytest.mark.parametrize("name", [name for name in GENERAL if not MODELS[name].discrete])
def test_scipy_finds_nothing_more_likely(name):
    data = designs.draw(name, "right", 60)
    fit = fm.families[name].fit(data.x)
    law = fit.to_scipy()
    start = [law.kwds[key] for key in (law.dist.shapes or "").replace(",", " ").split()]
    options = {
        key if key in law.kwds else f"f{key}": law.kwds.get(key, default) * 1.001
        for key, default in (("loc", 0), ("scale", 1 / 1.001))
    }
    censored = stats.CensoredData.right_censored(data.lower, data.upper == INF)
    theirs = law.dist(*law.dist.fit(censored, *start, **options))
    terms = np.where(data.upper == INF, theirs.logsf(data.lower), theirs.logpdf(data.lower))
    assert fit.loglik >= terms.sum() - 1e-9


def test_zero_truncated_poisson_solves_its_equation():
    x = [1, 1, 2, 3, 1, 5]
    root = optimize.brentq(lambda rate: rate / -np.expm1(-rate) - np.mean(x), 0.1, 9, xtol=1e-15)
    assert fm.poisson.estimate(x, truncated=(1, None)).rate == pytest.approx(root, rel=1e-11)


@pytest.mark.parametrize("unit", [1e-150, 1e9, 1e150])
@pytest.mark.parametrize("name", ["gamma", "pareto", "uniform", "inverse_gaussian", "rayleigh"])
def test_units_change_the_estimate_in_step(name, unit):
    data, family = designs.draw(name, "mixed", 50), fm.families[name]
    plain = family.estimate(data.x)
    moved = family.estimate(fm.Censored(data.lower * unit, data.upper * unit))
    np.testing.assert_allclose(moved, MODELS[name].rescale(unit, *plain), rtol=1e-8)


@pytest.mark.parametrize("name", ["gamma", "pareto", "poisson"])
def test_neighbours_and_threads_change_no_bit(name):
    data, family = designs.draw(name, "right", (9, 20)), fm.families[name]
    data.lower[3], data.upper[3], data.lower[4, 0] = 5, INF, np.nan
    batch = family.fit(data.x, errors="mark", workers=2)
    assert batch.status[3:5].tolist() == [Status.NO_MLE, Status.INVALID]
    for row in (0, 8):
        assert family.estimate(data.row(row).x) == tuple(np.array(batch.params)[:, row])


def test_groups_axes_and_known_arrays():
    data, shapes = designs.draw("gamma", "right", (2, 30)), np.array([1.0, 3.0])
    expected = [fm.gamma.estimate(data.row(i).x, shape=shapes[i]).scale for i in range(2)]
    turned = fm.gamma.estimate(fm.Censored(data.lower.T, data.upper.T), axis=0, shape=shapes)
    np.testing.assert_allclose(turned.scale, expected, rtol=1e-12)
    flat = fm.Censored(data.lower.ravel(), data.upper.ravel())
    grouped = fm.gamma.fit(flat, by=np.repeat(["a", "b"], 30), shape=shapes)
    np.testing.assert_allclose(grouped.params.scale, expected, rtol=1e-12)
    assert grouped.groups.tolist() == ["a", "b"]


def test_trials_for_each_value():
    x, trials = np.array([1, 2, 4, 1]), np.array([3, 9, 5, 1])
    fit = fm.binomial.fit(x, trials=trials, truncated=(1, None))
    best = optimize.minimize_scalar(
        lambda p: -designs.loglik("binomial", Data(x, x, 1), {"trials": trials, "p": p}),
        bounds=(0.01, 0.99),
    )
    assert fit.params.p == pytest.approx(best.x, abs=1e-4)


ALL_ABOVE, ALL_BELOW = fm.Censored([2, 3], INF), fm.Censored(-INF, [2, 3])
LIMITS = [
    ("gamma", ALL_ABOVE, {}, Status.NO_MLE, (np.nan, np.nan)),
    ("poisson", ALL_ABOVE, {}, Status.NO_MLE, (np.nan,)),
    ("pareto", ALL_BELOW, {}, Status.NO_MLE, (np.nan, np.nan)),
    ("uniform", ALL_ABOVE, {}, Status.NO_MLE, (np.nan, np.nan)),
    ("poisson", ALL_BELOW, {}, Status.BOUNDARY, (0,)),
    ("geometric", ALL_ABOVE, {}, Status.BOUNDARY, (0,)),
    ("poisson", [1, 1, 1], {"truncated": (1, None)}, Status.BOUNDARY, (0,)),
    ("binomial", fm.Censored([4, 2], [4, INF]), {"trials": 4}, Status.BOUNDARY, (4, 1)),
    ("gamma", fm.Censored.right([1, 2, 3], [1, 1, 0]), {}, Status.BOUNDARY, (INF, 0)),
    ("gamma", fm.Censored([1, 2], [3, 4]), {}, Status.NO_MLE, (np.nan, np.nan)),
    ("gamma", fm.Censored([1, 2], [2, 3]), {}, Status.BOUNDARY, (INF, 0)),
    ("laplace", fm.Censored([1, 2], [2, 3]), {"weights": [3, 4]}, Status.BOUNDARY, (2, 0)),
    ("rayleigh", [2, 2], {"truncated": (2, None)}, Status.BOUNDARY, (0,)),
    ("pareto", fm.Censored.right([2, 4, 8], [0, 0, 1]), {}, Status.OK, (2 / np.log(8), 2)),
    ("uniform", fm.Censored.right([1, 2, 4], [0, 0, 1]), {}, Status.OK, (1, 4.5)),
]


@pytest.mark.parametrize(("name", "x", "options", "status", "params"), LIMITS)
def test_edges_get_their_status(name, x, options, status, params):
    fit = fm.families[name].fit(x, **options)
    assert fit.status == status
    np.testing.assert_allclose(fit.params, params, rtol=1e-10)


BELOW = np.arange(1, 10)
SPLITS = np.stack([BELOW, 10 - BELOW], axis=1)


@pytest.mark.parametrize("low", [-INF, 0.25])
@pytest.mark.parametrize("name", [n for n in GENERAL if len(typical(n)) - len(required(n)) > 1])
def test_one_threshold_leaves_a_ridge(name, low):
    cut = {"beta": 0.5}.get(name, 2)
    x = fm.Censored([-INF, cut + MODELS[name].discrete], [cut, INF])
    fit = fm.families[name].fit(x, weights=SPLITS, truncated=(low, None))
    assert fit.status.tolist() == [Status.NOT_UNIQUE] * 9
    assert 1 - fit.sf(cut) / fit.sf(low) == pytest.approx(BELOW / 10, rel=1e-6)


def test_presence_and_absence_leave_a_ridge():
    fit = fm.negative_binomial.fit(fm.Censored([0, 1], [0, INF]), weights=SPLITS)
    assert fit.status.tolist() == [Status.NOT_UNIQUE] * 9
    assert fit.cdf(0) == pytest.approx(BELOW / 10, rel=1e-6)


@pytest.mark.parametrize("name", ["gev", "student_t"])
def test_two_thresholds_leave_a_ridge_of_three_parameters(name):
    fit = fm.families[name].fit(fm.Censored([-INF, 1, 2], [1, 2, INF]), weights=[2, 5, 3])
    assert fit.status == Status.NOT_UNIQUE
    assert fit.cdf([1, 2]) == pytest.approx([0.2, 0.7], rel=1e-6)


def test_a_truncated_gamma_can_end_at_the_shape_0():
    x = 1 + np.array([0.01, 0.02, 0.05, 0.1, 0.3, 4, 9])
    fit = fm.gamma.fit(x, truncated=(1, None))
    near = fm.gamma.fit(x, truncated=(1, None), shape=1e-9)
    assert (fit.status, fit.params.shape) == (Status.BOUNDARY, 0)
    assert fit.params.scale == pytest.approx(near.params.scale, rel=1e-7)


def test_the_negative_binomial_ends_at_the_poisson():
    x = fm.Censored.right([3, 4, 3, 2, 4, 3], [0, 0, 0, 0, 1, 0])
    fit, poisson = fm.negative_binomial.fit(x), fm.poisson.fit(x)
    assert (fit.status, fit.params) == (Status.BOUNDARY, (INF, 1))
    assert (fit.limit, fit.loglik) == (poisson.params.rate, poisson.loglik)


def test_a_level_top_is_reported_whole():
    fit = fm.uniform.fit(fm.Censored([1, 2, 1.2], [1, 2, 1.7]), scale=3)
    assert fit.status == Status.NOT_UNIQUE
    np.testing.assert_allclose([fit.params.loc, *fit.maximizers["loc"]], [0, -1, 1], atol=1e-12)


def test_one_warning_counts_the_samples_without_an_estimate():
    x = fm.Censored.right([[1, 2, 4], [1, 2, 4]], [[1, 1, 1], [0, 0, 1]])
    with pytest.warns(fm.FitWarning, match=r"1 of 2 samples.*1 NO_MLE") as caught:
        fm.gamma.fit(x)
    assert len(caught) == 1


def test_errors_name_their_cause():
    with pytest.raises(fm.DataError, match=r"x\[1, 0\]"):
        fm.gamma.fit([[2, 3], [0.5, 3]], truncated=(1, None))
    with pytest.raises(fm.DataError, match="pareto"):
        fm.pareto.fit(fm.Censored.left([1, 5], [1, 0]), scale=2)
    with pytest.raises(ValueError, match="circle"):
        fm.von_mises.fit(ALL_ABOVE)


@pytest.mark.parametrize("df", [fm.Between(1, INF), INF])
def test_students_t_ends_at_the_normal(df):
    x = fm.Censored.right([1, 2, 3, 4, 5, 6], [0, 0, 0, 0, 1, 0])
    fit, normal = fm.student_t.fit(x, df=df), fm.normal.fit(x)
    assert fit.status == (Status.OK if df == INF else Status.BOUNDARY)
    np.testing.assert_allclose([*fit.params, fit.loglik], [INF, *normal.params, normal.loglik])


def test_the_highest_of_many_peaks_within_a_range():
    x, grid = np.array([-30, -29.9, -29.8, -6, 0, 7, 7.1, 20]), np.linspace(-10, 25, 35_001)
    for data in (x, fm.Censored(x - 1e-4, x + 1e-4)):
        fit = fm.cauchy.fit(data, scale=0.2, loc=fm.Between(-10, 25))
        best = fm.cauchy.logpdf(x, loc=grid[:, None], scale=0.2).sum(axis=1).argmax()
        assert fit.params.loc == pytest.approx(grid[best], abs=1e-3)


@pytest.mark.parametrize(("name", "known"), [("poisson", {}), ("negative_binomial", {"p": 0.5})])
def test_counts_at_the_top_of_their_range_have_no_maximum(name, known):
    tops = np.arange(1, 41)[:, None] * [1, 1]
    fit = fm.families[name].fit(tops, truncated=(None, tops), **known)
    assert (fit.status >= Status.BOUNDARY).all() and not np.isfinite(fit.params[0]).any()


def test_counts_at_the_bottom_of_their_range_give_the_limit():
    bottoms = np.arange(1, 41)[:, None] * [1, 1]
    fit = fm.poisson.fit(bottoms, truncated=(bottoms, None))
    assert (fit.status == Status.BOUNDARY).all() and (fit.params.rate == 0).all()


def test_a_range_far_in_the_tail_gives_the_estimate_or_none():
    # Of the counts 0 and 1, the odds of a 1 are the rate.
    odds = 10 ** np.arange(1, 9, 0.25)
    fit = fm.poisson.fit([0, 1], weights=np.stack([odds**0, odds], 1), truncated=(None, 1))
    found = fit.status < Status.NO_MLE
    assert found[odds <= 1e3].all()
    np.testing.assert_allclose(fit.params.rate[found], odds[found], rtol=2e-4)


COUNTS = fm.Censored.right([0, 1, 2, 2, 3, 4, 5, 6, 6, 6], [0] * 7 + [1] * 3)


def test_a_tiny_shape_puts_the_peak_far_away():
    def loss(log_p):
        k, shape = np.arange(6), 1e-3
        logs = special.gammaln(k + shape) - special.gammaln(k + 1) - special.gammaln(shape)
        logs += shape * log_p
        return -logs[[0, 1, 2, 2, 3, 4, 5]].sum() - 3 * np.log1p(-np.exp(logs).sum())

    best = optimize.minimize_scalar(loss, bounds=(-700, -100))
    fit = fm.negative_binomial.fit(COUNTS, shape=1e-3)
    assert fit.status == Status.OK
    assert np.log(fit.params.p) == pytest.approx(best.x, rel=1e-6)
    assert fit.loglik == pytest.approx(-best.fun, rel=1e-12)
    # Here p would be about 1e-1550.
    assert fm.negative_binomial.fit(COUNTS, shape=1e-4).status == Status.NO_MLE


def test_a_huge_shape_gives_the_poisson_mean():
    shapes, poisson = np.array([1e10, 1e11, 1e15, 1e17, 1e308]), fm.poisson.fit(COUNTS)
    fit = fm.negative_binomial.fit(COUNTS, shape=shapes, weights=np.ones((5, 10)))
    assert (fit.status == Status.OK).all()
    np.testing.assert_allclose(fit.params.p, shapes / (shapes + poisson.params.rate), rtol=3e-16)
    np.testing.assert_allclose(fit.loglik, poisson.loglik, rtol=1e-9)
    np.testing.assert_allclose(fit.cdf(3)[3:], poisson.cdf(3), rtol=1e-12)


@pytest.mark.parametrize("censored", [[0, 0, 0, 0, 1, 1], [0, 1, 0, 1, 0, 0]])
@pytest.mark.parametrize("shape", [-0.99, -0.999999])
def test_a_shape_held_just_above_minus_one(shape, censored):
    x = np.array([0.2, 0.5, 1, 1.4, 2, 2.5])

    def loss(log_gap):
        law = stats.genpareto(shape, scale=-shape * (2.5 + np.exp(log_gap)))
        return -np.where(censored, law.logsf(x), law.logpdf(x)).sum()

    best = optimize.minimize_scalar(loss, bounds=(-25, 3))
    fit = fm.generalized_pareto.fit(fm.Censored.right(x, censored), shape=shape)
    assert fit.status == Status.OK
    assert fit.loglik == pytest.approx(-best.fun, rel=1e-10)


@pytest.mark.parametrize("kind", ["right", "mixed"])
@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("generalized_pareto", {}),
        ("gev", {}),
        ("gev", {"loc": 3}),
        ("gev", {"scale": 2}),
        ("gev", {"loc": fm.Between(2.9, 3.1), "scale": fm.Between(1.8, 2.2)}),
    ],
)
def test_a_shape_held_at_minus_one(name, given, kind):
    data = designs.draw(name, kind, (8, 25), params=typical(name) | {"shape": -0.9})
    given = given | {"shape": -1}
    check_maximum(name, data, fm.families[name].fit(data.x, **data.options, **given), given)


def test_at_minus_one_the_support_ends_on_the_greatest_value():
    x = fm.Censored.right([0.2, 0.5, 1, 1.4, 2, 2.5], [0, 1, 0, 0, 0, 0])
    assert fm.generalized_pareto.estimate(x, shape=-1).scale == 2.5
    fit = fm.gev.fit(x, shape=-1)
    assert fit.params.loc + fit.params.scale == pytest.approx(2.5, rel=1e-15)
    assert np.isfinite(fit.logpdf(2.5))


def test_below_minus_one_the_support_can_end_on_the_edge_of_a_bin():
    x, weights = fm.Censored([0, 1, 2], [1, 2, 3]), [1, 2, 20]
    fit = fm.generalized_pareto.fit(x, weights=weights, shape=-1.5)
    assert (fit.status, fit.params.scale) == (Status.OK, pytest.approx(4.5, rel=1e-14))


@pytest.mark.parametrize("name", ["gev", "generalized_pareto"])
@pytest.mark.parametrize("low", [-1, -0.995])
@pytest.mark.parametrize("censored", [False, True])
def test_a_range_of_shapes_that_ends_near_minus_one_has_its_maximum_there(name, low, censored):
    family, x = fm.families[name], [0.2, 1.5, 2, 2.3, 2.4, 2.5]
    x = fm.Censored.right(x, [0, 1, 0, 0, 0, 0]) if censored else x
    fit, held = family.fit(x, shape=fm.Between(low, 1)), family.fit(x, shape=low)
    assert (fit.status, held.status) == (Status.BOUNDARY, Status.OK)
    np.testing.assert_allclose([*fit.params, fit.loglik], [*held.params, held.loglik], rtol=1e-9)


@pytest.mark.parametrize("name", ["gev", "generalized_pareto"])
@pytest.mark.parametrize("end", [2.5, 2.52])
def test_censoring_at_the_top_allows_a_maximum_below_minus_one(name, end):
    family, x = fm.families[name], np.array([0.2, 1.5, 2, 2.3, 2.4, 2.5, end])
    data = Data(x, np.append(x[:-1], INF), weights=np.array([3, 3, 3, 3, 3, 1, 30]))
    fit = family.fit(data.x, weights=data.weights)
    assert fit.status == Status.OK and fit.params.shape < -1

    def loss(point):
        return -designs.loglik(name, data, dict(zip(family.parameters, point, strict=True)))

    best = optimize.minimize(loss, np.multiply(fit.params, 1.01), method="Nelder-Mead", tol=1e-6)
    np.testing.assert_allclose([*fit.params, fit.loglik], [*best.x, -best.fun], rtol=1e-4)


def test_censoring_at_the_top_lets_an_interval_go_below_minus_one():
    x = stats.genpareto.ppf(np.arange(1, 21) / 21, 0.1)
    data = fm.Censored.right(np.minimum(x, 0.6), x > 0.6)
    fit = fm.generalized_pareto.fit(data)
    low, _ = fm.generalized_pareto.likelihood(data).interval("shape")
    assert low < -1 < fit.params.shape
    drop = fit.loglik - fm.generalized_pareto.fit(data, shape=low).loglik
    assert 2 * drop == pytest.approx(stats.chi2.ppf(0.95, 1))


@pytest.mark.parametrize("offset", [1e6, 1e10])
def test_a_level_top_is_seen_far_from_zero(offset):
    data = designs.draw("uniform", "both", (6, 40), seed=3)
    near, far = (Data(*[a + shift for a in data[:4]], data.weights) for shift in (0, offset))
    want, got = (fm.uniform.fit(each.x, **each.options).status for each in (near, far))
    assert Status.NOT_UNIQUE in want and np.array_equal(got, want)


def test_a_shape_held_below_minus_one_has_no_bound():
    x = fm.Censored.right([0.2, 0.5, 1, 2.5], [0, 1, 0, 0])
    assert fm.generalized_pareto.fit(x, shape=-1.5).status == Status.NO_MLE


@pytest.mark.parametrize(("name", "known"), [("cauchy", {}), ("student_t", {"df": 2})])
def test_ties_draw_the_scale_to_zero(name, known):
    x = fm.Censored.right([0.3] * 7 + [2, 3], [0] * 8 + [1])
    fit = fm.families[name].fit(x, **known)
    assert (fit.status, fit.params[-2:], fit.loglik) == (Status.BOUNDARY, (0.3, 0), INF)


@pytest.mark.parametrize(
    ("x", "censored", "low"),
    [
        ([0.2, 3.1, -0.2, 0.4], [1, 1, 1, 0], [-1.7, -1.8, -0.5, -1]),
        ([6.6, 20.7, 0.3, 3.4], False, [6.4, 20.6, 0.1, -1]),
    ],
)
def test_the_highest_peak_of_a_few_truncated_cauchy_values(x, censored, low):
    x = fm.Censored.right(x, censored)
    fit = fm.cauchy.fit(x, truncated=(low, None))
    grid = {
        "loc": np.linspace(-5, 8, 131)[:, None, None],
        "scale": np.geomspace(0.1, 9, 50)[:, None],
    }
    assert fit.status == Status.OK
    assert fit.loglik >= designs.loglik("cauchy", Data(x.lower, x.upper, np.array(low)), grid).max()


def test_half_tied_leaves_the_cauchy_a_finite_supremum():
    fit = fm.cauchy.fit(fm.Censored.right([1, 1, 0, 3], [0, 0, 0, 1]))
    assert (fit.status, fit.params) == (Status.BOUNDARY, (1, 0))
    assert fit.loglik == pytest.approx(-np.log(2 * np.pi**4), rel=1e-8)


@pytest.mark.parametrize("name", ["weibull", "log_logistic"])
def test_a_power_law_is_no_estimate_with_or_without_a_range(name):
    x = np.array([0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 0.99]) ** 2
    for given in ({}, {"shape": fm.Between(0.01, 50)}):
        assert fm.families[name].fit(x, truncated=(0, 1), **given).status == Status.NO_MLE


def truncated_gev(row, low, high):
    """A sample of 30 between two quantiles, and its truncation."""
    shares = low + (high - low) * np.random.default_rng(1).random((40, 30))[row]
    law = stats.genextreme(-0.1)
    return law.ppf(shares), (law.ppf(low), law.ppf(high) if high < 1 else INF)


def test_a_truncated_gev_that_rises_towards_a_pareto_tail_has_no_maximum():
    x, ends = truncated_gev(1, 0.3, 1)
    assert fm.gev.fit(x, truncated=ends).status == Status.NO_MLE
    far = fm.gev.fit(x, truncated=ends, loc=-5)
    assert far.loglik < fm.generalized_pareto.fit(x - ends[0]).loglik


def test_a_truncated_gev_is_followed_to_a_distant_peak():
    x, ends = truncated_gev(12, 0.2, 0.9)
    fit = fm.gev.fit(x, truncated=ends)
    assert fit.status == Status.OK

    def loss(point):
        shape, end, log_scale = point
        law = stats.genextreme(-shape, end + np.exp(log_scale) / shape, np.exp(log_scale))
        return len(x) * np.log(np.diff(law.cdf(ends))[0]) - law.logpdf(x).sum()

    best = optimize.minimize(loss, [3, -0.5, 4], method="Nelder-Mead", tol=1e-7)
    assert fit.params.shape == pytest.approx(best.x[0], rel=1e-4)
    assert fit.loglik == pytest.approx(-best.fun, rel=1e-9)


@pytest.mark.parametrize("name", ["df", "scale"])
def test_profile_intervals_of_a_censored_t(name):
    x = np.random.default_rng(1).standard_t(3, 40)
    likelihood = fm.student_t.likelihood(fm.Censored.right(np.minimum(x, 1), x > 1))

    def loss(point, end):
        params = {"df": np.exp(point[0]), "loc": point[1], "scale": np.exp(point[0]), name: end}
        return -stats.t.logpdf(x[x <= 1], **params).sum() - sum(x > 1) * stats.t.logsf(1, **params)

    for end in likelihood.interval(name):
        drop = likelihood.maximize().loglik + optimize.minimize(loss, [0.5, 0], args=(end,)).fun
        assert 2 * drop == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-7)


def test_a_gev_that_closes_in_on_its_least_value_has_no_maximum():
    x = [0, 0, 0, 3.176, 0.844, 4.037]
    assert fm.gev.fit(x, shape=fm.Between(-INF, INF)).status == Status.NO_MLE


def test_a_profile_that_rises_without_bound_leaves_the_interval_open():
    x = [3.8208, -5.4804, 3.3293, 1.684, 6.1145, 1.3663, 3.303, 1.4673]
    assert fm.student_t.likelihood(x, weights=[2, 1] * 4).interval("scale").low == 0
