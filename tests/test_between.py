"""Parameters restricted to an interval."""

import pickle

import numpy as np
import pytest
from support import designs
from support.designs import ORDERED, check_maximum, required, typical

import fastmle as fm
from fastmle import Between, OneOf, Status

pytestmark = pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
INF = np.inf
X = np.array([1.0, 2.0, 4.0, 9.0])


def around(name):
    """Ranges that some samples' estimates are outside of."""
    free = {k: v for k, v in typical(name).items() if k not in required(name)}
    return {k: Between(*sorted([0.9 * v, 1.1 * v])) for k, v in free.items()} | required(name)


@pytest.mark.parametrize("name", [*ORDERED, "von_mises"])
def test_no_point_of_the_set_is_more_likely(name):
    family, box = fm.families[name], around(name)
    x = family.sample((5, 25), rng=0, **typical(name))
    first, last = family.parameters[0], family.parameters[-1]
    mixes = [box, required(name) | {last: box[last]}]
    if first != last and not required(name):
        mixes += [{first: box[first]}, box | {last: OneOf([box[last].low, box[last].high])}]
        mixes += [box | {last: typical(name)[last]}]
    for given in mixes:
        fit = family.fit(x, **given)
        check_maximum(name, designs.Data(x, x), fit, given)
        np.testing.assert_array_equal(family.estimate(x, **given), fit.params)
        if family.summarizes:
            free = {k: v for k, v in given.items() if k not in required(name)}
            summed = family.suffstats(x, **required(name)).fit(**free)
            np.testing.assert_allclose(summed.params, fit.params, rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "kind"),
    [(name, "both") for name in ORDERED]
    + [(name, "right") for name in ORDERED if fm.families[name].incomplete_kernel],
)
def test_with_censoring_and_truncation(name, kind):
    data = designs.draw(name, kind, (2, 20))
    options = data.options if kind == "both" else {}
    fit = fm.families[name].fit(data.x, **options, **around(name))
    check_maximum(name, data, fit, around(name))


def test_a_lesser_maximum_inside_the_range_beats_its_ends():
    x = fm.Censored([-0.28, -1.444, 0.509, 1.181], [5.806, -1.409, 0.823, 2.487])
    ends = [5.649, -2.297, 0.492, 1.994], [6.916, -1.228, 2.701, 2.234]
    assert not 0 < fm.logistic.estimate(x, truncated=ends).loc < 1
    fit = fm.logistic.fit(x, truncated=ends, loc=Between(0, 1))
    held = fm.logistic.fit(x, truncated=ends, loc=OneOf(np.linspace(0, 1, 101)))
    assert fit.status == Status.OK and fit.loglik >= held.loglik


def test_a_peak_on_an_end_does_not_beat_certainty():
    x = fm.Censored.right([2.9174, 2.9796, 3.131, 3.6887], True)
    fit = fm.normal.fit(x, truncated=(2.4933, None), loc=Between(2.1, 3.6))
    assert fit.status == Status.NO_MLE


def test_the_other_parameter_is_fitted_again():
    fit = fm.normal.fit(X, loc=Between(5, INF))
    assert fit.params == (5, pytest.approx(np.sqrt(np.mean((X - 5) ** 2))))
    assert (fit.status, fit.estimated) == (Status.BOUNDARY, ("loc", "scale"))


def test_an_estimate_inside_is_the_free_one():
    fit, free = fm.gamma.fit(X, shape=Between(-INF, 50)), fm.gamma.fit(X)
    assert (fit.status, fit.maximizers) == (Status.OK, {})
    np.testing.assert_allclose([*fit.params, fit.loglik], [*free.params, free.loglik], rtol=1e-14)


def test_a_range_keeps_a_limit_away_or_lets_it_stand():
    assert fm.normal.estimate([3, 3], scale=Between(0.5, 2)) == (3, 0.5)
    assert fm.gamma.estimate([3, 3], shape=Between(1, 6)) == (6, 0.5)
    assert fm.gamma.fit([3, 3], shape=Between(1, INF)).limit == 3
    assert fm.bernoulli.estimate([0, 0], p=Between(0, 0.5)).p == 0


def test_tied_maximizers_are_cut_to_the_range():
    fit = fm.uniform.fit([1, 2], scale=3, loc=Between(0.5, 5))
    assert (fit.status, fit.params.loc) == (Status.NOT_UNIQUE, 0.75)
    assert fit.maximizers == {"loc": (0.5, 1)}


