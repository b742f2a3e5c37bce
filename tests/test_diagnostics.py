"""What the diagnostic panels draw."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fastmle as fm

mpl.use("Agg")
pytestmark = pytest.mark.once

X = fm.weibull.sample(4000, shape=1.5, scale=2, rng=0)
STOP, ENTRY = np.random.default_rng(1).uniform([[1], [0]], [[6], [1]], (2, 4000))
COUNTS = fm.poisson.sample(4000, rate=3, rng=0)
TRIALS = np.arange(4000) % 9 + 1
# Turnbull's estimate converges as the cube root of n, so it needs more values.
PHASES = np.random.default_rng(2).random(40_000)
VISITS = (fm.weibull.sample(40_000, shape=1.5, scale=2, rng=3) - PHASES) // 1 + PHASES
LATE = (ENTRY**1.5 + X**1.5) ** (1 / 1.5)


@pytest.fixture(scope="module")
def grid():
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, 4)
    yield axes
    plt.close(figure)


def points(axis):
    """Return the data of the latest drawing: the line before the reference line."""
    return axis.lines[-2].get_xydata().T


CASES = {
    "complete": ("weibull", X, {}),
    "weighted": ("poisson", np.arange(15), {"weights": np.bincount(COUNTS, minlength=15)}),
    "right": ("weibull", fm.Censored.right(np.minimum(X, STOP), X > STOP), {}),
    "left": ("weibull", fm.Censored.left(np.maximum(X, ENTRY), X < ENTRY), {}),
    "bins": ("weibull", fm.Censored(X // 0.5 / 2, X // 0.5 / 2 + 0.5), {}),
    "intervals": ("weibull", fm.Censored(VISITS, VISITS + 1), {}),
    "late entry": (
        "weibull",
        fm.Censored.right(np.minimum(LATE, STOP), LATE > STOP),
        {"truncated": (ENTRY, None)},
    ),
    "top class": ("poisson", fm.Censored.right(np.minimum(COUNTS, 5), COUNTS >= 5), {}),
    "no zeros": ("poisson", COUNTS[COUNTS > 0], {"truncated": (1, None)}),
    "trials": ("binomial", fm.binomial.sample(None, trials=TRIALS, p=0.4, rng=0), {}),
    "angles": ("von_mises", fm.von_mises.sample(4000, loc=3, kappa=2, rng=0) % 6.2831853, {}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_right_model_lies_on_the_diagonal(case, grid):
    name, x, options = CASES[case]
    known = {"trials": TRIALS} if name == "binomial" else {}
    fit = fm.families[name].fit(x, **options, **known)
    axes = fm.plot.diagnostics(fit, x, axes=grid, **options)
    assert list(axes.flat) == list(grid)
    fitted, observed = points(axes[1, 1])
    assert 4 < len(fitted) < 1000 and abs(fitted - observed).max() < 0.04
    fitted, observed = points(axes[1, 0])
    assert np.median(abs(fitted - observed)) < 0.1


def test_points_are_the_usual_ones(grid):
    x = np.sort(X[:20])
    fit = fm.normal.fit(x)
    axes = fm.plot.diagnostics(fit, x, axes=grid)
    np.testing.assert_allclose(points(axes[1, 0]), [fit.ppf((np.arange(20) + 0.5) / 20), x])
    data = fm.Censored.right(x, np.arange(20) % 3 == 1)
    times, steps = points(fm.plot.diagnostics(fm.weibull.fit(data), data, axes=grid)[0, 1])
    estimate = stats.ecdf(stats.CensoredData.right_censored(x, np.arange(20) % 3 == 1)).cdf
    np.testing.assert_allclose(steps[1:], estimate.evaluate(times[1:]))


def test_one_sample_of_a_batch(grid):
    table = pd.DataFrame({"a": X[:9], "b": X[9:18]})
    axes = fm.plot.diagnostics(fm.gamma.fit(table), table, sample=1, axes=grid)
    np.testing.assert_array_equal(points(axes[1, 0])[1], np.sort(X[9:18]))
    by = np.arange(18) % 2
    axes = fm.plot.diagnostics(fm.gamma.fit(X[:18], by=by), X[:18], by=by, sample=0, axes=grid)
    np.testing.assert_array_equal(points(axes[1, 0])[1], np.sort(X[:18:2]))
    cube = X[:18].reshape(2, 3, 3)
    axes = fm.plot.diagnostics(fm.gamma.fit(cube), cube, sample=(1, 0), axes=grid)
    np.testing.assert_array_equal(points(axes[1, 0])[1], np.sort(cube[1, 0]))


def test_bad_input(grid):
    fit, batch = fm.gamma.fit(X), fm.gamma.fit(X.reshape(2, -1))
    for message, arguments, options in [
        ("4 axes", (fit, X), {"axes": grid[:2]}),
        ("sample=", (batch, X.reshape(2, -1)), {}),
        ("shape", (batch, X), {"sample": 0}),
        ("missing", (fit, [1, np.nan]), {}),
        ("no values", (fit, []), {}),
    ]:
        with pytest.raises(ValueError, match=message):
            fm.plot.diagnostics(*arguments, **options)
    with pytest.raises(TypeError, match="fit"):
        fm.plot.diagnostics(fit.params, X)
