"""Standard errors, intervals and derived quantities of a fit."""

import pickle
from itertools import combinations

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import models

import fastmle as fm
from fastmle import Between, OneOf, Status

pytestmark = pytest.mark.filterwarnings("ignore::fastmle.FitWarning")

# Tails so heavy that a censored sample still shows them.
TRUTHS = models.TRUTHS | {"student_t": {"df": 1.2, "loc": 1.0, "scale": 2.0}}
SMOOTH = [name for name in TRUTHS if name not in ("laplace", "pareto", "uniform", "hypergeometric")]


def knowns(name):
    """Return each set of known parameters that leaves something to estimate."""
    truth = TRUTHS[name]
    sets = [own for size in range(len(truth)) for own in combinations(truth, size)]
    if name in ("binomial", "hypergeometric"):
        sets = [own for own in sets if own and "p" not in own]
    return [{key: truth[key] for key in own} for own in sets]


def draw(name, size, rng=1):
    return fm.families[name].sample(size, rng=rng, **TRUTHS[name])


def numerical_cov(loglik, fit):
    """Invert a Hessian by central differences, over the estimated parameters."""
    at, names = fit.params._asdict(), fit.estimated
    steps = {name: 1e-4 * max(abs(at[name]), 0.5) for name in names}

    def moved(a, b, i, j):
        point = dict(at)
        point[a] += i * steps[a]
        point[b] += j * steps[b]
        return i * j * loglik(**point) / (4 * steps[a] * steps[b])

    hessian = [
        [sum(moved(a, b, i, j) for i in (-1, 1) for j in (-1, 1)) for b in names] for a in names
    ]
    cov, own = np.zeros((len(at), len(at))), [list(at).index(name) for name in names]
    cov[np.ix_(own, own)] = np.linalg.inv(-np.array(hessian))
    return cov


def check_cov(fit, loglik):
    assert fit.status == Status.OK
    cov = numerical_cov(loglik, fit)
    errors = np.sqrt(np.diag(cov))
    assert_allclose(fit.stderr, errors, rtol=3e-5)
    assert (abs(fit.cov - cov) <= 6e-5 * np.outer(errors, errors)).all()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", SMOOTH)
def test_covariance_is_the_inverse_of_a_numerical_hessian(name, weighted):
    family, x = fm.families[name], draw(name, 80)
    weights = np.random.default_rng(2).uniform(0, 3, 80) if weighted else None
    for known in knowns(name):
        fit = family.fit(x, weights=weights, **known)
        check_cov(fit, lambda **p: np.sum(family.logpdf(x, **p) * (weights if weighted else 1)))


@pytest.mark.parametrize("name", [k for k in SMOOTH if k not in ("von_mises", "bernoulli")])
def test_covariance_of_censored_and_truncated_data(name):
    family, x = fm.families[name], np.sort(draw(name, 150)).astype(float)
    x, low, top = x[15:], x[15], x[120]
    gone, step = x >= top, int(family.support.whole)
    data = fm.Censored.right(np.minimum(x, top), censored=gone)

    def loglik(**p):
        tails = family.logsf([top - step, low - step], **p)
        return family.logpdf(x[~gone], **p).sum() + gone.sum() * tails[0] - len(x) * tails[1]

    for known in knowns(name)[:2]:
        fit = family.fit(data, truncated=(low, None), **known)
        check_cov(fit, loglik)
        assert fit.interval_method == "wald"


@pytest.mark.parametrize("name", TRUTHS)
def test_batches_groups_ranges_and_summaries_agree_with_single_fits(name):
    family, x, known = fm.families[name], draw(name, (3, 61)), knowns(name)[0]
    alone = [family.fit(row, **known) for row in x]
    free = alone[0].estimated[-1]
    fits = [
        family.fit(np.asfortranarray(x), **known),
        family.fit(x.ravel(), by=np.repeat([0, 1, 2], 61), **known),
        family.fit(x, **known, **{free: Between(1e-3, 1e6)}),
        pickle.loads(pickle.dumps(family.fit(x, **known))),
    ]
    if family.summarizes:
        trials = known if name == "binomial" else {}
        fits.append(family.suffstats(x, **trials).fit(**({} if trials else known)))
    for fit in fits:
        assert np.isfinite(fit.stderr).all()
        assert_allclose(fit.cov, [each.cov for each in alone], rtol=1e-7)
        assert_allclose(np.transpose(fit.stderr), [each.stderr for each in alone], rtol=1e-7)
        ends = np.moveaxis(fit.interval(0.9), -1, 0)
        assert_allclose(ends, [each.interval(0.9) for each in alone], rtol=1e-7)