def test_whole_numbers_against_enumeration():
    x = [1, 0, 0, 1, 0]
    for low, high in [(0.5, 9.5), (1, 40), (16.2, 30)]:
        fit = fm.hypergeometric.fit(x, marked=5, population=Between(low, high))
        listed = fm.hypergeometric.fit(
            x, marked=5, population=OneOf(range(int(np.ceil(low)), int(high) + 1))
        )
        assert (fit.params, fit.loglik) == (listed.params, listed.loglik)


def test_an_angle_is_turned_into_its_range():
    loc = fm.von_mises.estimate([-1.0, -1.2], loc=Between(0, 2 * np.pi)).loc
    assert loc == pytest.approx(2 * np.pi - 1.1)


def test_options_and_batches():
    x = np.array([X, [np.nan] * 4, [-1, 1, 2, 3]]).T
    fit = fm.exponential.fit(x, axis=0, nan_policy="omit", errors="mark", scale=Between(5, 6))
    assert fit.status.tolist() == [Status.BOUNDARY, Status.EMPTY, Status.INVALID]
    np.testing.assert_array_equal(fit.params.scale, [5, np.nan, np.nan])
    grouped = fm.poisson.fit(X, by=["b", "b", "a", "a"], rate=Between(0, 3))
    assert (grouped.groups.tolist(), grouped.params.rate.tolist()) == (["a", "b"], [3, 1.5])
    assert fm.normal.fit(np.empty((0, 3)), loc=Between(0, 1)).status.shape == (0,)


def test_in_a_simulation():
    estimators = {"free": "mle", "kept": fm.Estimator(loc=Between(0, INF))}
    truth = {"loc": 0, "scale": 1}
    study = fm.simulate(
        "normal", truth=truth, n=4, reps=20_000, rng=0, estimators=estimators, targets=["loc"]
    )
    _, kept = study.rows
    assert abs(kept.bias - 0.5 / np.sqrt(2 * np.pi)) < 4 * kept.bias_se
    assert np.isnan(kept.exact_bias)


def test_it_is_a_value():
    assert pickle.loads(pickle.dumps(Between(0, 1))) == Between(0.0, 1)


def test_a_set_as_the_first_release_pickled_it():
    stored = b"cfastmle.core.constraints\nOneOf\n)\x81(N(dV_values\n(F0.5\nF2.0\ntstb."
    assert pickle.loads(stored) == fm.OneOf([0.5, 2])
    assert repr(Between(0, INF)) == "Between(0, inf)"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Between(2, 1), ValueError, "empty"),
        (lambda: Between(np.nan, 1), ValueError, "one number"),
        (lambda: Between([0, 1], 2), ValueError, "one number"),
        (lambda: Between("0", 1), TypeError, "text"),
        (lambda: fm.normal.fit(X, scale=Between(-1, 0)), ValueError, "scale=.* is empty"),
        (lambda: fm.normal.fit(X, mean=Between(0, 1)), TypeError, "mean"),
        (lambda: fm.normal.fit(X, method="moments", loc=Between(0, 1)), ValueError, "mle"),
        (lambda: fm.binomial.fit(X, trials=Between(9, 20)), ValueError, "known"),
        (
            lambda: fm.hypergeometric.fit([1], population=9, marked=Between(1.2, 1.8)),
            ValueError,
            "empty",
        ),
        (lambda: fm.gamma.fit([1, -1], shape=Between(1, 2)), fm.DataError, r"x\[1\]"),
        (lambda: fm.gamma.fit([], shape=Between(1, 2)), fm.DataError, "empty"),
        (lambda: fm.pareto.fit(X, scale=Between(2, 3)), fm.DataError, r"Between\(2, 3\)"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_range_of_all_angles_restricts_nothing():
    x = [1.0, 2.0, 3.0, 9.0]
    assert fm.von_mises.estimate(x, loc=fm.Between(-np.inf, np.inf)) == fm.von_mises.estimate(x)


@pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
@pytest.mark.parametrize(("high", "population"), [(1e3, 1e3), (1e20, 2**53), (np.inf, np.inf)])
def test_no_recapture_gives_the_largest_population_allowed(high, population):
    fit = fm.hypergeometric.fit([0, 0], marked=5, population=fm.Between(10, high))
    assert (fit.params.population, fit.status) == (population, fm.Status.BOUNDARY)


def test_a_collapse_on_an_end_does_not_displace_a_local_maximum():
    x = [4.0, 4.0, 4.0, 4.0, 5.9, 3.8]
    free, within = fm.gev.fit(x), fm.gev.fit(x, shape=fm.Between(-0.5, 8))
    assert (free.status, within.status) == (fm.Status.OK, fm.Status.OK)
    assert within.params == free.params
