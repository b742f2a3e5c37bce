"""The batched log-likelihood and its derivatives."""

import numpy as np
import pytest
from support import designs
from support.designs import KINDS, ORDERED, Data, typical
from support.models import MODELS

import fastmle as fm
from fastmle.core.constraints import attach_trials
from fastmle.core.general.objective import Objective
from fastmle.core.layout import Samples
from fastmle.core.options import Options


def objective(name, x, trials=None, **options):
    samples = Samples(x, Options(**options))
    if name == "binomial":
        trials = typical(name)["trials"] if trials is None else trials
        attach_trials(samples, "trials", trials, fm.binomial.domains["trials"])
    return Objective(fm.families[name], samples)


def at(name, count):
    return np.repeat(np.array(MODELS[name].typical, float)[:, None], count, axis=1)


def check_derivatives(target, point, step=1e-6):
    surface = target.evaluate(point)
    for i, domain in enumerate(target.family.domains.values()):
        if domain.whole:
            continue
        move = np.zeros_like(point)
        move[i] = step * surface.units[i]
        up, down = target.evaluate(point + move), target.evaluate(point - move)
        slope = (up.value - down.value) / (2 * step)
        np.testing.assert_allclose(surface.gradient[i], slope, rtol=1e-6, atol=1e-6)
        bend = (up.score - down.score) * surface.units / (2 * step)
        np.testing.assert_allclose(surface.bend[i], bend, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ORDERED)
def test_value_and_derivatives(name, kind):
    data = designs.draw(name, kind, (3, 40))
    target = objective(name, data.x, **data.options)
    expected = designs.loglik(name, data, typical(name))
    np.testing.assert_allclose(target.evaluate(at(name, 3)).value, expected, rtol=1e-11)
    check_derivatives(target, at(name, 3))


@pytest.mark.parametrize("name", MODELS)
def test_complete_data_has_the_loglik_of_fit(name):
    x = fm.families[name].sample((4, 9), rng=1, **typical(name))
    expected = fm.families[name].fit(x, **typical(name)).loglik
    np.testing.assert_allclose(objective(name, x).evaluate(at(name, 4)).value, expected, rtol=1e-12)
    check_derivatives(objective(name, x), at(name, 4))


@pytest.mark.parametrize("name", ["normal", "gamma", "exponential", "rayleigh", "poisson"])
def test_far_tails_stay_in_logs(name):
    family, params = fm.families[name], typical(name)
    far = np.ceil(family.ppf(0.999, **params) * 300)
    target = objective(name, fm.Censored([[far], [far]], [[np.inf], [2 * far]]), axis=-1)
    expected = family.logsf(far - MODELS[name].discrete, **params)
    assert expected < -750
    np.testing.assert_allclose(target.evaluate(at(name, 2)).value, expected, rtol=1e-12)
    check_derivatives(target, at(name, 2), step=1e-5)


def test_a_narrow_interval_is_its_width_times_the_density():
    x = np.array([0.5, 2.0, 7.0])
    upper = x * (1 + 1e-13)
    narrow = objective("gamma", fm.Censored(x, upper)).evaluate(at("gamma", 1))
    exact = objective("gamma", x).evaluate(at("gamma", 1))
    np.testing.assert_allclose(narrow.value, exact.value + np.log(upper - x).sum(), rtol=1e-12)
    np.testing.assert_allclose(narrow.bend, exact.bend, rtol=1e-10)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_derivatives_are_free_of_units(unit):
    data = designs.draw("gamma", "both", 30)
    moved = Data(*[bound * unit for bound in data[:4]], data.weights)
    plain = objective("gamma", data.x, **data.options).evaluate(at("gamma", 1))
    other = objective("gamma", moved.x, **moved.options).evaluate(at("gamma", 1) * [[1], [unit]])
    np.testing.assert_allclose(other.bend, plain.bend, rtol=1e-7)


def test_rows_threads_and_neighbours_change_no_bit():
    data = designs.draw("lognormal", "mixed", (2, 70_001))
    target = objective("lognormal", data.x, **data.options)
    several = target.evaluate(at("lognormal", 3), np.array([1, 0, 1]), workers=2)
    last = data.row(1)
    alone = objective("lognormal", last.x, **last.options).evaluate(at("lognormal", 1))
    np.testing.assert_array_equal(several.bend[..., 2], alone.bend[..., 0])
    expected = designs.loglik("lognormal", data, typical("lognormal"))
    np.testing.assert_allclose(several.value, expected[[1, 0, 1]], rtol=1e-12)


def test_omitted_invalid_empty_and_impossible_samples():
    x = np.array([[2, 3, np.nan], [2, -1, 3], [np.nan] * 3, [0.5, 2, 3]]).T
    target = objective("pareto", x, axis=0, nan_policy="omit")
    value = target.evaluate(np.ones((2, 4))).value
    np.testing.assert_allclose(value, [-2 * np.log(6), np.nan, 0, -np.inf])
    np.testing.assert_array_equal(target.n, [2, np.nan, 0, 3])


def test_trials_for_each_value_and_a_parameter_at_its_limit():
    x, trials = np.array([[0, 0, 0], [1, 1, 5]]), np.array([[2, 3, 4], [1, 9, 5]])
    value = objective("binomial", x, trials).evaluate([[0, 0], [0.0, 0.4]]).value
    np.testing.assert_allclose(value, [0, fm.binomial.logpdf(x[1], trials=trials[1], p=0.4).sum()])
