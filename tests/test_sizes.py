"""Lengths and sample counts around every vector, tile and block size, against the reference."""

import numpy as np
from support.arrays import BLOCK, COUNTS, LENGTHS, LONG_LENGTHS
from support.cases import CASES, each, each_family
from support.checks import allow_fit_warnings, assert_matches_reference

pytestmark = allow_fit_warnings


@each(CASES)
def test_lengths(case):
    x = case.draw((9, max(LENGTHS)))
    for n in LENGTHS:
        assert_matches_reference(case, x[:, :n].copy(), axis=1)
        assert_matches_reference(case, x[0, :n])


@each(CASES)
def test_sample_counts(case):
    x = case.draw((max(COUNTS), 7))
    for count in COUNTS:
        assert_matches_reference(case, x[:count])
        assert_matches_reference(case, np.asfortranarray(x[:count]))


@each_family()
def test_column_major_lengths(case):
    x = np.asfortranarray(case.draw((17, max(LENGTHS))))
    for n in LENGTHS:
        assert_matches_reference(case, x[:, :n], axis=1)


@each_family()
def test_samples_of_several_blocks(case):
    x = case.draw((2, max(LONG_LENGTHS)))
    for n in LONG_LENGTHS:
        assert_matches_reference(case, x[0, :n])
    assert_matches_reference(case, x)
    assert_matches_reference(case, np.asfortranarray(x))


@each_family()
def test_batches_of_several_blocks(case):
    x = case.draw((2 * BLOCK // 50 + 3, 50))
    assert_matches_reference(case, x)
    assert_matches_reference(case, np.asfortranarray(x))


@each_family()
def test_a_batch_of_no_samples(case):
    fit = case.fit(np.empty((0, 3, 5)))
    assert {np.shape(field) for field in (*fit.params, fit.n, fit.loglik, fit.status)} == {(0, 3)}