def test_trials_that_differ_within_a_sample():
    x, trials = np.array([1, 4, 2]), np.array([3, 9, 8])
    fits = [
        fm.binomial.fit(x, trials=trials),
        fm.binomial.fit(x, trials=trials, p=Between(0.01, 0.99)),
        fm.binomial.suffstats(x, trials=trials).fit(),
    ]
    assert_allclose([fit.stderr.p for fit in fits], np.sqrt(0.35 * 0.65 / 20))
    grouped = fm.binomial.fit(x, trials=trials, by=[2, 1, 0])
    assert_allclose(grouped.stderr.p[::-1], np.sqrt(x * (trials - x) / trials**3))


def test_a_batch_of_many_parts_and_two_axes():
    x = draw("gamma", (300, 150, 4)).transpose(1, 0, 2).copy(order="F")
    x[-1, -1] = np.nan
    fit = fm.gamma.fit(x, errors="mark")
    assert fit.cov.shape == (150, 300, 2, 2)
    assert_allclose(fit.cov[140, 7], fm.gamma.fit(x[140, 7]).cov, rtol=1e-9)
    assert_array_equal(np.isnan(fit.stderr.scale), fit.status == Status.INVALID)
    assert not fit.stderr.shape.flags.writeable
    assert fm.gamma.fit(np.ones((0, 5))).interval().shape[0].shape == (0,)


@pytest.mark.parametrize("unit", [1e-290, 1e290])
@pytest.mark.parametrize(
    "name", [k for k, truth in TRUTHS.items() if "scale" in truth or "mean" in truth]
)
def test_errors_follow_the_units(name, unit):
    family, x = fm.families[name], draw(name, 60)
    plain, scaled = family.fit(x), family.fit(x * unit)
    sized = ("loc", "scale") if name != "inverse_gaussian" else family.parameters
    factors = np.array([unit if key in sized else 1 for key in family.parameters])
    assert_allclose(scaled.stderr, plain.stderr * factors, rtol=1e-5)
    assert_allclose(scaled.interval(), plain.interval() * factors[:, None], rtol=1e-5)
    assert_allclose(scaled.derive(sum).stderr > 0, True)


def test_tight_data_keeps_its_digits():
    x = 0.25 + 1e-8 * np.random.default_rng(1).normal(size=50)
    for family in (fm.gamma, fm.beta):
        fit = family.fit(x)
        assert_allclose(fit.stderr[0] / fit.params[0], np.sqrt(2 / 50), rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "known", "method"),
    [(name, known, "mle") for name in TRUTHS for known in knowns(name)]
    + [(name, known, "unbiased") for name in ("uniform", "pareto") for known in knowns(name)]
    + [("normal", {}, "bessel"), ("beta", {"b": 1.0}, "mle"), ("beta", {"a": 1.0}, "mle")],
)
def test_exact_intervals_hold_their_level(name, known, method):
    family, truth = fm.families[name], TRUTHS[name] | known
    x = family.sample((10_000, 6), rng=3, **truth)
    if family.fit(x[:1], method=method, **known).interval_method != "exact":
        listed = "bernoulli binomial poisson normal lognormal exponential pareto uniform"
        assert name not in [*listed.split(), "hypergeometric"]
        assert (name, *known) != ("gamma", "shape")
        assert name != "beta" or 1 not in known.values()
        return
    fit = family.fit(x, method=method, **known)
    for key in fit.estimated:
        low, high = getattr(fit.interval(0.8), key)
        covered = np.mean((low <= truth[key]) & (truth[key] <= high))
        assert 0.785 < covered < (1 if family.support.whole else 0.815)


def test_exact_intervals_match_scipy():
    for hits in (0, 3, 10):
        expected = stats.binomtest(hits, 10).proportion_ci(0.9)
        assert_allclose(fm.bernoulli.fit(np.arange(10) < hits).interval(0.9).p, expected)
        fit = fm.binomial.fit([0, hits, 9], trials=[0, 10, 9], weights=[1, 1, 0])
        assert_allclose(fit.interval(0.9).p, expected)
        assert_allclose(fit.derive("mean").interval(0.9), np.outer(expected, [0, 10, 9]))
    x = draw("normal", 9)
    assert_allclose(fm.normal.fit(x).interval().loc, stats.ttest_1samp(x, 0).confidence_interval())
    assert_allclose(fm.poisson.fit([0, 0]).interval().rate, (0, -np.log(0.025) / 2))


