"""Exact intervals from draws without replacement, by inverting both tails of their count."""

import numpy as np

from ..core.functions import Array
from ..core.search import first_true
from ._special import log_binomial

_TERMS = 1 << 16


def _at_least(hits: Array, draws: Array, size: Array, marked: Array) -> Array:
    """Return the probability of so many marked draws or more."""
    # The tail that is summed is the one whose terms fall.
    flip = hits * size <= draws * marked
    hits, marked = np.where(flip, draws - hits + 1, hits), np.where(flip, size - marked, marked)
    p, q, spare = draws / size, (size - draws) / size, size - marked - draws
    log = log_binomial(hits, marked - hits, p, q) + log_binomial(draws - hits, spare + hits, p, q)
    term = np.exp(log - log_binomial(draws, size - draws, p, q))
    term = np.where(hits <= np.minimum(marked, draws), term, 0.0)
    total, done, width = term.copy(), 0, 8
    while (open_ := np.flatnonzero(term > 1e-17 * total)).size:
        width = min(2 * width, max(_TERMS // open_.size, 8))
        k = hits[open_, None] + np.arange(done, done + width)
        ratios = (marked[open_, None] - k) / (k + 1) * (draws[open_, None] - k)
        terms = term[open_, None] * np.cumprod(ratios / (spare[open_, None] + k + 1), axis=1)
        total[open_] += terms.sum(axis=1)
        term[open_], done = terms[:, -1], done + width
    return np.where(flip, 1 - total, total)


def marked_ends(hits: Array, draws: Array, size: Array, tail: float) -> tuple[Array, Array]:
    def is_plausible(marked: Array, hits: Array, draws: Array, size: Array) -> Array:
        return _at_least(hits, draws, size, marked) > tail  # type: ignore[return-value]

    def fewest(hits: Array) -> Array:
        most, guess = size - (draws - hits), np.floor(size * hits / draws)
        return first_true(is_plausible, [hits, draws, size], hits, most, guess, True)  # type: ignore[arg-type]

    return fewest(hits), size - fewest(draws - hits)


def population_ends(hits: Array, draws: Array, marked: Array, tail: float) -> tuple[Array, Array]:
    least = marked + (draws - hits)
    guess = np.floor(marked * draws / np.maximum(hits, 1))
    most = np.where(hits == 0, 4, 8) * np.maximum(guess, least) / tail + 1

    def first_below(count: Array, chance: float) -> Array:
        """Return the least population that gives `count` or more with less than this chance."""
        return first_true(
            lambda size, count, draws, marked: _at_least(count, draws, size, marked) < chance,
            [count, draws, marked],
            least,
            np.floor(most),
            guess,
            True,
        )

    return first_below(hits + 1, 1 - tail), np.where(hits == 0, np.inf, first_below(hits, tail) - 1)
