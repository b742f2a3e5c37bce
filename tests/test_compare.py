"""Ranking families by AIC."""

import numpy as np
import pandas as pd
import pytest

import fastmle as fm

X = fm.lognormal.sample(2000, mu=0, sigma=1, rng=0)
COUNTS = fm.negative_binomial.sample(300, shape=3, p=0.3, rng=0)


def test_ranks_the_families_that_admit_the_data():
    result = fm.compare(X)
    assert result.winner == "lognormal" and result.best.params == fm.lognormal.fit(X).params
    assert result.rejected == ("beta",) and "von_mises" not in result.fits
    assert result.aic["gamma"] == fm.gamma.fit(X).aic
    assert result.to_frame()["aic"].dropna().is_monotonic_increasing
    assert sum(result.weight.values()) == pytest.approx(1)


def test_whole_numbers_get_discrete_families():
    result = fm.compare([*COUNTS, np.nan, 0.5], nan_policy="omit", weights=[1] * 301 + [0])
    assert list(result.fits) == ["negative_binomial", "poisson"]
    assert "whole numbers" in repr(result)
    assert fm.compare(COUNTS - 9, None).best.family.support.whole is False
    assert fm.compare(fm.binomial.sample(99, trials=5, p=0.7, rng=0), trials=5).winner == "binomial"
    top = fm.Censored.right(np.minimum(COUNTS, 12), COUNTS >= 12)
    assert fm.compare(top).winner == "negative_binomial"


def test_an_unbounded_likelihood_never_wins():
    result = fm.compare([2.5] * 6, ["normal", "exponential", "gamma"])
    assert result.winner == "exponential" and "unbounded" in repr(result)
    with pytest.warns(fm.FitWarning, match="no family"):
        result = fm.compare([2.5] * 6, ["normal"])
    with pytest.raises(ValueError, match="none is best"):
        _ = result.best


def test_known_parameters_are_not_counted():
    result = fm.compare(X, {"lognormal": {"mu": 0}, fm.gamma: {}})
    assert result.aic["lognormal"] == 2 - 2 * fm.lognormal.fit(X, mu=0).loglik


def test_batches_and_labels():
    table = pd.DataFrame({"a": X, "b": np.log(X)})
    result = fm.compare(table, ["normal", "lognormal"])
    assert result.winner.to_dict() == {"a": "lognormal", "b": "normal"}
    assert result.to_frame().set_index(["column", "family"])["delta"]["b", "normal"] == 0
    with pytest.raises(ValueError, match="different winners"):
        _ = result.best
    marked = fm.compare([[1.5, 2, 4], [1, np.nan, 2]], ["normal"], errors="mark")
    assert marked.winner.tolist() == ["normal", ""] and "wins" in repr(marked)


@pytest.mark.parametrize(
    ("x", "families", "message"),
    [
        (COUNTS, ["poisson", "normal"], "mass is not a density.*poisson and normal"),
        (X, ["von_mises", "normal"], "circle"),
        (X, [], "at least one"),
        (X, ["gamma", fm.gamma], "twice"),
        (X, ["gama"], "did you mean 'gamma'"),
        (-X, ["gamma", "weibull"], "support"),
        ([1.5, np.nan], None, "nan_policy"),
        ([], None, "empty|no values"),
    ],
)
def test_bad_input(x, families, message):
    with pytest.raises(ValueError, match=message):
        fm.compare(x, families)
