"""Small censored and truncated samples, whose likelihoods have several peaks or sharp bends."""

import numpy as np
import pytest
from scipy import optimize
from support import designs
from support.designs import Data

import fastmle as fm
from fastmle import Between, Status

pytestmark = pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
INF = np.inf


def each_truncated(count, n, seed):
    """Cauchy values, each within a range of its own."""
    at, below, above = np.random.default_rng(seed).random((3, count, n))
    shares = at, at * below, at + (1 - at) * above
    x, low, high = fm.cauchy.ppf(np.array(shares), loc=0, scale=2)
    return Data(x, x, low, high)


def binned(name, shape, size, width):
    rng = np.random.default_rng(0)
    x = fm.families[name].ppf(rng.random(size), **{**designs.typical(name), "shape": shape})
    return Data(x - rng.uniform(0, width, size), x + rng.uniform(0, width, size))


def test_the_highest_peak_is_on_the_other_end_of_the_scales():
    x = [0.766, -2.4318, 3.7417, 1.4027]
    ends = [-1.7414, -50.48, -1.6478, 1.1086], [9.1996, 4.8675, 4.496, 7.422]
    fit = fm.cauchy.fit(x, truncated=ends, scale=Between(1.4, 2.4))
    assert fit.params == pytest.approx((-2.67416, 1.4), abs=1e-5)
    assert fit.loglik == pytest.approx(-7.77422, abs=1e-5)


@pytest.mark.parametrize(("name", "known"), [("cauchy", {}), ("student_t", {"df": 2})])
@pytest.mark.parametrize(("scale", "scales"), [(0.5, [0.5]), (Between(0.2, 5), [0.2, 1, 5])])
@pytest.mark.parametrize("n", [3, 24])
def test_truncation_hides_no_peak_outside_the_data(name, known, scale, scales, n):
    data = each_truncated(30, n, n)
    fit = fm.families[name].fit(data.x, **data.options, **known, scale=scale)
    locs = np.sinh(np.linspace(-9, 9, 150))[:, None, None, None]
    grid = {**known, "loc": locs, "scale": np.array(scales)[:, None, None]}
    assert np.all(fit.status < Status.NO_MLE)
    assert np.all(fit.loglik >= designs.loglik(name, data, grid).max(axis=(0, 1)) - 1e-7)


@pytest.mark.parametrize(("n", "row", "scale"), [(3, 150, Between(1.4, 2.4)), (8, 260, 0.5)])
def test_a_nearly_level_likelihood_has_its_peak(n, row, scale):
    data = each_truncated(300, n, n).row(row)
    fit = fm.cauchy.fit(data.x, **data.options, scale=scale)
    grid = {"loc": np.sinh(np.linspace(-12, 12, 4001))[:, None], "scale": fit.params.scale}
    assert fit.status < Status.NO_MLE
    assert fit.loglik == pytest.approx(designs.loglik("cauchy", data, grid).max(), abs=1e-3)


def test_a_peak_does_not_beat_certainty():
    data = each_truncated(300, 3, 3).row(24)
    fit = fm.cauchy.fit(fm.Censored.right(data.lower, True), truncated=(data.low, None), scale=0.5)
    assert fit.status == Status.NO_MLE


@pytest.mark.parametrize("shape", [-1.5, -3])
def test_a_cusp_hides_no_peak_beyond_it(shape):
    data = binned("gev", -0.9, (100, 10), 1.0)
    fit = fm.gev.fit(data.x, shape=shape)
    assert np.all(fit.status == Status.OK)
    ends = data.lower.max(axis=1, keepdims=True) + np.geomspace(0.01, 2, 25)[:, None, None, None]
    scales = fit.params.scale[:, None] * np.geomspace(0.8, 1.4, 9)[:, None, None]
    grid = {"shape": shape, "loc": ends + scales / shape, "scale": scales}
    assert np.all(fit.loglik >= designs.loglik("gev", data, grid).max(axis=(0, 1)) - 1e-9)


@pytest.mark.parametrize(
    ("name", "lower", "upper"),
    [
        ("gev", [-1.7513, 3.1725, 3.6992, 1.2434], [-1.2376, 3.6975, 4.8356, 1.9881]),
        ("generalized_pareto", [3.149, 1.194, 1.762, 0, 1.283], [3.936, 2.329, 2.451, 0.374, 1.91]),
    ],
)
def test_a_peak_with_the_end_of_the_support_on_the_edge_of_a_bin(name, lower, upper):
    data, family = Data(np.array(lower), np.array(upper)), fm.families[name]
    fit = family.fit(data.x)

    def loss(point):
        shape, end, *scale = point
        rest = (end + scale[0] / shape, *scale) if scale else (-shape * end,)
        return -designs.loglik(name, data, family.Params(shape, *rest)._asdict())

    start = [-0.8, max(upper), 2.5][: len(family.parameters)]
    best = optimize.minimize(loss, start, method="Nelder-Mead", tol=1e-7)
    assert fit.status == Status.OK
    assert fit.params.shape == pytest.approx(best.x[0], abs=1e-3)
    assert fit.loglik == pytest.approx(-best.fun, abs=1e-7)


@pytest.mark.parametrize("truncated", [None, (1, 12)])
def test_a_censored_gev_that_closes_in_on_its_least_exact_value_has_no_maximum(truncated):
    x = [[1.931, 1.251, 4.008], [5.403, 2.613, 2.688], [3.316, 2.604, 4.548]]
    fit = fm.gev.fit(fm.Censored.right(x, [False, True, False]), truncated=truncated)
    assert np.all(fit.status == Status.NO_MLE)


def test_a_truncated_pareto_tail_ends_at_the_power_law_that_beats_its_peak():
    data = designs.draw("generalized_pareto", "both", (100, 4))
    fit = fm.generalized_pareto.fit(data.x, **data.options, errors="mark")
    limit = designs.loglik("generalized_pareto", data, {"shape": 2.75, "scale": 1e-8})
    peaked = fit.status < Status.NO_MLE
    assert peaked.sum() > 20
    assert np.all(fit.loglik[peaked] >= limit[peaked] - 1e-6)
