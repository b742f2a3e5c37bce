"""Dask arrays give the array's answer, lazily, however they are chunked."""

import pickle
from functools import partial
from operator import attrgetter, methodcaller

import dask
import dask.array as da
import joblib
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.lazy import IN_PASSES, assert_computes_to, assert_same, lazily
from support.models import MODELS

import fastmle as fm
from fastmle.core import threads
from fastmle.core.options import Options
from fastmle.interop.lazy import tasks

pytestmark = pytest.mark.once

RNG = np.random.default_rng(7)
X = RNG.gamma(3.0, 2.0, (5, 60))
WEIGHTS = RNG.integers(0, 4, X.shape)
LABELS = np.repeat(["b", "c", "a", "b"], 15)
ROUTES = {"whole": ((2, -1), {}), "chunked": ((3, 25), {}), "passes": ((3, 25), IN_PASSES)}


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(params=ROUTES)
def chunked(request):
    chunks, settings = ROUTES[request.param]
    with dask.config.set(settings):
        yield partial(da.from_array, chunks=chunks)


def check(function, chunked, x=X, rtol=1e-7, **arguments):
    assert_computes_to(lazily(function, chunked(x), **arguments), function(x, **arguments), rtol)


@pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
@pytest.mark.parametrize("name", MODELS)
def test_every_family_and_method(name, chunked):
    family, model = fm.families[name], MODELS[name]
    x = model.draw(np.random.default_rng(1), (4, 60), *model.typical)
    truth = dict(zip(family.parameters, model.typical, strict=True))
    known = {key: truth[key] for key in ("trials", "marked") if key in truth}
    check(family.fit, chunked, x, 1e-6, **known)
    for method in family.methods[1:]:
        if model.needs(method, known):
            check(family.estimate, chunked, x, method=method, **known)


@pytest.mark.parametrize("family", [fm.gamma, fm.weibull, fm.laplace], ids=attrgetter("name"))
@pytest.mark.parametrize(
    "arguments",
    [
        {"weights": WEIGHTS},
        {"weights": WEIGHTS[0] / 7.3},
        {"scale": np.arange(2.0, 7)},
        {"scale": fm.OneOf([1, 2, 7])},
        {"scale": fm.Between(2.2, 6.5)},
        {"by": LABELS, "weights": WEIGHTS},
        {"by": LABELS, "scale": [[2], [3], [4]]},
        {"axis": None},
        {"truncated": (X / 9, 90)},
    ],
    ids="-".join,
)
def test_options(family, arguments, chunked):
    check(family.fit, chunked, **arguments)


@pytest.mark.parametrize("loc", [4.0, fm.OneOf([3, 5.5]), fm.Between(5.2, 5.6)], ids=repr)
def test_laplace_about_other_places_than_the_median(loc):
    x = np.random.default_rng(5).gamma(3.0, 2.0, (2, 3000))
    with dask.config.set(IN_PASSES):
        check(fm.laplace.fit, partial(da.from_array, chunks=1600), x, 1e-12, loc=loc)


@pytest.mark.parametrize("family", [fm.gamma, fm.weibull], ids=attrgetter("name"))
def test_lazy_arguments_in_other_chunks(family, chunked):
    scale, flags = np.arange(2.0, 7), WEIGHTS == 0
    given = {"weights": da.from_array(WEIGHTS, (4, 7)), "scale": da.from_array(scale, 1)}
    expected = family.fit(X, weights=WEIGHTS, scale=scale)
    assert_computes_to(lazily(family.fit, chunked(X), **given), expected, 1e-7)
    censored = lazily(fm.Censored.right, chunked(X), flags)
    assert_computes_to(lazily(family.fit, censored), family.fit(fm.Censored.right(X, flags)), 1e-7)


def test_axes_and_weights_that_add_fits():
    cube = X.reshape(5, 6, 10)
    for axis in (0, (2, 0), 1):
        fit = lazily(fm.gamma.fit, da.from_array(cube, (2, 4, 3)), axis=axis)
        assert_computes_to(fit, expected := fm.gamma.fit(cube, axis=axis))
        assert_computes_to(fit.cdf(cube), expected.cdf(cube))
    weights = da.from_array(WEIGHTS, (2, 60))
    fit = lazily(fm.normal.fit, da.from_array(X[0], 5), weights=weights)
    assert_computes_to(fit, fm.normal.fit(X[0], weights=WEIGHTS))


@pytest.mark.parametrize(
    "function", [fm.gamma.fit, fm.weibull.fit, fm.laplace.fit, fm.stats.median]
)
def test_missing_and_marked(function, chunked):
    x = X.copy()
    x[0], x[1, :30], x[3, 40] = np.nan, np.nan, np.nan
    check(function, chunked, x, nan_policy="omit")
    check(function, chunked, x, errors="mark")
    check(function, chunked, np.ma.masked_invalid(x))


