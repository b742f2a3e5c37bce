"""Summaries that merge, finish and travel as JSON."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from support.cases import CASES, MLES, each, each_family
from support.checks import (
    Exact,
    allow_fit_warnings,
    assert_close,
    assert_same_fit,
    assert_same_params,
    bits,
)

import fastmle as fm

# Written once for each family and never regenerated: saved summaries must keep opening.
FROZEN = Path(__file__).parent / "data" / "suffstats_v1"


def summarized(case):
    return case.model.summary


def through_json(summary):
    return fm.Suffstats.from_dict(json.loads(json.dumps(summary.to_dict(), allow_nan=False)))


@each(CASES, summarized)
def test_a_merge_equals_one_pass(case):
    for shape in [(2500,), (11, 300)]:
        x = case.draw(shape)
        want = case.fit(x)
        parts = [case.suffstats(part, axis=-1) for part in np.split(x, [1, 1, 8, 270], axis=-1)]
        for summary in (case.suffstats(x), sum(parts), sum(reversed(parts))):
            assert_same_fit(case, case.finish(summary), want)
            assert_same_params(case, case.finish(summary, "estimate"), want.params)


@allow_fit_warnings
@each(MLES, summarized)
def test_merging_keeps_the_accuracy(case):
    model = case.model
    units = [model.rescale(c, *model.typical) for c in (1e-300, 1e300) if model.rescale]
    for truth in (*model.extreme, *units):
        x, known = case.draw(9, truth), case.known(truth)
        trials = {name: value for name, value in known.items() if name == "trials"}
        parts = [through_json(case.suffstats(part, **trials)) for part in np.split(x, [1, 5])]
        Exact(case, x, known).check_fit(case.finish(sum(parts), **known), what=f"{truth}")


@allow_fit_warnings
@each_family(summarized)
def test_constant_parts(case):
    x = np.full(9, case.draw(9).max())
    assert_same_fit(case, case.finish(case.suffstats(x[:2]) + case.suffstats(x[2:])), case.fit(x))


@each_family(summarized)
def test_an_empty_part_is_the_identity(case):
    summary = case.suffstats(case.draw((3, 40)))
    for empty in (
        case.suffstats(np.empty((3, 0))),
        through_json(case.suffstats(np.full((3, 4), np.nan), nan_policy="omit")),
    ):
        assert (case.finish(empty + empty).status == fm.Status.EMPTY).all()
        for merged in (summary + empty, empty + summary):
            assert bits(case.finish(merged)) == bits(case.finish(summary))


@each_family(summarized)
def test_options(case):
    x, weights = case.draw((40, 3)), case.weights((40, 1))
    x[3, 1] = np.nan
    options = {"axis": 0, "weights": weights, "nan_policy": "omit", "workers": 1}
    assert_same_fit(case, case.finish(case.suffstats(x, **options)), case.fit(x, **options))


@each_family(summarized)
def test_a_bad_part_marks_its_sample_for_good(case):
    x = case.draw((2, 40))
    good = case.suffstats(x)
    x[1, 7] = np.inf
    with pytest.raises(fm.DataError):
        case.suffstats(x)
    bad = through_json(case.suffstats(x, errors="mark"))
    for merged in (good + bad, bad + good):
        with pytest.raises(fm.DataError):
            case.finish(merged)
        status = case.finish(merged, errors="mark").status
        assert (status == fm.Status.INVALID).tolist() == [False, True]


@each_family(lambda case: not summarized(case))
def test_a_family_without_a_summary(case):
    with pytest.raises(TypeError, match=case.name):
        case.suffstats(case.draw(9))


def test_a_known_bound_is_checked_at_the_finish():
    with pytest.raises(fm.DataError):
        fm.pareto.suffstats([1, 3]).fit(scale=2)


def test_binomial_parts_may_differ_in_trials():
    merged = fm.binomial.suffstats([1, 2], trials=4) + fm.binomial.suffstats([7], trials=12)
    whole = fm.binomial.fit([1, 2, 7], trials=[4, 4, 12])
    assert_close([merged.fit().params.p, merged.fit().loglik], [0.5, whole.loglik], 1e-13)


def test_what_cannot_be_merged():
    summary = fm.normal.suffstats(np.ones((2, 3)))
    with pytest.raises((TypeError, ValueError), match="gamma"):
        summary + fm.gamma.suffstats(np.ones((2, 3)))
    with pytest.raises(ValueError, match="shape"):
        summary + fm.normal.suffstats(np.ones((4, 3)))
    with pytest.raises(TypeError):
        summary + 1


def test_a_summary_is_immutable():
    x = np.array([1.0, 2.0, 4.0])
    summary = alias = fm.normal.suffstats(x)
    before = copy.deepcopy(summary.to_dict())
    alias += fm.normal.suffstats([9.0])
    x[:] = 0
    summary.fit()
    summary.to_dict().clear()
    with pytest.raises(AttributeError):
        summary.family = fm.gamma
    assert summary.to_dict() == before


@each_family(summarized)
def test_json_and_pickle_keep_every_bit(case):
    for shape in [(40,), (2, 3, 40), (0, 40)]:
        summary = case.suffstats(case.draw(shape))
        assert case.name in repr(summary)
        for twin in (through_json(summary), pickle.loads(pickle.dumps(summary))):
            assert bits(case.finish(twin)) == bits(case.finish(summary))
            assert np.shape(case.finish(twin).n) == shape[:-1]


@each(CASES, summarized)
def test_version_1_still_opens(case):
    saved = json.loads((FROZEN / f"{case.name}.json").read_text("utf-8"))
    summary, x = fm.Suffstats.from_dict(saved["suffstats"]), np.array(saved["data"])
    assert_same_fit(case, case.finish(summary), case.fit(x))
    assert_same_fit(case, case.finish(summary + case.suffstats(x)), case.fit(np.tile(x, 2)))


def damaged(value):
    """Copies of a JSON value, each with one part missing or of the wrong kind."""
    yield from (None, "junk", {"junk": 1})
    if isinstance(value, dict):
        for key in value:
            yield {name: part for name, part in value.items() if name != key}
            yield from (value | {key: part} for part in damaged(value[key]))
    elif isinstance(value, list) and value:
        yield value[:-1]
        # None in a list is no damage: it stands for NaN.
        yield from ([part, *value[1:]] for part in damaged(value[0]) if part is not None)


@pytest.mark.once
@each_family(summarized)
def test_a_damaged_dict_is_refused(case):
    saved = case.suffstats(case.draw((2, 9))).to_dict()
    for broken in (*damaged(saved), saved | {"version": 999}, {}, [], 7):
        with pytest.raises(ValueError, match=r"format|damaged|not statistics"):
            fm.Suffstats.from_dict(broken)
