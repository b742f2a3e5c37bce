"""`by=`: each group gives what it would give as a sample of its own."""

import pickle
import tracemalloc

import numpy as np
import pytest
from support.cases import CASES, PLAIN, each, each_family, seeded
from support.checks import allow_fit_warnings, assert_close, assert_same_params, bits

import fastmle as fm
from fastmle.core.general.objective import Objective
from fastmle.core.groups import as_samples
from fastmle.core.options import Options

pytestmark = allow_fit_warnings

# Lone and repeated sizes on both sides of a vector, a tile and a block.
SIZES = [300, 1, 9, 2, 40, 9, 7, 9, 300, 9, 9, 33, 9, 9, 9, 9, 257, 300, 16]


def shuffled(sizes, seed=0):
    return seeded("labels", seed).permutation(np.repeat(np.arange(len(sizes)), sizes))


LABELS = shuffled(SIZES)


def assert_groups_match(case, fit, alone):
    """`alone(label)` fits one group."""
    fits = [alone(label) for label in fit.groups]
    params = [np.stack(each) for each in zip(*[one.params for one in fits], strict=True)]
    assert_same_params(case, fit.params, params, rtol=1e-8 if case.model.iterative else None)
    assert_close(fit.n, [one.n for one in fits], 1e-13)
    assert_close(fit.loglik, [one.loglik for one in fits], 1e-9, fit.n)
    assert np.array_equal(fit.status, [one.status for one in fits])
    for name, ends in fit.maximizers.items():
        own = [one.maximizers.get(name, [getattr(one.params, name)] * 2) for one in fits]
        assert_close(np.stack(ends, 1), own, 1e-9)


@each(CASES)
def test_each_group_is_a_sample(case):
    x = case.draw(len(LABELS))
    fit = case.fit(x, by=LABELS)
    assert fit.groups.tolist() == list(range(len(SIZES)))
    assert_groups_match(case, fit, lambda label: case.fit(x[label == LABELS]))
    assert_same_params(case, case.estimate(x, by=LABELS), fit.params)


@each_family()
def test_weights_masks_and_nan_follow_their_values(case):
    rng, size = seeded("gaps"), (2, len(LABELS))
    x = np.where(rng.random(size) < 0.1, np.nan, case.draw(size))
    x = np.ma.array(x, mask=rng.random(size) < 0.1)
    weights = case.weights(len(LABELS)) * (LABELS != 4)
    fit = case.fit(x, by=LABELS, weights=weights, nan_policy="omit")
    assert (fit.status[4] == fm.Status.EMPTY).all()

    def alone(label):
        own = label == LABELS
        return case.fit(x[:, own], weights=weights[own], nan_policy="omit", axis=-1)

    assert_groups_match(case, fit, alone)


@pytest.mark.parametrize("dtype", ["f8", ">f8", "f4", "f2", "g", "i8", "u2", "?"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((700,), 0),
        ((3, 700), -1),
        ((700, 3), 0),
        ((700, 41), 0),
        ((2, 600, 33), 1),
        ((20, 30), None),
        ((20, 3, 30), (0, 2)),
        ((20, 3, 30), (2, 0)),
        ((1, 9, 1), 1),
    ],
)
def test_any_type_layout_and_axis(shape, axis, dtype):
    rng = seeded(shape)
    axes = tuple(range(len(shape))) if axis is None else np.atleast_1d(axis)
    by = rng.geometric(0.3, [shape[each] for each in axes])
    wide = rng.integers(0, 5, (*shape, 2)).astype(dtype)
    packed = wide[..., 0].copy()
    for x in (packed, np.asfortranarray(packed), np.flip(wide[..., 0]), packed[:1] + 0 * packed):
        before = x.copy()
        lined = np.moveaxis(x, axes, range(-len(axes), 0)).astype(float)
        groups = [lined[..., by == label] for label in np.unique(by)]
        for ours, theirs in ((fm.stats.mean, np.mean), (fm.stats.median, np.median)):
            assert_close(ours(x, by=by, axis=axis), [theirs(each, -1) for each in groups], 1e-14)
        assert np.array_equal(x, before)


