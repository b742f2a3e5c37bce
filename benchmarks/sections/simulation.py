"""Drawing, and whole experiments: draw, estimate by maximum likelihood, take bias and MSE."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from scipy import stats

import fastmle as fm

from ..arrays import sized
from ..harness.cases import Case, Section, Shape, Side, ours
from ..harness.memory import MEASURABLE
from ..harness.targets import MEMORY, NUMPY, OTHER, faster, within
from ..peers import draws
from ..peers.threads import THREADS, in_parallel
from ..subjects import ITERATIVE, ONE_PASS, Subject, drawing
from ..truths import TRUTHS

_SHAPES = ((2_000_000, 10), (200_000, 100), (20_000, 1_000))
_BLOCK = 1 << 16  # values that a parallel peer draws at once, so that they stay in L2
# The peers of an experiment run this many times fewer replications, which can only help them.
_FEWER = 5
_SUBJECTS = [
    subject
    for subject in (*ONE_PASS, Subject("laplace", drawing("laplace")), *ITERATIVE)
    if subject.is_family
]
# Drawing is a small part of these studies, which are a tenth of the size and have no Numba peer.
_SLOW = TRUTHS.keys() - {subject.name for subject in ONE_PASS}
# At n = 10 these search a grid. NumPy's many small steps would not scale from fewer replications,
# so both sides run a short study.
_SEARCHES, _SEARCH_SHAPE = {"student_t", "gev", "generalized_pareto"}, (2_000, 10)


def _same_distribution(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return stats.ks_2samp(ours[:1000].ravel(), 1.0 * theirs[:1000].ravel()).pvalue > 1e-6


def _sample_sides(name: str, shape: Shape, quick: bool) -> list[Side]:
    size, truth = sized(shape, quick), TRUTHS[name]
    theirs = partial(getattr(draws, name), np.random.default_rng(1), size, **truth)
    return [
        ours(partial(fm.families[name].sample, size, rng=1, **truth)),
        Side(NUMPY, theirs, agrees=_same_distribution),
    ]


def _sample_cases() -> Iterator[Case]:
    shape = _SHAPES[1]
    for name in TRUTHS:
        yield Case(name, faster(NUMPY, 5), partial(_sample_sides, name, shape), shape=shape)


def _error_sums(subject: Subject, params: Any) -> np.ndarray:
    """Return the count, sum and sum of squares of the finite errors of each unknown parameter."""
    sums = []
    for (name, value), estimates in zip(TRUTHS[subject.name].items(), params, strict=True):
        if name not in subject.known:
            errors = estimates - value
            if not np.isfinite(errors.sum()):
                errors = errors[np.isfinite(errors)]
            sums.append((errors.size, errors.sum(), np.einsum("i,i", errors, errors)))
    return np.array(sums)


def _with_matrix(subject: Subject, shape: Shape) -> np.ndarray:
    draw, truth = getattr(draws, subject.name), TRUTHS[subject.name]
    return _error_sums(subject, subject.numpy(draw(np.random.default_rng(1), shape, **truth))())


def _on_threads(subject: Subject, draw: Callable[..., np.ndarray], shape: Shape) -> np.ndarray:
    """Each thread has NumPy's fastest generator, and fits in Numba if there is such a loop."""
    (reps, n), truth = shape, TRUTHS[subject.name].values()
    sums, block = [], max(min(_BLOCK // n, reps // THREADS), 1)
    starts = iter(range(0, reps, block))

    def run(thread: int) -> None:
        rng = np.random.Generator(np.random.SFC64(thread))
        for start in starts:
            x = draw(rng, (min(block, reps - start), n), *truth)
            if subject.numba:
                params = subject.numba(x, *subject.known.values(), alone=True)
            else:
                params = subject.numpy(x)()
            sums.append(_error_sums(subject, params))

    in_parallel(run, range(THREADS))
    return np.sum(sums, axis=0)


def _same_bias(study: fm.Study, sums: np.ndarray) -> bool:
    return all(
        abs(row.bias - total / count) <= 6 * np.sqrt(squares / count**2 + row.bias_se**2)
        for row, (count, total, squares) in zip(study.rows, sums, strict=True)
    )


@cache
def _compiled(name: str) -> Callable[..., np.ndarray]:
    draw = getattr(draws, f"{name}_in_numba", getattr(draws, name))
    return numba.njit(draw, nogil=True, fastmath=True, cache=True)


def _study(subject: Subject, shape: Shape) -> Side:
    (reps, n), truth = shape, TRUTHS[subject.name]
    known = list(subject.known)
    return ours(partial(fm.simulate, subject.name, truth, known=known, n=n, reps=reps, rng=1))


def _simulate_sides(subject: Subject, shape: Shape, quick: bool) -> list[Side]:
    (reps, n), name = sized(shape, quick), subject.name
    fewer = reps if quick or shape == _SEARCH_SHAPE else reps // _FEWER, n
    peer = partial(Side, agrees=_same_bias, scale=reps / fewer[0])
    drawers = {"NumPy draws": getattr(draws, name)}
    drawers |= {} if name in _SLOW else {"Numba draws": _compiled(name)}
    return [
        _study(subject, (reps, n)),
        peer(NUMPY, partial(_with_matrix, subject, fewer)),
        *(
            peer(OTHER, partial(_on_threads, subject, draw, fewer), name=label)
            for label, draw in drawers.items()
        ),
    ]


def _simulate_cases() -> Iterator[Case]:
    target = faster(NUMPY, 20) & faster(OTHER, 8)
    for subject in _SUBJECTS:
        for reps, n in _SHAPES:
            shape = reps // 10 if subject.name in _SLOW else reps, n
            shape = _SEARCH_SHAPE if subject.name in _SEARCHES and n == 10 else shape
            sides = partial(_simulate_sides, subject, shape)
            yield Case(subject.name, target, sides, shape=shape, variant=subject.variant)


def _memory_sides(subject: Subject, shape: Shape, quick: bool) -> list[Side]:
    return [_study(subject, sized(shape, quick))]


def _memory_cases() -> Iterator[Case]:
    subject = next(subject for subject in _SUBJECTS if subject.name == "uniform")
    for reps in (10**5, 10**7, 10**9) if MEASURABLE else ():
        sides = partial(_memory_sides, subject, (reps, 2))
        yield Case(subject.name, within(MEMORY, 4), sides, shape=(reps, 2), memory=True)


SAMPLE = Section("sample", "`sample`, against `numpy.random.Generator`", _sample_cases, rank=40)
SIMULATE = Section("simulate", "`simulate`: replications × n", _simulate_cases, rank=41)
FLAT = Section("simulate_memory", "Peak memory of `simulate`", _memory_cases, rank=82)
