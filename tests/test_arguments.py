"""Families, methods, options and known parameters: what is accepted and what is refused."""

import numpy as np
import pytest
from scipy import stats
from support.cases import CASES, PLAIN, REFUSED, each, each_family
from support.checks import (
    allow_fit_warnings,
    assert_close,
    assert_matches_reference,
)
from support.models import MODELS

import fastmle as fm
from fastmle import reference

X = [1.0, 2.0, 4.0]


@pytest.mark.once
def test_every_family_is_exported_and_tested():
    assert set(fm.families) == set(MODELS)
    for name, family in fm.families.items():
        assert getattr(fm, name) is family
        assert family.name == name
        assert family.Params._fields == family.parameters
        assert family.methods[0] == "mle"
        assert name in repr(family)


@pytest.mark.parametrize(
    ("name", "parameters", "further_methods"),
    [
        ("bernoulli", "p", ""),
        ("binomial", "trials p", ""),
        ("geometric", "p", ""),
        ("negative_binomial", "shape p", ""),
        ("poisson", "rate", "variance"),
        ("normal", "loc scale", "bessel"),
        ("lognormal", "mu sigma", ""),
        ("exponential", "scale", ""),
        ("gamma", "shape scale", ""),
        ("beta", "a b", ""),
        ("pareto", "shape scale", "unbiased"),
        ("uniform", "loc scale", "unbiased minimum"),
        ("hypergeometric", "population marked", "chapman"),
    ],
)
def test_public_names(name, parameters, further_methods):
    assert fm.families[name].parameters == tuple(parameters.split())
    assert set(fm.families[name].methods) == {"mle", "moments", *further_methods.split()}


def test_an_unknown_family_gets_the_closest_match():
    with pytest.raises(ValueError, match="poisson"):
        reference.estimate("poison", X)


@each_family()
def test_unknown_method_and_parameter(case):
    with pytest.raises(ValueError, match="mle"):
        case.estimate(case.draw(9), method="best")
    with pytest.raises(TypeError, match="floc"):
        case.fit(case.draw(9), floc=0)


@each(REFUSED)
def test_a_method_without_the_known_parameter_it_needs(case):
    with pytest.raises(ValueError, match="|".join(case.free)):
        case.estimate(case.draw(9), errors="mark")


@pytest.mark.parametrize(
    "option", [{"nan_policy": "propagate"}, {"errors": "ignore"}, {"workers": 0}, {"workers": 1.5}]
)
def test_bad_options(option):
    with pytest.raises((ValueError, TypeError), match=next(iter(option))):
        fm.normal.estimate(X, **option)


@pytest.mark.parametrize("axis", [2, -3, (0, 0), (0, -2), (0, 5)])
def test_bad_axes(axis):
    with pytest.raises(ValueError, match="axis"):
        fm.normal.estimate([X, X], axis=axis)


def test_a_column_needs_an_axis():
    column = np.array(X)[:, None]
    with pytest.raises(ValueError, match="axis"):
        fm.exponential.estimate(column)
    assert_close(fm.exponential.estimate(column, axis=0).scale, [7 / 3], 1e-15)
    assert fm.exponential.estimate(column, axis=-1).scale.tolist() == X


@each(CASES, lambda case: case.given)
def test_impossible_known_values(case):
    x = case.draw((2, 9))
    impossible = dict(zip(case.family.parameters, case.model.impossible, strict=True))
    for name, good in case.known().items():
        infinite = () if case.family.domains[name].extended else (np.inf,)
        for bad in (np.nan, *infinite, -np.inf, *impossible[name]):
            for value in (bad, [good, bad]):
                with pytest.raises(ValueError, match=name):
                    case.estimate(x, errors="mark", **{name: value})


@pytest.mark.parametrize("value", ["2", 2 + 1j])
def test_a_known_value_must_be_a_real_number(value):
    with pytest.raises(TypeError):
        fm.gamma.estimate(X, shape=value)


@allow_fit_warnings
@each(CASES, lambda case: case.given)
def test_each_sample_may_have_its_own_known_values(case):
    truths = [case.model.typical, _nearby(case)]
    for n in (13, 2500):
        x = np.stack([case.draw((11, n), truth) for truth in truths])
        columns = {
            name: np.array([[case.known(truth)[name]] for truth in truths]) for name in case.given
        }
        assert_matches_reference(case, x, **columns)
        transposed = {name: column.T for name, column in columns.items()}
        assert_matches_reference(case, x.T, axis=0, **transposed)


def _nearby(case):
    return tuple(2 * value if type(value) is int else 1.25 * value for value in case.model.typical)


@pytest.mark.parametrize("shape", [(2,), (2, 1), (4, 3), (3, 5)])
def test_known_values_never_multiply_the_fits(shape):
    with pytest.raises(ValueError, match="scale"):
        fm.gamma.estimate(np.ones((3, 5)), scale=np.ones(shape))


@pytest.mark.parametrize("shape", [(13,), (19, 13), (13, 13), (3, 2500)])
def test_binomial_trials_for_each_value(shape):
    rng = np.random.default_rng(0)
    trials = rng.integers(1, 40, shape)
    x, weights = rng.binomial(trials, 0.3), rng.integers(0, 3, shape)
    fit = fm.binomial.fit(x, trials=trials, weights=weights)
    p = (weights * x).sum(-1) / (weights * trials).sum(-1)
    assert_close(fit.params.p, p, 1e-13)
    assert_close(fit.loglik, (weights * stats.binom.logpmf(x, trials, p[..., None])).sum(-1), 1e-12)
    assert_close(fm.binomial.estimate(x.T, trials=trials.T, weights=weights.T, axis=0).p, p, 1e-13)
    assert_matches_reference(PLAIN["binomial"], x, trials=trials, weights=weights)
    assert_close(fm.binomial.estimate(x, trials=trials, axis=None).p, x.sum() / trials.sum(), 1e-13)


def test_the_table_of_families_suggests_a_name():
    with pytest.raises(KeyError, match="did you mean 'gamma'"):
        fm.families["gama"]
    assert fm.families.get("gama") is None


@pytest.mark.parametrize("call", [fm.gamma.fit, fm.stats.mean, fm.stats.median])
def test_a_misspelt_option_gets_its_name(call):
    with pytest.raises(TypeError, match="option 'weight'; did you mean 'weights'"):
        call([1, 2], weight=[1, 1])


def test_a_statistic_of_an_array_takes_no_dim():
    with pytest.raises(TypeError, match="other data takes axis"):
        fm.stats.mean([1, 2], dim="time")
