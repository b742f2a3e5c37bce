"""The distribution functions against `scipy.stats`, on one value and on an array."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np

import fastmle as fm

from ..harness.cases import Case, Section, Side, ours
from ..harness.targets import SCIPY, faster
from ..truths import TRUTHS

_SIZES = (1, 200_000)
_SCIPY_VALUES = {"logpdf": 200_000, "cdf": 200_000, "sf": 200_000, "ppf": 20_000}
# SciPy takes most of a millisecond for each quantile of the von Mises.
_SLOWEST_VALUES = 20


def _scipy_function(family: Any, name: str) -> Any:
    """Return SciPy's function, with the true parameters."""
    fit = SimpleNamespace(params=family.Params(**TRUTHS[family.name]), limit=np.nan)
    frozen = family.to_scipy(fit)
    return getattr(frozen, "logpmf" if name == "logpdf" and family.support.whole else name)


def _sides(family: Any, name: str, size: int, quick: bool) -> list[Side]:
    truth, size = TRUTHS[family.name], min(size, 10) if quick else size
    q = np.random.default_rng(0).random(size)
    x = q if name == "ppf" else family.ppf(q, **truth)
    some = _SLOWEST_VALUES if (family.name, name) == ("von_mises", "ppf") else _SCIPY_VALUES[name]
    some = min(some, size)
    theirs = partial(_scipy_function(family, name), x[:some] if size > 1 else x.item())

    def agrees(answer: Any, expected: Any) -> bool:
        return np.allclose(np.ravel(answer)[:some], expected, 1e-8, 1e-12)

    return [
        ours(partial(getattr(family, name), x if size > 1 else x.item(), **truth)),
        Side(SCIPY, theirs, agrees=agrees, scale=size / some),
    ]


def _cases() -> Iterator[Case]:
    # The hypergeometric's functions are those of one draw, which SciPy does not have.
    families = [family for name, family in fm.families.items() if name != "hypergeometric"]
    for family, name, size in product(families, _SCIPY_VALUES, _SIZES):
        build = partial(_sides, family, name, size)
        yield Case(family.name, faster(SCIPY, 1), build, shape=(size,), variant=name)


SECTION = Section("functions", "Distribution functions", _cases, rank=37)
