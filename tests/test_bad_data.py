"""Data that no member of the family could have produced is refused, or marked."""

import itertools

import numpy as np
import pytest
from support.arrays import BLOCK
from support.cases import CASES, PLAIN, each, each_family
from support.checks import allow_fit_warnings, bits

import fastmle as fm


def bad_values(case):
    return (np.nan, np.inf, -np.inf, *case.model.outside)


def test_a_data_error_is_a_value_error():
    assert issubclass(fm.DataError, ValueError)


@each(CASES)
def test_values_outside_the_support(case):
    for value in bad_values(case):
        x = case.draw(21)
        x[13] = value
        for call in (case.estimate, case.fit):
            with pytest.raises(fm.DataError, match="13"):
                call(x)
        for fit in (case.fit(x, errors="mark"), case.fit(x, errors="mark", weights=2)):
            assert fit.status == fm.Status.INVALID
            assert np.isnan([fit.loglik, *(getattr(fit.params, name) for name in case.free)]).all()
        estimate = case.estimate(x, errors="mark")
        assert np.isnan([getattr(estimate, name) for name in case.free]).all()


@each_family()
def test_a_bad_value_is_found_in_every_position(case):
    for n in (1, 5, 19, 259):
        for value in bad_values(case):
            x = case.draw((n, n))
            np.fill_diagonal(x, value)
            for axis in (0, 1):
                assert (case.fit(x, axis=axis, errors="mark").status == fm.Status.INVALID).all()


@each_family()
def test_a_bad_value_is_found_in_a_long_sample(case):
    x = case.draw(BLOCK + 11)
    places = [0, 2047, BLOCK - 1, BLOCK, BLOCK + 10]
    for index, value in zip(places, itertools.cycle(bad_values(case))):
        spoilt = x.copy()
        spoilt[index] = value
        with pytest.raises(fm.DataError, match=rf"\[{index}\]"):
            case.estimate(spoilt)


@each(CASES, lambda case: case.model.outside)
def test_bad_values_do_not_cancel(case):
    """Two negative factors make a positive product, and two halves a whole sum."""
    for value in case.model.outside:
        x = case.draw(64)
        x[::2] = value
        assert case.fit(x, errors="mark").status == fm.Status.INVALID


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", ">i4", "f4", "f2"])
@each_family(lambda case: case.model.discrete)
def test_bad_counts_of_other_types(case, dtype):
    for value in (value for value in case.model.outside if isinstance(value, int)):
        x = case.draw((19, 300)).astype(dtype)
        x[11, 270] = value
        for data in (x, np.asfortranarray(x), x[11]):
            with pytest.raises(fm.DataError, match="270"):
                case.estimate(data)


@allow_fit_warnings
@each(CASES)
def test_one_bad_row_leaves_the_bits_of_the_others(case):
    for shape in [(19, 13), (5, 2500)]:
        x = case.draw(shape)
        others = np.arange(len(x)) != 3
        awkward = [case.draw(shape[1], truth) for truth in case.model.extreme[-2:]]
        for order in "CF":
            data = x.copy(order)
            want = bits(case.fit(data, errors="mark"), others)
            spoilt = [np.r_[x[3, 1:], value] for value in bad_values(case)[:4]]
            for row in (*spoilt, x[3, 0], *awkward):
                data[3] = row
                assert bits(case.fit(data, errors="mark"), others) == want


def test_the_error_names_the_index_the_value_the_support_and_the_way_out():
    x = PLAIN["gamma"].draw((30, 50))
    x[23, 41] = -7.25
    with pytest.raises(fm.DataError, match=r"23, 41.*-7\.25.*\(0, inf\)"):
        fm.gamma.fit(x, axis=0)
    x[23, 41] = 0
    with pytest.raises(fm.DataError, match="weights=x > 0"):
        fm.gamma.fit(x)
    x[23, 41] = np.nan
    with pytest.raises(fm.DataError, match="nan_policy"):
        fm.gamma.fit(x)


def test_the_error_passes_over_values_that_are_left_out():
    x = np.ma.array([-1.5, np.nan, -2.5, 1, -3.5], mask=[1, 0, 0, 0, 0])
    with pytest.raises(fm.DataError, match=r"-3\.5"):
        fm.gamma.fit(x, weights=[1, 1, 0, 1, 1], nan_policy="omit")


@pytest.mark.parametrize(
    ("name", "x", "known"),
    [
        ("binomial", [1, 5], {"trials": 4}),
        ("binomial", [3, 1], {"trials": [2, 9]}),
        ("pareto", [1.5, 3], {"scale": 2}),
        ("pareto", [1.5, 3], {"shape": 1, "scale": 2}),
        ("uniform", [-1, 3], {"loc": 0}),
        ("uniform", [1, 3.5], {"scale": 2}),
        ("uniform", [1, 2.5], {"loc": 0, "scale": 2}),
        ("hypergeometric", [1, 1, 1, 0], {"marked": 2}),
        ("hypergeometric", [1, 0, 1, 0], {"population": 3}),
    ],
)
@pytest.mark.parametrize("method", ["mle", "moments"])
def test_data_that_contradict_a_known_bound(name, x, known, method):
    with pytest.raises(fm.DataError):
        fm.families[name].estimate(x, method=method, **known)
    assert fm.families[name].fit(x, method=method, errors="mark", **known).status.name == "INVALID"


@pytest.mark.parametrize(
    "x",
    [[1 + 2j, 3], ["1", "2"], [b"1", b"2"], np.array([1, 2], "M8[D]"), np.array([1, 2], "m8[s]")],
    ids=["complex", "text", "bytes", "dates", "durations"],
)
@pytest.mark.parametrize("errors", ["raise", "mark"])
def test_data_that_are_not_real_numbers(x, errors):
    with pytest.raises(TypeError):
        fm.normal.estimate(x, errors=errors)


def test_durations_are_told_to_divide_by_a_unit():
    with pytest.raises(TypeError, match=r"(?i)divide"):
        fm.exponential.estimate(np.array([1, 2], "m8[s]"))


def test_complex_objects_of_any_width_are_refused():
    with pytest.raises(TypeError, match="not complex64"):
        fm.stats.mean(np.array([1, np.complex64(2 + 1j)], object))
