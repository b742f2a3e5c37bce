"""Time fastmle beside its peers, and say for each row whether its target is met."""

import argparse
import sys
from collections import defaultdict

from .harness import store, tables
from .harness.cases import Case, Section
from .harness.measure import Result
from .harness.rows import Report, Row, worst
from .running import run
from .sections import SECTIONS

_FILTERS = {
    "family": "such as gamma or stats.mean",
    "shape": "such as 200000x100",
    "dtype": "such as float32",
    "order": "C or F",
    "workers": "1 or all",
    "n": "the size of a sample",
    "kind": "such as strided",
    "simd": "such as avx2; only rows that name an instruction set",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--section", nargs="+", choices=[section.name for section in SECTIONS])
    for name, example in _FILTERS.items():
        add(f"--{name}", nargs="+", help=example)
    add("--quick", action="store_true", help="small arrays, for a smoke test; nothing is stored")
    add("--effort", type=float, default=1, help="multiplies the rounds and the time a side gets")
    add("--missed", action="store_true", help="only the rows that missed when last measured")
    add("--stored", action="store_true", help="measure nothing: use the latest results")
    add("--worst", type=int, metavar="N", help="print the N rows furthest from their targets")
    add("--write", action="store_true", help="rewrite docs/benchmarks.md from the latest results")
    return parser


def _passes(case: Case, options: argparse.Namespace) -> bool:
    labels = vars(case) | {
        "shape": "x".join(map(str, case.shape)),
        "n": "".join(map(str, case.shape[-1:])),
        "workers": str(case.workers or "all"),
    }
    return all(labels[name] in wanted for name in _FILTERS if (wanted := getattr(options, name)))


def _rows(cases: list[Case], results: dict[str, Result]) -> list[Row]:
    return [Row(case, results[case.label]) for case in cases if case.label in results]


def _choose(section: Section, options: argparse.Namespace) -> list[Case]:
    if options.section and section.name not in options.section:
        return []
    cases = [case for case in section.cases() if _passes(case, options)]
    if options.missed:
        return [row.case for row in _rows(cases, store.load(section.name)) if not row.holds]
    return cases


def _run(chosen: dict[Section, list[Case]], options: argparse.Namespace) -> Report:
    results: dict[Section, dict[str, Result]] = defaultdict(dict)
    try:
        for section, case, result in run(chosen, options.quick, options.effort):
            results[section][case.label] = result
    finally:
        # A run that is cut short keeps what it has measured.
        if not options.quick:
            for section, measured in results.items():
                store.save(section.name, measured)
    return {section: _rows(cases, results[section]) for section, cases in chosen.items()}


def _print(report: Report, options: argparse.Namespace) -> None:
    if options.worst:
        print(tables.ranking_table(worst(report, options.worst)))
        return
    for section, rows in report.items():
        if rows:
            print(f"\n{section.title}\nTarget: {tables.targets(rows)}. Met: {tables.tally(rows)}.")
            print(f"\n{tables.rows_table(rows)}")


def _latest(chosen: dict[Section, list[Case]]) -> Report:
    return {section: _rows(cases, store.load(section.name)) for section, cases in chosen.items()}


def main() -> int:
    """Return 1 if two sides gave different answers. A missed target is only reported."""
    parser = _parser()
    options = parser.parse_args()
    if options.quick and (options.write or options.stored):
        parser.error("--quick results are neither stored nor published")
    chosen = {section: cases for section in SECTIONS if (cases := _choose(section, options))}
    if not chosen:
        parser.error("no row passes these filters")

    report = _latest(chosen) if options.stored else _run(chosen, options)
    _print(report, options)
    if options.quick:
        print("\nThe arrays were smaller than their labels say, so the verdicts mean nothing.")
    if options.write:
        from .harness import page

        everything = {section: list(section.cases()) for section in SECTIONS}
        page.write(_latest(everything), store.ROOT / "docs" / "benchmarks.md")
    return int(any(row.result.differing for rows in report.values() for row in rows))


if __name__ == "__main__":
    sys.exit(main())
