"""More than 2**31 values, samples or bytes. Views that repeat a few values keep that cheap."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from support.calls import COUNTS, FLAGS, VALUES, censored, rows
from support.cases import each_family
from support.checks import allow_fit_warnings, assert_close, assert_same_fit, assert_same_params
from support.mixes import EFFORT

import fastmle as fm
from fastmle.core.memory import capacity

COPIES = 2**21 + 3
slow = pytest.mark.skipif(EFFORT == 1, reason="takes seconds; set FASTMLE_TEST_EFFORT")


def needs(gigabytes):
    """Most of it is never touched, but the system has to promise it."""
    return pytest.mark.skipif(capacity() < gigabytes * 1e9, reason=f"needs {gigabytes} GB")


@needs(6)
@allow_fit_warnings
@each_family()
def test_values_that_lie_gigabytes_apart(case):
    memory, x = np.zeros(2**29 + 999), case.draw((9, 9))
    view = as_strided(memory, x.shape, (2**29, 8))
    view[...] = x
    for data in (view, view.T, view[::-8], view[::-1, 0]):
        assert_same_fit(case, case.fit(data), case.fit(data.copy()))
    ends = view[::-8].T
    assert_close([fm.stats.mean(ends), fm.stats.median(ends)], [ends.mean(axis=1)] * 2, 1e-14, 1)


@pytest.mark.once
def test_counts_beyond_32_bits():
    flags = np.arange(2**16) % 8 != 0
    fit = fm.bernoulli.fit(rows(2**16 + 2**14, flags), axis=None)
    assert (fit.params.p, fit.n) == (0.875, 2**32 + 2**30)
    assert_close(fm.stats.mean(rows(COPIES), axis=None), VALUES.mean(), 1e-14)


@slow
@pytest.mark.once
def test_the_likelihood_of_counts():
    fit = fm.poisson.fit(rows(COPIES, COUNTS), axis=None)
    assert_close([fit.params.rate, fit.n], [COUNTS.mean(), COPIES * 1024], 1e-14)
    assert_close(fit.loglik, COPIES * fm.poisson.fit(COUNTS).loglik, 1e-11)


@slow
@pytest.mark.once
@each_family(lambda case: case.name in ("normal", "gamma", "pareto", "weibull", "laplace"))
def test_one_sample(case):
    if case.name == "laplace" and capacity() < 20e9:
        pytest.skip("needs 20 GB")
    x = case.draw(1024)
    assert_same_params(case, case.estimate(rows(COPIES, x), axis=None), case.estimate(x))


@slow
@pytest.mark.once
def test_many_samples():
    assert_close(
        fm.gamma.estimate(rows(COPIES)).shape, [fm.gamma.estimate(VALUES)[0]] * COPIES, 1e-10
    )
    assert (fm.stats.median(rows(COPIES, COUNTS)) == np.median(COUNTS)).all()


@slow
@pytest.mark.once
def test_weights_and_censoring():
    got = fm.normal.fit(rows(COPIES), weights=FLAGS, axis=None)
    assert got.n == COPIES * FLAGS.sum()
    assert_close(got.params, fm.normal.estimate(VALUES[FLAGS]), 1e-12)
    got = fm.exponential.estimate(censored(COPIES), axis=None)
    assert_close(got.scale, VALUES.sum() / np.sum(~FLAGS), 1e-12)


@slow
@needs(20)
@pytest.mark.once
def test_ranks():
    x, last = rows(COPIES, np.arange(1024, dtype=np.uint16)), COPIES * 1023
    found = fm.stats.order_statistics(x, [last - 1, last, 2**31 + 7], axis=None)
    assert found.tolist() == [1022, 1023, 1023]


@slow
@needs(12)
@pytest.mark.once
def test_groups():
    labels = (np.arange(1024) == 7).astype(np.uint8)
    copies = COPIES + 2**12
    found = fm.stats.moments(rows(copies, COUNTS), by=rows(copies, labels), axis=None)
    assert found.n.tolist() == [1023 * copies, copies]
    assert_close(found.mean, [np.delete(COUNTS, 7).mean(), COUNTS[7]], 1e-14)


@slow
@pytest.mark.once
def test_replications():
    reps = 2**31 + 5
    (row,) = fm.simulate("exponential", {"scale": 2}, n=1, reps=reps, rng=1).rows
    assert (row.reps, row.failed) == (reps, 0)
    assert abs(row.bias) < 4 * row.bias_se


def only_the_end(task, count, _size, _workers, unit=1):
    """Stands in for `spread`, so that most of a huge result is never touched."""
    task((count - 1) // unit * unit, count)


@needs(18)
def test_the_last_of_many_results(monkeypatch):
    monkeypatch.setattr("fastmle.core.layout.spread", only_the_end)
    x = np.broadcast_to(VALUES[:6].reshape(3, 2), (2**31 // 3 + 999, 3, 2))
    for call in (fm.stats.mean, fm.stats.median):
        assert_close(call(x)[-1, -1], VALUES[4:6].mean(), 1e-15)


@needs(18)
def test_the_last_of_many_draws(monkeypatch):
    monkeypatch.setattr("fastmle.core.sampling.spread", only_the_end)
    scale = np.array([1, 1e9])
    last = fm.gamma.sample((2**30 + 2**15 + 500, 2), rng=1, shape=50, scale=scale)[-500:]
    assert_close(last.mean(axis=0), 50 * scale, 0.03)
