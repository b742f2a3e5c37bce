"""The benchmark harness runs, notices a wrong answer and writes its page. No time is asserted."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fastmle as fm

for module in ("bottleneck", "matplotlib", "numba", "numbagg", "pytest_benchmark"):
    pytest.importorskip(module)

pytestmark = pytest.mark.once

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def test_the_command_prints_the_rows_that_pass_its_filters():
    filters = "--section estimate one_thread fit --family gamma --shape 200000x100 --dtype float64"
    command = [sys.executable, "-m", "benchmarks", "--quick", *filters.split()]
    output = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    rows = [line for line in output.splitlines() if line.startswith("| gamma")]
    assert len(rows) == 6
    assert all(row.endswith(("met |", "missed |")) for row in rows)


def test_every_row_has_a_label_of_its_own():
    from benchmarks.sections import SECTIONS

    labels = [(section.name, case.label) for section in SECTIONS for case in section.cases()]
    assert len(set(labels)) == len(labels) > 0


def test_rows_for_another_instruction_set_are_ranked():
    filters = "--section spread --family normal uniform --simd baseline --worst 3"
    command = [sys.executable, "-m", "benchmarks", "--quick", *filters.split()]
    output = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    rows = [line.split("|") for line in output.splitlines() if line.startswith("| spread")]
    distances = [float(row[2].replace(",", "")) for row in rows]
    assert len(rows) == 3
    assert distances == sorted(distances, reverse=True)


def test_a_child_process_holds_fastmle_and_numpy_to_its_instruction_set():
    from benchmarks.harness.instruction_sets import process_for

    with process_for("baseline") as child:
        assert (
            child.submit(eval, "__import__('fastmle').kernels.INSTRUCTION_SET").result()
            == "baseline"
        )
        loops = child.submit(eval, "__import__('numpy').lib.introspect.opt_func_info()").result()
    in_use = {loop["current"] for each in loops.values() for loop in each.values()}
    assert not in_use & {"X86_V3", "X86_V4", "AVX512_ICL", "AVX512_SPR"}


def test_the_spread_gives_each_subject_every_size_layout_and_instruction_set():
    from benchmarks.sections.spread import SECTION

    cases = list(SECTION.cases())
    for name in fm.families:
        own = [case for case in cases if case.family == name]
        assert len({(case.shape[-1], case.workers) for case in own}) == 12
        assert len({case.kind for case in own}) == 7 - (name == "beta")
        assert {case.simd for case in own} == set(fm.kernels.available())


@pytest.mark.parametrize("name", ["gamma", "beta", "von_mises"])
def test_the_peers_solvers_end_on_constant_samples(name):
    from benchmarks.peers import estimators

    x = np.repeat(np.linspace(0.01, 0.99, 1000)[:, None], 2, axis=1)
    x[0] = 0.2, 0.7
    expected = fm.families[name].estimate(x[0])
    np.testing.assert_allclose(np.array(getattr(estimators, name)(x))[:, 0], expected, 1e-7)


def test_a_different_answer_fails_the_row():
    from benchmarks.harness.cases import Case, Side, ours
    from benchmarks.harness.measure import Bench
    from benchmarks.harness.rows import Row
    from benchmarks.harness.targets import faster

    sides = [
        ours(lambda: np.ones(3)),
        Side("right", lambda: np.ones(3)),
        Side("wrong", lambda: np.array([1, 1, 1.001])),
    ]
    case = Case("made up", faster("right", 0), lambda quick: sides)
    result = Bench(quick=True).measure(case)
    assert result.differing == ["wrong"]
    assert not Row(case, result).holds


def test_the_page_keeps_its_text_and_lists_the_rows_that_miss(tmp_path):
    from benchmarks.harness import page
    from benchmarks.harness.cases import Case, Section
    from benchmarks.harness.measure import Result
    from benchmarks.harness.rows import Row
    from benchmarks.harness.targets import FLOOR, NUMPY, OTHER, faster, within

    target = within(FLOOR, 1.5) | (faster(NUMPY, 10) & faster(OTHER, 2))
    figures = {"near": (1.2, 3, 1), "ahead": (4, 12, 3), "behind": (4, 12, 1)}
    rows = [
        Row(
            Case(name, target, list, shape=(5, 100), dtype="float64", order="C"),
            Result(1e-3, dict(zip((FLOOR, NUMPY, OTHER), values, strict=True))),
        )
        for name, values in figures.items()
    ]
    path = tmp_path / "page.md"
    path.write_text(f"above\n{page.BEGIN}\nstale\n{page.END}\nbelow\n")
    page.write({Section("estimate", "Title", lambda: rows): rows}, path)

    text = path.read_text(encoding="utf-8")
    assert text.startswith("above\n") and text.endswith("below\n") and "stale" not in text
    assert "2 of 3 rows" in text
    assert "- **5 × 100 float64 C:** behind 2.00\n" in text
    assert path.with_suffix(".csv").read_text(encoding="utf-8").count("5 × 100") == 3
    assert "behind" in path.with_suffix(".svg").read_text(encoding="utf-8")


def test_the_memory_meter_sees_a_temporary_but_not_the_result():
    from benchmarks.harness import memory

    if not memory.MEASURABLE:
        pytest.skip("needs Linux with glibc")
    assert memory.extra_megabytes(lambda: np.ones(5_000_000).sum()) == pytest.approx(40, abs=5)
    assert memory.extra_megabytes(lambda: np.ones(5_000_000)) < 5
