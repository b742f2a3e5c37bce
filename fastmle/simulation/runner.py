"""From a block of replications to every estimator's estimates of every target."""

from collections.abc import Mapping
from itertools import product
from math import tau
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import float_array
from ..core.fit import Fit
from .design import Cell, Design, Series, pick
from .drawing import LIMIT, FromFamily, FromFunction, Output, fit_block
from .estimators import BuiltIn, Function
from .measures import Floats
from .targets import MOMENTS, Target, evaluate
from .tiling import Tiling


class Found(NamedTuple):
    """The estimates of some replications and, given a level, the (2, replications) intervals."""

    estimates: dict[Any, Floats]
    intervals: dict[Any, Floats]


class Runner:
    """Estimates the blocks of one cell. One serves one thread."""

    def __init__(self, design: Design, cell: Cell, key: list[int], tiling: Tiling) -> None:
        self.design, self.cell = design, cell
        needs = [
            (Output(label, name), name == target)
            for target in design.targets.values()
            for label, estimator in design.estimators.items()
            # An interval takes a whole fit, which has the estimates too.
            if isinstance(estimator, BuiltIn) and not design.level
            for name in _outputs_for(estimator, target)
        ]
        self.outputs = list(dict.fromkeys(output for output, _ in needs))
        self.origin = (
            FromFunction(design, cell, key, self.outputs)
            if design.data
            else FromFamily(design, cell, key, tiling, self.outputs)
        )
        # Where the outputs are the series themselves, the kernels can do without Python.
        plain = len(needs) == len(self.outputs) and all(is_target for _, is_target in needs)
        self.angles = {
            label: cell.true_values[label]
            for label, target in design.targets.items()
            if target in design.family.angles
        }
        # An estimate of an angle is moved by whole turns towards the truth, unless that is 0.
        plain = plain and not any(self.angles.values())
        self.fused = (
            self.origin.replicator
            if isinstance(self.origin, FromFamily)
            and plain
            and not (design.calls_functions or design.level or self.origin.unfused)
            else None
        )

    def estimate(self, start: int, reps: int) -> Found:
        """Return each series of `reps` replications, by target and then by estimator."""
        level = self.design.level
        in_memory = self.design.calls_functions or bool(level)
        rows, samples = self.origin.draw(start, reps, samples=in_memory)
        if isinstance(samples, np.ndarray):
            # Every estimator is to see the same values.
            samples = samples.view()
            samples.flags.writeable = False
        found = {}
        for label, estimator in self.design.estimators.items():
            if isinstance(estimator, BuiltIn) and level:
                fit = fit_block(estimator, samples, self.cell.truth)
                found[label] = self._from_fit(estimator, fit, level, reps)
            elif isinstance(estimator, BuiltIn):
                own = zip(self.outputs, rows, strict=True)
                columns = {name: row for (owner, name), row in own if owner == label}
                found[label] = Found(self._from_built_in(estimator, columns, reps), {})
            else:
                found[label] = self._from_function(label, estimator, samples, reps)
        result = Found({}, {})
        for target, (label, (estimates, intervals)) in product(self.design.targets, found.items()):
            if target in estimates:
                series, turns = Series(label, target), self._turns(target, estimates[target])
                result.estimates[series] = estimates[target] - turns
                if level and target in intervals:
                    result.intervals[series] = intervals[target] - turns
        return result

    def _turns(self, target: str, estimates: Floats) -> Any:
        """Return how far the estimates of an angle are from the equal ones nearest to the truth."""
        if target not in self.angles:
            return 0.0
        turns = np.nan_to_num(np.rint((estimates - self.angles[target]) / tau), posinf=0, neginf=0)
        return tau * turns

    def _from_fit(self, estimator: BuiltIn, fit: Fit[Any], level: float, reps: int) -> Found:
        columns = {**fit.params._asdict(), LIMIT: fit.limit}
        estimates, own = (
            self._from_built_in(estimator, columns, reps),
            fit.interval(level)._asdict(),
        )
        targets = {label: self.design.targets[label] for label in estimates}
        intervals = {
            label: np.array(
                own[h] if isinstance(h, str) and h in own else fit.derive(h).interval(level)
            )
            for label, h in targets.items()
        }
        return Found(estimates, intervals)

    def _from_built_in(
        self, estimator: BuiltIn, columns: Mapping[str, Floats], reps: int
    ) -> dict[str, Floats]:
        values = {**estimator.given(self.cell.truth), **columns}
        return {
            label: columns[target]
            if isinstance(target, str) and target in estimator.family.parameters
            else self._plug_in(label, estimator.family, values, reps)
            for label, target in self.design.targets.items()
            if _outputs_for(estimator, target)
        }

    def _from_function(self, label: str, function: Function, samples: Any, reps: int) -> Found:
        family, targets = self.design.family, self.design.targets
        with np.errstate(all="ignore"):
            returned = function(samples)
        if not isinstance(returned, Mapping):
            raise TypeError(
                f"the estimator {label!r} must return a dict from targets to estimates, not a "
                f"{type(returned).__name__}"
            )
        values, ends = {}, {}
        for name, value in returned.items():
            pick("target", name, dict.fromkeys([*targets, *family.parameters, *MOMENTS]))
            with_interval = isinstance(value, tuple) and len(value) == 3 and np.ndim(value[0]) > 0
            source = f"the estimator {label!r}, for {name!r},"
            values[name] = _one_a_sample(value[0] if with_interval else value, reps, source)
            if with_interval and self.design.level:
                # A one-sided interval may have one number for an end.
                own = [end if np.ndim(end) else np.full(reps, end) for end in value[1:]]
                ends[name] = np.array([_one_a_sample(end, reps, source) for end in own])
        params = {**{name: self.cell.truth[name] for name in self.design.known}, **values}
        complete = params.keys() >= set(family.parameters)
        estimates, intervals = {}, {}
        for name, target in targets.items():
            key = target if name not in values and isinstance(target, str) else name
            if key in ends:
                intervals[name] = ends[key]
            if key in values:
                estimates[name] = values[key]
            elif complete and target not in family.parameters:
                estimates[name] = self._plug_in(name, family, params, reps)
        return Found(estimates, intervals)

    def _plug_in(self, label: str, family: Any, values: Mapping[str, Any], reps: int) -> Floats:
        """Return a target as a function of estimated and known parameters."""
        params = family.Params._make(
            np.broadcast_to(np.asarray(values[name], float), reps) for name in family.parameters
        )
        value = evaluate(self.design.targets[label], family, params, values.get(LIMIT, np.nan))
        estimates = _one_a_sample(value, reps, f"the target {label!r}")
        # A comparison such as `p > 0.5` would turn an estimate that failed into a number.
        if callable(self.design.targets[label]):
            for column in params:
                estimates[np.isnan(column)] = np.nan
        return estimates


def _outputs_for(estimator: BuiltIn, target: Target) -> list[str]:
    """Return what a target needs of an estimator; nothing if it does not estimate that."""
    estimated = estimator.estimated
    if callable(target):
        return estimated
    if target in MOMENTS and target not in estimator.family.parameters and estimated:
        return [*estimated, LIMIT] if estimator.family.has_limit else estimated
    return [target] if target in estimated else []


def _one_a_sample(value: Any, reps: int, source: str) -> Floats:
    array = float_array(value, f"what {source} returns")
    if array.shape != (reps,):
        raise ValueError(
            f"{source} returned shape {array.shape} for {reps} samples; it must give one number "
            f"for each sample (a row), shape {(reps,)}"
        )
    return array
