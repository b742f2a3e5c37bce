"""Very many samples under `Between` or the general maximizer, which take a slab at a time."""

import numpy as np
import pytest
from support.cases import PLAIN, each_family
from support.checks import allow_fit_warnings, assert_close
from support.mixes import for_rounds, random_mix

import fastmle as fm


def members(fit):
    ends = [end for _, pair in sorted(fit.maximizers.items()) for end in pair]
    return [*fit.params, fit.n, fit.loglik, fit.status, *fit.stderr, *ends]


def assert_slabs_change_nothing(call, size):
    want = members(call())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fastmle.core.slabs.SLAB", size)
        got = members(call())
    for ours, theirs in zip(got, want, strict=True):
        assert_close(ours, theirs, 1e-7, 1e-3)


@allow_fit_warnings
@each_family(lambda case: case.name in ("normal", "laplace", "binomial", "poisson"))
def test_option_mixes(case):
    def check(rng):
        mix = random_mix(rng, case, largest=2**9)
        name, batch = case.free[0], mix.rows.shape[:-1]
        typical = case.model.typical[case.family.parameters.index(name)]
        data, options = mix.data, mix.options | {name: fm.Between(0.9 * typical, 1.1 * typical)}
        if case.name == "binomial":
            options["trials"] = rng.integers(20, 30, data.shape if rng.random() < 0.5 else batch)
        elif case.name == "normal":
            options["scale"] = rng.uniform(1, 2, batch[rng.integers(2) :])
        elif case.name == "poisson":
            data = fm.Censored.right(data, rng.random(data.shape[-1]) < 0.2)
            options["truncated"] = rng.integers(0, 2, data.shape[1:]), None
        size = 1 + int(np.prod(batch) * rng.uniform(0.15, 0.7))
        assert_slabs_change_nothing(lambda: case.fit(data, **options), size)

    for_rounds(12, check, case)


def test_errors_name_the_place_in_the_whole(monkeypatch):
    monkeypatch.setattr("fastmle.core.slabs.SLAB", 4)
    x, weights = PLAIN["gamma"].draw((7, 5, 9)), np.ones((5, 9))
    options = {"axis": 1, "shape": fm.Between(1, 2), "weights": weights}
    x[6, 2, 5] = -1
    with pytest.raises(fm.DataError, match=r"x\[6, 2, 5\]") as caught:
        fm.gamma.estimate(x, **options)
    assert caught.value.sample == (6, 5)
    weights[3, 4] = -1
    with pytest.raises(fm.DataError, match=r"weights\[3, 4\]"):
        fm.gamma.estimate(x, **options)
    with pytest.raises(fm.DataError, match="sample 8 cannot"):
        fm.uniform.estimate(np.outer(np.arange(10), [0, 1]), scale=fm.Between(0, 7.5))


def test_one_warning_counts_all_the_slabs(monkeypatch):
    monkeypatch.setattr("fastmle.core.slabs.SLAB", 4)
    x = PLAIN["normal"].draw((10, 5))
    x[1] = x[9] = 1
    with pytest.warns(fm.FitWarning, match="2 of 10 samples") as caught:
        fm.normal.estimate(x, loc=fm.Between(0, 9))
    assert len(caught) == 1
