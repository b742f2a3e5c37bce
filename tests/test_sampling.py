"""The generator against NumPy's, and each sampler against its distribution. All seeded."""

from functools import partial
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import fastmle as fm
from fastmle import kernels

SIZE = 200_000
# A right sampler fails one of this file's few hundred checks for about one seed in 10,000.
LEVEL = 3e-7
EDGES = np.array([1e-4, 1e-3, 0.01, *np.linspace(0.04, 0.96, 24), 0.99, 0.999, 0.9999])


def frozen(family, **params):
    """For parameters beyond SciPy's reach; these functions have their own tests against mpmath."""
    return SimpleNamespace(cdf=partial(family.cdf, **params), ppf=partial(family.ppf, **params))


DISTRIBUTIONS = {
    "bernoulli": stats.bernoulli,
    "binomial": lambda trials, p: stats.binom(trials, p),
    "geometric": stats.geom,
    "negative_binomial": lambda shape, p: stats.nbinom(shape, p),
    "poisson": lambda rate: stats.poisson(rate),
    "normal": stats.norm,
    "lognormal": lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)),
    "exponential": stats.expon,
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "beta": stats.beta,
    "pareto": lambda shape, scale: stats.pareto(shape, scale=scale),
    "uniform": stats.uniform,
    "laplace": stats.laplace,
    "cauchy": stats.cauchy,
    "student_t": stats.t,
    "rayleigh": stats.rayleigh,
    "inverse_gaussian": lambda mean, shape: frozen(fm.inverse_gaussian, mean=mean, shape=shape),
    "von_mises": lambda loc, kappa: frozen(fm.von_mises, loc=loc, kappa=kappa),
    "gumbel": stats.gumbel_r,
    "logistic": stats.logistic,
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "log_logistic": lambda shape, scale: stats.fisk(shape, scale=scale),
    "gev": lambda shape, loc, scale: stats.genextreme(-shape, loc, scale),
    "generalized_pareto": lambda shape, scale: stats.genpareto(shape, scale=scale),
}
# Both sides of each branch: a shape of 1, a mean of 16, p = 1/2, and the width of the tables.
CASES = {
    "bernoulli": [(0.5,), (0.3,), (1e-4,), (0.9998,)],
    "binomial": [
        (1, 0.3), (20, 0.5), (20, 0.51), (31, 0.5), (32, 0.5), (1599, 0.01), (1600, 0.99),
        (10**5, 0.4), (10**6, 0.4), (10**12, 3e-12), (10**9, 0.7), (50, 0.999),
    ],
    "geometric": [(0.999,), (0.5,), (0.01,), (1e-12,)],
    "negative_binomial": [
        (0.01, 0.2), (0.99, 0.5), (1, 0.1), (3.5, 0.18), (2, 0.02), (2, 0.005), (1e7, 1 - 1e-6),
    ],
    "poisson": [(1e-3,), (0.7,), (15.99,), (16,), (40.5,), (4e4,), (5e4,), (1e9,)],
    "normal": [(0, 1), (-3e200, 1e199)],
    "laplace": [(0, 1), (-3e200, 1e199)],
    "cauchy": [(0, 1), (5e-100, 1e-100)],
    "student_t": [(0.2, 0, 1), (1, 0, 1), (4.5, 3, 2), (1e6, 0, 1), (np.inf, 0, 1)],
    "lognormal": [(0, 1), (-50, 30)],
    "exponential": [(1,), (1e-200,)],
    "gamma": [(0.02, 1), (0.5, 3), (0.999, 1), (1, 1), (1.001, 2), (7.5, 1e-100), (2e5, 1)],
    "beta": [(0.05, 2), (0.5, 0.5), (1, 1), (0.99, 1.01), (3, 0.4), (2, 5), (1e4, 3e4)],
    "pareto": [(0.05, 1), (3, 2), (1e6, 1e-9)],
    "uniform": [(0, 1), (-5, 1e-3)],
    "rayleigh": [(1,), (1e-200,)],
    "inverse_gaussian": [(2, 5), (1, 1e-12), (3, 1e20), (1e200, 1e-150)],
    "von_mises": [(0, 0), (1, 1e-3), (3, 0.7), (-2, 4), (9, 500), (0, 1e300)],
    "gumbel": [(0, 1), (1e9, 1e3)],
    "logistic": [(0, 1), (-3e200, 1e199)],
    "weibull": [(0.03, 1), (1.7, 3), (200, 1e9)],
    "log_logistic": [(0.05, 1), (4, 1e-9)],
    "gev": [(-1.5, 0, 1), (0, 3, 2), (1e-14, 0, 1), (0.2, 1e4, 3e3), (4, 0, 1)],
    "generalized_pareto": [(-1, 1), (0, 2), (-1e-14, 1), (0.3, 1e-9), (5, 1)],
}  # fmt: skip


