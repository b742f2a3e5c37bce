"""Write the coverage table of docs/uncertainty.md: `python -m benchmarks.coverage`."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import fastmle as fm

from . import truths

PAGE = Path(__file__).parents[1] / "docs" / "uncertainty.md"
SIZES = [10, 50, 500]
REPS = 100_000
# An urn small enough that its draws depend on each other.
TRUTHS = truths.TRUTHS | {"hypergeometric": {"population": 2000, "marked": 600}}
KNOWN = {"binomial": ["trials"], "hypergeometric": ["population"]}


def _lines(name: str, reps: int) -> Iterator[str]:
    family, truth, known = fm.families[name], TRUTHS[name], KNOWN.get(name, [])
    rows = fm.simulate(family, truth, known=known, n=SIZES, reps=reps, level=0.95, rng=1).rows
    given = {key: truth[key] for key in known}
    method = family.fit(family.sample(50, rng=1, **truth), **given).interval_method
    label = f"`{name}({', '.join(map('{:g}'.format, truth.values()))})` | {method}"
    for target in dict.fromkeys(row.target for row in rows):
        cells = [
            f"{100 * row.coverage:.1f}"
            + (f" ({row.intervals / reps:.0%})" if row.intervals < 0.99 * reps else "")
            for row in rows
            if row.target == target
        ]
        yield f"| {label} | {target} | {' | '.join(cells)} |"
        label = "|"


def table(reps: int = REPS) -> str:
    """Return the table, as Markdown."""
    heading = ["family", "interval", "parameter", *(f"n = {n}" for n in SIZES)]
    lines = [f"| {' | '.join(heading)} |", "| --- " * len(heading) + "|"]
    with warnings.catch_warnings(action="ignore", category=fm.FitWarning):
        lines += [line for name in TRUTHS for line in _lines(name, reps)]
    return "\n".join(lines)


if __name__ == "__main__":
    marked = re.compile(r"(?<=<!-- coverage: begin -->\n).*(?=<!-- coverage: end -->)", re.DOTALL)
    PAGE.write_text(marked.sub(f"\n{table()}\n\n", PAGE.read_text("utf-8")), "utf-8")
