"""The formulas, tables and short routes that stand in for a solver, a pass or the driver."""

import mpmath as mp
import numpy as np
import pytest
from support.cases import CASES, each
from support.checks import allow_fit_warnings, assert_close

import fastmle as fm


def test_gamma_shape_within_and_beyond_its_fitted_range():
    ratios = np.exp(np.geomspace(0.3, 600, 150))
    shapes = fm.gamma.estimate(np.column_stack([np.ones_like(ratios), ratios])).shape
    with mp.workdps(30):
        gaps = [mp.log((1 + mp.mpf(ratio)) / 2) - mp.log(ratio) / 2 for ratio in ratios]
        exact = [
            float(mp.findroot(lambda a, gap=gap: mp.log(a) - mp.digamma(a) - gap, (a, a * 1.001)))
            for gap, a in zip(gaps, shapes, strict=True)
        ]
    assert min(gaps) < 0.02 and max(gaps) > 200
    assert_close(shapes, exact, 5e-14)


def counts_around(levels, order):
    """Samples that stay below a table's end, reach it or pass it, and one of zeros."""
    x = np.array([[0] * 5] + [[level, level - 1, level - 3, level // 2, 0] for level in levels])
    return np.tile(x, (3, 1)).copy(order)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [1e-300, 1e-3, 1.0, 2.5, 700.0, 1e15])
@pytest.mark.parametrize("p", [None, 0.3])
def test_negative_binomial_likelihood_for_a_shared_shape(shape, p, order):
    x = counts_around([3, 31, 32, 200, 1023, 1024, 5000], order)
    fit = fm.negative_binomial.fit(x, shape=shape, **({"p": p} if p else {}))

    def loglik(row):
        r, mean = mp.mpf(shape), mp.mpf(int(row.sum())) / len(row)
        share = mp.mpf(p) if p else r / (r + mean)
        return sum(
            mp.log(mp.rf(r, k) / mp.factorial(k) * share**r * (1 - share) ** k)
            for k in row.tolist()
        )

    with mp.workdps(340):
        assert_close(fit.loglik, [float(loglik(row)) for row in x[:8]] * 3, 1e-12)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("trials", [8, 31, 32, 1023, 1024, 10**6])
def test_binomial_likelihood_for_shared_trials(trials, order):
    x = counts_around([3, trials // 2, trials], order)
    fit = fm.binomial.fit(x, trials=trials)

    def loglik(row):
        p = mp.mpf(int(row.sum())) / (trials * len(row))
        return sum(
            mp.log(mp.binomial(trials, k) * p**k * (1 - p) ** (trials - k)) for k in row.tolist()
        )

    with mp.workdps(40):
        assert_close(fit.loglik, [float(loglik(row)) for row in x[:4]] * 3, 1e-12)


@allow_fit_warnings
@each(CASES, lambda case: case.method == "mle" or not case.given)
def test_little_data_gives_the_bits_of_the_general_route(case):
    rng = np.random.default_rng(3)
    x = case.draw((21, 45))
    weights = rng.integers(0, 4, x.shape)
    gappy = np.where(weights, x, np.nan)
    for data, options in [
        (x, {}),
        (x, {"axis": 0}),
        (x[:1], {}),
        (x[:, :1], {"axis": 0}),
        (x, {"weights": weights}),
        (gappy, {"nan_policy": "omit"}),
        (gappy[0], {"nan_policy": "omit"}),
        (x[0].tolist(), {"weights": weights[0].tolist()}),
    ]:
        quick = case.estimate(data, errors="mark", **options)
        general = case.estimate(data, errors="mark", workers=2, **options)
        for found, wanted in zip(quick, general, strict=True):
            assert type(found) is type(wanted)
            np.testing.assert_array_equal(found, wanted, strict=True)