def assert_drawn_from(x, distribution, edges=EDGES):
    """A chi-squared test on bins between quantiles, and an exact test of each outermost bin."""
    cuts = np.unique(distribution.ppf(edges))
    below = distribution.cdf(cuts)
    cuts, below = cuts[below < 1], below[below < 1]
    expected = np.diff([0, *below, 1])
    observed = np.bincount(np.searchsorted(cuts, x), minlength=len(expected))
    for end in (0, -1):
        assert stats.binomtest(observed[end], x.size, expected[end]).pvalue > LEVEL
    assert stats.chisquare(observed, x.size * expected).pvalue > LEVEL


def named(name, values):
    return dict(zip(fm.families[name].parameters, values, strict=True))


def split_mix(start, index):
    z = (start + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


@pytest.mark.parametrize("block", [0, 1, 2**40])
def test_each_stream_is_numpys_sfc64(block):
    key = [3, 2**64 - 1, 0x123456789ABCDEF]
    words = np.frombuffer(kernels.load("sampling").raw_words(key, block), np.uint64).reshape(-1, 16)
    for stream in range(16):
        state = [*(split_mix(word, 16 * block + stream) for word in key), 1]
        theirs = np.random.SFC64()
        theirs.state = theirs.state | {"state": {"state": np.array(state, np.uint64)}}
        np.testing.assert_array_equal(words[:, stream], theirs.random_raw(12 + len(words))[12:])


@pytest.mark.parametrize(("name", "values"), [(k, v) for k in CASES for v in CASES[k]], ids=str)
def test_constant_parameters(name, values):
    params = named(name, values)
    x = fm.families[name].sample(SIZE, rng=1, **params)
    assert_drawn_from(x, DISTRIBUTIONS[name](**params))


@pytest.mark.parametrize("name", CASES)
def test_neighbours_with_other_parameters_and_branches(name):
    columns = named(name, np.transpose(CASES[name]))
    x = fm.families[name].sample((SIZE, len(CASES[name])), rng=2, **columns)
    for column, values in zip(x.T, CASES[name], strict=True):
        assert_drawn_from(column, DISTRIBUTIONS[name](**named(name, values)))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("normal", (0, 1)),
        ("exponential", (1,)),
        ("gamma", (1, 1)),
        # Arrays take the rejection method. Its bounds on the mass settle few or most of these.
        ("poisson", ([16.0],)),
        ("poisson", ([900.0],)),
        ("binomial", ([4000], 0.2)),
    ],
)
def test_far_tails(name, values):
    x = fm.families[name].sample(10_000_000, rng=3, **named(name, values))
    distribution = DISTRIBUTIONS[name](**named(name, np.hstack(values)))
    assert_drawn_from(x, distribution, [2e-6, 2e-5, 0.5, 1 - 2e-5, 1 - 2e-6])


@pytest.mark.parametrize("rate", [1e-6, [1e-6]])
def test_rare_counts(rate):
    x = fm.poisson.sample(20_000_000, rate=rate, rng=4)
    assert stats.binomtest(x.sum(), x.size, 1e-6).pvalue > 1e-4


@pytest.mark.parametrize(
    ("name", "values", "mean", "variance"),
    [
        ("gamma", (1e20, 1), 1e20, 1e20),
        ("poisson", (1e17,), 1e17, 1e17),
        ("binomial", (2**53, 0.5), 2**52, 2**51),
    ],
)
def test_huge_parameters_give_the_normal_limit(name, values, mean, variance):
    x = fm.families[name].sample(SIZE, rng=5, **named(name, values))
    assert_drawn_from((x - mean) / np.sqrt(float(variance)), stats.norm())


