"""Draws without replacement, against enumeration in exact integers."""

import math
from fractions import Fraction

import numpy as np
import pytest
from support.checks import allow_fit_warnings, assert_close, bits

import fastmle as fm

pytestmark = allow_fit_warnings

fit_counts = fm.hypergeometric.fit_counts


def chance(population, marked, draws, hits):
    """The probability of the draws in their order."""
    ways = math.perm(marked, hits) * math.perm(population - marked, draws - hits)
    return Fraction(ways, math.perm(population, draws))


def check(fit, name, likelihoods, edges):
    """`likelihoods` holds {candidate: probability} for each sample of the batch."""
    low, high = fit.maximizers[name]
    for i, (table, edge) in enumerate(zip(likelihoods, edges, strict=True)):
        top = max(table.values())
        best = [value for value, probability in table.items() if probability == top]
        assert (getattr(fit.params, name)[i], low[i], high[i]) == (best[-1], best[0], best[-1])
        assert fit.loglik[i] == pytest.approx(math.log(top), abs=1e-12)
        if len(best) > 1:
            assert fit.status[i] == fm.Status.NOT_UNIQUE
        else:
            assert fit.status[i] == (fm.Status.BOUNDARY if best[0] in edge else fm.Status.OK)


def test_marked_against_enumeration():
    grid = [(N, n, y) for N in range(1, 21) for n in range(1, N + 1) for y in range(n + 1)]
    population, draws, hits = np.array(grid).T
    fit = fit_counts(successes=hits, draws=draws, population=population)
    tables = [{r: chance(N, r, n, y) for r in range(N + 1)} for N, n, y in grid]
    check(fit, "marked", tables, [(0, N) for N, _, _ in grid])


def test_population_against_enumeration():
    grid = [(r, n, y) for r in range(1, 11) for n in range(1, 11) for y in range(1, min(r, n) + 1)]
    marked, draws, hits = np.array(grid).T
    fit = fit_counts(successes=hits, draws=draws, marked=marked)
    tables = [{N: chance(N, r, n, y) for N in range(max(r, n), r * n + 9)} for r, n, y in grid]
    check(fit, "population", tables, [(r,) for r, _, _ in grid])


def test_the_mle_is_not_the_moment_estimate():
    counts = {"successes": 2, "draws": 3, "population": 10}
    assert fit_counts(**counts).params.marked == 7
    assert fit_counts(**counts, method="moments").params.marked == 6


def test_no_recaptures():
    with pytest.warns(fm.FitWarning):
        fit = fit_counts(successes=0, draws=20, marked=30)
    assert (fit.params.population, fit.status, fit.loglik) == (np.inf, fm.Status.BOUNDARY, 0)
    assert fit_counts(successes=0, draws=20, marked=30, method="chapman").params.population == 650


def test_quotients_are_exact_when_products_pass_2_to_the_53():
    rng = np.random.default_rng(0)
    size, draws = rng.integers(2**51, 2**52, 300), rng.integers(10**8, 10**9, 300)
    hits = rng.integers(draws // 2 + 1, draws)
    triples = list(zip(size.tolist(), draws.tolist(), hits.tolist(), strict=True))
    marked = fit_counts(successes=hits, draws=draws, population=size).params.marked
    assert marked.tolist() == [(N + 1) * y // n for N, n, y in triples]
    population = fit_counts(successes=hits, draws=draws, marked=size).params.population
    assert population.tolist() == [r * n // y for r, n, y in triples]


@pytest.mark.parametrize("known", [{"population": 50}, {"marked": 11}])
def test_counts_give_the_fit_of_the_draws(known):
    from_draws = fm.hypergeometric.fit([1, 0, 0, 1, 0, 1, 0], **known)
    assert bits(fit_counts(successes=3, draws=7, **known)) == bits(from_draws)


def test_counts_broadcast():
    fit = fit_counts(successes=[[1], [2]], draws=[5, 7, 9], marked=11, method="moments")
    assert_close(fit.params.population, [[55, 77, 99], [27.5, 38.5, 49.5]], 1e-15)
    assert_close(fit.n, [[5, 7, 9]] * 2, 0)


@pytest.mark.parametrize(
    ("successes", "draws", "known"),
    [
        (4, 3, {"population": 10}),
        (-1, 3, {"population": 10}),
        (1.5, 3, {"population": 10}),
        (1, 3.5, {"population": 10}),
        (np.nan, 3, {"population": 10}),
        (1, np.inf, {"marked": 10}),
        (0, 0, {"population": 10}),
        (2, 11, {"population": 10}),
        (3, 5, {"marked": 2}),
        (1, 5, {"population": 10, "marked": 7}),
    ],
)
def test_impossible_counts(successes, draws, known):
    with pytest.raises(fm.DataError):
        fit_counts(successes=successes, draws=draws, **known)


def test_more_marked_than_there_are():
    with pytest.raises(ValueError, match="marked"):
        fm.hypergeometric.fit([1, 0], population=5, marked=6)


def test_an_endless_population_never_gives_a_marked_draw():
    with pytest.warns(fm.FitWarning):
        fit = fm.hypergeometric.fit([0, 0], marked=4)
    assert fit.to_scipy().pmf(0) == 1