@pytest.mark.parametrize("draws", [1, 12, 30])
def test_hypergeometric_intervals_by_enumeration(draws):
    hits = np.arange(draws + 1)

    def ends(size, marked, values):
        law = stats.hypergeom(size, marked, draws)
        kept = (law.sf(hits[:, None] - 1) > 0.021) & (law.cdf(hits[:, None]) > 0.021)
        return np.array([(values[row].min(), values[row].max()) for row in kept]).T

    fit = fm.hypergeometric.fit_counts(successes=hits, draws=draws, population=30)
    assert_array_equal(fit.interval(0.958).marked, ends(30, np.arange(31), np.arange(31)))
    if draws < 30:
        fit = fm.hypergeometric.fit_counts(successes=hits, draws=draws, marked=13)
        sizes = np.arange(13, 3 * 13 * draws * 20)
        expected = ends(sizes[:400], 13, sizes[:400]).astype(float)
        found = np.array(fit.interval(0.958).population)
        assert found[1, 0] == np.inf
        assert_array_equal(np.minimum(found, sizes[:400][-1]), expected)


@pytest.mark.parametrize("method", ["mle", "unbiased"])
@pytest.mark.parametrize("name", ["uniform", "pareto"])
def test_errors_of_a_bound_are_those_of_its_sampling_distribution(name, method):
    family, x = fm.families[name], draw(name, (40_000, 40))
    for known in knowns(name):
        fit = family.fit(x, method=method, **known)
        errors = np.std(fit.params, axis=1)
        assert_allclose(np.mean(fit.stderr, axis=1), errors, rtol=0.06)
        gap = fit.cov.mean(axis=0) - np.cov(fit.params)
        assert (abs(gap) <= 0.12 * np.outer(errors, errors)).all()


def test_laplace_has_errors_at_a_median_that_is_not_unique():
    fit = fm.laplace.fit(draw("laplace", 36))
    assert fit.status == Status.NOT_UNIQUE
    assert_allclose(fit.stderr, fit.params.scale / 6)


@pytest.mark.parametrize(
    ("name", "n"), [("weibull", 10), ("gamma", 10), ("laplace", 10), ("generalized_pareto", 50)]
)
def test_wald_intervals_hold_in_small_samples(name, n):
    fit = fm.families[name].fit(draw(name, (5000, n)))
    for truth, (low, high) in zip(TRUTHS[name].values(), fit.interval(), strict=True):
        assert 0.925 < np.mean((low <= truth) & (truth <= high)) < 0.975


def test_an_interval_for_df_can_reach_the_normal():
    fit = fm.student_t.fit(fm.student_t.ppf(np.arange(1, 100, 2) / 100, df=5, loc=0, scale=1))
    low, high = fit.interval().df
    assert 1 < low < 5 < high == np.inf


def test_no_number_where_the_theory_fails():
    x = draw("gamma", 40)
    short = fm.gev.fit(fm.gev.sample(400, rng=1, shape=-0.7, loc=0, scale=1))
    assert short.status == Status.OK
    fits = [
        short,
        fm.normal.fit([2.0, 2.0]),
        fm.normal.fit(x, loc=Between(50, 60)),
        fm.gamma.fit(x, method="moments"),
        fm.gamma.fit(x, shape=OneOf([2.4, 2.5])),
        fm.negative_binomial.fit([2, 3, 2, 3]),
        fm.student_t.fit(np.arange(20.0)),
        fm.laplace.fit(fm.Censored.right(x, censored=x > 8)),
        fm.weibull.fit([np.nan], nan_policy="omit"),
    ]
    for fit in fits:
        derived = fit.derive(sum)
        for member in (fit.stderr, fit.cov, fit.interval(), derived.stderr, derived.interval()):
            assert np.isnan(member).all(), fit
    assert np.isnan(fm.bernoulli.fit([0, 0]).stderr.p)


