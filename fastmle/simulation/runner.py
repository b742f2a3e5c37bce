"""From a block of replications to every estimator's estimates of every target."""

from collections.abc import Mapping
from math import tau
from typing import Any

import numpy as np

from ..core.arrays import float_array
from .design import Cell, Design, Series, pick
from .drawing import LIMIT, FromFamily, FromFunction, Output
from .estimators import BuiltIn, Function
from .measures import Floats
from .targets import MOMENTS, Target, evaluate
from .tiling import Tiling


class Runner:
    """Estimates the blocks of one cell. One serves one thread."""

    def __init__(self, design: Design, cell: Cell, key: list[int], tiling: Tiling) -> None:
        self.design, self.cell = design, cell
        needs = [
            (Output(label, name), name == target)
            for target in design.targets.values()
            for label, estimator in design.estimators.items()
            if isinstance(estimator, BuiltIn)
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
            and not (design.calls_functions or self.origin.unfused)
            else None
        )

    def estimate(self, start: int, reps: int) -> dict[Series, Floats]:
        """Return the estimates of `reps` replications, by target and then by estimator."""
        rows, samples = self.origin.draw(start, reps, samples=self.design.calls_functions)
        if isinstance(samples, np.ndarray):
            # Every estimator is to see the same values.
            samples = samples.view()
            samples.flags.writeable = False
        found = {}
        for label, estimator in self.design.estimators.items():
            if isinstance(estimator, BuiltIn):
                own = zip(self.outputs, rows, strict=True)
                columns = {name: row for (owner, name), row in own if owner == label}
                found[label] = self._from_built_in(estimator, columns, reps)
            else:
                found[label] = self._from_function(label, estimator, samples, reps)
        return {
            Series(label, target): self._nearest(target, estimates[target])
            for target in self.design.targets
            for label, estimates in found.items()
            if target in estimates
        }

    def _nearest(self, target: str, estimates: Floats) -> Floats:
        """Return the estimates, those of an angle as the equal ones nearest to the truth."""
        if target not in self.angles:
            return estimates
        turns = np.nan_to_num(np.rint((estimates - self.angles[target]) / tau), posinf=0, neginf=0)
        nearest: Floats = estimates - tau * turns
        return nearest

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

    def _from_function(
        self, label: str, function: Function, samples: Any, reps: int
    ) -> dict[str, Floats]:
        family, targets = self.design.family, self.design.targets
        with np.errstate(all="ignore"):
            returned = function(samples)
        if not isinstance(returned, Mapping):
            raise TypeError(
                f"the estimator {label!r} must return a dict from targets to estimates, not a "
                f"{type(returned).__name__}"
            )
        values = {}
        for name, value in returned.items():
            pick("target", name, dict.fromkeys([*targets, *family.parameters, *MOMENTS]))
            with_interval = isinstance(value, tuple) and len(value) == 3 and np.ndim(value[0]) > 0
            source = f"the estimator {label!r}, for {name!r},"
            values[name] = _one_a_sample(value[0] if with_interval else value, reps, source)
        params = {**{name: self.cell.truth[name] for name in self.design.known}, **values}
        complete = params.keys() >= set(family.parameters)
        estimates = {}
        for name, target in targets.items():
            if name in values:
                estimates[name] = values[name]
            elif isinstance(target, str) and target in values:
                estimates[name] = values[target]
            elif complete and target not in family.parameters:
                estimates[name] = self._plug_in(name, family, params, reps)
        return estimates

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
