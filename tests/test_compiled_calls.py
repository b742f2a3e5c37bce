"""The functions for Cython and Numba loops give what `estimate` gives."""

import re
import shutil
from pathlib import Path

import numba
import numpy as np
import pytest
from support.cases import PLAIN, each
from support.process import ROOT, output_of

import fastmle as fm
import fastmle.numba as compiled

pytestmark = pytest.mark.once


@each(list(PLAIN.values()))
def test_every_family(case):
    function = getattr(compiled, f"{case.name}_mle")
    x, weights = case.draw(100), case.weights(100)
    assert function(x, weights=weights, **case.known()) == case.estimate(x, weights=weights)

    x[7] = np.nan
    found = function(x, weights=weights, **case.known())
    assert np.isnan(found).tolist() == [name in case.free for name in case.family.parameters]


def test_inside_a_compiled_loop_with_any_layout():
    @numba.njit
    def rates(X):
        return [compiled.poisson_mle(X[i])[0] for i in range(len(X))]

    X = np.asfortranarray(np.random.default_rng(0).poisson(3, (5, 40)))
    assert rates(X) == fm.poisson.estimate(X).rate.tolist()


def test_bad_input():
    x = np.array([0.0, 1.0, 1.0])
    assert np.isnan(compiled.bernoulli_mle(x[:0])).all()
    assert np.isnan(compiled.binomial_mle(x, 2.5)[1])
    assert np.isnan(compiled.hypergeometric_mle(x)).all()
    assert compiled.hypergeometric_mle(x, marked=10) == (15, 10)
    with pytest.raises(ValueError, match="length of x"):
        compiled.bernoulli_mle(x, x[:2])
    with pytest.raises(numba.TypingError, match="one-dimensional"):
        compiled.bernoulli_mle(x[None])


def test_the_declarations_match_the_families_and_statuses():
    declared = (Path(fm.get_include()) / "fastmle" / "cython_api.pxd").read_text()
    assert set(re.findall(r"cdef int (\w+)_mle", declared)) == set(fm.families)
    assert re.findall(r"^    ([A-Z_]+)$", declared, re.MULTILINE) == list(fm.Status.__members__)


def test_the_cython_example_compiles_and_runs(tmp_path):
    project = shutil.copytree(ROOT / "examples" / "cython", tmp_path / "project")
    output_of("setup.py", "build_ext", "--inplace", cwd=project, CFLAGS="-O0")
    check = """
import numpy as np, fastmle as fm
from rolling import rolling_gamma
x = np.random.default_rng(0).gamma(2, 3, 60)
x[0] = -1
params, good = rolling_gamma(x, 50)
expected = fm.gamma.estimate(np.lib.stride_tricks.sliding_window_view(x, 50), errors="mark")
np.testing.assert_allclose(params.T, expected, rtol=1e-10)
print(good)
"""
    assert output_of("-c", check, cwd=project).strip() == "10"
