"""The running totals of a study, and their copy in a checkpoint."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.memory import require_memory
from ..core.status import warn
from .checkpoint import SAMPLERS, Checkpoint
from .experiment import Block, Experiment
from .measures import SUMS, TRIED, Floats

SECONDS_BETWEEN_SAVES = 2.0
# Saving a large file of kept estimates takes at most about this share of the time.
SAVING_SHARE = 0.05


class Ledger:
    """What the blocks so far have added up to. Each cell's blocks must come in order."""

    def __init__(
        self, experiments: Sequence[Experiment], key: list[int], keep: bool, path: Path | None
    ) -> None:
        self.experiments = list(experiments)
        self.pilot = self._scales()
        self.key = key
        self.path = path
        first = experiments[0]
        if any(each.series != first.series for each in experiments):
            raise ValueError("the estimators must return the same targets in every cell")
        self.sums = np.zeros((len(experiments), first.rows_of_sums, SUMS))
        self.kept: Floats | None = None
        if keep:
            shape = len(experiments), len(first.series), first.design.reps
            require_memory(8 * shape[0] * shape[1] * shape[2], "keep=True")
            self.kept = np.empty(shape)
        self.next_save = 0.0

    @property
    def done(self) -> list[int]:
        """The replications so far in each cell."""
        return [int(count) for count in self.sums[:, 0, TRIED]]

    def add(self, cell: int, block: Block) -> None:
        if self.kept is not None and block.estimates is not None:
            start = int(self.sums[cell, 0, TRIED])
            self.kept[cell, :, start : start + block.estimates.shape[1]] = block.estimates
        # One operation counts the block and adds it, so that Ctrl-C cannot come between the two.
        self.sums[cell] += block.sums

    def save_if_due(self) -> None:
        if self.path is not None and time.monotonic() >= self.next_save:
            self.save()

    def save(self) -> None:
        if self.path is None:
            return
        started = time.monotonic()
        arrays = {"scales": self._scales(), "sums": self.sums}
        if any(inherited := [each.inherited for each in self.experiments]):
            arrays |= {"pilot": self.pilot, "inherited": np.array(inherited, np.float64)}
        if self.kept is not None:
            arrays |= {f"kept{i}": self.kept[i, :, :done] for i, done in enumerate(self.done)}
        Checkpoint(self.key, self._description(), arrays, SAMPLERS).write(self.path)
        now = time.monotonic()
        self.next_save = now + max(SECONDS_BETWEEN_SAVES, (now - started) / SAVING_SHARE)

    def resume(self, saved: Checkpoint) -> None:
        """Take up the totals of a checkpoint, or raise ValueError if it is from another design."""
        if difference := self._difference(saved):
            raise ValueError(
                f"{self.path} is the checkpoint of another design: it differs in {difference}. "
                "Delete it or choose another path."
            )
        self.sums[...] = self._array(saved, "sums", self.sums.shape)
        for cell, (experiment, done) in enumerate(
            zip(self.experiments, self.sums[:, 0, TRIED], strict=True)
        ):
            if not experiment.can_go_on_from(done):
                raise ValueError(f"{self.path} is damaged: it has {done} replications in a cell")
            if self.kept is not None:
                kept = self.kept[cell, :, : int(done)]
                kept[...] = self._array(saved, f"kept{cell}", kept.shape)
        if self._has_other_samplers(saved):
            self._inherit(saved, self.done)
        elif "inherited" in saved.arrays:
            self._inherit(saved, self._array(saved, "inherited", (len(self.experiments),)))

    def _has_other_samplers(self, saved: Checkpoint) -> bool:
        return saved.samplers != SAMPLERS and self.experiments[0].design.data is None

    def _inherit(self, saved: Checkpoint, counts: Iterable[float]) -> None:
        """Go on from sums over other draws of the same distribution, in the units of those sums."""
        cells = zip(
            self.experiments, self._array(saved, "scales", self.pilot.shape), counts, strict=True
        )
        self.experiments = [
            replace(each, scales=scales, inherited=int(count)) if count else each
            for each, scales, count in cells
        ]
        if total := sum(each.inherited for each in self.experiments):
            warn(
                f"{self.path} holds {total:,} replications from a fastmle with other samplers. "
                "They count, if the design's functions are unchanged, but the study differs from "
                "an uninterrupted one by Monte Carlo error"
            )

    def _difference(self, saved: Checkpoint) -> str:
        ours = self._description()
        if names := [name for name in ours if ours[name] != saved.design.get(name)]:
            return ", ".join(names)
        if saved.key != self.key:
            return "rng"
        if self._has_other_samplers(saved):
            return ""
        # Functions cannot be compared, but the pilot runs that gave the scales show what they do.
        scales, name = self.pilot, "pilot" if "pilot" in saved.arrays else "scales"
        gaps = np.abs(self._array(saved, name, scales.shape) - scales)
        same = np.all(gaps <= 1e-9 * scales[..., 2:] + 1e-13 * np.abs(scales[..., 1:2]))
        return "" if same else "what its functions return"

    def _array(self, saved: Checkpoint, name: str, shape: tuple[int, ...]) -> Floats:
        if name not in saved.arrays or saved.arrays[name].shape != shape:
            raise ValueError(f"{self.path} is damaged: it has no {name} of shape {shape}")
        return saved.arrays[name]

    def _scales(self) -> Floats:
        return np.array([experiment.scales for experiment in self.experiments])

    def _description(self) -> dict[str, object]:
        first = self.experiments[0]
        return first.design.description() | {
            "grid": [[each.cell.truth, each.cell.n] for each in self.experiments],
            "targets": [list(series) for series in first.series],
            "keep": self.kept is not None,
        }
