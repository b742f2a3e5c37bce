"""`fastmle.stats`: the statistics on their own."""

import itertools

import mpmath as mp
import numpy as np
import pytest
from support import exact
from support.arrays import BLOCK, COUNTS, DTYPES, LAYOUTS, LENGTHS, SHAPES
from support.cases import seeded
from support.checks import assert_close

import fastmle as fm
from fastmle import reference

each_statistic = pytest.mark.parametrize("name", ["mean", "moments", "mean_log", "extremes"])


def positive(shape):
    return 2 + seeded(shape).gamma(3, 5, shape)


def check(name, x, **options):
    got, want = (getattr(stats, name)(x, **options) for stats in (fm.stats, reference.stats))
    assert_close(got, want, 1e-12, what=f"{x.dtype} {x.shape}")


@each_statistic
def test_sizes(name):
    for shape in [*((9, n) for n in LENGTHS), *((count, 7) for count in COUNTS), *SHAPES]:
        check(name, positive(shape), axis=-1)
        check(name, np.asfortranarray(positive(shape)), axis=-1)


@each_statistic
def test_dtypes_layouts_and_axes(name):
    for shape, dtype in itertools.product(SHAPES[:3], DTYPES):
        check(name, positive(shape).clip(max=100).astype(dtype))
    for shape, arrange in itertools.product(SHAPES[:3], LAYOUTS.values()):
        check(name, arrange(positive(shape)))
    for axis in (None, 0, 1, (0, 2), (1, 2)):
        check(name, positive((3, 4, 5)), axis=axis)


def test_fields():
    assert fm.stats.moments([1, 3])._asdict() == {"n": 2, "mean": 2, "variance": 1, "second": 5}
    assert fm.stats.extremes([1, -3])._asdict() == {"min": -3, "max": 1}
    assert type(fm.stats.mean([1, 3])) is type(fm.stats.mean_log([1, 3])) is np.float64


@pytest.mark.parametrize("copies", [1, 300])
@pytest.mark.parametrize(
    ("offset", "spread"),
    [(0, 1), (1e9, 1e-3), (1e15, 1), (1, 1e-11), (0, 1e-300), (0, 1e-150), (0, 1e150), (0, 3e306)],
)
def test_accuracy(offset, spread, copies):
    values = offset + spread * positive(9)
    with mp.workdps(60):
        s = exact.Sample(values)
        mean, mean_log = float(s.mean), float(s.mean_log)
        moments = [9 * copies, mean, float(s.variance), float(s.variance + s.mean**2)]
    x = np.tile(values, copies)
    assert_close(fm.stats.mean(x), mean, 1e-12)
    assert_close(fm.stats.moments(x), moments, 1e-12)
    assert_close(fm.stats.mean_log(x), mean_log, 1e-12)


def test_constant_data_has_no_variance():
    assert fm.stats.moments(np.full(BLOCK + 1, 0.1)).variance == 0


@each_statistic
def test_missing_values(name):
    statistic = getattr(fm.stats, name)
    x = positive((3, 40))
    x[0, 17], x[2] = np.nan, np.nan
    with pytest.raises(fm.DataError, match="17"):
        statistic(x)
    for result in (statistic(x, nan_policy="omit"), statistic(np.ma.masked_invalid(x))):
        rows = np.transpose(result)
        assert_close(rows[0], statistic(np.delete(x[0], 17)), 1e-13)
        assert_close(rows[1], statistic(x[1]), 1e-13)
        assert np.isnan(rows[2][1:] if name == "moments" else rows[2]).all()


@each_statistic
def test_bad_input(name):
    with pytest.raises(fm.DataError, match="empty"):
        getattr(fm.stats, name)([])
    with pytest.raises(TypeError):
        getattr(fm.stats, name)([1j, 2])


@pytest.mark.parametrize("value", [0, -1])
def test_mean_log_needs_positive_values(value):
    with pytest.raises(fm.DataError):
        fm.stats.mean_log([2, value, value])


@each_statistic
def test_the_same_bits_for_any_workers(name):
    for shape in [(3 * BLOCK + 5,), (4001, 100)]:
        x = positive(shape)
        results = [getattr(fm.stats, name)(x, workers=workers) for workers in (1, 2, 5, None)]
        assert len({np.array(result).tobytes() for result in results}) == 1
