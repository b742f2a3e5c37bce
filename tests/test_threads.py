import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.arrays import BLOCK
from support.cases import PLAIN, each_family
from support.checks import allow_fit_warnings, bits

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


def test_the_first_bad_value_is_named_whatever_the_workers():
    x = np.ones((4000, 100))
    x[1500, 7] = x[3900, 3] = -1
    for workers in (1, 4):
        with pytest.raises(fm.DataError, match="1500, 7"):
            fm.gamma.estimate(x, workers=workers)


def test_many_callers_at_once():
    case = PLAIN["gamma"]
    batches = [case.draw(shape) for shape in [(3000, 100), (2 * BLOCK + 1,), (50,), (9, 9)]] * 4
    with ThreadPoolExecutor(8) as callers:
        fits = list(callers.map(lambda x: case.fit(x, workers=3), batches))
    assert list(map(bits, fits)) == [bits(case.fit(x, workers=1)) for x in batches]


def threaded_fit():
    return bits(fm.gamma.fit(PLAIN["gamma"].draw((3000, 100)), workers=2))


@pytest.mark.once
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_use_after_fork():
    before = threaded_fit()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_fit).get(timeout=60) == before
    assert threaded_fit() == before