def test_a_clear_pick_from_a_set_counts_as_known():
    x = draw("gamma", 200)
    for options in ({}, {"truncated": (1e-3, None)}, {"scale": Between(0.01, 99)}):
        fit = fm.gamma.fit(x, shape=OneOf([0.5, 2.5, 20]), **options)
        assert np.isnan(fit.stderr.shape)
        assert_allclose(fit.stderr.scale, fm.gamma.fit(x, shape=2.5).stderr.scale, rtol=1e-4)
        assert np.isnan(fm.gamma.fit(x, shape=OneOf([2.4, 2.5]), **options).stderr.scale)
    fit = fm.weibull.fit(x, shape=OneOf([0.2, 1.5, 9]))
    assert_allclose(fit.stderr.scale, fm.weibull.fit(x, shape=1.5).stderr.scale)


def test_a_range_cuts_the_interval():
    x = draw("normal", 10)
    low, high = fm.normal.fit(x).interval().loc
    edge = (low + x.mean()) / 2
    assert_allclose(fm.normal.fit(x, loc=Between(edge, np.inf)).interval().loc, (edge, high))


def test_known_parameters_have_no_error():
    fit = fm.normal.fit([1.0, 2.0], loc=1, scale=3)
    assert fit.stderr == (0, 0)
    assert fit.interval() == ((1, 1), (3, 3))
    assert fit.interval_method == "none"
    assert (fit.derive("variance").stderr, fit.derive("variance").interval()) == (0, (9, 9))


def test_a_model_of_your_own():
    x = draw("gamma", 50)

    def loglik(shape, scale):
        return fm.gamma.logpdf(x, shape=shape, scale=scale).sum()

    start, positive = {"shape": 1.0, "scale": 1.0}, Between(1e-9, np.inf)
    fit = fm.Likelihood(loglik, start=start, within=dict.fromkeys(start, positive)).maximize()
    expected = fm.gamma.fit(x)
    assert_allclose(pickle.loads(pickle.dumps(fit)).cov, expected.cov, rtol=1e-5)
    step = 1.959964 * fit.stderr.shape / fit.params.shape
    assert_allclose(fit.interval().shape, fit.params.shape * np.exp([-step, step]), rtol=1e-6)
    mean = fit.derive(lambda p: p.shape * p.scale)
    assert_allclose(mean.stderr, expected.derive("mean").stderr, rtol=1e-4)
    assert_allclose(mean.interval(), expected.derive("mean").interval(), rtol=0.02)
    assert "intervals: wald" in str(fit)
    edge = fm.Likelihood(lambda a: -a * a, start={"a": 2.0}, within={"a": Between(1, 3)})
    assert np.isnan(edge.maximize().interval()).all()


def test_derive_follows_the_delta_method():
    fit = fm.weibull.fit(draw("weibull", (4, 50)))
    shape, scale = fit.params
    life = fit.derive(lambda p: p.scale * 0.1 ** (1 / p.shape))
    slopes = life.value * np.array([-np.log(0.1) / shape**2, 1 / scale])
    assert_allclose(life.stderr**2, np.einsum("is,sij,js->s", slopes, fit.cov, slopes), rtol=1e-7)
    far = fit.derive(lambda p: np.exp(-((6 / p.scale) ** p.shape)))
    low, high = far.interval()
    assert (far.value < 1.96 * far.stderr).any()
    assert ((low > 0) & (low < far.value) & (far.value < high) & (high < 1)).all()


def test_derive_keeps_an_exact_interval():
    fit = fm.normal.fit(1e9 + draw("normal", 12))
    assert_allclose(fit.derive("mean").interval(), fit.interval().loc, rtol=1e-15)
    assert_allclose(fit.derive("mean").stderr, fit.stderr.loc)
    assert_allclose(fit.derive("variance").interval(), np.square(fit.interval().scale))
    none = fm.poisson.fit([0, 0]).derive(lambda p: np.exp(-p.rate))
    assert_allclose(none.interval(), (np.sqrt(0.025), 1))
    flat = fm.bernoulli.fit([0, 1] * 5).derive("variance")
    assert np.isnan(flat.stderr)
    assert flat.interval()[0] < flat.interval()[1] == 0.25
    assert fm.negative_binomial.fit([2, 3, 2, 3]).derive("mean").value == 2.5


@pytest.mark.parametrize(
    ("name", "h"), [("gamma", "mean"), ("lognormal", "mean"), ("uniform", sum), ("pareto", "mean")]
)
def test_derived_intervals_cover(name, h):
    family = fm.families[name]
    truth = family.fit(draw(name, 2), **TRUTHS[name]).derive(h).value
    low, high = family.fit(draw(name, (4000, 40))).derive(h).interval()
    assert np.mean((low <= truth) & (truth <= high)) > 0.93


