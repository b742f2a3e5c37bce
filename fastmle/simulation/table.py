"""A study as plain text, rounded to the digits that its Monte Carlo errors support."""

import math
from collections.abc import Sequence
from itertools import groupby

from .records import Row, Truth

MEASURES = {"bias": "bias", "variance": "variance", "mse": "MSE"}


def rounded(value: float, error: float) -> str:
    """Write a value to the first significant digit of `error`, or two if that is a 1."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return f"{value + 0.0:.4g}"
    last = math.floor(math.log10(error / 2))
    value = round(value, -last) + 0.0
    first = max(math.floor(math.log10(abs(value))), last) if value else last
    if last >= -9 and first <= 8:
        return f"{value:.{max(-last, 0)}f}"
    return f"{value:.{min(first - last, 15)}e}" if value else "0"


def columns(rows: Sequence[Row]) -> list[list[str]]:
    """Return each column, its heading first, leaving out those that would be empty."""
    result = [["estimator", *(row.estimator for row in rows)]]
    for name, heading in MEASURES.items():
        values, errors, exact = (
            [getattr(row, field) for row in rows] for field in (name, f"{name}_se", f"exact_{name}")
        )
        result.append([heading, *map(rounded, values, errors)])
        result.append(["(se)", *(f"({rounded(error, error)})" for error in errors)])
        if not all(map(math.isnan, exact)):
            written = zip(exact, errors, strict=True)
            result.append(["exact", *("" if math.isnan(x) else rounded(x, e) for x, e in written)])
    if any(row.intervals for row in rows):
        result += _coverage(rows)
    if any(row.failed for row in rows):
        result.append(["failed", *(f"{row.failed:,}" for row in rows)])
    return result


def _coverage(rows: Sequence[Row]) -> list[list[str]]:
    result = [["coverage"], ["(se)"], ["no interval"]]
    for row in rows:
        error = row.coverage_se
        result[0].append(rounded(row.coverage, error) if row.intervals else "")
        result[1].append(f"({rounded(error, error)})" if row.intervals else "")
        result[2].append(f"{row.reps - row.failed - row.intervals:,}")
    return result if set(result[2][1:]) != {"0"} else result[:2]


def table(title: str, rows: Sequence[Row]) -> str:
    """Return the rows under one heading, in a section for each cell and target."""
    labels, *numbers = columns(rows)
    label_width = max(map(len, labels))
    lines = [label.ljust(label_width) for label in labels]
    for column in numbers:
        width = max(map(len, column))
        lines = [
            line + (f" {text:<{width}}" if column[0] == "(se)" else f"  {text:>{width}}")
            for line, text in zip(lines, column, strict=True)
        ]
    heading, *body = lines
    output = [title, "", heading.rstrip(), "-" * len(heading)]

    def section(entry: tuple[Row, str]) -> tuple[Truth, int, str, float]:
        return entry[0].truth, entry[0].n, entry[0].target, entry[0].true_value

    for (truth, n, target, value), entries in groupby(zip(rows, body, strict=True), section):
        output.append(f"{truth}, n={n}: estimating {target} = {value:.6g}")
        output += [line.rstrip() for _, line in entries]
        output.append("")
    return "\n".join(output[:-1])