def test_arrays_that_repeat_along_either_axis():
    rng = seeded("repeats")
    x, weights = rng.normal(size=len(LABELS)), rng.random((5, len(LABELS)))
    pairs = (x, weights), (weights, weights[:, :1]), (x[:5, None], weights), (x, 2.0)
    for values, each_weight in pairs:
        found = fm.stats.moments(values, weights=each_weight, by=LABELS, axis=-1)
        values, each_weight = np.broadcast_arrays(values, each_weight)
        for label in range(len(SIZES)):
            own = values[..., label == LABELS], -1, each_weight[..., label == LABELS]
            assert_close(found.mean[label], np.average(*own), 1e-13, 1)
            assert_close(found.n[label], own[2].sum(-1), 1e-13)


def test_known_parameters_go_by_sorted_label():
    x = seeded("known").gamma(2, size=(3, len(LABELS)))
    for shape in (
        np.arange(1.0, 20)[:, None],
        np.arange(1.0, 4),
        np.arange(1.0, 58).reshape(-1, 3),
    ):
        params = fm.gamma.estimate(x, by=-LABELS, shape=shape)
        means = np.array([x[:, label == LABELS].mean(1) for label in range(18, -1, -1)])
        assert_close(params.shape, np.broadcast_to(shape, (19, 3)), 0)
        assert_close(params.scale, means / shape, 1e-14)
    with pytest.raises(ValueError, match=r"shape of the result, \(19, 3\)"):
        fm.gamma.estimate(x, by=LABELS, shape=np.ones(19))


def test_one_of():
    p = fm.bernoulli.estimate([1, 0, 1, 1, 1], by=list("baabb"), p=fm.OneOf([0.5, 1.0])).p
    assert p.tolist() == [0.5, 1.0]


@pytest.mark.parametrize("summarized", [False, True])
def test_trials_for_each_group_or_each_value(summarized):
    x, by = [1, 2, 3, 4, 5], list("babbc")
    for trials, p in (([4, 10, 5], [1 / 2, 8 / 30, 1]), ([2, 8, 6, 8, 10], [1 / 4, 1 / 2, 1 / 2])):
        if summarized:
            fit = fm.binomial.suffstats(x, by=by, trials=trials).fit()
            assert_close(fit.params.trials, trials if len(trials) == 3 else [8, np.nan, 10], 0)
        else:
            fit = fm.binomial.fit(x, by=by, trials=trials)
            assert fit.params.trials.tolist() == trials
        assert_close(fit.params.p, p, 1e-15)
    with pytest.raises(fm.DataError, match=r"group 'b', x\[3\] is 4.*trials=3"):
        fm.binomial.fit(x, by=by, trials=[9, 3, 9])
    with pytest.raises(fm.DataError, match=r"group 'b', x\[2\] is 3.*trials=2"):
        fm.binomial.fit(x, by=by, trials=[9, 9, 2, 9, 9])


def test_statistics():
    x = seeded("stats").gamma(2, size=(2, len(LABELS)))
    groups = [x[:, label == LABELS] for label in range(len(SIZES))]
    for name in ("mean", "moments", "mean_log", "extremes", "lmoments", "median"):
        statistic = getattr(fm.stats, name)
        want = np.stack([statistic(each, axis=-1) for each in groups], -2)
        assert_close(statistic(x, by=LABELS), want, 1e-12, 1)
    want = np.stack([np.quantile(each, [0.1, 0.75], axis=-1) for each in groups], 1)
    assert_close(fm.stats.quantile(x, [0.1, 0.75], by=LABELS), want, 1e-15)
    weights = seeded("weights").integers(1, 4, len(LABELS))
    want = [np.median(np.repeat(x[0], weights * (k == LABELS))) for k in range(len(SIZES))]
    assert_close(fm.stats.median(x[0], by=LABELS, weights=weights), want, 1e-15)


@pytest.mark.parametrize("offset", [0.0, 0, 2**62])
def test_order_statistics_are_exact_and_missing_in_small_groups(offset):
    x = seeded("ranks").integers(0, 1000, (2, len(LABELS))) + offset
    found = np.ma.masked_invalid(fm.stats.order_statistics(x, [8, -2], by=LABELS))
    assert found.dtype == x.dtype
    for label, size in enumerate(SIZES):
        ordered = np.sort(x[:, label == LABELS])
        assert found[0, label].tolist() == (ordered[:, 8].tolist() if size > 8 else [None] * 2)
        assert found[1, label].tolist() == (ordered[:, -2].tolist() if size > 1 else [None] * 2)