@pytest.mark.parametrize("shape", [(5, 60), (5,)])
def test_trials(shape):
    trials = RNG.integers(4, 9, shape)
    expected = fm.binomial.fit(WEIGHTS, trials=trials)
    x = da.from_array(WEIGHTS, (2, 25))
    fit = lazily(fm.binomial.fit, x, trials=da.from_array(trials, 3))
    assert_computes_to(fit, expected)
    assert_computes_to(fit.params, expected.params)
    assert_computes_to(fit.interval(), expected.interval())
    assert [end.shape for end in fit.interval().trials] == [shape, shape]
    assert_computes_to(fit.logpdf(x), expected.logpdf(WEIGHTS))
    assert_same(fit.derive("mean").value.compute(), expected.derive("mean").value)


@pytest.mark.parametrize("name", ["mean", "moments", "mean_log", "extremes", "lmoments", "median"])
def test_statistics(name, chunked):
    check(getattr(fm.stats, name), chunked, rtol=1e-13)
    check(getattr(fm.stats, name), chunked, rtol=1e-13, weights=WEIGHTS, by=LABELS)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("chunks", [7, 350])
def test_a_mean_that_cancels_between_chunks(weighted, chunks):
    rng = np.random.default_rng(8)
    half, w = 1e12 + rng.random((3, 300)), rng.random(300) if weighted else np.ones(300)
    x, w = np.hstack([half, -half[:, ::-1], rng.random((3, 2))]), np.r_[w, w[::-1], 1, 1]
    expected = x[:, -2:].sum(1) / w.sum()
    lazy, given = da.from_array(x, (2, chunks)), {"weights": w} if weighted else {}
    for found in (
        fm.stats.mean(lazy, **given),
        fm.stats.moments(lazy, **given).mean,
        fm.normal.fit(lazy, **given).params.loc,
        fm.normal.suffstats(lazy, **given).estimate().loc,
    ):
        np.testing.assert_allclose(found.compute(), expected, rtol=1e-14)
    stored = fm.normal.suffstats(lazy).compute().to_dict()
    assert stored["fields"].keys() == fm.normal.suffstats(x).to_dict()["fields"].keys()


@pytest.mark.parametrize("size", [1e-320, 1e308])
def test_a_total_out_of_range_leaves_the_mean_alone(size):
    x = np.array([1, 1, 1, -1]) * size
    assert fm.stats.mean(da.from_array(x, 2)).compute() == pytest.approx(size / 2, abs=0)


def test_ranks(chunked):
    check(fm.stats.quantile, chunked, rtol=0, q=[[0.1], [0.77]])
    check(fm.stats.order_statistics, chunked, rtol=0, kth=[0, 31, -2])
    check(fm.stats.order_statistics, chunked, 2**62 + WEIGHTS, rtol=0, kth=7)


@pytest.mark.parametrize("kind", ["distinct", "sorted", "tied", "infinite"])
def test_selection_in_passes_is_exact(kind):
    x = np.random.default_rng(3).standard_cauchy(30_000)
    x = {
        "distinct": x,
        "sorted": np.sort(x),
        "tied": x.round(),
        "infinite": np.where(abs(x) > 3, x * np.inf, x.clip(-3, 3) * 5e307),
    }[kind]
    chunked, q = partial(da.from_array, chunks=11_000), [0, 0.013, 0.5, 0.9, 1]
    weights = np.random.default_rng(4).lognormal(0, 4, len(x))
    with dask.config.set(IN_PASSES):
        for method in ("linear", "weibull", "closest_observation"):
            check(fm.stats.quantile, chunked, x, 0, q=q, method=method)
        check(fm.stats.quantile, chunked, x, 0, q=q, method="inverted_cdf", weights=weights)


@pytest.mark.parametrize("name", ["weibull", "gev", "laplace", "negative_binomial"])
def test_passes_never_gather_a_sample(name):
    family, model = fm.families[name], MODELS[name]
    x = model.draw(np.random.default_rng(2), 20_000, *model.typical)
    with dask.config.set(IN_PASSES):
        fit = lazily(family.fit, da.from_array(x, 7000))
    sizes = []
    with dask.callbacks.Callback(posttask=lambda _, r, *__: sizes.append(getattr(r, "size", 0))):
        assert_computes_to(fit, family.fit(x), 1e-7)
    assert max(sizes) <= 7000


