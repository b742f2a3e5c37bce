"""Ranking families by how well they fit the same data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..core.censored import Censored, Data
from ..core.constraints import Constraint
from ..core.containers import takes_containers
from ..core.estimation import estimate_from_data
from ..core.fit import Fit
from ..core.functions import Array
from ..core.options import LAST, Axis, Errors, NanPolicy, Options, Range
from ..core.registry import as_family
from ..core.registry import families as all_families
from ..core.report import Report
from ..core.status import Status, warn
from ..core.tables import Keys, positions, tidy
from ..family import Family

Name: TypeAlias = str | Family[Any]
Known: TypeAlias = Mapping[str, Constraint]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The fits of several families to one sample, or to each of a batch."""

    _fits: tuple[Fit[Any], ...]
    rejected: tuple[str, ...]
    """The families that cannot have produced the data."""
    note: str
    """How the families were chosen, if the caller did not list them."""

    @property
    def fits(self) -> Mapping[str, Fit[Any]]:
        """The families that admit the data, best first; for a batch, by their mean weight."""
        return MappingProxyType({fit.family.name: fit for fit in self._fits})

    @property
    def groups(self) -> Any:
        return self._fits[0].groups

    def _by_name(self, values: Iterable[Floats]) -> dict[str, Floats]:
        return dict(zip(self.fits, values, strict=True))

    @property
    def aic(self) -> dict[str, Floats]:
        """Each family's AIC; NaN where it has no fit or an unbounded likelihood."""
        return self._by_name(_scores(self._fits))

    @property
    def delta(self) -> dict[str, Floats]:
        """Each family's AIC less the winner's."""
        return self._by_name(_deltas(self._fits))

    @property
    def weight(self) -> dict[str, Floats]:
        """Akaike weights: exp(-delta / 2), scaled to add up to 1."""
        return self._by_name(_weights(self._fits))

    @property
    def winner(self) -> Any:
        """The name of the best family for each sample, or "" if none has a fit."""
        wins = _deltas(self._fits) == 0
        names = np.where(wins.any(0), np.array(list(self.fits))[wins.argmax(0)], "")
        return names if names.ndim else str(names)

    @property
    def best(self) -> Fit[Any]:
        """The winner's fit. A batch has one only if one family wins in every sample."""
        names = np.unique(self.winner).tolist()
        if not any(names):
            raise ValueError("no family has a fit with a bounded likelihood, so none is best")
        if len(names := [name for name in names if name]) > 1:
            raise ValueError(
                f"the samples have different winners ({', '.join(names)}): see winner and fits"
            )
        return self.fits[names[0]]

    @property
    def _inner_keys(self) -> Keys:
        return {"family": list(self.fits)}

    def _columns(self) -> dict[str, Any]:
        fits = self._fits
        columns = {
            "estimated": [np.full(np.shape(fit.status), len(fit.estimated)) for fit in fits],
            "loglik": [fit.loglik for fit in fits],
            "aic": _scores(fits),
            "delta": _deltas(fits),
            "weight": _weights(fits),
            "bic": [np.where(np.isfinite(fit.loglik), fit.bic, np.nan) for fit in fits],
            "status": [fit.status for fit in fits],
        }
        return {name: np.moveaxis(np.array(rows), 0, -1) for name, rows in columns.items()}

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with a row for each sample and family."""
        keys = positions(np.shape(self._fits[0].status), self.groups)
        return tidy({**keys, **self._inner_keys}, self._columns())

    def _report(self) -> Report:
        if not isinstance(winner := self.winner, str):
            rows = [["family", "wins", "mean weight"]]
            rows += [
                [
                    name,
                    str(np.sum(winner == name)),
                    f"{np.nansum(weight) / max(winner.size, 1):.3f}",
                ]
                for name, weight in self.weight.items()
            ]
        else:
            rows = [["family", "loglik", "AIC", "delta", "weight", "status"]]
            for name, fit in self.fits.items():
                numbers = fit.loglik, self.aic[name], self.delta[name]
                status = "unbounded" if fit.loglik == np.inf else fit.status.name
                weight = f"{self.weight[name]:.3f}"
                rows.append([name, *[f"{number:.2f}" for number in numbers], weight, status])
        outside = f"Ruled out by the data: {', '.join(self.rejected)}." if self.rejected else ""
        return Report("families by AIC", rows, list(filter(None, [outside, self.note])))

    def __repr__(self) -> str:
        return self._report().text()

    def _repr_html_(self) -> str:
        return self._report().html()


def _scores(fits: Iterable[Fit[Any]]) -> Array:
    aic = np.array([np.where(fit.status < Status.NO_MLE, fit.aic, np.nan) for fit in fits])
    return np.where(np.isfinite(aic), aic, np.nan)


def _deltas(fits: Iterable[Fit[Any]]) -> Array:
    scores = _scores(fits)
    return np.asarray(scores - np.fmin.reduce(scores))


@np.errstate(invalid="ignore", under="ignore")
def _weights(fits: Iterable[Fit[Any]]) -> Array:
    odds = np.nan_to_num(np.exp(-_deltas(fits) / 2))
    return np.asarray(odds / odds.sum(0))


def _quiet_fit(family: Family[Any], x: Data, known: Known, options: Options) -> Fit[Any]:
    found = estimate_from_data(
        family, x, "mle", known, options, loglik=True, count=True, warns=False
    )
    return Fit(family, "mle", *found)


def _is_counts(x: Data, options: Options) -> bool:
    """Say whether there are exact values, and all of those that count are 0, 1, 2 and so on."""
    if isinstance(x, Censored):
        lower, upper = x.lower, x.upper
        if not (lower == upper).any():
            return False
        x = np.ma.array(np.where(lower < upper, 0.0, lower), mask=np.isnan(lower) | np.isnan(upper))
    marking = options._replace(errors="mark", truncated=None)
    counts, numbers = (
        _quiet_fit(all_families[name], x, {}, marking).status < Status.INVALID
        for name in ("poisson", "normal")
    )
    return bool(np.any(counts) and np.all(counts == numbers))


def _defaults(x: Data, options: Options, trials: bool) -> tuple[list[Family[Any]], str]:
    whole = trials or _is_counts(x, options)
    chosen = [
        family
        for family in all_families.values()
        if family.support.whole == whole
        and not (family.angles or family.drawn_from or (family.per_value and not trials))
    ]
    note = (
        "The data is whole numbers, so these are the discrete families. List continuous ones to "
        "compare those."
    )
    return chosen, note if whole else ""


def _check_comparable(families: list[Family[Any]]) -> None:
    if not families:
        raise ValueError("compare needs at least one family")
    if len(set(families)) < len(families):
        raise ValueError("a family is listed twice")
    kinds = {
        "discrete and continuous families cannot be compared, because a probability mass is not "
        "a density": [family.support.whole for family in families],
        "a family of angles cannot be compared with others, because its density is on a circle": [
            bool(family.angles) for family in families
        ],
    }
    for reason, flags in kinds.items():
        if len(set(flags)) > 1:
            one, other = (families[flags.index(flag)].name for flag in (True, False))
            raise ValueError(f"{reason}: the list has both {one} and {other}")


@takes_containers(0)
def compare(
    x: Data,
    families: Iterable[Name] | Mapping[Name, Known] | None = None,
    *,
    trials: ArrayLike | None = None,
    axis: Axis = LAST,
    nan_policy: NanPolicy = "raise",
    errors: Errors = "raise",
    workers: int | None = None,
    weights: ArrayLike | None = None,
    by: ArrayLike | None = None,
    truncated: Range | None = None,
) -> Comparison:
    """Fit several families to each sample of `x` by maximum likelihood, and rank them by AIC.

    The other arguments are those of `Family.fit`. A sample is an error only if no family admits
    it. A fit whose likelihood is unbounded is listed, and never wins.

    Parameters
    ----------
    families
        A list, or a dict from each family to its known parameters. The default is the discrete
        families if the data is counts, and otherwise the continuous ones.
    trials
        The binomial's. Without it, the binomial is not among the defaults.
    """
    options = Options(axis, nan_policy, errors, workers, weights, truncated, by)
    options.check()
    if families is None:
        listed, note = _defaults(x, options, trials is not None)
    else:
        listed = list(
            map(as_family, [families] if isinstance(families, str | Family) else families)
        )
        note = ""
    _check_comparable(listed)
    if trials is not None and not any(family.per_value for family in listed):
        raise ValueError("trials is for the binomial, which is not among the families")
    given: Iterable[Known] = (
        families.values() if isinstance(families, Mapping) else [{}] * len(listed)
    )
    known: list[Known] = [
        {family.per_value: trials, **own} if family.per_value and trials is not None else own
        for family, own in zip(listed, given, strict=True)
    ]
    marking = options._replace(errors="mark")
    fits = [_quiet_fit(family, x, own, marking) for family, own in zip(listed, known, strict=True)]
    status = np.array([fit.status for fit in fits])
    invalid = status == Status.INVALID
    if errors == "raise" and (invalid.all(0).any() or 0 in np.shape(x)):
        # The family that admits the most is the one to say what is wrong with the rest.
        widest = min(range(len(fits)), key=lambda at: (invalid[at].sum(), listed[at].support.least))
        _quiet_fit(listed[widest], x, known[widest], options)
    out = [each.size > 0 and each.all() and not invalid.all() for each in invalid]
    admitted = [fit for fit, is_out in zip(fits, out, strict=True) if not is_out]
    deltas = _deltas(admitted).reshape(len(admitted), -1)
    if stuck := np.sum(np.isnan(deltas).all(0) & (status < Status.INVALID).any(0).ravel()):
        warn(f"compare: no family has a bounded maximum for {stuck} of {deltas.shape[1]} samples")
    shares = np.nansum(_weights(admitted).reshape(deltas.shape), 1)
    order = np.lexsort((deltas.sum(1), -shares))
    rejected = tuple(fit.family.name for fit, is_out in zip(fits, out, strict=True) if is_out)
    return Comparison(tuple(admitted[at] for at in order), rejected, note)
