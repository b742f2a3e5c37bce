"""Running a fresh interpreter on the same fastmle as the tests."""

import os
import subprocess
import sys
from pathlib import Path

import fastmle as fm

ROOT = Path(__file__).parents[2]


def python(*arguments, cwd=ROOT, **environment):
    path = [str(Path(fm.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)} | environment,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )


def output_of(*arguments, **options):
    result = python(*arguments, **options)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-6000:]
    return result.stdout
