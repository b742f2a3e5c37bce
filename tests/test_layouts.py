"""Every dtype, memory layout and choice of axes gives the answer for the same float64 values."""

import array
import itertools

import numpy as np
import pytest
from support.arrays import DTYPES, LAYOUTS, SHAPES
from support.cases import PLAIN, each_family, seeded
from support.checks import (
    allow_fit_warnings,
    assert_close,
    assert_matches_reference,
    assert_same_fit,
    bits,
)

import fastmle as fm

pytestmark = allow_fit_warnings


def holds(case, dtype):
    """Whether the family's typical data, rounded up if need be, fits the dtype."""
    if dtype.kind == "b":
        return 2 in case.model.outside
    return dtype.kind == "f" or 1 not in case.model.outside


@each_family()
def test_dtypes(case):
    for shape in SHAPES[:3]:
        values = case.draw(shape)
        for dtype in (dtype for dtype in DTYPES if holds(case, dtype)):
            x = (values if dtype.kind == "f" else np.ceil(abs(values)).clip(max=127)).astype(dtype)
            want = case.fit(x.astype(float))
            assert_same_fit(case, case.fit(x), want, f"{dtype} {shape}")
            assert_same_fit(case, case.fit(np.asfortranarray(x)), want, f"{dtype} {shape} F")


@each_family()
def test_layouts(case):
    for shape in SHAPES:
        x = case.draw(shape)
        want = case.fit(x)
        for name, arrange in LAYOUTS.items():
            assert_same_fit(case, case.fit(arrange(x)), want, f"{name} {shape}")


@pytest.mark.parametrize("dtype", DTYPES, ids=lambda dtype: dtype.str + dtype.char)
def test_every_dtype_in_every_layout(dtype):
    case = PLAIN["normal"]
    for shape, arrange in itertools.product(SHAPES[:3], LAYOUTS.values()):
        values = seeded(shape).integers(0, 2 if dtype.kind == "b" else 100, shape)
        assert_matches_reference(case, arrange(values.astype(dtype)))


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype.kind in "iu"], ids=str)
def test_the_whole_range_of_an_integer_type(dtype):
    limits = np.iinfo(dtype)
    native = dtype.newbyteorder("=")
    x = seeded().integers(limits.min, limits.max, (19, 300), native, endpoint=True).astype(dtype)
    x[:, :2] = np.array([limits.min, limits.max], dtype)
    for data in (x, np.asfortranarray(x), x[0]):
        assert_matches_reference(PLAIN["normal"], data)
        assert_matches_reference(PLAIN["uniform"], data)
    counts = np.full((19, 300), limits.max, dtype)
    for data in (counts, np.asfortranarray(counts)):
        assert_close(fm.poisson.estimate(data).rate, np.full(19, float(limits.max)), 1e-14)


def test_every_float16():
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    x = x[np.isfinite(x)]
    assert np.array_equal(fm.stats.mean(x[:, None], axis=1), x.astype(float))


def test_a_true_byte_need_not_be_one():
    x = np.tile(np.array([0, 2, 255, 1], np.uint8), (9, 100)).view(bool)
    for data in (x, np.asfortranarray(x)):
        assert fm.bernoulli.estimate(data).p.tolist() == [0.75] * 9


@each_family()
def test_axes(case):
    x = case.draw((3, 4, 5, 6))
    axes = [None, 0, 1, -2, 3, np.int64(2), (1,), (0, 1), (2, 3), (3, 0), (0, -2), (0, 1, 2, 3)]
    for data, axis in itertools.product([x, x.T, x.transpose(2, 0, 3, 1)[::-1, :, ::2]], axes):
        assert_matches_reference(case, data, axis=axis)


@each_family()
def test_long_samples_over_several_axes(case):
    x = case.draw((70, 2, 2001))[:, :, 1:]
    assert_matches_reference(case, x, axis=(0, 2))
    assert_matches_reference(case, x[:, :, :3], axis=None)


@each_family()
def test_broadcast_data(case):
    x = case.draw(13)
    assert_matches_reference(case, np.broadcast_to(x, (11, 13)))
    assert_matches_reference(case, np.broadcast_to(x, (300, 13)), axis=None)


@each_family()
def test_memory_map(case, tmp_path):
    x = case.draw((9, 600))
    np.save(tmp_path / "x.npy", x)
    assert bits(case.fit(np.load(tmp_path / "x.npy", mmap_mode="r"))) == bits(case.fit(x))


@each_family()
def test_input_is_never_written_to(case):
    x, weights = case.draw((9, 300)), case.weights((9, 300))
    x[2, 5], x[3, 7], weights[4, 1] = np.nan, -np.inf, 0
    before = x.tobytes(), weights.tobytes()
    case.fit(x, weights=weights, nan_policy="omit", errors="mark")
    assert (x.tobytes(), weights.tobytes()) == before


@pytest.mark.parametrize(
    "x",
    [[1, 2, 3], (1.0, 2, 3), range(1, 4), array.array("h", [1, 2, 3]), memoryview(b"\1\2\3")],
    ids=lambda x: type(x).__name__,
)
def test_array_likes(x):
    assert fm.exponential.estimate(x).scale == 2
