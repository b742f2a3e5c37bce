from pathlib import Path

import pytest
from support.process import output_of

import fastmle as fm

pytestmark = pytest.mark.once


def test_importing_and_estimating_load_nothing_heavy():
    code = "import sys, fastmle; fastmle.gamma.estimate([1, 2, 4]); print(*sys.modules)"
    heavy = {"scipy", "matplotlib", "pandas", "polars", "numba", "tqdm", "fastmle.reference"}
    assert not heavy & set(output_of("-c", code).split())


def test_every_public_name_exists():
    assert {"families", "stats", "OneOf", "Suffstats", *fm.families} <= set(fm.__all__)
    assert all(hasattr(fm, name) for name in fm.__all__)


def test_types_are_advertised():
    assert (Path(fm.__file__).parent / "py.typed").exists()
