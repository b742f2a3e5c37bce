"""`Censored` and `truncated=` as input: types, missing values, errors, groups and simulation."""

import pickle
import tracemalloc

import numpy as np
import pytest
from support.checks import assert_close
from support.incomplete import draw

import fastmle as fm
from fastmle import Censored, DataError, Status

inf, nan = np.inf, np.nan
X, FLAGS = np.array([1.0, 2.0, 3.0, 5.0, 8.0, 4.0]), np.array([0, 0, 1, 0, 1, 0], bool)


def assert_same(got, want):
    assert_close([*got.params, got.loglik, got.n], [*want.params, want.loglik, want.n], 1e-10)


def test_bounds_indexing_and_pickling():
    data = Censored.left(X, FLAGS)
    assert (data.shape, data.ndim, len(data)) == ((6,), 1, 6)
    assert pickle.loads(pickle.dumps(data))[1:3].lower.tolist() == [2, -inf]
    assert Censored.right(X, FLAGS)[1:3].upper.tolist() == [2, inf]
    assert Censored(0, [1, 2]).lower.tolist() == [0, 0]


@pytest.mark.parametrize("dtype", ["f4", ">f8", "f2", "i1", "u8"])
def test_types(dtype):
    want = fm.weibull.fit(Censored.right(X, FLAGS), truncated=(X // 2, 9))
    x, flags, low = (array.astype(dtype) for array in (X, FLAGS, X // 2))
    assert_same(fm.weibull.fit(Censored.right(x, flags), truncated=(low, 9)), want)


def test_arrays_are_neither_copied_nor_changed():
    x = np.tile(X.astype("f4"), 100_000)
    flags, low = np.tile(FLAGS, 100_000), x / 2
    for array in (x, flags, low):
        array.flags.writeable = False
    tracemalloc.start()
    fm.weibull.fit(Censored.right(x, flags), truncated=(low, None), workers=1)
    fm.normal.fit(Censored(low, x), workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < flags.nbytes


def test_weights_are_repeats():
    edges, counts = np.array([0, 1, 2, 4, inf]), [3, 9, 0, 2]
    bins = Censored(edges[:-1], edges[1:])
    repeated = bins[np.repeat(np.arange(4), counts)]
    assert_same(fm.lognormal.fit(bins, weights=counts), fm.lognormal.fit(repeated))
    assert fm.lognormal.fit(bins, weights=[counts, counts[::-1]]).status.shape == (2,)


@pytest.mark.parametrize("name", ["exponential", "weibull", "normal"])
@pytest.mark.parametrize("spoiled", range(5))
def test_missing_in_any_array(name, spoiled):
    def fit(lower, upper, low, high, weights, **options):
        data = Censored(lower, upper)
        return fm.families[name].fit(data, truncated=(low, high), weights=weights, **options)

    arrays = np.array([X, X + FLAGS, X / 9, X + 20, np.ones(6)])
    want = fit(*arrays[:, 1:])
    arrays[spoiled, 0] = nan
    assert_same(fit(*arrays, nan_policy="omit"), want)
    assert_same(fit(*[np.ma.array(a, mask=np.isnan(a)) for a in arrays]), want)
    marked = fit(*arrays, errors="mark")
    assert marked.status == Status.INVALID
    assert np.isnan(marked.n)
    with pytest.raises(DataError, match=r"\[0\] is.*nan_policy='omit'"):
        fit(*arrays)


def test_missing_flag():
    data = Censored.right(X, [None, *FLAGS[1:]])
    assert_same(fm.weibull.fit(data, nan_policy="omit"), fm.weibull.fit(data[1:]))
    with pytest.raises(DataError, match=r"x\[0\] is NaN"):
        fm.weibull.fit(data)


def test_spans_that_say_nothing_still_count():
    want = fm.weibull.fit(Censored.right(X, FLAGS))
    fit = fm.weibull.fit(Censored.right([*X, 0], [*FLAGS, True]))
    assert_close([*fit.params, fit.loglik, fit.n], [*want.params, want.loglik, 7], 1e-12)


def test_empty():
    with pytest.raises(DataError, match="empty"):
        fm.weibull.fit(Censored([], []))
    assert fm.weibull.fit(Censored([], []), errors="mark").status == Status.EMPTY
    assert fm.normal.fit(Censored(X, X + 1), weights=0).status == Status.EMPTY


@pytest.mark.parametrize(
    ("name", "data", "truncated", "message"),
    [
        ("normal", [1, 2, 7], (0, 5), r"x\[2\] is 7, outside its truncation range \(0, 5\)"),
        ("normal", [1, 2, 3], ([0, 4, 0], 3), r"x\[1\] is 2, outside .* \(4, 3\)"),
        ("normal", [1, 2, 3], ([0, 0, 3], 3), r"x\[2\] is 3, which has no probability in"),
        ("normal", Censored.right([1, 2, 5], [0, 0, 1]), (0, 5), r"x\[2\] is censored to \[5, inf"),
        ("normal", Censored.right([1, 2, inf], [0, 0, 1]), None, r"x\[2\] is inf, outside"),
        ("weibull", Censored.left([1, 0, 2], [0, 1, 0]), None, r"x\[1\] .* no probability under"),
        ("weibull", Censored.right([1, 0, 2], [0, 0, 1]), None, r"x\[1\] is 0, outside the supp"),
        ("exponential", Censored([1, -2, 2], [2, -1, 3]), None, r"x\[1\] is censored to"),
    ],
)
def test_impossible_observations(name, data, truncated, message):
    family = fm.families[name]
    with pytest.raises(DataError, match=message):
        family.estimate(data, truncated=truncated)
    assert family.fit(data, truncated=truncated, errors="mark").status == Status.INVALID
    known = dict.fromkeys(family.parameters, 1)
    assert family.fit(data, truncated=truncated, weights=[1, 0, 0], **known).status == Status.OK


def test_only_the_bad_sample_is_marked():
    data, _ = draw("weibull", (20, 30), "binned")
    lower, upper = data.lower, data.upper
    data = Censored(lower, upper)
    lower[13, 7] = 99
    assert np.flatnonzero(fm.weibull.fit(data, errors="mark").status).tolist() == [13]
    with pytest.raises(DataError, match=r"x\[13, 7\] has a lower bound, 99, above"):
        fm.weibull.fit(data)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Censored([[1, 5]], [[2, 3]]), DataError, r"lower\[0, 1\] is 5, above upper"),
        (lambda: Censored.right(X, X), DataError, r"censored\[1\] is 2"),
        (lambda: Censored.right(X, [True, False]), ValueError, r"censored of shape \(2,\)"),
        (lambda: Censored(["a"], [1]), TypeError, "lower must hold real numbers"),
        (lambda: fm.normal.fit(X, truncated=(9, 0)), ValueError, "empty range"),
        (lambda: fm.normal.fit(X, truncated=0), ValueError, "a pair"),
        (lambda: fm.normal.fit(X, truncated=([0, 0], 9)), ValueError, "low has shape"),
        (lambda: fm.normal.fit(Censored(X, 9), method="moments"), ValueError, "method='mle'"),
        (lambda: fm.normal.fit(Censored(X, 9), lok=1), TypeError, "did you mean 'loc'"),
        (lambda: fm.normal.suffstats(X, truncated=(0, 9)), TypeError, "neither censored nor"),
        (lambda: fm.normal.suffstats(Censored(X, 9)), TypeError, "neither censored nor"),
        (lambda: fm.hypergeometric.fit(Censored(0, [1]), marked=3), ValueError, "depend on"),
        (lambda: fm.stats.mean(Censored(X, 9)), TypeError, "exact values"),
        (lambda: fm.stats.median(Censored(X, 9)), TypeError, "exact values"),
        (lambda: fm.stats.quantile(Censored(X, 9), [0.1, 0.2]), TypeError, "exact values"),
        (lambda: fm.normal.cdf(Censored(X, 9), loc=0, scale=1), TypeError, "exact values"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("name", ["exponential", "weibull", "logistic"])
def test_groups(name):
    family, (data, (low, high)) = fm.families[name], draw(name, 1500, "right", "entry")
    labels = np.random.default_rng(0).choice(4, 1500, p=[0.7, 0.05, 0.2, 0.05])
    fit = family.fit(data, truncated=(low, high), by=labels)
    for label in range(4):
        alone = family.fit(data[labels == label], truncated=(low[labels == label], high))
        assert_close(np.array(fit.params)[:, label], alone.params, 1e-9)


def test_simulate():
    def stopped_test(rng, size, truth):
        x = rng.exponential(truth["scale"], size)
        return Censored.right(np.minimum(x, 3), x > 3)

    def naive(data):
        return {"scale": data.lower.mean(1)}

    study = fm.simulate(
        fm.exponential,
        truth={"scale": 2},
        n=200,
        reps=2000,
        rng=0,
        data=stopped_test,
        estimators=["mle", naive],
        keep=True,
    )
    mle, ignoring = study.rows
    assert abs(mle.bias) < 0.03
    assert np.isnan(mle.exact_bias)
    assert ignoring.bias == pytest.approx(-2 * np.exp(-1.5), abs=0.01)
    again = fm.exponential.estimate(study.samples([1999, 3]))
    assert_close(again.scale, study.estimates("mle", "scale")[[1999, 3]], 1e-12)