@pytest.mark.parametrize("name", ["normal", "gamma", "weibull", "median"])
def test_very_uneven_groups_give_the_same_bits_on_any_threads(name):
    by = shuffled([1 + k % 70 for k in range(2000)] + [70_000, 400_000, 9000, 9000])
    x = seeded("uneven").gamma(2, size=len(by))

    def result(x, **options):
        if name == "median":
            return fm.stats.median(x, **options)
        return np.array(fm.families[name].estimate(x, **options)).T

    found = result(x, by=by, workers=1)
    for workers in (2, 3, None):
        assert result(x, by=by, workers=workers).tobytes() == found.tobytes()
        assert result(x, by=by * 1e9, workers=workers).tobytes() == found.tobytes()
    for label in (5, 69, 1999, 2000, 2001, 2003):
        assert_close(found[label], result(x[by == label]), 1e-11)


def test_errors_name_the_label_and_the_callers_index():
    x, by = np.arange(1.0, 13).reshape(6, 2), np.array(list("cacbcb"))
    x[4, 1] = -3
    for call in (fm.gamma.estimate, fm.gamma.suffstats, fm.stats.mean_log):
        with pytest.raises(fm.DataError, match=r"in the group 'c', x\[4, 1\] is -3"):
            call(x, by=by, axis=0)
    fit = fm.exponential.fit(x, by=by, axis=0, errors="mark")
    assert np.argwhere(fit.status).tolist() == [[2, 1]]
    assert fit.status[2, 1] == fm.Status.INVALID
    with pytest.raises(fm.DataError, match=r"group 'b', weights\[3\] is -1"):
        fm.normal.fit(x[:, 0], by=by, weights=[1, 1, 1, -1, 1, 1])
    with pytest.raises(fm.DataError, match=r"group 'b', x\[5\] is NaN"):
        fm.stats.median([1, 2, 3, 4, 5, np.nan], by=by)
    with pytest.raises(fm.DataError, match=r"group 'b', x\[3\] is 7.*scale=8"):
        fm.pareto.fit(x[:, 0], by=by, scale=[1, 8, 1])
    for truncated in (None, (0, 99)):
        with pytest.raises(fm.DataError, match=r"group 'c', the sample cannot .*Between\(2, 6\)"):
            fm.pareto.fit(x[:, 0], by=by, scale=fm.Between(2, 6), truncated=truncated)
    with pytest.raises(fm.DataError, match=r"group 7, x\[1, 0\] is -1"):
        fm.poisson.fit([[1, 2, 3], [-1, 0, 2]], axis=(1, 0), by=[[5, 7], [5, 5], [7, 5]])


def test_one_warning_counts_the_groups():
    with pytest.warns(fm.FitWarning, match="2 of 3 samples") as caught:
        fm.normal.fit([1, 2, 3, 4], by=[0, 1, 1, 2])
    assert len(caught) == 1


@pytest.mark.parametrize("by", [[0, 1], [0] * 4, [[0, 1, 2]], 0, "abc", np.zeros((2, 3))])
def test_labels_of_the_wrong_shape(by):
    with pytest.raises(ValueError, match=r"by has shape .* sample axis, of shape \(3,\)"):
        fm.normal.fit(np.ones((2, 3)), by=by)


@pytest.mark.parametrize(
    ("x", "by", "shape"),
    [([], [], (0,)), ([1, 2], [None, None], (0,)), (np.ones((0, 2)), [1, 2], (2, 0))],
)
def test_no_groups_or_no_samples(x, by, shape):
    options = {"by": by, "nan_policy": "omit"}
    assert fm.normal.fit(x, **options).status.shape == shape
    assert fm.stats.median(x, **options).shape == shape
    assert fm.binomial.suffstats(x, trials=np.full(np.shape(x), 3), **options).shape == shape


