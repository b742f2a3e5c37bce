"""`by=` against Polars computing the same statistics. Both sides start from the raw labels."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
import polars as pl

import fastmle as fm

from ..arrays import matrix
from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import faster

_POLARS = "Polars"
_SHAPE = (1, 10_000_000)
_X = pl.col("x")

# For each subject: fastmle's call, what Polars computes, and those statistics from our answer.
_SUBJECTS: dict[str, tuple[Any, list[pl.Expr], Any]] = {
    "exponential": (fm.exponential.estimate, [_X.mean()], tuple),
    "normal": (fm.normal.estimate, [_X.mean(), _X.std(ddof=0)], tuple),
    "lognormal": (fm.lognormal.estimate, [_X.log().mean(), _X.log().std(ddof=0)], tuple),
    "gamma": (fm.gamma.estimate, [_X.mean(), _X.log().mean()], lambda p: _gamma_means(*p)),
    "uniform": (fm.uniform.estimate, [_X.min(), _X.max()], lambda p: (p.loc, p.loc + p.scale)),
    "stats.median": (fm.stats.median, [_X.median()], lambda median: (median,)),
}
_OTHER_LABELS = {
    "scattered integer": lambda codes: codes * 1_000_003,
    "text": lambda codes: np.char.add("k", np.arange(codes.max() + 1).astype("U5"))[codes],
}


def _gamma_means(shape: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.special import digamma

    return shape * scale, digamma(shape) + np.log(scale)


def _positive(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.exponential(2.0, size)


@lru_cache(2)
def _data(groups: int, kind: str, quick: bool) -> tuple[np.ndarray, np.ndarray, pl.DataFrame]:
    [x] = matrix(_positive, _SHAPE, quick)
    codes = np.random.default_rng(1).integers(min(groups, len(x) // 100), size=len(x))
    labels = _OTHER_LABELS.get(kind, np.asarray)(codes)
    return x, labels, pl.DataFrame({"x": x, "label": labels})


def _sides(name: str, groups: int, kind: str, quick: bool) -> list[Side]:
    x, labels, frame = _data(groups, kind, quick)
    call, statistics, from_ours = _SUBJECTS[name]
    columns = [each.alias(str(i)) for i, each in enumerate(statistics)]
    query = frame.lazy().group_by("label").agg(columns).sort("label").drop("label")

    def agrees(answer: Any, theirs: pl.DataFrame) -> bool:
        return np.allclose(np.transpose(from_ours(answer)), theirs.to_numpy(), 1e-9, 1e-12)

    return [
        ours(partial(call, x, by=labels)),
        *(
            Side(_POLARS, partial(query.collect, engine=engine), name=engine, agrees=agrees)
            for engine in ("in-memory", "streaming")
        ),
    ]


def _cases() -> Iterator[Case]:
    rows = [*product(_SUBJECTS, ["integer"]), *product(["normal"], _OTHER_LABELS)]
    for groups, (name, kind) in product((100, 100_000), rows):
        variant = f"{groups:,} {kind} labels"
        build = partial(_sides, name, groups, kind)
        yield Case(name, faster(_POLARS, 2), build, shape=_SHAPE, variant=variant, data=variant)


SECTION = Section("groups", "Groups by shuffled labels", _cases, rank=35)
