"""The distribution functions as a caller meets them: shapes, edges, limits and bad input."""

import json
import math
import pickle

import numpy as np
import pytest
from scipy import special
from support.cases import CASES, each, each_family, seeded
from support.checks import allow_fit_warnings, assert_close

import fastmle as fm

NAMES = ("logpdf", "cdf", "sf", "logcdf", "logsf", "ppf")
inf, nan = np.inf, np.nan


def typical(case):
    return dict(zip(case.family.parameters, case.model.typical, strict=True))


@allow_fit_warnings
@each(CASES, lambda case: not case.model.joint)
def test_summed_logpdf_is_the_loglik(case):
    x = case.draw((5, 40))
    fit = case.fit(x)
    assert_close(fit.logpdf(x).sum(-1), fit.loglik, 1e-11, fit.n)


@pytest.mark.parametrize(
    ("family", "draw", "known"),
    [
        (fm.poisson, lambda rng: rng.poisson(1e15, 50), {}),
        (fm.binomial, lambda rng: rng.binomial(10**15, 0.3, 50), {"trials": 1e15}),
        (fm.negative_binomial, lambda rng: rng.negative_binomial(1e9, 0.01, 50), {}),
        (fm.gamma, lambda rng: rng.gamma(1e18, 0.1, 50), {}),
        (fm.beta, lambda rng: rng.beta(1e16, 3e16, 50), {}),
        (fm.lognormal, lambda rng: rng.lognormal(20, 1e-8, 50), {}),
    ],
)
def test_summed_logpdf_is_the_loglik_for_huge_counts_and_shapes(family, draw, known):
    x = draw(seeded(family.name))
    fit = family.fit(x, **known)
    assert_close(fit.logpdf(x).sum(), fit.loglik, 1e-11)


@each_family(lambda case: not case.model.joint)
def test_agrees_with_scipy(case):
    x = case.draw((3, 30))
    fit = case.fit(x.T, axis=0)
    frozen, q = fit.to_scipy(), np.array([0.01, 0.4, 0.95])
    density = frozen.logpmf if case.model.discrete else frozen.logpdf
    # The extremes can be the ends of the support, which SciPy rounds in its own way.
    x = np.sort(x)[:, 1:-1].T
    if case.model.circular:  # SciPy's cdf goes on counting whole turns
        x = np.clip(x, *fit.ppf([1e-3, 1 - 1e-3]))
    assert_close(fit.logpdf(x), density(x), 1e-9, 1)
    assert_close(fit.cdf(x), frozen.cdf(x), 1e-9, 1e-3)
    assert_close(fit.sf(x), frozen.sf(x), 1e-9, 1e-3)
    assert_close(fit.ppf(q), frozen.ppf(q[:, None]), 1e-8, 1e-3)


@each_family()
def test_ends_of_the_line(case):
    family, params = case.family, typical(case)
    x = [-inf, nan, inf]
    assert_close(family.logpdf(x, **params), [-inf, nan, -inf], 0)
    assert_close(family.cdf(x, **params), [0, nan, 1], 0)
    assert_close(family.sf(x, **params), [1, nan, 0], 0)
    assert_close(family.logcdf(x, **params), [-inf, nan, 0], 0)
    assert_close(family.logsf(x, **params), [0, nan, -inf], 0)
    low, missing, high = family.ppf([0, nan, 1], **params)
    assert np.isnan(missing)
    assert family.cdf(low if case.model.circular else np.nextafter(low, -inf), **params) == 0
    assert family.sf(high, **params) == 0
    for value in case.model.outside:
        assert family.logpdf(value, **params) == -inf


