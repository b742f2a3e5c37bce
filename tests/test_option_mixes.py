"""Random mixes of shape, type, layout, axes and options against a tidy copy of the same data."""

import numpy as np
import pytest
from support.cases import CASES, MLES, PLAIN, each, each_family
from support.checks import allow_fit_warnings, assert_close, assert_same_fit, assert_same_params
from support.mixes import for_rounds, pick, random_mix, scatter

import fastmle as fm

pytestmark = allow_fit_warnings


def tidy_fit(case, mix, x=None, **options):
    rows = mix.rows if x is None else x
    return case.fit(rows, weights=mix.weights, axis=-1, errors="mark", **options)


@each(CASES)
def test_fits(case):
    def check(rng):
        mix = random_mix(rng, case)
        want, options = tidy_fit(case, mix), dict(mix.options)
        if case.given and rng.random() < 0.3:
            name = case.given[0]
            options[name] = np.full(mix.rows.shape[:-1], case.known()[name])
            if options[name].shape == mix.data.shape:
                del options[name]
        fit, estimate = case.fit(mix.data, **options), case.estimate(mix.data, **options)
        if case.name == "student_t" and case.method == "moments":
            # df - 4 is 6 over the excess kurtosis, so it loses as many digits as it has.
            rtol = 2 * case.rtol + 1e-14 * np.nan_to_num(want.params.df, posinf=0)
            assert_same_params(case, fit.params, want.params, rtol, str(mix))
            assert_same_params(case, estimate, want.params, rtol, str(mix))
            return
        assert_same_fit(case, fit, want, str(mix))
        assert_same_params(case, estimate, want.params, what=str(mix))

    for_rounds(12, check, case)


@each_family(lambda case: case.model.summary)
def test_summaries(case):
    def check(rng):
        mix = random_mix(rng, case)
        summary = fm.Suffstats.from_dict(case.suffstats(mix.data, **mix.options).to_dict())
        got = case.finish(summary, "estimate", errors="mark")
        want = tidy_fit(case, mix).params
        for name in case.free:
            unit = 1.0 if name in case.model.location[:1] else 0.0
            assert_close(getattr(got, name), getattr(want, name), 1e-9, unit, f"{mix} {name}")

    for_rounds(12, check, case)


def assert_same_maximum(got, want, mix):
    """Where a search stops on a flat peak depends on rounding, but how high it gets does not."""
    assert np.array_equal(got.status, want.status), str(mix)
    assert_close(got.n, want.n, 1e-13, what=f"{mix} n")
    assert_close(got.loglik, want.loglik, 1e-7, want.n, f"{mix} loglik")


@each(MLES, lambda case: not case.model.local)
def test_restricted_parameters(case):
    def check(rng):
        mix = random_mix(rng, case, largest=2**11)
        name = pick(rng, case.free)
        typical = case.model.typical[case.family.parameters.index(name)]
        values = [typical * share for share in (0.71, 1, 1.13)]
        values = np.round(values) if case.family.domains[name].whole else values
        restricted = {name: pick(rng, [fm.OneOf(values), fm.Between(*values[::2])])}
        got = case.fit(mix.data, **mix.options, **restricted)
        assert_same_maximum(got, tidy_fit(case, mix, **restricted), mix)

    for_rounds(3, check, case)


@each_family(lambda case: case.name not in ("hypergeometric", "von_mises") and not case.model.local)
def test_censored_and_truncated_data(case):
    def check(rng):
        mix = random_mix(rng, case, largest=2**9)
        data, rows, options, tidy_options = mix.data, mix.rows, dict(mix.options), {}
        if rng.random() < 0.7:
            side = pick(rng, [fm.Censored.right, fm.Censored.left])
            censored = scatter(rng, rng.random(data.shape) < 0.2)
            data = side(data, censored)
            rows = side(rows, np.broadcast_to(mix.tidy(censored) != 0, rows.shape))
        if data is mix.data or rng.random() < 0.3:
            typical = dict(zip(case.family.parameters, case.model.typical, strict=True))
            low = case.family.ppf(1e-4, **typical)
            options["truncated"] = scatter(rng, np.full(mix.data.shape, low)), None
            tidy_options["truncated"] = low, None
        got = case.fit(data, **options)
        assert_same_maximum(got, tidy_fit(case, mix, rows, **tidy_options), mix)

    for_rounds(8 if case.family.incomplete_kernel else 2, check, case)


def two_lmoments(x):
    x, n = np.sort(x), len(x)
    below = np.arange(n)
    with np.errstate(all="ignore"):
        b0, b1 = x.mean(), np.mean(x * below) / (n - 1)
        return b0, 2 * b1 - b0


LEVELS = [0, 0.125, 0.5, 0.875, 1]
# The call, what NumPy makes of one sample, and whether the call takes weights.
STATISTICS = {
    "mean": (fm.stats.mean, np.mean, True),
    "moments": (
        lambda x, **options: fm.stats.moments(x, **options)[1:],
        lambda x: (x.mean(), x.var(), np.mean(x * x)),
        True,
    ),
    "mean_log": (fm.stats.mean_log, lambda x: np.log(x).mean(), True),
    "extremes": (fm.stats.extremes, lambda x: (x.min(), x.max()), True),
    "lmoments": (lambda x, **options: fm.stats.lmoments(x, **options)[:2], two_lmoments, True),
    "median": (fm.stats.median, np.median, True),
    "quantile": (
        lambda x, **options: fm.stats.quantile(x, LEVELS, **options),
        lambda x: np.quantile(x, LEVELS),
        False,
    ),
    "weighted quantile": (
        lambda x, **options: fm.stats.quantile(x, LEVELS, method="inverted_cdf", **options),
        lambda x: np.quantile(x, LEVELS, method="inverted_cdf"),
        True,
    ),
    "order_statistics": (
        lambda x, **options: np.ma.filled(
            np.ma.array(fm.stats.order_statistics(x, -1, **options), float), np.nan
        ),
        np.max,
        False,
    ),
}


@pytest.mark.parametrize("name", STATISTICS)
def test_statistics(name):
    call, of_one_sample, weighted = STATISTICS[name]
    case = PLAIN["gamma" if name == "mean_log" else "normal"]
    ranks = name not in ("mean", "moments", "mean_log", "extremes", "lmoments")

    def check(rng):
        mix = random_mix(rng, case, weighted=weighted)
        got = np.asarray(call(mix.data, **mix.options))
        batch = mix.rows.shape[:-1]
        for position in rng.permutation(np.prod(batch, dtype=int))[:12]:
            sample = np.unravel_index(position, batch)
            x = np.repeat(mix.rows[sample], mix.weights[sample].astype(int))
            ours = got[(..., *sample)]
            if ranks and np.isinf(x).any():
                continue
            valid = x.size and case.family.support.contains(x).all()
            want = of_one_sample(x) if valid else np.full(ours.shape, np.nan)
            assert_close(ours, want, 1e-12, 1.0, f"{mix} {sample}")

    for_rounds(40, check, name)
