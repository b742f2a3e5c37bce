"""The likelihood of a built-in family: values, profiles, intervals and tests."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from support.models import MODELS

import fastmle as fm

pytestmark = pytest.mark.once

FALL = stats.chi2.ppf(0.95, 1) / 2
KNOWN = {"binomial": {"trials": 20}, "hypergeometric": {}}
REGULAR = [name for name in MODELS if name not in ("uniform", "pareto", "hypergeometric")]


def draws(name, size, seed=3):
    return MODELS[name].draw(np.random.default_rng(seed), size, *MODELS[name].typical)


def likelihood(name, size=60, **options):
    x = draws(name, size)
    return fm.families[name].likelihood(x, **KNOWN.get(name, {}), **options), x


def grid_of(lik, points=301):
    """Return Params on a grid over the 95% region, and the log-likelihood there."""
    axes = np.meshgrid(*[np.linspace(*lik.interval(name, 0.96), points) for name in lik.free])
    values = dict(zip(lik.free, axes, strict=True))
    return lik.maximize().params._replace(**values), lik(**values)


def test_values_score_and_hessian_of_a_normal():
    x = draws("normal", 30)
    lik, loc, scale = fm.normal.likelihood(x), np.array([2.0, 3.5])[:, None], np.array([1.0, 2, 3])
    d = x - loc[..., None]
    squares = (d * d).sum(-1)
    expected = stats.norm.logpdf(d, 0, scale[:, None]).sum(-1)
    assert_allclose(lik(loc=loc, scale=scale), expected, rtol=1e-13)
    score, hessian = lik.score(loc=loc, scale=scale), lik.hessian(loc=loc, scale=scale)
    assert_allclose(score, [d.sum(-1) / scale**2, squares / scale**3 - 30 / scale], rtol=1e-12)
    assert_allclose(hessian[..., 0, 1], -2 * d.sum(-1) / scale**3, rtol=1e-12)
    assert_allclose(hessian[..., 1, 1], 30 / scale**2 - 3 * squares / scale**4, rtol=1e-12)
    assert_allclose(lik.hessian(), np.diag([-30, -60]) / x.var(), atol=1e-12)
    assert fm.normal.likelihood(x, loc=0).score(scale=1).loc == 0


def test_normal_intervals_and_test_have_closed_forms():
    x = draws("normal", (2, 3, 25))
    lik, mean, sd = fm.normal.likelihood(x), x.mean(-1), x.std(-1)
    half = sd * np.sqrt(np.expm1(2 * FALL / 25))
    assert_allclose(lik.interval("loc"), [mean - half, mean + half], rtol=1e-9)
    statistic, pvalue = lik.test(loc=3)
    assert_allclose(statistic, 25 * np.log1p(((mean - 3) / sd) ** 2), atol=1e-11)
    assert_allclose(pvalue, stats.chi2.sf(statistic, 1))
    both = lik.test(loc=3, scale=2)
    assert_allclose(both.pvalue, stats.chi2.sf(2 * (lik() - lik(loc=3, scale=2)), 2))


@pytest.mark.parametrize("name", REGULAR)
def test_interval_ends_lie_on_the_floor(name):
    family, (lik, x) = fm.families[name], likelihood(name)
    fit = lik.maximize()
    assert_allclose(lik(), fit.loglik, rtol=1e-12)
    for parameter in lik.free:
        low, high = lik.interval(parameter, 0.9)
        assert low < getattr(fit.params, parameter) < high
        for end in filter(np.isfinite, (low, high)):
            held = family.fit(x, **KNOWN.get(name, {}), **{parameter: end})
            assert_allclose(fit.loglik - held.loglik, stats.chi2.ppf(0.9, 1) / 2, atol=1e-7)
            assert_allclose(lik.test(**{parameter: end}).pvalue, 0.1, atol=1e-7)


@pytest.mark.parametrize("name", REGULAR)
@pytest.mark.parametrize("q", [0.1, 0.99])
def test_quantile_interval_is_its_range_over_the_region(name, q):
    family, (lik, _) = fm.families[name], likelihood(name, 40)
    low, high = lik.quantile(q).interval()
    assert lik.quantile(q).value == lik.maximize().ppf(q)
    if len(lik.free) > 2:
        return
    params, heights = grid_of(lik, 61 if len(lik.free) > 1 else 2001)
    inside = heights >= lik() - FALL
    some = {key: np.broadcast_to(v, inside.shape)[inside] for key, v in params._asdict().items()}
    quantiles = family.ppf(q, **some)
    assert low <= quantiles.min() <= low + 0.05 * (high - low)
    assert high >= quantiles.max() >= high - 0.08 * (high - low)


@pytest.mark.parametrize("name", [name for name in ("gev", "student_t") if name in MODELS])
def test_quantile_profile_with_three_parameters(name):
    family, (lik, x) = fm.families[name], likelihood(name, 50)
    shape, _, scale = lik.maximize().params
    for end in lik.quantile(0.99).interval():

        def cost(p, end=end):
            first = {family.parameters[0]: np.exp(p[0]) if name == "student_t" else p[0]}
            loc = end - family.ppf(0.99, **first, loc=0, scale=np.exp(p[1]))
            return min(1e9, -family.logpdf(x, **first, loc=loc, scale=np.exp(p[1])).sum())

        first = np.log(shape) if name == "student_t" else shape
        start = min(([first + step, np.log(scale)] for step in np.linspace(-1, 1, 21)), key=cost)
        best = optimize.minimize(cost, start, method="Nelder-Mead", options={"fatol": 1e-8})
        assert_allclose(lik() + best.fun, FALL, atol=1e-6)


@pytest.mark.parametrize("unit, origin", [(1e-150, 0), (1e150, 0), (1, 1e8)])
def test_intervals_follow_a_change_of_units(unit, origin):
    x = draws("gumbel", 30)
    plain, moved = fm.gumbel.likelihood(x), fm.gumbel.likelihood(origin + unit * x)
    for ends in (lambda lik: lik.interval("loc"), lambda lik: lik.quantile(0.99).interval()):
        assert_allclose((np.array(ends(moved)) - origin) / unit, ends(plain), rtol=1e-6)


def test_a_one_to_one_function_maps_the_interval():
    lik, _ = likelihood("gamma", (4, 30))
    low, high = lik.interval("scale")
    assert_allclose(lik.interval(lambda p: 1 / p.scale), [1 / high, 1 / low], rtol=1e-7)
    values = np.array([[0.1], [0.4], [3.0]])
    assert_allclose(lik.profile(lambda p: 1 / p.scale, values), lik.profile("scale", 1 / values))


def test_a_function_that_is_not_one_to_one_takes_its_best_preimage():
    lik = fm.bernoulli.likelihood([1] * 8 + [0] * 12)
    p = np.array([0.05, 0.2, 0.45, 0.5])

    def variance(params):
        return params.p * (1 - params.p)

    assert_allclose(lik.profile(variance, p * (1 - p)), np.fmax(lik(p=p), lik(p=1 - p)), rtol=1e-6)
    assert lik.profile(variance, 0.3) == -np.inf
    low, _ = lik.interval("p")
    assert_allclose(lik.interval(variance), [low * (1 - low), 0.25], rtol=1e-7)

    x = draws("logistic", (30, 12))
    lik = fm.logistic.likelihood(x - x.mean())
    low, high = lik.interval("loc")
    least = np.where(low * high < 0, 0, np.fmin(low**2, high**2))
    assert_allclose(lik.interval(lambda p: p.loc**2), [least, np.fmax(low**2, high**2)], atol=1e-7)
    best = np.fmax(lik.profile("loc", 2), lik.profile("loc", -2))
    assert_allclose(lik.profile(lambda p: abs(p.loc), 2), best, rtol=1e-9)


def test_quantiles_do_not_disturb_each_other():
    lik = fm.gamma.likelihood([1, 2, 4])
    ends = np.transpose(lik.quantile([0, 0.5, 1]).interval())
    assert_allclose(ends, [(0, 0), lik.quantile(0.5).interval(), (np.inf, np.inf)])


def test_a_function_of_numbers_alone():
    lik, _ = likelihood("poisson")
    assert_allclose(lik.interval(lambda p: float(p.rate) ** 2), np.square(lik.interval("rate")))


def test_an_estimate_on_the_boundary_has_a_one_sided_interval():
    assert_allclose(fm.poisson.likelihood([0] * 10).interval("rate"), [0, FALL / 10])
    assert_allclose(fm.bernoulli.likelihood([1] * 10).interval("p"), [np.exp(-FALL / 10), 1])
    zeros = fm.poisson.likelihood([0] * 10)
    assert_allclose(zeros.interval(lambda p: np.exp(-p.rate)), [np.exp(-FALL / 10), 1])
    assert zeros.quantile(0.99).interval() == (0, 2)

    lik = fm.negative_binomial.likelihood([3, 4, 5, 4, 3, 6, 2, 4])
    low, high = lik.interval("shape")
    assert high == np.inf
    assert_allclose(lik.profile("shape", [low, np.inf]), [lik() - FALL, lik()])
    low, high = lik.quantile(0.9).interval()
    assert low < lik.quantile(0.9).value < high


def test_an_interval_that_reaches_a_limit_under_censoring():
    x = np.array([0, 1, 2, 2, 3, 4, 5, 6, 6, 6])
    lik = fm.negative_binomial.likelihood(fm.Censored.right(x, x == 6))
    low, high = lik.interval("shape")
    assert low < lik.maximize().params.shape < high == np.inf


def test_an_angle_without_a_direction_has_the_whole_circle():
    low, high = fm.von_mises.likelihood([0, 1.5, 3, 4.6]).interval("loc")
    assert_allclose(high - low, 2 * np.pi)


def test_whole_parameters_against_enumeration():
    lik = fm.hypergeometric.likelihood([1, 0], weights=[6, 34], marked=50)
    sizes = np.arange(84, 3000)
    heights = stats.hypergeom.logpmf(6, sizes, 50, 40)
    low, high = sizes[heights >= heights.max() - FALL][[0, -1]]
    assert lik.interval("population") == (low, high)
    assert_allclose(lik.interval(lambda p: p.marked / p.population), [50 / high, 50 / low])
    assert_array_equal(lik.profile("population", [10, 60, 100.5]), -np.inf)
    none = fm.hypergeometric.likelihood([0] * 10, marked=50)
    low, high = none.interval("population")
    assert high == np.inf
    assert none(population=low - 1) < -FALL <= none(population=low)


@pytest.mark.parametrize(
    "name, known, tested",
    [
        ("uniform", ["loc"], ["scale"]),
        ("uniform", [], ["scale"]),
        ("uniform", [], ["loc"]),
        ("uniform", [], ["loc", "scale"]),
        ("pareto", ["shape"], ["scale"]),
        ("pareto", [], ["scale"]),
    ],
)
def test_bounds_have_exact_tests_and_intervals(name, known, tested):
    family = fm.families[name]
    truth = dict(zip(family.parameters, MODELS[name].typical, strict=True))
    lik = family.likelihood(draws(name, (4000, 5)), **{key: truth[key] for key in known})
    pvalue = lik.test(**{key: truth[key] for key in tested}).pvalue
    assert stats.kstest(pvalue, "uniform").pvalue > 0.01
    if len(tested) == 1:
        low, high = lik.interval(tested[0])
        assert_array_equal((low <= truth[tested[0]]) & (truth[tested[0]] <= high), pvalue >= 0.05)


def test_the_uniform_ends_and_quantiles():
    x = draws("uniform", 12)
    x -= x.min() - 0.1
    lik = fm.uniform.likelihood(x, loc=0)
    assert_allclose(lik.interval("scale"), [x.max(), x.max() / 0.05 ** (1 / 12)], rtol=1e-9)
    lik, gap = fm.uniform.likelihood(x), np.ptp(x) * (0.05 ** (-1 / 11) - 1)
    q = np.array([0, 0.3, 1])
    at = x.min() + q * np.ptp(x)
    assert_allclose(lik.quantile(q).interval(), [at - (1 - q) * gap, at + q * gap], rtol=1e-7)
    assert_allclose(lik.interval(lambda p: p.loc + p.scale), [x.max(), x.max() + gap], rtol=1e-7)
    flat = fm.uniform.likelihood(x, scale=2 * np.ptp(x))
    assert_allclose(flat.interval("loc"), flat.maximize().maximizers["loc"], atol=1e-8)


def test_a_pareto_quantile_stays_within_the_support():
    lik, _ = likelihood("pareto", 30)
    params, heights = grid_of(lik)
    shape, scale = (each[heights >= lik() - FALL] for each in params)
    quantiles = fm.pareto.ppf(0.5, shape=shape, scale=scale)
    assert_allclose(lik.quantile(0.5).interval(), [quantiles.min(), quantiles.max()], rtol=3e-3)


@pytest.mark.parametrize("name", ["pareto", "uniform"])
@pytest.mark.parametrize("q", [0, 0.1, 0.9])
def test_the_formula_for_a_quantile_profile_is_what_a_search_finds(name, q):
    family, x = fm.families[name], draws(name, 7)
    lik = family.likelihood(x, weights=np.arange(7) / 2)
    # Any restriction leaves the profile to the search.
    searched = family.likelihood(x, weights=np.arange(7) / 2, scale=fm.Between(1e-9, 1e9))
    values = lik.quantile(q).value * np.array([0.6, 0.97, 1, 1.03, 1.5])
    assert_allclose(lik.quantile(q).profile(values), searched.quantile(q).profile(values), 1e-7)


@pytest.mark.parametrize(
    ("hits", "known", "expected"),
    [(3, {"population": 1e12}, (0, 1)), (9, {"marked": 1e9}, (1, 1)), (0, {"marked": 1e9}, (0, 0))],
)
def test_a_quantile_of_an_urn_too_large_to_list(hits, known, expected):
    assert (
        fm.hypergeometric.likelihood(np.arange(10) < hits, **known).quantile(0.7).interval()
        == expected
    )


def results(lik):
    return np.array([*lik.interval("shape"), *lik.quantile(0.1).interval(), *lik.test(shape=2)])


def test_a_batch_is_its_samples_under_every_option():
    x = draws("weibull", (3, 20))
    weights = np.random.default_rng(1).integers(0, 3, x.shape)
    alone = [
        results(fm.weibull.likelihood(np.repeat(*pair))) for pair in zip(x, weights, strict=True)
    ]
    expected = np.transpose(alone)
    assert_allclose(results(fm.weibull.likelihood(x, weights=weights)), expected, rtol=1e-6)
    holes = np.where(weights == 0, np.nan, x).T
    omitted = fm.weibull.likelihood(holes, axis=0, weights=weights.T.clip(1), nan_policy="omit")
    assert_allclose(results(omitted), expected, rtol=1e-6)
    masked = fm.weibull.likelihood(np.ma.masked_invalid(holes.T), weights=weights.clip(1))
    assert_allclose(results(masked), expected, rtol=1e-6)
    labels = np.repeat(np.repeat(["c", "b", "a"], 20), weights.ravel())
    grouped = fm.weibull.likelihood(np.repeat(x, weights.ravel()), by=labels)
    assert_allclose(results(grouped), expected[:, ::-1], rtol=1e-6)
    assert_allclose(grouped(shape=2, scale=3), masked(shape=2, scale=3)[::-1])


def test_a_table_is_taken_column_by_column():
    x = draws("gamma", (2, 20))
    low = fm.gamma.likelihood(pd.DataFrame({"a": x[0], "b": x[1]})).interval("shape").low
    assert_allclose(low[["a", "b"]], fm.gamma.likelihood(x).interval("shape").low)


def test_the_lower_end_of_a_level_next_to_the_end_of_the_support():
    # The straight way from the estimate to such a level leaves the support.
    x = fm.gev.sample((8, 40), shape=-0.5, loc=30, scale=8, rng=2)
    lik = fm.gev.likelihood(x)
    low = lik.quantile(0.99).interval().low
    shape, scale = (each[..., None] for each in np.ogrid[-0.9:-0.1:40j, 5:14:40j])
    loc = low - fm.gev.ppf(0.99, shape=shape, loc=0, scale=scale)
    fall = lik() - lik(shape=shape, loc=loc, scale=scale).max(axis=(0, 1))
    assert ((fall > FALL - 1e-6) & (fall < FALL + 0.2)).all()


def test_known_arrays_and_trials():
    x, trials = np.array([[1, 2, 5], [0, 3, 3]]), np.array([[4, 6, 9], [5, 5, 7]])
    pooled = fm.binomial.likelihood(x.sum(1, keepdims=True), trials=trials.sum(1), axis=1)
    lik = fm.binomial.likelihood(x, trials=trials)
    assert_allclose(lik.interval("p"), pooled.interval("p"))
    with pytest.raises(ValueError, match="one value of trials"):
        lik.quantile(0.5)
    x = draws("gamma", (2, 10))
    both = fm.gamma.likelihood(x, shape=[1, 5]).interval("scale")
    assert_allclose(np.transpose(both)[1], fm.gamma.likelihood(x[1], shape=5).interval("scale"))


@pytest.mark.parametrize("name", ["weibull", "gamma"])
def test_censored_and_truncated_data(name):
    family, x = fm.families[name], draws(name, 80)
    low, stop = np.quantile(x, [0.1, 0.5])
    x = x[x > low]
    lik = family.likelihood(fm.Censored.right(x.clip(max=stop), x > stop), truncated=(low, None))

    def direct(**params):
        seen = family.logpdf(x[x <= stop], **params).sum()
        return (
            seen
            + (x > stop).sum() * family.logsf(stop, **params)
            - len(x) * family.logsf(low, **params)
        )

    assert_allclose(lik(shape=1.5, scale=2), direct(shape=1.5, scale=2))
    end = lik.quantile(0.7).interval().high

    def cost(shape):
        return -direct(shape=shape, scale=end / family.ppf(0.7, shape=shape, scale=1))

    assert_allclose(lik() + optimize.minimize_scalar(cost, bounds=(0.05, 20)).fun, FALL, atol=1e-6)


def test_restricted_parameter_sets():
    x = draws("normal", 20)
    edge = x.mean() + 0.1
    lik = fm.normal.likelihood(x, loc=fm.Between(edge, np.inf))
    assert lik.interval("loc").low == edge
    assert lik.profile("loc", edge - 1) == -np.inf
    assert_allclose(lik.quantile(0.5).interval(), lik.interval("loc"), rtol=1e-7)
    params, heights = grid_of(lik)
    quantiles = (params.loc + params.scale * stats.norm.ppf(0.9))[heights >= lik() - FALL]
    assert_allclose(lik.quantile(0.9).interval(), [quantiles.min(), quantiles.max()], rtol=2e-3)
    statistic, pvalue = fm.normal.likelihood(x, loc=fm.Between(2, np.inf)).test(loc=2)
    assert_allclose(pvalue, stats.chi2.sf(statistic, 1) / 2)

    shapes = np.array([0.2, 2, 3, 40])
    lik = fm.gamma.likelihood(x := draws("gamma", 15), shape=fm.OneOf(shapes))
    heights = fm.gamma.fit([x] * 4, shape=shapes).loglik
    assert_array_equal(lik.interval("shape"), shapes[heights >= lik() - FALL][[0, -1]])
    for end in lik.interval(lambda p: p.shape * p.scale):
        best = lik(shape=shapes, scale=end / shapes).max()
        assert_allclose([best, lik.profile(lambda p: p.shape * p.scale, end)], lik() - FALL)


def test_a_bad_sample_leaves_its_neighbours_alone():
    x = draws("weibull", (4, 15))
    x[1, 0], x[2], x[3] = -1, 2.0, np.nan
    lik = fm.weibull.likelihood(x, errors="mark", nan_policy="omit")
    assert_allclose(results(lik)[:, 0], results(fm.weibull.likelihood(x[0])))
    assert np.isnan(results(lik)[:, 1:]).all()
    with pytest.warns(fm.FitWarning):
        assert lik.maximize().status[2] == fm.Status.BOUNDARY


def test_it_holds_its_own_data():
    lik, x = likelihood("gamma")
    expected = results(fm.gamma.likelihood(x.copy()))
    x[:] = 1
    assert_array_equal(results(lik), expected)
    assert_array_equal(results(pickle.loads(pickle.dumps(lik))), expected)


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda lik: lik(shape=1), TypeError, "needs a value for scale"),
        (lambda lik: lik(shape=-1, scale=1), ValueError, "shape must be in"),
        (lambda lik: lik.profile("shap", 1), TypeError, "did you mean 'shape'"),
        (lambda lik: lik.profile("shape", [1, 2]), ValueError, "axis of its own"),
        (lambda lik: lik.interval("shape", 95), ValueError, "level must be"),
        (lambda lik: lik.interval(lambda p: [1, 2]), ValueError, "one number"),
        (lambda lik: lik.quantile(1.5), ValueError, "q must be in"),
        (lambda lik: lik.test(), TypeError, "at least one"),
        (lambda lik: lik.test(shape=0), ValueError, "shape must be in"),
        (lambda lik: lik.plot(), ValueError, "sample="),
        (lambda _: fm.gamma.likelihood([1, 2], shape=1).test(shape=2), ValueError, "is known"),
        (lambda _: fm.gamma.likelihood([1, 0]), fm.DataError, r"x\[1\]"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(likelihood("gamma", (3, 10))[0])


def test_plots():
    matplotlib.use("Agg")
    import matplotlib.pyplot as plt

    lik, _ = likelihood("gamma", (2, 30))
    _, (left, right) = plt.subplots(1, 2)
    assert lik.plot("shape", ax=left, sample=1) is left
    x, y = left.lines[0].get_data()
    assert_allclose(y, lik.profile("shape", x[:, None])[:, 1])
    assert x[0] < lik.interval("shape").low[1] < lik.interval("shape").high[1] < x[-1]
    assert lik.plot(ax=right, sample=0) is right
    assert (right.get_xlabel(), right.get_ylabel()) == lik.free
    assert_allclose(np.ravel(right.lines[-1].get_data()), np.array(lik.maximize().params)[:, 0])
    constant = fm.normal.likelihood([2, 2])
    assert constant.plot("scale", span=(0.1, 1)).get_xlabel() == "scale"
    with pytest.raises(ValueError, match="span="):
        constant.plot()
    plt.close("all")


def test_a_quantile_of_counts_is_profiled_at_the_poisson_limit():
    x = [6, 3, 4, 2, 2, 2, 4, 3, 3, 6]
    quantile = fm.negative_binomial.likelihood(x).quantile(0.9)
    rate = optimize.brentq(lambda rate: stats.poisson.cdf(4, rate) - 0.9, 1, 5)
    assert quantile.profile(4) == pytest.approx(stats.poisson.logpmf(x, rate).sum(), abs=1e-6)
    assert quantile.interval() == (5, 8)


def test_a_quantile_is_profiled_onto_a_kink():
    x, values = fm.laplace.sample(9, loc=0, scale=1, rng=1), np.linspace(0.5, 4, 15)
    z = stats.laplace.ppf(0.9)

    def best(value):
        def loss(scale):
            return -stats.laplace.logpdf(x, value - z * scale, scale).sum()

        smooth = optimize.minimize_scalar(loss, bounds=(0.01, 9), options={"xatol": 1e-9}).fun
        return -min(smooth, *map(loss, (value - x[x < value]) / z))

    found = fm.laplace.likelihood(x).quantile(0.9).profile(values)
    assert_allclose(found, list(map(best, values)), atol=1e-7)
