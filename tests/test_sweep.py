"""A small run of the sweep in benchmarks/, and that its search notices a poor fit."""

import numpy as np
import pytest

import fastmle as fm
from benchmarks.sweep import run
from benchmarks.sweep.designs import DESIGNS

pytestmark = pytest.mark.once


@pytest.fixture(autouse=True)
def _short_samples(monkeypatch):
    monkeypatch.setattr(run, "SIZES", np.array([5, 12, 60, 300]))


@pytest.mark.parametrize("name", [name for name in DESIGNS if name in fm.families])
def test_no_search_beats_a_fit(name):
    counts = run.sweep(name, 80)
    assert run.passes(counts)
    assert not counts["missed"]
    assert counts["confirmed"] >= 0.9 * counts["OK"]


def test_the_search_beats_the_method_of_moments(monkeypatch):
    fit = fm.gev.fit
    monkeypatch.setattr(fm.gev, "fit", lambda x, **given: fit(x, method="lmoments", **given))
    counts = run.sweep("gev", 40)
    assert counts["beaten"] >= 25
    assert not run.passes(counts)