@pytest.mark.filterwarnings("ignore::fastmle.FitWarning")
@pytest.mark.parametrize("name", ["cauchy", "student_t", "generalized_pareto", "gev"])
@pytest.mark.parametrize("tied", [0, 500])
def test_passes_agree_at_the_edges(name, tied):
    x = np.random.default_rng(6).random((2, 900))
    x[0, :tied] = 0.5
    with dask.config.set(IN_PASSES):
        check(fm.families[name].fit, partial(da.from_array, chunks=500), x)


def test_one_sample_computes_to_scalars():
    (params,) = dask.compute(fm.gamma.estimate(da.from_array(X[0], 7)))
    assert type(params.shape) is np.float64


@pytest.mark.parametrize(
    "member",
    [
        *map(attrgetter, ["params", "n", "aic", "bic", "status", "stderr", "cov"]),
        methodcaller("interval", 0.9),
        methodcaller("ppf", [0.1, 0.5]),
        methodcaller("sf", 3.0),
        methodcaller("logpdf", X[0]),
        lambda fit: fit.derive("mean").stderr,
        lambda fit: fit.derive(lambda p: p.shape / p.scale).interval(0.8),
    ],
)
@pytest.mark.parametrize("axis", [-1, None])
def test_every_member_is_lazy(member, axis):
    fit = lazily(fm.gamma.fit, da.from_array(X, (2, 25)), axis=axis)
    assert_computes_to(lazily(member, fit), member(fm.gamma.fit(X, axis=axis)))


def test_a_lazy_fit_is_a_collection():
    fit, expected = fm.laplace.fit(da.from_array(X, (2, -1))), fm.laplace.fit(X)
    assert isinstance(fit, fm.Fit)
    assert "lazy Fit" in lazily(repr, fit)
    for twin in (fit.persist(), pickle.loads(pickle.dumps(fit)), dask.optimize(fit)[0]):
        assert_same(twin.compute(), expected)
    assert_computes_to(fit.maximizers["loc"], expected.maximizers["loc"])
    assert_same(fit.derive("variance").compute().value, expected.derive("variance").value)
    assert lazily(getattr, fit, "interval_method").compute() == expected.interval_method
    pd.testing.assert_frame_equal(lazily(fit.to_frame).compute(), expected.to_frame(), rtol=1e-12)
    with pytest.raises(AttributeError):
        fit.n = 3


def test_functions_of_lazy_values():
    x, fit = da.from_array(X, (2, 25)), fm.gamma.fit(X)
    assert_computes_to(lazily(fit.cdf, x), fit.cdf(X))
    assert_computes_to(lazily(fm.normal.sf, 1, loc=x, scale=2), fm.normal.sf(1, loc=X, scale=2))


def test_suffstats_merge_and_finish_lazily():
    first, second = (da.from_array(half, (2, 3)) for half in np.hsplit(X, 2))
    summarize, shape = fm.gamma.suffstats, np.arange(1.0, 6)
    for other in (second, second.rechunk(4), X[:, 30:]):
        total = lazily(lambda other=other: sum([summarize(other), summarize(first)]))
        assert_computes_to(lazily(total.fit, shape=shape), fm.gamma.fit(X, shape=shape))
    grouped = summarize(first, by=LABELS[:30]) + summarize(second, by=LABELS[30:])
    assert list(grouped.groups) == ["a", "b", "c"]
    assert_computes_to(grouped.estimate(), fm.gamma.estimate(X, by=LABELS))
    assert_same(grouped.compute().fit(), fm.gamma.fit(X, by=LABELS))
    with pytest.raises(ValueError, match="cannot merge"):
        summarize(first) + fm.normal.suffstats(first)


@pytest.mark.parametrize("function", [fm.gamma.fit, fm.weibull.estimate, fm.stats.mean_log])
def test_errors_come_at_compute_with_the_whole_index(function, chunked):
    x, weights = X.copy(), np.ones(60)
    x[4, 57], weights[33] = -1, -2
    lazy = lazily(function, chunked(x))
    with pytest.raises(fm.DataError, match=r"x\[4, 57\] is -1"):
        dask.compute(lazy)
    lazy = lazily(function, chunked(X), weights=weights)
    with pytest.raises(fm.DataError, match=r"weights\[33\] is -2"):
        dask.compute(lazy)


def test_a_contradiction_names_its_sample():
    fit = fm.uniform.fit(da.from_array(X, (2, 25)), loc=[0, 0, 0, 5, 0])
    with pytest.raises(fm.DataError, match="sample 3 cannot"):
        fit.compute()


