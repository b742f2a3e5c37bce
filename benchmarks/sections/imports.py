"""The time to import, each in a new interpreter."""

import os
import subprocess
import sys
from functools import partial

from ..harness.cases import Case, Section, Side, ours
from ..harness.store import ROOT
from ..harness.targets import BASELINE, within

# Both sides load cached bytecode, as installed packages do.
_ENVIRONMENT = os.environ | {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPYCACHEPREFIX": str(ROOT / ".benchmarks" / "bytecode"),
}


def _seconds_to_import(module: str) -> float:
    # The interpreter's own start would bring the two sides closer than they are.
    code = f"from time import perf_counter as now; t = now(); import {module}; print(now() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code], env=_ENVIRONMENT))


def _sides(quick: bool) -> list[Side]:
    return [
        ours(partial(_seconds_to_import, "fastmle"), self_timed=True),
        Side(BASELINE, partial(_seconds_to_import, "numpy"), tolerance=None, self_timed=True),
    ]


SECTION = Section(
    "import",
    "`import fastmle`, with `import numpy` as the baseline",
    lambda: [Case("fastmle", within(BASELINE, 1.3), _sides)],
    rank=80,
)
