"""The mathematics itself, which holds even if the library and its reference share a mistake."""

import mpmath as mp
import numpy as np
import pytest
from scipy import optimize
from support import exact
from support.cases import CASES, MLES, each, seeded
from support.checks import allow_fit_warnings, assert_close, assert_same_fit, assert_same_params


def regular(case):
    return [name for name in case.free if name not in case.model.irregular]


@each(MLES, regular)
def test_the_score_is_zero(case):
    x = case.draw(30)
    params, sample = case.estimate(x), exact.Sample(x)
    for name in regular(case):
        with mp.workdps(40):
            value = mp.mpf(getattr(params, name))
            below, at, above = (
                case.model.loglik(sample, *params._replace(**{name: value * (1 + step)}))
                for step in (mp.mpf(-1e-12), 0, mp.mpf(1e-12))
            )
            slope, curvature = (above - below) / 2e-12, (above - 2 * at + below) / 1e-24
        assert curvature < 0
        assert abs(slope / curvature) < 1e-10, name


@allow_fit_warnings
@pytest.mark.once
@each(MLES, lambda case: not case.model.joint)
def test_no_optimizer_finds_a_higher_likelihood(case):
    x = case.draw(20 if case.model.local else 8)
    fit, sample = case.fit(x), exact.Sample(x)

    def cost(values):
        params = fit.params._replace(**dict(zip(case.free, values, strict=True)))
        try:
            case.fit(x, **params._asdict())
        except ValueError:  # outside the parameter set, or excluding the data
            return 1e300
        return min(1e300, -float(case.model.loglik(sample, *params)))

    truth = dict(zip(case.family.parameters, case.model.typical, strict=True))
    start = [truth[name] for name in case.free]
    found = optimize.minimize(cost, start, method="Nelder-Mead", options={"maxfev": 80})
    assert -found.fun <= fit.loglik + 1e-11
    assert -found.fun > fit.loglik - 0.5, "the search must come close for this to mean anything"


@pytest.mark.parametrize("c", [1e-9, 1 / 3, 2.0**400])
@each(CASES, lambda case: case.model.rescale)
def test_a_change_of_units(case, c):
    x = case.draw((5, 300))
    known = case.known(case.model.rescale(c, *case.model.typical))
    before, after = case.fit(x), case.fit(c * x, **known)
    assert_same_params(case, after.params, case.model.rescale(c, *before.params), 1e-10)
    assert_close(after.loglik, before.loglik - 300 * np.log(c), 1e-10, 300)


@each(CASES)
def test_order_does_not_matter(case):
    x = case.draw((5, 300))
    assert_same_fit(case, case.fit(np.sort(x)), case.fit(x))


@allow_fit_warnings
@each(CASES)
def test_whole_weights_are_repeats(case):
    for n in (30, 2500):
        x, repeats = case.draw((5, n)), seeded().integers(0, 4, n)
        assert_same_fit(case, case.fit(x, weights=repeats), case.fit(x.repeat(repeats, axis=1)))


@each(MLES, lambda case: not case.given)
def test_knowing_part_of_the_estimate_changes_nothing(case):
    x = case.draw((5, 60))
    fit = case.fit(x)
    for name, value in fit.params._asdict().items():
        if name in case.model.irregular and len(case.model.irregular) > 1:
            continue  # the rest is then not unique
        again = case.fit(x, **{name: value})
        assert_same_params(case, again.params, fit.params, 1e-10, name)
        assert_close(again.loglik, fit.loglik, 1e-11, 60, name)
