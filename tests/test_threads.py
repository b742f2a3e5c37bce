import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.arrays import BLOCK
from support.calls import CALLS, bits_of
from support.cases import PLAIN, each_family
from support.checks import allow_fit_warnings, bits
from support.mixes import EFFORT
from support.process import output_of

import fastmle as fm

pytestmark = allow_fit_warnings


@each_family()
def test_the_same_bits_for_any_workers(case):
    size = 3 * BLOCK + 12
    plain, weights = case.draw(size), case.weights(size)
    extreme = case.model.extreme[-1]
    calls = [
        (plain, {}),
        (plain, {"weights": weights}),
        (plain.reshape(3, -1), {}),
        (plain.reshape(-1, 12), {}),
        (plain.reshape(12, -1).T, {}),
        (plain.reshape(-1, 12).T, {}),
        (np.resize(case.draw(1001, extreme), size), case.known(extreme)),
    ]
    for x, options in calls:
        want = bits(case.fit(x, workers=1, **options))
        for workers in (2, 5, None):
            assert bits(case.fit(x, workers=workers, **options)) == want, (x.shape, workers)


@each_family()
def test_the_same_bits_for_any_workers_with_a_known_parameter(case):
    known = {case.family.parameters[0]: case.model.typical[0]}
    for x in case.draw((12, 9)):
        quick, general = (case.fit(x, nan_policy="omit", workers=w, **known) for w in (None, 2))
        assert bits(quick) == bits(general)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n", [40, 200])
@each_family()
def test_the_same_bits_whatever_the_other_samples_hold(case, n, order):
    # One extreme weight sends the samples around it through the loops that keep a tile.
    x, weights = case.draw((41, n)).copy(order), case.weights((41, n)).copy(order)
    if not case.given:
        with np.errstate(over="ignore"):
            x[1::2] = case.draw((20, n), case.model.extreme[-1])
    weights[::3, :20] = 0
    want = case.fit(x, weights=weights, errors="mark")
    weights[::8] *= 1e100
    found = case.fit(x, weights=weights, errors="mark")
    others = np.arange(41) % 8 > 0
    for ours, theirs in zip(
        (*found.params, found.loglik), (*want.params, want.loglik), strict=True
    ):
        np.testing.assert_array_equal(ours[others], theirs[others])


def test_the_first_bad_value_is_named_whatever_the_workers():
    x = np.ones((4000, 100))
    x[1500, 7] = x[3900, 3] = -1
    for workers in (1, 4):
        with pytest.raises(fm.DataError, match="1500, 7"):
            fm.gamma.estimate(x, workers=workers)


def test_many_callers_at_once():
    work = [(name, count) for count in (1, 9) for name in CALLS] * 2
    want = {(name, count): bits_of(name, count, workers=1) for name, count in work}
    with ThreadPoolExecutor(8) as callers:
        got = list(callers.map(lambda each: bits_of(*each, workers=3), work))
    assert got == [want[each] for each in work]


def test_many_callers_that_share_long_samples_among_threads():
    case = PLAIN["gamma"]
    batches = [case.draw(shape) for shape in [(3000, 100), (2 * BLOCK + 1,), (50,), (9, 9)]] * 4
    with ThreadPoolExecutor(8) as callers:
        fits = list(callers.map(lambda x: case.fit(x, workers=3), batches))
    assert list(map(bits, fits)) == [bits(case.fit(x, workers=1)) for x in batches]


def test_many_short_calls_start_few_threads():
    before, x = threading.active_count(), np.ones((999, 16))
    for _ in range(500):
        fm.stats.mean(x, workers=2)
    assert threading.active_count() <= before + 4


FIRST_USE = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import fastmle as fm

x = [0.5, 1.0, 1.5, 3.0, 2.0, 0.7]
calls = [lambda name=name: getattr(fm, name) for name in fm.__all__ if name != "plot"] + [
    lambda: fm.stats.median(x),
    lambda: fm.gamma.fit(x).interval(),
    lambda: fm.gamma.likelihood(x).interval("shape"),
    lambda: fm.rayleigh.fit(x, truncated=(0.1, None)),
    lambda: fm.normal.sample(3, loc=0, scale=1),
    lambda: fm.bootstrap("weibull", x, reps=9),
    lambda: fm.simulate("normal", {"loc": 0, "scale": 1}, n=5, reps=9),
]
start = threading.Barrier(len(calls))
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(len(calls)) as pool:
    list(pool.map(lambda call: (start.wait(), call()), calls))
print("all done")
"""


@pytest.mark.once
def test_first_use_from_many_threads_at_once():
    for _ in range(EFFORT):
        assert "all done" in output_of("-c", FIRST_USE)


def threaded_calls():
    return [bits_of(name, 300, workers=2) for name in ("one sample", "many samples", "simulate")]


@pytest.mark.once
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_use_in_a_child_process_that_starts_while_threads_are_busy(method):
    want, finished = threaded_calls(), threading.Event()

    def keep_busy():
        while not finished.is_set():
            assert threaded_calls() == want

    with ThreadPoolExecutor(1) as background:
        busy = background.submit(keep_busy)
        try:
            for _ in range(3 * EFFORT if method == "fork" else 1):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    assert pool.apply_async(threaded_calls).get(timeout=120) == want
        finally:
            finished.set()
    busy.result()