@pytest.mark.parametrize("shape", [(), (1,)])
@pytest.mark.parametrize(
    ("name", "values", "only"),
    [
        ("bernoulli", (0,), 0),
        ("bernoulli", (1,), 1),
        ("binomial", (7, 0), 0),
        ("binomial", (700, 1), 700),
        ("geometric", (1,), 1),
        ("poisson", (0,), 0),
        ("hypergeometric", (3000, 0), 0),
        ("hypergeometric", (3000, 3000), 1),
    ],
)
def test_degenerate_distributions(name, values, only, shape):
    params = named(name, [np.full(shape, value) for value in values])
    assert set(fm.families[name].sample(3000, rng=1, **params)) == {only}


def test_tiny_shapes_stay_inside_the_support():
    assert fm.gamma.sample(SIZE, shape=1e-3, scale=1, rng=1).min() > 0
    x = fm.beta.sample(SIZE, a=1e-5, b=3e-5, rng=1)
    assert 0 < x.min() < x.max() < 1
    assert stats.binomtest(np.sum(x > 0.5), SIZE, 0.25).pvalue > LEVEL


def test_a_large_scale_brings_back_gamma_draws_that_would_underflow():
    x = fm.gamma.sample(SIZE, shape=1e-3, scale=1e300, rng=1)
    # P(X < x) is (x / scale)^shape / shape! to many digits.
    expected = 10 ** (-500 * 1e-3) / 0.9994237724845955
    assert stats.binomtest(np.sum(x < 1e-200), SIZE, expected).pvalue > LEVEL