@pytest.mark.parametrize("level", [0, 1, 95, np.nan, [0.9]])
def test_a_level_outside_the_unit_interval_raises(level):
    fit = fm.normal.fit([1.0, 2.0])
    for interval in (fit.interval, fit.derive("mean").interval):
        with pytest.raises(ValueError, match="level must be one number between 0 and 1"):
            interval(level)


def test_derive_refuses_what_is_no_function_of_a_sample():
    fit = fm.normal.fit(draw("normal", (3, 5)))
    with pytest.raises(ValueError, match="did you mean 'mean'"):
        fit.derive("maen")
    with pytest.raises(ValueError, match="one number a sample"):
        fit.derive(lambda p: p.loc[:2])


def test_print_shows_errors_and_intervals():
    lines = str(fm.normal.fit([1.0, 2.0, 6.0], scale=2)).splitlines()
    assert lines[2].split() == ["loc", "3", "1.15", "0.736829", "5.26317"]
    assert lines[3].split() == ["scale", "2", "known"]
    assert lines[4] == "n = 3, log-likelihood = -6.58626, status OK, intervals: exact"
    summary = str(fm.gamma.fit(draw("gamma", (1000, 5))))
    assert len(summary.splitlines()) == 7
    assert "1000 OK" in summary
    assert "0 samples" in str(fm.gamma.fit(np.ones((0, 5))))


def test_html_escapes_labels():
    html = fm.normal.fit([1.0, 2, 3, 5], by=["<i>", "<i>", "a&b", "a&b"])._repr_html_()
    assert "<i>" not in html
    assert "<th>&lt;i&gt;</th>" in html
    assert "<th>a&amp;b</th>" in html


@pytest.mark.parametrize("name", ["weibull", "gumbel", "logistic", "log_logistic", "lognormal"])
def test_the_information_is_that_at_the_estimate(name):
    family, rng = fm.families[name], np.random.default_rng(1)
    x = rng.gamma(3.0, 2.0, (40, 60))
    for data, rtol in ((x, 1e-8), (fm.Censored.right(x, rng.random(x.shape) < 0.25), 1e-10)):
        fit = family.fit(data)
        hessian = family.likelihood(data).hessian(**fit.params._asdict())
        expected = np.sqrt(np.einsum("...ii->i...", np.linalg.inv(-hessian)))
        np.testing.assert_allclose(fit.stderr, expected, rtol=rtol)


@pytest.mark.parametrize("successes", [999, 1000])
def test_an_exact_interval_for_rare_events(successes):
    low, high = fm.binomial.fit([successes], trials=10**9).interval(0.95).p

    def at_most(count, p):
        p = mpmath.mpf(p)
        terms = (
            mpmath.binomial(10**9, k) * p**k * (1 - p) ** (10**9 - k) for k in range(700, count + 1)
        )
        return sum(terms)

    with mpmath.workdps(30):
        tails = [float(1 - at_most(successes - 1, low)), float(at_most(successes, high))]
    np.testing.assert_allclose(tails, 0.025, rtol=1e-10)


def test_an_exact_interval_far_in_the_tails_of_a_large_count():
    count, alpha = 10**9, 2.0**-20
    low, _ = fm.poisson.fit([count]).interval(1 - alpha).rate
    # Wilson and Hilferty's cube, which is off by about 1 / count of a standard deviation.
    z = float(mpmath.sqrt(2) * mpmath.erfinv(alpha - 1))
    assert low == pytest.approx(count * (1 - 1 / (9 * count) + z / (3 * count**0.5)) ** 3, abs=0.01)


def test_a_weibull_mean_whose_factor_overflows():
    mean = fm.weibull.fit([1.0], shape=1 / 200, scale=1e-200).derive("mean").value
    assert mean == pytest.approx(float(mpmath.gamma(201) * 1e-200), rel=1e-11)


def test_a_derived_value_pickles_after_use():
    mean = fm.gamma.fit([1.0, 2.0, 3.0, 5.0]).derive("mean")
    found = mean.value, mean.stderr, mean.interval()
    copy = pickle.loads(pickle.dumps(mean))
    assert (copy.value, copy.stderr, copy.interval()) == found
