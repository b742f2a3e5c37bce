"""The distribution functions against mpmath, from the centre to where probabilities underflow."""

import mpmath as mp
import numpy as np
import pytest
from support.laws import LAWS
from support.models import MODELS

import fastmle as fm

LEVELS = np.array([1e-250, 1e-30, 1e-5, 1e-3, 0.3, 0.9, 1 - 1e-5, 1 - 1e-15])
CASES = [
    pytest.param(fm.families[name], case, id=f"{name}{case}")
    for name, law in LAWS.items()
    for case in law.cases
]
EPSILON = np.finfo(float).eps


def test_every_family_has_an_exact_law():
    assert set(LAWS) == set(fm.families)


def assert_near(value, exact, error, label):
    if value != float(exact):  # which covers overflow and underflow
        assert abs(mp.mpf(float(value)) - exact) <= error + 1e-305, (label, value, float(exact))


@pytest.mark.parametrize(("family", "case"), CASES)
def test_density_and_tails(family, case):
    law, params = LAWS[family.name], dict(zip(family.parameters, case, strict=True))
    low, high = family.ppf([0, 1], **params)
    values = np.unique([*family.ppf(LEVELS, **params), *law.far])
    values = values[family.support.contains(values) & (values >= low) & (values <= high)]
    assert len(values)
    found = {
        name: getattr(family, name)(values, **params)
        for name in ("logpdf", "cdf", "sf", "logcdf", "logsf")
    }
    with mp.workdps(60):
        exact_case = [mp.mpf(value) for value in case]
        for i, x in enumerate(map(mp.mpf, values)):
            logpdf = (law.logpdf or MODELS[family.name].logpdf)(x, *exact_case)
            assert_near(found["logpdf"][i], logpdf, 1e-12 * max(1, abs(logpdf)), ("logpdf", x))
            if x == high or (x == low and not family.support.whole):
                continue
            cdf, sf = law.tails(x, *exact_case)
            # What the last digit of x is worth, which a huge shape magnifies.
            slack = 2 * EPSILON * abs(x) * mp.exp(logpdf)
            for name, tail, other in (("cdf", cdf, sf), ("sf", sf, cdf)):
                assert_near(found[name][i], tail, 1e-12 * tail + slack, (name, x))
                log = mp.log(tail) if tail < 0.5 else mp.log1p(-other)
                error = 1e-12 * abs(log) + min(slack / tail, 1e-6 * abs(log))
                assert_near(found["log" + name][i], log, error, ("log" + name, x))


@pytest.mark.parametrize(("family", "case"), CASES)
def test_quantiles_invert_the_tails(family, case):
    params = dict(zip(family.parameters, case, strict=True))
    x = family.ppf(LEVELS, **params)
    if family.support.whole:
        before = np.minimum(x - 1, np.nextafter(x, 0))
        assert (x == np.floor(x)).all()
        assert (family.cdf(before, **params) < LEVELS).all()
        assert (family.cdf(x, **params) >= LEVELS).all()
        return
    finite = np.clip(x, -1e308, 1e308)
    # A quantile near 0 that is a difference of larger numbers is accurate in their units.
    reach = abs(params.get("loc", 0)) + abs(finite)
    margin = 4 * np.spacing(reach) * (1 + abs(np.log(reach + 5e-324)))
    lower = np.where(x < finite, -np.inf, finite - margin)
    before, after = np.clip([lower, x + margin], *family.ppf([0, 1], **params))
    assert (family.cdf(before, **params) <= LEVELS * (1 + 1e-12)).all()
    assert (family.cdf(after, **params) >= LEVELS * (1 - 1e-12)).all()
    assert (family.sf(before, **params) >= (1 - LEVELS) * (1 - 1e-12)).all()
    assert (family.sf(after, **params) <= (1 - LEVELS) * (1 + 1e-12)).all()