@pytest.mark.parametrize(
    ("population", "marked", "n"), [(10, 4, 3), (50, 20, 37), (9000, 50, 1500)]
)
def test_hypergeometric_rows_are_drawn_without_replacement(population, marked, n):
    x = fm.hypergeometric.sample((3_000_000 // n, n), population=population, marked=marked, rng=1)
    edges = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]
    assert_drawn_from(x.sum(axis=1), stats.hypergeom(population, marked, n), edges)
    assert stats.binomtest(x[:, -1].sum(), len(x), marked / population).pvalue > LEVEL


@pytest.mark.parametrize("rows", [1, 2, 9, 19])
@pytest.mark.parametrize("n", [1, 3, 8, 13, 131, 700])
def test_each_row_is_dealt_from_its_own_urn(rows, n):
    population = n + 3.0 * np.arange(rows)
    marked = np.ceil(population / 3)
    x = fm.hypergeometric.sample(
        (rows, n), population=population[:, None], marked=marked[:, None], rng=1
    )
    tickets = fm.uniform.sample((rows, n), loc=0, scale=1, rng=1)
    for drawn in range(n):
        hits = tickets[:, drawn] * (population - drawn) < marked
        np.testing.assert_array_equal(x[:, drawn], hits)
        marked -= hits


def test_emptying_the_urn_finds_every_marked_object():
    marked = np.array([[0], [17], [299_999], [150_000]])
    x = fm.hypergeometric.sample((4, 300_000), population=300_000, marked=marked, rng=1)
    np.testing.assert_array_equal(x.sum(axis=1, keepdims=True), marked)


@pytest.mark.parametrize(
    ("name", "values"),
    [("uniform", (0, 1)), ("normal", (0, 1)), ("gamma", (1, 1)), ("bernoulli", (0.3,))],
)
def test_lanes_blocks_and_seeds_are_uncorrelated(name, values):
    size = 2**19
    x, y = (fm.families[name].sample(size, rng=seed, **named(name, values)) for seed in (1, 2))
    # Squares would show a radius that two normals share. Every lag is checked at once.
    for power in (1, 2):
        a, b = (np.fft.rfft(stats.zscore(z**power)) for z in (x, y))
        assert np.abs(np.fft.irfft(a * a.conj())[1 : size // 2]).max() < 6.5 * np.sqrt(size)
        assert np.abs(np.fft.irfft(a * b.conj())).max() < 6.5 * np.sqrt(size)


@pytest.mark.parametrize("name", [*CASES, "hypergeometric"])
def test_workers_do_not_change_the_draws(name):
    params = named(name, CASES.get(name, [(900, 40)])[-1])
    one, many = (fm.families[name].sample((999, 701), rng=7, workers=k, **params) for k in (1, 3))
    np.testing.assert_array_equal(one, many)


@pytest.mark.once
@pytest.mark.parametrize("name", [*CASES, "hypergeometric"])
def test_instruction_sets_agree_to_rounding(name):
    def draw(instruction_set, parameters):
        kernel = pytest.importorskip(f"fastmle.kernels.{instruction_set}.sampling")
        out = np.empty((50, 101))
        kernel.Sampler(name, parameters, [1, 2, 3]).fill(out, out.size, 0, 1)
        return out

    for values, shape in product(CASES.get(name, [(900, 40)]), [(), (50, 101)]):
        parameters = [np.full(shape, float(value)) for value in values]
        first, *others = (draw(each, parameters) for each in kernels.available())
        for other in others:
            np.testing.assert_allclose(other, first, rtol=1e-11, atol=1e-14 * np.median(abs(first)))


@pytest.mark.parametrize("name", ["normal", "lognormal", "pareto", "laplace", "student_t"])
def test_every_position_is_drawn_at_any_size(name):
    """The stages of a sampler trail each other, and the normal's halves can split a step."""
    params = named(name, CASES[name][0])
    full = {key: np.full(1, value) for key, value in params.items()}
    drawn = []
    for size in range(1, 300, 7):
        drawn.append(fm.families[name].sample(size, rng=size, **params))
        np.testing.assert_array_equal(drawn[-1], fm.families[name].sample(size, rng=size, **full))
    assert stats.kstest(np.hstack(drawn), DISTRIBUTIONS[name](**params).cdf).pvalue > 1e-4


def test_parameters_of_any_layout_broadcast():
    loc = np.arange(5 * 7, dtype=">i2").reshape(7, 1, 5).T[::-1] * 10
    scale = np.full((3001, 1), 0.5, np.float32)
    x = fm.uniform.sample((2, 5, 3001, 7), loc=loc, scale=scale, rng=1)
    np.testing.assert_array_equal(np.floor(x), np.broadcast_to(loc, x.shape))


def test_shapes_and_types():
    assert fm.normal.sample((3, 0), loc=0, scale=1).shape == (3, 0)
    assert fm.hypergeometric.sample((3, 0), population=5, marked=1).shape == (3, 0)
    assert isinstance(fm.normal.sample((), loc=0, scale=1), np.float64)
    assert fm.normal.sample(None, loc=[0, 1], scale=1).shape == (2,)
    assert fm.poisson.sample(np.int32(5), rate=2).dtype == np.int64


def test_rng_is_what_numpy_takes():
    def draw(rng):
        return fm.normal.sample(4, loc=0, scale=1, rng=rng).tolist()

    generator = np.random.default_rng(5)
    assert draw(5) == draw(np.random.SeedSequence(5)) == draw(generator) != draw(generator)
    assert draw(None) != draw(None)


@pytest.mark.parametrize(
    ("name", "size", "params", "error", "message"),
    [
        ("normal", 3, {"loc": 0}, TypeError, "scale"),
        ("normal", 3, {"loc": 0, "scale": 1, "mu": 1}, TypeError, "mu"),
        ("normal", 3, {"loc": 0, "scale": [1, -1, 1]}, ValueError, "scale"),
        ("normal", 3, {"loc": np.nan, "scale": 1}, ValueError, "loc"),
        ("normal", 3, {"loc": 1j, "scale": 1}, TypeError, "loc"),
        ("normal", 3, {"loc": np.zeros((2, 3)), "scale": 1}, ValueError, "broadcast"),
        ("normal", -1, {"loc": 0, "scale": 1}, ValueError, "negative"),
        ("binomial", 3, {"trials": 2.5, "p": 0.5}, ValueError, "trials"),
        ("geometric", 3, {"p": 1e-30}, OverflowError, "int64"),
        ("negative_binomial", 3, {"shape": 1e300, "p": 1e-300}, OverflowError, "int64"),
        ("hypergeometric", 3, {"population": 5, "marked": 6}, ValueError, "marked"),
        ("hypergeometric", 6, {"population": 5, "marked": 2}, ValueError, "population"),
        ("hypergeometric", 2, {"population": [5, 6], "marked": 2}, ValueError, "last axis"),
    ],
)
def test_bad_input(name, size, params, error, message):
    with pytest.raises(error, match=message):
        fm.families[name].sample(size, rng=1, **params)
