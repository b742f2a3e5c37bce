"""A fit in words and tables: for the prompt, for `print` and for notebooks."""

from html import escape
from math import floor, isfinite, log10
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .arrays import Floats
from .status import Status, describe_counts
from .tables import Keys, positions

if TYPE_CHECKING:
    from .fit import Fit

# A batch of up to so many samples is listed; a larger one is summarized.
_LISTED = 8


class Report(NamedTuple):
    title: str
    rows: list[list[str]]
    """The headings first. Each row starts with its label."""
    notes: list[str]

    def text(self) -> str:
        first, *widths = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = [
            "  ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for label, *cells in self.rows
        ]
        return "\n".join([self.title, *lines, *self.notes])

    def html(self) -> str:
        def cells(tag: str, texts: list[str]) -> str:
            return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

        headings, *rows = self.rows
        body = "".join(f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in rows)
        return (
            f"<div>{cells('b', [self.title])}<table><thead><tr>{cells('th', headings)}</tr></thead>"
            f"<tbody>{body}</tbody></table>{cells('div', self.notes)}</div>"
        )


def report(fit: "Fit[Any]", keys: Keys | None = None) -> Report:
    """`keys` has the labels of the data, if it had any."""
    title = f"{fit.family.name} fit by {fit.method}"
    if isinstance(fit.status, Status):
        return _of_sample(fit, title)
    kind, shape = "sample" if fit.groups is None else "group", fit.status.shape
    size = fit.status.size
    title += f", {size:,} {kind}{'s' * (size != 1)}" + f" in shape {shape}" * (len(shape) > 1)
    if 0 < size <= _LISTED:
        return Report(
            title,
            _listed(fit, keys or positions(shape, fit.groups)),
            ["standard errors in parentheses"],
        )
    return Report(title, _summarized(fit), [f"status: {_statuses(fit) or 'none'}"])


def _of_sample(fit: "Fit[Any]", title: str) -> Report:
    rows = [["", "estimate", "stderr", "95% low", "95% high"]]
    columns = fit.family.parameters, fit.params, fit.stderr, fit.interval()
    for name, value, error, ends in zip(*columns, strict=True):
        if name in fit.estimated:
            written = [_number(each, error) for each in (value, *ends)]
            rows.append([name, written[0], f"{error:.3g}", *written[1:]])
        else:
            rows.append([name, brief(value), "known", "", ""])
    notes = [
        f"n = {brief(fit.n)}, log-likelihood = {brief(fit.loglik)}, status {fit.status.name}, "
        f"intervals: {fit.interval_method}"
    ]
    notes += [
        f"{name} has maximizers from {brief(low)} to {brief(high)}"
        for name, (low, high) in fit.maximizers.items()
    ]
    return Report(title, rows, notes)


def _listed(fit: "Fit[Any]", keys: Keys) -> list[list[str]]:
    names = [name for name in fit.family.parameters if name not in fit._lineup.by_value]
    headings = [name if name in fit.estimated else f"{name} (known)" for name in names]
    rows = [[", ".join(map(str, keys)), *headings, "n", "log-likelihood", "status"]]
    for at in np.ndindex(fit.status.shape):
        row = [", ".join(str(labels[i]) for labels, i in zip(keys.values(), at, strict=True))]
        for name in names:
            value, error = getattr(fit.params, name)[at], getattr(fit.stderr, name)[at]
            row.append(_number(value, error) + f" ({error:.3g})" * (name in fit.estimated))
        rows.append([*row, brief(fit.n[at]), brief(fit.loglik[at]), Status(fit.status[at]).name])
    return rows


def _summarized(fit: "Fit[Any]") -> list[list[str]]:
    def ranked(values: Floats) -> list[str]:
        # Without interpolation, which would make NaN of infinite estimates.
        kept = values[~np.isnan(values)]
        found = np.quantile(kept, [0, 0.5, 1], method="lower") if kept.size else [np.nan] * 3
        return [_number(value) for value in found]

    rows = [["", "least", "median", "greatest", "median stderr"]]
    for name, value, error in zip(fit.family.parameters, fit.params, fit.stderr, strict=True):
        rows.append([name, *ranked(value), ranked(error)[1] if name in fit.estimated else "known"])
    return [*rows, ["n", *ranked(fit.n), ""], ["log-likelihood", *ranked(fit.loglik), ""]]


def one_line(fit: "Fit[Any]") -> str:
    """Return the `repr`, which computes nothing."""
    members = [
        f"{name}={brief(value)}{'' if name in fit.estimated else ' (known)'}"
        for name, value in zip(fit.family.parameters, fit.params, strict=True)
    ]
    members += [f"n={brief(fit.n)}", f"loglik={brief(fit.loglik)}"]
    if fit.groups is not None:
        members.insert(0, f"groups={np.array2string(fit.groups, threshold=6, separator=', ')}")
    title = f"{fit.family.name} fit by {fit.method}"
    if isinstance(fit.status, Status):
        return f"<{title}: {', '.join(members)}, status={fit.status.name}>"
    lines = [f"<{title}, shape {fit.status.shape}", *members, f"status: {_statuses(fit)}>"]
    return "\n  ".join(lines)


def _statuses(fit: "Fit[Any]") -> str:
    return describe_counts(np.bincount(fit.status.ravel()).tolist())


def _number(value: float, error: float = 0.0) -> str:
    """Write six digits, or as many more as it takes to show an error."""
    if value.is_integer() and abs(value) < 1e15:
        return f"{value:.0f}"
    digits = 6
    if isfinite(value) and 0 < error < abs(value):
        digits = min(max(digits, floor(log10(abs(value)) - log10(error)) + 3), 17)
    return f"{value:.{digits}g}"


def brief(values: Floats) -> str:
    if not values.ndim:
        return _number(values)
    if values.size <= 6:
        return f"[{', '.join(map(_number, values.flat))}]"
    first, last = (", ".join(map(_number, values.flat[at])) for at in ([0, 1, 2], [-2, -1]))
    return f"[{first}, ..., {last}]"