def test_a_fit_keeps_its_own_labels_and_lines_up():
    x, by = np.arange(12.0).reshape(6, 2) ** 2, np.array([7, 3, 7, 3, 3, 7])
    fit = fm.normal.fit(x, by=by, axis=0)
    by[:] = 0
    copy = pickle.loads(pickle.dumps(fit))
    assert bits(copy) == bits(fit)
    assert copy.groups.tolist() == [3, 7]
    assert not copy.groups.flags.writeable
    assert "groups=[3, 7]" in repr(fit)
    assert_close(fit.ppf(0.5), fit.params.loc, 1e-15)
    assert_close(fit.ppf([0.1, 0.5, 0.9])[:, 1], fit.params.loc, 1e-15)
    assert_close(fit.cdf(x)[1], fm.normal.fit(x[[0, 2, 5]], axis=0).cdf(x), 1e-14)
    assert fm.normal.fit(x).groups is None


@pytest.mark.parametrize("name", ["normal", "poisson"])
def test_one_short_sample_is_grouped_too(name):
    assert PLAIN[name].estimate(np.array([1.0, 2, 4, 8]), by=[0, 0, 1, 1])[0].tolist() == [1.5, 6]


def test_the_general_objective_reads_each_group():
    sizes = [*SIZES, 70_000]
    by = shuffled(sizes)
    x = seeded("objective").gamma(2, size=(2, len(by)))
    options = Options(by=by, weights=x[0], truncated=(None, x + 1))
    objective = Objective(fm.gamma, as_samples(fm.Censored.right(x, censored=x > 3), options))
    value = objective.evaluate(np.full((2, 2 * len(sizes)), 1.5), wanted=()).value
    law = {"shape": 1.5, "scale": 1.5}
    seen = np.where(x > 3, np.log(fm.gamma.sf(x, **law) - fm.gamma.sf(x + 1, **law)), 0)
    seen += np.where(x > 3, 0, fm.gamma.logpdf(x, **law)) - fm.gamma.logcdf(x + 1, **law)
    assert_close(value.reshape(-1, 2).T, [np.bincount(by, x[0] * row) for row in seen], 1e-11)
    assert_close(objective.n[::2], np.bincount(by, x[0]), 1e-12)


@pytest.mark.parametrize("name", ["exponential", "weibull", "lognormal", "gamma", "poisson"])
def test_censored_and_truncated_groups(name):
    case, rng = PLAIN[name], seeded("censored")
    by = shuffled([40, 300, 12, 40, 70])
    x, weights = case.draw((2, len(by))), case.weights(len(by))
    flags, entry = rng.random(len(by)) < 0.3, x * rng.random(x.shape) * 0.3
    for data in (fm.Censored.right(x, censored=flags), fm.Censored(x, x * (1 + flags))):
        fit = case.fit(data, by=by, weights=weights, truncated=(entry, None))

        def alone(label, data=data):
            own = by == label
            return case.fit(data[:, own], weights=weights[own], truncated=(entry[:, own], None))

        assert_groups_match(case, fit, alone)
    entry[1, 7] = 1e9
    with pytest.raises(fm.DataError, match=rf"group {by[7]}, x\[1, 7\] .* truncation range"):
        case.fit(x, by=by, truncated=(entry, None))


def test_an_interval_with_known_values_for_each_group():
    by = shuffled([40, 300, 1, 40, 70])
    x, trials = seeded("between").binomial(3, 0.6, len(by)), np.array([3, 9, 4, 20, 5])
    shares = np.bincount(by, x) / np.bincount(by) / trials
    for each_trials in (trials, trials[by]):
        fit = fm.binomial.fit(x, by=by, trials=each_trials, p=fm.Between(0.15, 0.5))
        assert_close(fit.params.p, shares.clip(0.15, 0.5), 1e-9)
        assert fit.n.tolist() == np.bincount(by).tolist()
        assert fit.groups.tolist() == list(range(5))
    scale = fm.gamma.estimate(x + 1, by=by, shape=trials, scale=fm.Between(0.2, 0.7)).scale
    assert_close(scale, (shares + 1 / trials).clip(0.2, 0.7), 1e-9)
    options = {"by": [None], "nan_policy": "omit", "truncated": (0, 9)}
    assert fm.gamma.fit([1], **options).n.shape == (0,)


def test_a_call_holds_one_copy_of_the_data():
    rng = seeded("memory")
    x, by = rng.random((2, 500_000), np.float32)[:, ::-1], rng.integers(100, size=500_000)
    tracemalloc.start()
    try:
        fm.normal.fit(x, by=by, weights=[[1], [2]])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.2 * x.nbytes