@each_family()
def test_any_finite_value_has_an_answer(case):
    sizes = np.array([5e-324, 1e-300, 1e-160, 1e-20, 1, 1e20, 1e160, 1e300, 1.7e308])
    x = np.concatenate([-sizes[::-1], [0], sizes])
    for truth in (case.model.typical, *case.model.extreme):
        params = dict(zip(case.family.parameters, truth, strict=True))
        logpdf, cdf, sf, logcdf, logsf = (getattr(case.family, f)(x, **params) for f in NAMES[:5])
        assert (logpdf < inf).all(), truth
        assert_close(cdf + sf, np.ones(x.shape), 1e-13, what=truth)
        if not case.model.circular:
            assert (logcdf[1:] >= logcdf[:-1]).all(), truth
            assert (logsf[1:] <= logsf[:-1]).all(), truth


@each_family(lambda case: case.model.discrete)
def test_counts_step_at_whole_numbers(case):
    family, params = case.family, typical(case)
    x = np.unique(case.draw(200))
    cdf = family.cdf(x, **params)
    assert np.array_equal(family.cdf(x + 0.75, **params), cdf)
    assert np.array_equal(family.ppf(cdf, **params), x)
    assert_close(cdf - family.cdf(x - 1, **params), np.exp(family.logpdf(x, **params)), 1e-12, 1e-3)


@each_family()
@pytest.mark.parametrize("name", NAMES)
def test_broadcasts_and_gives_each_value_its_own_answer(case, name):
    function, params = getattr(case.family, name), typical(case)
    x = np.array([0.001, 0.5, 0.9]) if name == "ppf" else case.draw(3)
    alone = [function(value, **params) for value in x]
    assert type(alone[0]) is np.float64
    columns = {key: np.full((2, 1), value) for key, value in params.items()}
    assert np.array_equal(function(x, **columns), [alone, alone])
    assert function(np.empty((0, 2)), **params).shape == (0, 2)


