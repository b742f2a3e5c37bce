"""Estimates and log-likelihoods against mpmath, where float64 arithmetic is strained."""

import numpy as np
import pytest
from support.arrays import BLOCK
from support.cases import CASES, MLES, Case, each, each_family, seeded
from support.checks import Exact, allow_fit_warnings

import fastmle as fm

pytestmark = allow_fit_warnings

N = 9


def truths(model):
    units = (1e-300, 1e-160, 1e160, 1e300) if model.rescale else ()
    return [model.typical, *model.extreme, *(model.rescale(c, *model.typical) for c in units)]


@each(CASES)
def test_extreme_parameters(case):
    """Alone, repeated to a long sample, and in a batch where each row has other parameters."""
    rows = [case.draw(N, truth) for truth in truths(case.model)]
    knowns = [case.known(truth) for truth in truths(case.model)]
    columns = {name: np.array([known[name] for known in knowns]) for name in case.given}
    batch = np.array(case.estimate(np.array(rows), **columns))
    repeatable = case.method in ("mle", "moments") and not case.model.joint
    for truth, x, known, params in zip(truths(case.model), rows, knowns, batch.T, strict=True):
        exact = Exact(case, x, known)
        exact.check_fit(case.fit(x, **known), what=f"{truth}")
        exact.check_params(case.estimate(x, **known), what=f"{truth} estimate")
        exact.check_params(params, what=f"{truth} in a batch")
        if repeatable:
            exact.check_fit(case.fit(np.tile(x, 300), **known), 300, f"{truth} long")
        if repeatable and not case.given:
            copies = BLOCK // N + 1000
            exact.check_fit(case.fit(np.sort(x).repeat(copies)), copies, f"{truth} blocks")


@each(CASES)
def test_tiny_samples(case):
    for n in (1, 2, 3):
        x = case.draw(n)
        Exact(case, x, case.known()).check_fit(case.fit(x), what=f"{x}")


@each(MLES)
def test_extreme_parameters_with_weights(case):
    weights = case.weights(N)
    for truth in truths(case.model):
        x, known = case.draw(N, truth, seed=1), case.known(truth)
        fit = case.fit(x, weights=weights, **known)
        Exact(case, x, known, weights).check_fit(fit, what=f"{truth}")


WEIGHTS = {
    "tiny": lambda w: w * 1e-300,
    "huge": lambda w: w * 1e300,
    "whole-and-large": lambda w: np.round(w * 1e12),
    "spread": lambda w: w * np.logspace(-30, 30, N),
    "first-negligible": lambda w: w * np.r_[1e-200, np.ones(N - 1)],
    "one-dominates": lambda w: w * np.r_[np.ones(N - 1), 1e14],
}


def can_be_strained(case):
    """The oracle of a local maximum starts from float64; see test_extremes for those cases.

    A ratio of L-moments is accurate in absolute terms, which says little of a shape near its limit.
    """
    return not (case.model.local and case.method != "moments" and case.free)


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        (case, kind)
        for case in CASES
        for kind in (WEIGHTS if can_be_strained(case) else list(WEIGHTS)[:3])
        if not case.model.joint
    ],
    ids=str,
)
def test_extreme_weights(case, kind):
    x, weights = case.draw(N), WEIGHTS[kind](case.weights(N))
    Exact(case, x, case.known(), weights).check_fit(case.fit(x, weights=weights))


@each(CASES, lambda case: case.model.rescale and not case.given and can_be_strained(case))
def test_awkward_spreads(case):
    ordinary = abs(case.draw(N))
    for name, x in {
        "one ulp apart": 1.7 + np.array([0, 1, 0, 0, 1]) * 2.0**-52,
        "all magnitudes": np.logspace(-300, 300, N),
        "outlier first": np.r_[1e12, ordinary],
        "outlier last": np.r_[ordinary, 1e200],
        "one subnormal": np.r_[ordinary, 5e-324],
        "all subnormal": ordinary * 1e-310,
    }.items():
        Exact(case, x, {}).check_fit(case.fit(x), what=name)


@pytest.mark.parametrize(
    ("name", "x"),
    [
        ("negative_binomial", [1e56, 5e141, 9e246]),
        ("negative_binomial", [0, 5, 2.5e287]),
        ("beta", [3.0632458278733175e-57, 3.071323707646566e-57]),
        ("beta", [0.9999999876574961, 0.9999999876560466]),
        ("beta", [0.2995, 0.3, 0.3007]),
        ("pareto", [0.35724975494093825, 0.3572497549409382]),
    ],
    ids=str,
)
def test_samples_that_need_care(name, x):
    for case in (case for case in CASES if case.name == name and not case.given):
        Exact(case, x, {}).check_fit(case.fit(x), what=case.method)


@pytest.mark.parametrize(
    ("name", "x", "known"),
    [
        ("negative_binomial", [1, 5], {"p": 1e-300}),
        ("negative_binomial", [0, 4], {"shape": 1e-233, "p": 1e-292}),
        ("beta", [0.2, 0.3], {"a": 1e-220}),
        ("gamma", [1e-300, 2e-300], {"scale": 1e300}),
    ],
    ids=str,
)
def test_known_values_far_from_the_data(name, x, known):
    case = Case(name, "mle", tuple(known))
    Exact(case, x, known).check_fit(case.fit(x, **known))


@pytest.mark.parametrize("weight", [1e12, 1e20])
@pytest.mark.parametrize(("name", "x"), [("bernoulli", [1, 0]), ("geometric", [1, 2])])
def test_a_rare_failure_counts_in_the_likelihood(name, x, weight):
    fit = fm.families[name].fit(x, weights=[weight, 1])
    assert fit.loglik == pytest.approx(-1 - np.log(weight), rel=1e-12)


@each_family()
def test_long_float32(case):
    """Sums in float32, or in one running float64, would drift."""
    values = case.draw(16).astype(np.float32)
    counts = seeded().integers(50_000, 100_000, 16)
    fit = case.fit(values.repeat(counts))
    Exact(case, values, case.known(), counts).check_fit(fit)


def test_a_long_sample_that_starts_with_an_outlier():
    values, counts = np.array([0, 1e9 + 0.1, 1e9 + 0.7]), [1, 400_000, 300_000]
    case = next(case for case in MLES if case.family is fm.normal)
    Exact(case, values, {}, counts).check_fit(case.fit(values.repeat(counts)))


def test_the_fitted_uniform_covers_its_data():
    rng = seeded()
    x = rng.normal(size=(2000, 4)) * 10.0 ** rng.integers(-20, 3, (2000, 4))
    for known in ({}, {"loc": x.min(1) - rng.random(2000)}):
        loc, scale = fm.uniform.estimate(x, **known)
        assert (loc <= x.min(1)).all()
        assert (loc + scale >= x.max(1)).all()
