"""The choice of kernels, and the whole suite again on each of the others."""

import os
import platform
from pathlib import Path

import pytest
from support.process import ROOT, output_of, python

import fastmle as fm
from fastmle import kernels

pytestmark = pytest.mark.once

FORCED = os.environ.get("FASTMLE_SIMD")
OTHERS = [name for name in kernels.available() if name != kernels.INSTRUCTION_SET]


def test_the_set_in_use_is_available_and_shown(capsys):
    assert kernels.INSTRUCTION_SET in kernels.available()
    assert "baseline" in kernels.available()
    fm.show_config()
    shown = capsys.readouterr().out
    assert kernels.INSTRUCTION_SET in shown
    assert "threads" in shown.lower()


def test_the_sets_are_those_that_the_system_allows():
    info = Path("/proc/cpuinfo")
    if not info.exists():
        pytest.skip("only Linux lists the extensions that it has switched on")
    flags = set(info.read_text().split()) if platform.machine() == "x86_64" else set()
    wide = {f"avx512{part}" for part in ("f", "cd", "dq", "bw", "vl")}
    needs = {"baseline": set(), "avx2": {"avx2", "fma"}, "avx512": wide}
    assert kernels.available() == tuple(name for name in needs if needs[name] <= flags)


@pytest.mark.parametrize("name", kernels.available())
def test_a_set_can_be_forced(name):
    code = "import fastmle.kernels as kernels; print(kernels.INSTRUCTION_SET)"
    assert output_of("-c", code, FASTMLE_SIMD=name).strip() == name


def test_an_unknown_set_is_refused():
    result = python("-c", "import fastmle", FASTMLE_SIMD="mmx")
    assert result.returncode == 1
    assert all(word in result.stderr.splitlines()[-1] for word in ("FASTMLE_SIMD", "baseline"))


@pytest.mark.skipif(bool(FORCED), reason="FASTMLE_SIMD asks for one instruction set")
@pytest.mark.parametrize("name", OTHERS)
def test_the_suite_on_another_set(name):
    options = ["-q", "-m", "not once", "--tb=short", "--maxfail=10", "-p", "no:cacheprovider"]
    options += ["-n", "auto", "--dist", "worksteal"]
    assert " passed" in output_of("-m", "pytest", ROOT / "tests", *options, FASTMLE_SIMD=name)
