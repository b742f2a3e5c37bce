"""A parameter restricted to a finite set."""

import itertools

import numpy as np
import pytest
from support.cases import CASES, each
from support.checks import allow_fit_warnings, assert_close, assert_same_params

import fastmle as fm
from fastmle.kernels import engine


def candidates(value):
    factors = (1.2, 0.7, 1.0)
    return [round(value * factor) if type(value) is int else value * factor for factor in factors]


@allow_fit_warnings
@each(CASES, lambda case: case.method == "mle" and case.given)
def test_picks_the_most_likely_value(case):
    size = 19, 31 if case.model.local else 13
    x, weights = case.draw(size), case.weights(size)
    sets = {name: candidates(value) for name, value in case.known().items() if name != "trials"}
    fits = [
        case.fit(x, weights=weights, errors="mark", **dict(zip(sets, values, strict=True)))
        for values in itertools.product(*sets.values())
    ]
    logliks = np.nan_to_num([fit.loglik for fit in fits], nan=-np.inf)
    restricted = {name: fm.OneOf(values) for name, values in sets.items()}
    fit = case.fit(x, weights=weights, **restricted)
    assert_close(fit.loglik, logliks.max(0), 1e-12)
    assert_same_params(case, case.estimate(x, weights=weights, **restricted), fit.params)
    chosen = {name: getattr(fit.params, name) for name in sets}
    assert all(np.isin(chosen[name], sets[name]).all() for name in sets)
    again = case.fit(x, weights=weights, **chosen)
    assert_same_params(case, fit.params, again.params)
    assert_close(fit.loglik, again.loglik, 1e-12)


def test_a_fair_or_two_headed_coin():
    fit = fm.bernoulli.fit([[1, 1, 1], [1, 0, 1], [0, 0, 0]], p=fm.OneOf([0.5, 1.0]))
    assert fit.params.p.tolist() == [1, 0.5, 0.5]
    assert (fit.status == fm.Status.OK).all()
    assert_close(fit.loglik, np.log([1, 1 / 8, 1 / 8]), 1e-15)


@pytest.mark.parametrize("values", [[0, 2, 9], [9, 2, 0]])
def test_a_tie_gives_the_larger(values):
    fit = fm.normal.fit([0, 2], loc=fm.OneOf(values), scale=1)
    assert (fit.params.loc, fit.status) == (2, fm.Status.NOT_UNIQUE)
    assert fit.maximizers == {"loc": (0, 2)}


def test_a_tie_is_not_broken_by_rounding():
    fit = fm.bernoulli.fit([0, 1] * 7, p=fm.OneOf([0.25, 0.75]))
    assert (fit.params.p, fit.status) == (0.75, fm.Status.NOT_UNIQUE)


def test_a_repeated_value_is_no_tie():
    assert fm.poisson.fit([1, 3], rate=fm.OneOf([2, 2.0, 7])).status == fm.Status.OK


def test_values_that_exclude_the_data_are_passed_over():
    assert fm.uniform.estimate([0.5, 2.5], loc=0, scale=fm.OneOf([1, 2, 3, 4])).scale == 3
    with pytest.raises(fm.DataError):
        fm.uniform.estimate([0.5, 2.5], loc=0, scale=fm.OneOf([1, 2]))


def test_bad_and_empty_samples():
    x = [[1, 2], [1, -1], [np.nan, np.nan]]
    with pytest.raises(fm.DataError):
        fm.poisson.fit(x, rate=fm.OneOf([1, 5]), nan_policy="omit")
    fit = fm.poisson.fit(x, rate=fm.OneOf([1, 5]), nan_policy="omit", errors="mark")
    assert [fm.Status(code).name for code in fit.status] == ["OK", "INVALID", "EMPTY"]
    assert_close(fit.params.rate, [1, np.nan, np.nan], 0)


def test_from_sufficient_statistics():
    assert fm.poisson.suffstats([4, 6]).estimate(rate=fm.OneOf([1, 4, 9])).rate == 4


@pytest.mark.parametrize("values", [[], [0.5, np.nan], [0.5, 1.5]])
def test_impossible_sets(values):
    with pytest.raises(ValueError, match=r"OneOf|\bp\b"):
        fm.bernoulli.fit([0, 1], p=fm.OneOf(values))


def test_only_the_likelihood_can_choose():
    with pytest.raises(ValueError, match="mle"):
        fm.bernoulli.fit([0, 1], p=fm.OneOf([0.5, 1]), method="moments")


@pytest.mark.parametrize(
    "fit",
    [
        lambda x, **given: fm.uniform.fit(x, **given),
        lambda x, **given: fm.uniform.suffstats(x).fit(**given),
        lambda x, **given: fm.uniform.fit(x, truncated=(-9, 99), **given),
    ],
    ids=["data", "summary", "truncated"],
)
@pytest.mark.parametrize("scale", [fm.OneOf([2, 3]), fm.Between(2, 3)], ids=repr)
def test_a_contradiction_lists_every_constraint(fit, scale):
    with pytest.raises(fm.DataError) as caught:
        fit([[1, 2], [1, 9]], loc=[0, 0.5], scale=scale)
    assert f"sample 1 cannot come from uniform(loc=0.5, scale={scale})" in str(caught.value)


def test_sets_with_too_many_combinations_are_refused():
    many = fm.OneOf(range(1, 30_001))
    with pytest.raises(MemoryError, match="27,000,000,000,000 combinations"):
        fm.student_t.fit([1, 2, 4], df=many, loc=many, scale=many)


@pytest.mark.parametrize("by", [None, np.arange(40) % 2], ids=["whole", "grouped"])
def test_a_large_set_is_searched_in_pieces_so_that_ctrl_c_can_land(monkeypatch, by):
    x, shapes = fm.weibull.sample((400, 40), shape=2, scale=1, rng=1), fm.OneOf(range(1, 101))
    pieces = []

    class Watched(engine.Job):
        def __call__(self, start, stop):
            pieces.append(stop - start)
            super().__call__(start, stop)

    monkeypatch.setattr(engine, "Job", Watched)
    monkeypatch.setattr("fastmle.core.threads._LARGEST_PIECE", x.size * 10)
    found = fm.weibull.estimate(x, shape=shapes, by=by, workers=1)
    assert sum(pieces) == found.shape.size
    assert max(pieces) < found.shape.size / 4
