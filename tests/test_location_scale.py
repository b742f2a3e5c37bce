"""The Gumbel, Weibull, logistic and log-logistic, where their solvers are strained."""

import numpy as np
import pytest
from support.cases import PLAIN, Case, seeded
from support.checks import Exact, assert_close, bits

import fastmle as fm


@pytest.mark.parametrize("scale", [1e-2, 1e-5, 1e-12, 1e-200])
@pytest.mark.parametrize("weight", [None, 0.1])
def test_a_logistic_scale_far_below_the_gaps(scale, weight):
    """The score balances the tails of the two middle values, three ties against one."""
    x = np.array([-7, -3, -1, 1, 1, 1])
    for copies in (1, 100):
        fit = fm.logistic.fit(np.tile(x, copies), scale=scale, weights=weight)
        assert fit.status == fm.Status.OK
        assert_close(fit.params.loc, -scale * np.log(3) / 2, 1e-10, max(scale, 1e-5))
    assert_close(fm.logistic.estimate(x[:4], scale=scale, weights=weight).loc, -2.0, 1e-14)
    assert_close(fm.logistic.estimate(x[:5] * 9, scale=scale, weights=weight).loc, -9.0, 1e-14)


def test_a_huge_log_logistic_shape():
    fit = fm.log_logistic.fit([0.01, 0.1, 1, 4, 4, 4], shape=1e4)
    assert_close(fit.params.scale, 2 * 3 ** (-0.5 / 1e4), 1e-13)


def test_a_narrow_logistic_leaves_its_neighbours_alone():
    x = seeded().logistic(size=(16, 20))
    scales = np.where(np.arange(16) == 3, 1e-9, 1.0)
    assert bits(fm.logistic.fit(x, scale=scales), scales == 1) == bits(
        fm.logistic.fit(x, scale=1), scales == 1
    )


@pytest.mark.parametrize("given", [(), ("loc",), ("scale",)])
@pytest.mark.parametrize("weight", [1e-30, 1e-300, 1e-320])
@pytest.mark.parametrize("least", [-50, -5000, -1e9])
def test_a_gumbel_minimum_of_the_tiniest_weight(least, weight, given):
    """However light, a value far in the thin tail decides the fit."""
    case = Case("gumbel", "mle", given)
    x, weights = np.r_[least, case.draw(6)], np.r_[weight, np.ones(6)]
    Exact(case, x, case.known(), weights).check_params(case.estimate(x, weights=weights))


@pytest.mark.parametrize("name", ["gumbel", "weibull", "logistic", "log_logistic"])
def test_one_value_against_a_million_ties(name):
    for counts in ([1, 10**6], [10**6, 1]):
        fit = fm.families[name].fit(np.repeat([2.0, 3.0], counts))
        Exact(PLAIN[name], [2.0, 3.0], {}, counts).check_fit(fit)


@pytest.mark.parametrize("shape", [0.3, 1.2, 5, 50])
def test_weibull_moments_find_the_shape_on_either_side(shape):
    x = fm.weibull.ppf((np.arange(100_000) + 0.5) / 100_000, shape=shape, scale=3)
    assert_close(fm.weibull.estimate(x, method="moments", scale=3).shape, shape, 0.01)


@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("gumbel", (3, 2)),
        ("logistic", (3, 2)),
        ("weibull", (0.4, 2)),
        ("weibull", (9, 2)),
        ("log_logistic", (2.5, 3)),
        ("gev", (0, 1, 2)),
        ("gev", (0.4, 1, 2)),
        ("gev", (-1.5, 1, 2)),
        ("generalized_pareto", (0.3, 2)),
    ],
)
def test_mean_and_variance(name, truth):
    family = fm.families[name]
    params = dict(zip(family.parameters, truth, strict=True))
    frozen = family.fit([1.0], **params).to_scipy()
    study = fm.simulate(
        family,
        params,
        n=50,
        reps=2,
        rng=1,
        targets=["mean", "variance"],
        estimators={"zero": lambda x: dict.fromkeys(["mean", "variance"], x[:, 0])},
    )
    assert_close([row.true_value for row in study.rows], frozen.stats("mv"), 1e-12)
