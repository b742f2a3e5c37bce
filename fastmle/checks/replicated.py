"""One quantity with its bootstrap replicates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats, freeze, unwrap
from ..core.estimation import estimate_from_data
from ..core.functions import Array
from ..core.options import Options
from ..core.tables import Tabular
from ..core.uncertainty.records import check_level
from ..distributions.normal import normal

_MARKING = Options(axis=-1, errors="mark")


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
        every = finite.all()
        count = np.float64(finite.shape[-1]) if every else finite.sum(-1)
        # The normal's estimates are the mean and the deviation, with no square that overflows.
        options = _MARKING if every else _MARKING._replace(weights=finite)
        mean, spread = estimate_from_data(
            normal, self._rows, "mle", {}, options, warns=False
        ).params
        with np.errstate(all="ignore"):
            bias, spread = mean - self.value, spread * np.sqrt(count / (count - 1))
        stuck = self._on_edge & (spread == 0)
        bias, stderr = (unwrap(np.where(stuck, np.nan, each)) for each in (bias, spread))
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
        # A NaN sorts last.
        has_nan = np.isnan(ordered[..., -1]).any()
        count = (~np.isnan(ordered)).sum(-1) if has_nan else ordered.shape[-1]
        outside = np.maximum((count + 1) * (1 - level) / 2 + 1e-9, 1).astype(np.intp)
        samples = np.indices(ordered.shape[:-1], sparse=True)
        low, high = ordered[*samples, outside - 1], ordered[*samples, count - outside]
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
