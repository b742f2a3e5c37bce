"""Print the sweep as a Markdown table, and exit with 1 if a family fails it."""

import argparse
import sys

import fastmle as fm

from . import __doc__ as purpose
from .designs import DESIGNS
from .run import LARGE, passes, sweep

_COLUMNS = {
    "samples": "samples",
    "OK": "`OK`",
    "NOT_UNIQUE": "`NOT_UNIQUE`",
    "BOUNDARY": "`BOUNDARY`",
    "NO_MLE": "`NO_MLE`",
    "NOT_CONVERGED": "`NOT_CONVERGED`",
    "large, not converged": f"of them n ≥ {LARGE}",
    "confirmed": "search agrees",
    "beaten": "search does better",
    "missed": "`NO_MLE`, but search finds one",
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.sweep", description=purpose)
    families = [name for name in DESIGNS if name in fm.families]
    parser.add_argument("--family", nargs="+", choices=families, default=families)
    parser.add_argument("--samples", type=int, default=10_000, help="for each family")
    parser.add_argument("--scipy", type=int, default=100, help="how many of them SciPy fits")
    parser.add_argument("--known", nargs="+", default=[], help="parameters to fix at the truth")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.family:
        if not set(options.known) < set(fm.families[name].parameters):
            parser.error(f"--known must name some, but not all, of the parameters of {name}")

    print("| family |", " | ".join(_COLUMNS.values()), "| SciPy over 0.01 short |")
    print("| --- |" + " ---: |" * (len(_COLUMNS) + 1))
    failed = False
    for name in options.family:
        counts = sweep(name, options.samples, options.scipy, options.known, options.seed)
        cells = [f"{counts[key]:,}" for key in _COLUMNS]
        scipy = f"{counts['scipy, short']} of {counts['scipy']}"
        print(f"| `{name}` |", " | ".join([*cells, scipy]), "|", flush=True)
        failed |= not passes(counts)
    return failed


if __name__ == "__main__":
    sys.exit(main())
