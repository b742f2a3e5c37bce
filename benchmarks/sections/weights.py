"""Weights and the omission of NaN, for one family of each kind of sufficient statistic."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from math import prod

import numpy as np

from ..arrays import SHAPES, matrix, sized
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.targets import BASELINE, NUMPY, faster, within
from ..subjects import ONE_PASS, Subject

_ON_VALUES = ("poisson", "normal", "uniform")
_ON_LOGS = ("lognormal", "gamma", "beta", "pareto")
_WHOLE, _FRACTIONAL, _OMIT = "whole weights", "fractional weights", "NaN omitted"
_LEFT_OUT = 0.05
_CHECKED_SAMPLES = 50


@lru_cache(8)
def _weights(size: int, fractional: bool) -> np.ndarray:
    # Another seed than the data's, so that the two are independent.
    rng = np.random.default_rng(1)
    if fractional:
        return rng.uniform(0.1, 2, size)
    return np.where(rng.random(size) < _LEFT_OUT, 0.0, rng.integers(1, 4, size))


def _sides(subject: Subject, shape: Shape, variant: str, quick: bool) -> list[Side]:
    x = matrix(subject.draw, shape, quick)
    weights = _weights(prod(sized(shape, quick)), variant == _FRACTIONAL).reshape(x.shape)
    if variant == _OMIT:
        weights = weights > 0
        call = subject.estimate(np.where(weights, x, np.nan), nan_policy="omit")
    else:
        call = subject.estimate(x, weights=weights)
    if _against_numpy(subject, variant):
        numpy = Side(NUMPY, subject.numpy(x, weights=weights))
    else:
        some = slice(_CHECKED_SAMPLES)
        check = subject.numpy(x[some], weights=weights[some])
        numpy = Side(NUMPY, check, samples=some, timed=False)
    return [ours(call), Side(BASELINE, subject.estimate(x), tolerance=None), numpy]


def _against_numpy(subject: Subject, variant: str) -> bool:
    # Whole weights can go into a product of the values; fractional ones need every logarithm.
    return variant == _FRACTIONAL and subject.name in _ON_LOGS


def _cases() -> Iterator[Case]:
    subjects = [subject for subject in ONE_PASS if subject.name in (*_ON_VALUES, *_ON_LOGS)]
    for subject, variant, shape in product(subjects, (_WHOLE, _FRACTIONAL, _OMIT), SHAPES):
        target = faster(NUMPY, 5) if _against_numpy(subject, variant) else within(BASELINE, 3)
        build = partial(_sides, subject, shape, variant)
        yield Case(
            subject.name, target, build, shape=shape, dtype="float64", order="C", variant=variant
        )


SECTION = Section(
    "weights", "Weights and omitted NaN, with the plain call as the baseline", _cases, rank=30
)
