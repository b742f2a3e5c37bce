"""One quantity with its bootstrap replicates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats, freeze, unwrap
from ..core.functions import Array
from ..core.tables import Tabular
from ..core.uncertainty.records import check_level


@dataclass(frozen=True, eq=False, repr=False)
class Replicated(Tabular):
    """An estimate for each sample, and what its replicates say of its error."""

    value: Floats
    _rows: Array
    """The replicates of each sample, along the last axis."""
    interval_method: str
    _on_edge: Any
    """Where the fit is on a boundary. Replicates that cannot leave it say nothing of the error."""
    groups: Any = None

    def __post_init__(self) -> None:
        freeze(self.value, self._rows)

    @property
    def estimates(self) -> Array:
        """The replicates, along the first axis."""
        return np.moveaxis(self._rows, -1, 0)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        finite = np.isfinite(self._rows)
        count = finite.sum(-1, keepdims=True)
        with np.errstate(all="ignore"):
            # About a replicate and in their own unit, so that no square overflows or underflows.
            origin = np.take_along_axis(self._rows, finite.argmax(-1, keepdims=True), -1)
            gaps = np.where(finite, self._rows - origin, 0.0)
            unit = np.maximum(abs(gaps).max(-1, keepdims=True), np.finfo(float).tiny)
            gaps /= unit
            mean = gaps.sum(-1, keepdims=True) / count
            squares = np.vecdot(gaps, gaps)[..., np.newaxis] - count * mean * mean
            spread = np.sqrt(np.maximum(squares, 0) / (count - 1)) * unit
            bias = (origin[..., 0] - self.value) + (mean * unit)[..., 0]
        stuck = self._on_edge & (spread[..., 0] == 0)
        bias, stderr = (unwrap(np.where(stuck, np.nan, each)) for each in (bias, spread[..., 0]))
        freeze(bias, stderr)
        return bias, stderr

    @property
    def bias(self) -> Floats:
        """The mean of the finite replicates, less the estimate."""
        return self._moments[0]

    @property
    def stderr(self) -> Floats:
        """The standard deviation of the finite replicates."""
        return self._moments[1]

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Return (low, high). An infinite replicate counts here, as the limit that it is."""
        check_level(level)
        ordered = np.sort(self._rows)
        count = (~np.isnan(ordered)).sum(-1, keepdims=True)
        outside = np.maximum((count + 1) * (1 - level) / 2 + 1e-9, 1).astype(np.intp)
        low, high = (
            unwrap(np.take_along_axis(ordered, place, -1)[..., 0])
            for place in (outside - 1, count - outside)
        )
        if self.interval_method == "basic":
            low, high = self.value + (self.value - high), self.value + (self.value - low)
        void = (self._on_edge & (low == high)) | (self.interval_method == "none")
        return unwrap(np.where(void, np.nan, low)), unwrap(np.where(void, np.nan, high))

    def _columns(self) -> dict[str, Any]:
        low, high = self.interval()
        return {
            "value": self.value,
            "bias": self.bias,
            "stderr": self.stderr,
            "low": low,
            "high": high,
        }

    def __repr__(self) -> str:
        members = (
            f"{name}={np.array2string(np.asarray(value), precision=6, threshold=6)}"
            for name, value in self._columns().items()
        )
        return f"<bootstrap of a derived quantity: {', '.join(members)}>"