def test_a_fair_coin_has_exact_probabilities_and_medians():
    for trials in (1, 2, 5, 21, 50):
        x = np.arange(trials + 1)
        exact = np.cumsum([math.comb(trials, k) for k in x]) / 2**trials
        assert np.array_equal(fm.binomial.cdf(x, trials=trials, p=0.5), exact)
        assert np.array_equal(fm.binomial.sf(x, trials=trials, p=0.5), 1 - exact)
    odd = np.array([1, 5, 51, 101, 2001, 10**6 + 1, 10**12 + 1])
    assert np.array_equal(fm.binomial.ppf(0.5, trials=odd, p=0.5), odd // 2)
    assert np.array_equal(fm.negative_binomial.ppf(0.5, shape=odd, p=0.5), odd - 1)


def test_symmetric_families_have_exact_medians():
    shapes = np.array([0.01, 1, 2.5, 1e5])
    assert (fm.beta.ppf(0.5, a=shapes, b=shapes) == 0.5).all()
    assert (fm.student_t.ppf(0.5, df=shapes, loc=0, scale=1) == 0).all()
    assert (fm.von_mises.ppf(0.5, loc=0, kappa=shapes) == 0).all()


def test_counts_too_large_to_step_by_one_follow_the_gamma():
    q, p = np.array([0.02, 0.3, 0.9]), 5e-157
    limit = fm.gamma.ppf(q, shape=10, scale=1 / p)
    assert_close(fm.negative_binomial.ppf(q, shape=10, p=p), limit, 1e-12)


@each_family(lambda case: case.family.functions.solved_ppf)
def test_the_solver_finds_every_ordinary_quantile(case):
    q = np.concatenate([seeded("levels").random(500), [1e-6, 1 - 1e-6]])
    assert not np.isnan(case.family.functions.solved_ppf(q, *case.model.typical)).any()


@each_family()
@pytest.mark.parametrize("name", ["logpdf", "sf", "ppf"])
def test_neighbours_and_threads_change_no_value(case, name):
    truths = np.array([case.model.typical, *case.model.extreme], float)
    rng = seeded("neighbours")
    x, which = rng.random(4) if name == "ppf" else case.draw(4), rng.integers(len(truths), size=3)
    function = getattr(case.family, name)
    alone = [
        function(x, **dict(zip(case.family.parameters, truths[k], strict=True))) for k in which
    ]
    mixed = dict(zip(case.family.parameters, truths[which].T, strict=True))
    assert np.array_equal(function(x[:, np.newaxis], **mixed).T, alone)
    long = function(np.tile(x, 6000), workers=3, **typical(case))
    assert np.array_equal(long, np.tile(function(x, **typical(case)), 6000))


def test_long_strided_and_masked_input():
    x = seeded("long").integers(0, 9, (3, 20_001)).astype(">i2")[:, ::-1]
    table = fm.poisson.cdf(np.arange(9), rate=3)
    assert np.array_equal(fm.poisson.cdf(x, rate=3), table[x])
    hidden = np.ma.array([1, 2], mask=[True, False])
    assert_close(fm.poisson.cdf(hidden, rate=3), [nan, table[2]], 0)
    assert_close(fm.poisson.fit([3]).cdf(hidden), [nan, table[2]], 0)


@each_family()
def test_parameters_are_checked(case):
    family, params = case.family, typical(case)
    for name, values in zip(family.parameters, case.model.impossible, strict=True):
        for value in (*values, nan, -inf if family.domains[name].extended else inf):
            with pytest.raises(ValueError, match=f"{name} must be in"):
                family.cdf(1, **params | {name: value})
        with pytest.raises(TypeError, match=f"needs a value for {name}"):
            family.sf(1, **{key: value for key, value in params.items() if key != name})
    with pytest.raises(TypeError, match="no parameter or option 'other'"):
        family.logpdf(1, other=1, **params)


def test_bad_arguments():
    with pytest.raises(ValueError, match=r"q must be in \[0, 1\], not 95"):
        fm.normal.ppf([0.5, 95], loc=0, scale=1)
    with pytest.raises(TypeError, match="real numbers"):
        fm.normal.fit([1, 2]).cdf("1")
    with pytest.raises(ValueError, match=r"x of shape \(3,\) does not broadcast"):
        fm.normal.cdf([1, 2, 3], loc=[0, 1], scale=1)
    with pytest.raises(ValueError, match="workers must be"):
        fm.normal.fit([1, 2]).cdf(1, workers=0)
    with pytest.raises(ValueError, match="marked cannot be more"):
        fm.hypergeometric.cdf(0, population=3, marked=4)


@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2), (2, 1), None])
def test_a_fit_lines_up_with_its_axis(axis):
    x = seeded("cube").normal(size=(4, 4, 4))
    fit = pickle.loads(pickle.dumps(fm.normal.fit(x, axis=axis)))
    params = {"loc": x.mean(axis, keepdims=True), "scale": x.std(axis, keepdims=True)}
    assert_close(fit.cdf(x), fm.normal.cdf(x, **params), 1e-12)
    assert_close(fit.ppf(0.5), fit.params.loc, 0)
    if isinstance(axis, int):
        levels = [0.1, 0.2, 0.7, 0.9]
        assert_close(fit.ppf(levels), np.stack([fit.ppf(q) for q in levels], axis), 0)


@pytest.mark.parametrize("axis", [0, -2, 2, (2, 0), None])
def test_merged_and_stored_statistics_remember_their_axis(axis):
    x = seeded("cube").normal(size=(4, 4, 4))
    part = fm.normal.suffstats(x, axis=axis)
    stored = json.loads(json.dumps((part + pickle.loads(pickle.dumps(part))).to_dict()))
    assert_close(
        fm.Suffstats.from_dict(stored).fit().cdf(x), fm.normal.fit(x, axis=axis).cdf(x), 1e-12
    )
    for axes in ([9], [0, 0], "x", None, [0.5]):
        with pytest.raises(ValueError, match="damaged"):
            fm.Suffstats.from_dict(stored | {"axes": axes})


@pytest.mark.parametrize("axis", [0, 1])
def test_fits_by_group_line_up(axis):
    x, labels = seeded("square").normal(size=(6, 6)), np.arange(6) % 2
    alone = [fm.normal.fit(x.compress(labels == k, axis), axis=axis).cdf(x) for k in (0, 1)]
    options = {"axis": axis, "by": labels}
    for fit in (fm.normal.fit(x, **options), fm.normal.suffstats(x, **options).fit()):
        assert_close(fit.cdf(x), alone, 1e-12)


