"""The parameter set of a call that no single kernel serves, and the results within it."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Floats, unwrap
from .constraints import Between, Constraint, Constraints
from .diagnosis import contradiction, in_group
from .general.solution import Box, Solution
from .layout import Grid
from .lineup import Lineup
from .results import Results
from .status import DataError, Status, warn_of_trouble
from .uncertainty.records import Evidence, entries_of

if TYPE_CHECKING:
    from .record import FamilyRecord


def has_range(given: Mapping[str, Constraint]) -> bool:
    return any(isinstance(value, Between) for value in given.values())


class Restriction(Constraints):
    """Checked constraints as boxes: one for each combination of the finite sets."""

    def __init__(
        self, family: "FamilyRecord[Any]", method: str, given: Mapping[str, Constraint]
    ) -> None:
        family.check_names(given)
        self.family = family
        self.others = {k: value for k, value in given.items() if not isinstance(value, Between)}
        self.endless = {k for k, v in given.items() if isinstance(v, Between) and v.high == np.inf}
        """Whose ranges hold an estimate of infinity, even if no known value may be so large."""
        super().__init__(given, family.domains, family.per_value)
        family.check_known(method, self.others)
        family.check_together(self.known)
        if method != "mle":
            raise ValueError(
                f"Between restricts the likelihood, so it needs method='mle', not {method!r}"
            )

    def combinations(self) -> Iterator[dict[str, float]]:
        """Yield the values of the finite sets, in rising order."""
        names = [name for name in self.family.parameters if name in self.sets]
        for values in product(*[self.sets[name] for name in names]):
            yield dict(zip(names, values, strict=True))

    def known_by_sample(self, grid: Grid) -> dict[str, Floats]:
        """Return the known parameters in the shape of the result, but for a `per_value` one."""
        names = [name for name in self.known if name != self.family.per_value]
        for name in names:
            self.check_shape(name, grid)
        return {name: np.broadcast_to(self.known[name], grid.shape) for name in names}

    def box(self, pins: Mapping[str, Floats], count: int) -> Box:
        """Return the box of `count` samples, given the values of the sets and the known ones."""
        box = Box(*np.zeros((2, len(self.family.parameters), count)))
        for i, (name, domain) in enumerate(self.family.domains.items()):
            if name in pins:
                box.low[i] = box.high[i] = pins[name]
            elif name != self.family.per_value:
                box.low[i], box.high[i] = self.ranges.get(name, domain[:2])
        return box

    def contradiction(self, sample: tuple[int, ...], lineup: Lineup) -> DataError:
        """Return the error for a sample that no parameters in the set can have given."""
        if lineup.groups is None:
            return contradiction(self.family, sample, self.stated(sample))
        error = contradiction(self.family, sample[1:], self.stated(sample))
        return in_group(lineup.groups[sample[0]], error)

    def results(
        self,
        found: Solution,
        known: Mapping[str, Floats],
        n: Floats,
        lineup: Lineup,
        complete: bool,
        *,
        warns: bool,
    ) -> Results:
        """Return a solution in the shape of `n`, and warn of estimates that are of no use."""
        family, shape, status = self.family, n.shape, found.status
        estimated = {name: i for i, name in enumerate(family.parameters) if name not in known}
        for name in self.ranges:
            ends, value = self.given[name], found.params[estimated[name]]
            assert isinstance(ends, Between)
            on_end = (value == ends.low) | (value == ends.high)
            on_end |= family.domains[name].whole & (value == family.domains[name].high)
            on_end &= ~found.on_ridge
            status[on_end & (status < Status.BOUNDARY)] = Status.BOUNDARY
        status[(status < Status.NO_MLE) & (found.loglik == -np.inf) & bool(estimated)] = (
            Status.NO_MLE
        )
        failed = status >= Status.NO_MLE
        for member in (found.params, found.loglik, found.lowest, found.highest):
            member[..., failed] = np.nan
        if warns:
            troubled = (found.loglik == np.inf) | failed | np.isinf(found.params).any(axis=0)
            counts = np.bincount(status[troubled], minlength=len(Status))
            warn_of_trouble(family.name, [0, *counts[1:].tolist()], status.size)

        def shaped(flat: Floats) -> Floats:
            return unwrap(flat.reshape(shape))

        values = {**known, **{name: shaped(found.params[i]) for name, i in estimated.items()}}
        free = [i for name, i in estimated.items() if name not in self.sets]
        many = (found.lowest != found.highest) & ~failed
        return Results(
            family.Params(**values),
            n,
            tuple(estimated),
            shaped(found.loglik),
            status.reshape(shape) if shape else Status(status.item()),
            shaped(found.limit) if family.has_limit else None,
            {
                name: (shaped(found.lowest[i]), shaped(found.highest[i]))
                for name, i in estimated.items()
                if many[i].any()
            },
            lineup,
            Evidence(
                {key: shaped(found.information[key]) for key in entries_of(free)},
                complete,
                self.ranges,
                tuple(self.sets),
                shaped(found.rival) if self.sets else None,
            ),
        )