@pytest.mark.parametrize("family", [fm.normal, fm.logistic], ids=attrgetter("name"))
def test_warnings_come_at_compute(family, chunked):
    x = X.copy()
    x[4] = 2
    fit = lazily(family.fit, chunked(x))
    with pytest.warns(fm.FitWarning, match="1 BOUNDARY") as caught:
        assert fit.compute().status[4] == fm.Status.BOUNDARY
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"shap": 1}, TypeError, "did you mean"),
        ({"method": "best"}, ValueError, "no method"),
        ({"shape": -1}, ValueError, "must be in"),
        ({"shape": [1, 2]}, ValueError, r"shape of the result, \(5,\)"),
        ({"weights": np.ones(7)}, ValueError, "do not broadcast"),
        ({"by": [1, 2]}, ValueError, "one label for each"),
    ],
)
def test_bad_arguments_raise_at_once(arguments, kind, words):
    with pytest.raises(kind, match=words):
        lazily(fm.gamma.fit, da.from_array(X, 2), **arguments)


def test_masks_outlast_broadcasting_and_computing():
    flags = np.ma.array(WEIGHTS[0] == 0, mask=WEIGHTS[1] == 0)
    x, masked = da.from_array(X, (2, 25)), np.ma.masked_greater(X, 9)
    expected = fm.weibull.fit(fm.Censored.right(X, flags))
    for given in (flags, da.from_array(flags, 25)):
        assert_computes_to(fm.weibull.fit(fm.Censored.right(x, given)), expected, 1e-7)
    held = fm.weibull.likelihood(fm.Censored.right(x, flags))
    assert_same(held.maximize().params, expected.params, 1e-7)
    assert_same(fm.stats.mean(X, weights=da.from_array(masked)), fm.stats.mean(X, weights=masked))
    with pytest.raises(ValueError, match="trials cannot be masked"):
        fm.binomial.fit(da.from_array(WEIGHTS[0], 25), trials=flags + 4).compute()


def test_tokens_depend_on_what_is_computed():
    fit, tokenize = fm.gamma.fit(da.from_array(X, 2)), dask.base.tokenize
    means = [fit.derive("mean"), fit.derive("mean")]
    assert tokenize(means[0]) == tokenize(means[1]) != tokenize(fit.derive("variance"))


def test_unknown_and_empty_chunks():
    x = da.from_array(X[0], 7)
    assert_computes_to(lazily(fm.weibull.fit, x[x > 4]), fm.weibull.fit(X[0][X[0] > 4]))
    assert_computes_to(fm.gamma.fit(x.rechunk(((0, 20, 0, 40),))), fm.gamma.fit(X[0]))
    assert fm.gamma.fit(x[:0], errors="mark").compute().status == fm.Status.EMPTY
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        fm.gamma.fit(da.from_array(X, 2)[x[:5] > 4])


def test_a_lazy_data_array_stays_lazy():
    eager = xr.DataArray(X.T, {"cell": list("abcde")}, ["time", "cell"])
    array, expected = eager.chunk(time=25, cell=2), fm.gamma.fit(eager, dim="time")
    fit = lazily(fm.gamma.fit, array, dim="time")
    for member in (
        lambda fit, x: fit.cdf(x),
        lambda fit, _: fit.ppf([0.5, 0.99]),
        lambda fit, _: fit.cov,
        lambda fit, _: fit.interval().scale[1],
        lambda _, x: fm.stats.quantile(x, [0.2, 0.4], dim="time"),
        lambda _, x: fm.weibull.fit(fm.Censored.right(x, x > 9), dim="time").loglik,
        lambda _, x: fm.gamma.estimate(x, dim="time", weights=x > 2, scale=x[0]).shape,
    ):
        found = lazily(member, fit, array)
        assert found.chunks is not None
        xr.testing.assert_allclose(found.compute(), member(expected, eager))
    for computed in (fit.compute(), dask.compute(fit)[0]):
        xr.testing.assert_allclose(computed.params.shape, expected.params.shape)


def test_a_task_among_others_takes_one_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    task, alone = dask.delayed(threads.usable_cpus)(), threads.usable_cpus()
    assert task.compute(scheduler="threads") == 1
    assert task.compute(scheduler="synchronous") == alone
    calls = [joblib.delayed(threads.usable_cpus)()] * 2
    assert joblib.Parallel(2, backend="threading")(calls) == [1, 1]
    assert joblib.Parallel(1)(calls) == [alone, alone]


@pytest.mark.parametrize(
    ("chunks", "given", "expected"),
    [((5, 25), None, 6), ((3, 25), None, 3), ((5, 25), 2, 2), ((5, 60), None, None)],
)
def test_gathered_samples_share_the_threads(chunks, given, expected, monkeypatch):
    lazy, seen = fm.weibull.estimate(da.from_array(X, chunks), workers=given), set()
    monkeypatch.setattr(tasks, "process_cpus", lambda: 8)
    monkeypatch.setattr(Options, "check", lambda options: seen.add(options.workers))
    with dask.config.set(num_workers=6):
        dask.compute(lazy)
    assert seen == {expected}