def test_one_sample_under_many_weights():
    x, weights = np.array([1.0, 2, 4]), np.array([[1, 1, 2], [3, 1, 0.5], [1, 5, 1]])
    fit = fm.gamma.fit(x, weights=weights)
    assert_close((weights * fit.logpdf(x)).sum(-1), fit.loglik, 1e-13)
    fit = fm.binomial.fit(x, weights=weights, trials=[4, 5, 9])
    assert_close((weights * fit.logpdf(x)).sum(-1), fit.loglik, 1e-13)


@pytest.mark.parametrize("axis", [0, 1])
def test_trials_for_each_value(axis):
    trials = seeded("trials").integers(5, 50, (4, 4))
    fit = fm.binomial.fit(trials // 3, trials=trials, axis=axis)
    assert_close(fit.logpdf(trials // 3).sum(axis), fit.loglik, 1e-13)
    assert np.array_equal(fit.ppf(1), trials)


@allow_fit_warnings
@pytest.mark.parametrize(
    ("name", "value", "known"),
    [
        *((name, 0.25, {}) for name in ("normal", "gamma", "beta", "pareto", "uniform")),
        *((name, 0, {}) for name in ("bernoulli", "poisson", "exponential", "negative_binomial")),
        *((name, 1, {}) for name in ("bernoulli", "geometric", "lognormal")),
        ("binomial", 7, {"trials": 7}),
        ("negative_binomial", 0, {"shape": 2}),
        ("negative_binomial", 0, {"p": 0.5}),
        ("hypergeometric", 0, {"marked": 5}),
        ("hypergeometric", 1, {"population": 5}),
    ],
)
def test_constant_data_gives_all_probability_to_its_value(name, value, known):
    fit = fm.families[name].fit([value] * 3, **known)
    x = [value - 1, value, value + 1]
    assert fit.status == fm.Status.BOUNDARY
    assert fit.logpdf(x).tolist() == [-inf, fit.loglik / 3, -inf]
    assert fit.cdf(x).tolist() == [0, 1, 1]
    assert fit.logsf(x).tolist() == [0, -inf, -inf]
    assert fit.ppf([0, 0.3, 1]).tolist() == [value] * 3


@allow_fit_warnings
@pytest.mark.parametrize("name", NAMES)
def test_the_poisson_limit_beside_a_regular_fit(name):
    fit = fm.negative_binomial.fit([[2, 3, 3, 4], [0, 0, 1, 11]])
    x = [0, 0.4, 1]
    shape, p = (values[1] for values in fit.params)
    regular = getattr(fm.negative_binomial, name)(x, shape=shape, p=p)
    assert np.array_equal(getattr(fit, name)(x), [getattr(fm.poisson, name)(x, rate=3), regular])


@pytest.mark.parametrize("known", [{}, {"shape": 1, "scale": 1}])
@pytest.mark.parametrize("name", NAMES)
def test_a_failed_fit_gives_nan(name, known):
    x = [[1, 2], [-1, 2], [nan, nan]]
    fit = fm.gamma.fit(x, errors="mark", nan_policy="omit", **known)
    assert np.isnan(getattr(fit, name)([0, 0.5])).tolist() == [[0, 0], [1, 1], [1, 1]]


@pytest.mark.parametrize("shape", [5e-324, 1e-310, 1e-300])
def test_a_gamma_of_a_vanishing_shape(shape):
    x, params = np.array([1e-310, 1e-5, 1, 10]), {"shape": shape, "scale": 1}
    assert_close(fm.gamma.logsf(x, **params), np.log(shape) + np.log(special.exp1(x)), 1e-14)
    assert (fm.gamma.ppf([1e-300, 0.1, 0.5, 0.9, 1 - 1e-16], **params) <= 5e-324).all()
