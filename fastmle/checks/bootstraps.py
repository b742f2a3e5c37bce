"""The bootstrap: the spread of an estimator over data that is drawn from the fit or the sample."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import tau
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats, float_array, freeze, unwrap
from ..core.censored import Data
from ..core.constraints import Constraint
from ..core.containers import takes_containers
from ..core.fit import Fit
from ..core.functions import Array
from ..core.memory import require_memory
from ..core.model import suggest
from ..core.options import LAST, Axis, Errors, NanPolicy, Options, Range
from ..core.registry import as_family
from ..core.report import Report
from ..core.status import Status
from ..core.tables import Tabular
from ..family import Family
from ..simulation.targets import MOMENTS, evaluate
from .batch import read_batches
from .replicated import Replicated
from .replicates import Block, Replicates, check_reps
from .sample import set_by_extremes


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Tabular):
    """The replicates of each sample's estimates. Known parameters have no bias and no error."""

    fit: Fit[Any]
    kind: str
    _rows: Array
    """The estimated parameters and any limit, by the batch, by replicate."""

    def __post_init__(self) -> None:
        freeze(self._rows)

    @property
    def reps(self) -> int:
        return int(self._rows.shape[-1])

    @property
    def groups(self) -> Any:
        return self.fit.groups

    @property
    def failed(self) -> Any:
        """How many replicates of each sample have an estimate that is not finite."""
        return (~np.isfinite(self._rows[: len(self.fit.estimated)]).all(0)).sum(-1)

    def _replicated(self, value: Floats, rows: Array, *, angle: bool, extreme: bool) -> Replicated:
        if angle:
            rows = rows - tau * np.rint((rows - value[..., np.newaxis]) / tau)
        # A resample never reaches beyond the extremes, so it cannot show their error.
        method = "percentile" if not extreme else "basic" if self.kind == "parametric" else "none"
        return Replicated(value, rows, method, self.fit.status == Status.BOUNDARY, self.groups)

    @cached_property
    def _estimated(self) -> dict[str, Replicated]:
        fit, extremes = self.fit, set_by_extremes(self.fit)
        return {
            name: self._replicated(
                getattr(fit.params, name),
                rows,
                angle=name in fit.family.angles,
                extreme=name in extremes,
            )
            for name, rows in zip(fit.estimated, self._rows, strict=False)
        }

    def _each(self, member: Callable[[Replicated], Any], known: Callable[[Floats], Any]) -> Any:
        return self.fit.family.Params._make(
            member(self._estimated[name]) if name in self._estimated else known(value)
            for name, value in self.fit.params._asdict().items()
        )

    def _zero(self, _known: Floats) -> Floats:
        return unwrap(np.zeros(np.shape(self.fit.status)))

    @property
    def estimates(self) -> Any:
        """`Params` whose first axis counts the replicates; NaN for one that has no estimate."""
        return self._each(
            lambda each: each.estimates,
            lambda value: np.broadcast_to(value, (self.reps, *np.shape(value))),
        )

    @property
    def bias(self) -> Any:
        """`Params`: the mean of the finite replicates, less the estimate."""
        return self._each(lambda each: each.bias, self._zero)

    @property
    def stderr(self) -> Any:
        """`Params`: the standard deviation of the finite replicates."""
        return self._each(lambda each: each.stderr, self._zero)

    @property
    def interval_method(self) -> Any:
        """`Params` of "percentile", "basic", "none" or "known"."""
        return self._each(lambda each: each.interval_method, lambda _: "known")

    def interval(self, level: float = 0.95) -> Any:
        """Return `Params` of (low, high), by `interval_method`."""
        found = self._each(lambda each: each.interval(level), lambda value: (value, value))
        return found._make(
            tuple(np.minimum(np.maximum(end, domain.low), domain.high) for end in ends)
            for ends, domain in zip(found, self.fit.family.domains.values(), strict=True)
        )

    def derive(self, h: str | Callable[[Any], Any]) -> Replicated:
        """Return the bootstrap of a function of `Params`, or of "mean" or "variance"."""
        fit, family = self.fit, self.fit.family
        if not callable(h) and h not in (names := dict.fromkeys([*family.parameters, *MOMENTS])):
            raise ValueError(f"{family.name} has no quantity {h!r}; {suggest(h, names)}")
        # The replicates go first, so that an array with one number a sample broadcasts in `h`.
        rows = np.moveaxis(self._rows, -1, 1)
        lost = np.isnan(rows[: len(fit.estimated)]).any(0)

        def at(params: Any, limit: Floats, lost: Any) -> Floats:
            values = float_array(evaluate(h, family, params, limit), "what h returns")
            if values.shape not in (lost.shape, ()):
                raise ValueError(
                    f"h must give one number for each set of parameters, shape {lost.shape}, "
                    f"not {values.shape}"
                )
            return unwrap(np.where(lost, np.nan, values))

        value = at(fit.params, fit.limit, np.asarray(fit.status) >= Status.NO_MLE)
        # The estimate stands in for a failed replicate, since `h` may refuse NaN.
        filled = self.estimates._replace(
            **{
                name: np.where(lost, each.value, each.estimates)
                for name, each in self._estimated.items()
            }
        )
        replicates = np.moveaxis(at(filled, rows[-1], lost), 0, -1)
        extremes = set_by_extremes(fit)
        # Beside another estimate, the error of an extreme is of a smaller order.
        extreme = h in extremes or len(extremes) == len(fit.estimated)
        return self._replicated(value, replicates, angle=h in family.angles, extreme=extreme)

    def _columns(self) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        intervals = self.interval()
        for name, each in self._estimated.items():
            low, high = getattr(intervals, name)
            own = {"bias": each.bias, "stderr": each.stderr, "low": low, "high": high}
            columns |= {name: each.value} | {f"{name}_{key}": value for key, value in own.items()}
        return columns | {"failed": self.failed, "status": self.fit.status}

    def _report(self) -> Report:
        fit = self.fit
        title = f"{self.kind} bootstrap of {fit.family.name} by {fit.method}"
        notes = [f"{self.reps:,} replicates a sample, {np.sum(self.failed):,} failed"]
        rows, intervals = (
            [["", "estimate", "bias", "stderr", "95% low", "95% high"]],
            self.interval(),
        )
        size = np.size(fit.status)
        for name, each in self._estimated.items():
            numbers = each.value, each.bias, each.stderr, *getattr(intervals, name)
            rows += [[name, *[f"{np.ravel(number)[0]:.5g}" for number in numbers]]] if size else []
        if size > 1:
            notes.append(f"the first of {size:,} samples; to_frame() has them all")
        return Report(title, rows, notes)

    def __repr__(self) -> str:
        return self._report().text()

    def _repr_html_(self) -> str:
        return self._report().html()


@takes_containers(1)
def bootstrap(
    family: str | Family[Any],
    x: Data,
    *,
    kind: Literal["parametric", "resample"] = "parametric",
    method: str = "mle",
    reps: int = 9999,
    rng: Any = None,
    axis: Axis = LAST,
    nan_policy: NanPolicy = "raise",
    errors: Errors = "raise",
    workers: int | None = None,
    weights: ArrayLike | None = None,
    by: ArrayLike | None = None,
    truncated: Range | None = None,
    **known: Constraint,
) -> Bootstrap:
    """Fit each sample of `x`, and then `reps` samples like it.

    The other arguments are those of `Family.fit`; weights must be whole.

    Parameters
    ----------
    kind
        "parametric" draws from the fitted distribution, with the sample's own truncation and
        censoring. "resample" draws observations with replacement, and so holds for a wrong model.
    rng
        Whatever `np.random.default_rng` takes. One seed gives one result for any `workers`.
    """
    family, reps = as_family(family), check_reps(reps)
    family.check_names(known)
    if kind not in ("parametric", "resample"):
        raise ValueError(f"kind must be 'parametric' or 'resample', not {kind!r}")
    if kind == "resample" and family.drawn_from:
        raise ValueError(
            f"the draws of {family.name} depend on each other, so they cannot be resampled; use "
            "kind='parametric'"
        )
    options = Options(axis, nan_policy, errors, workers, weights, truncated, by)
    arguments: dict[str, Any] = options._asdict() | known
    fit = family.fit(x, method=method, **arguments)
    if not fit.estimated:
        raise ValueError("there is nothing to bootstrap: every parameter is known")
    replicates = Replicates(fit, reps, rng, resample=kind == "resample", data=False)
    shape = replicates.rows, replicates.count, reps
    require_memory(8 * shape[0] * shape[1] * reps, f"keeping {reps:,} replicates of each sample")
    rows = np.full(shape, np.nan)

    def keep(block: Block) -> None:
        estimates = block.by_sample(block.estimates)
        rows[:, block.places, block.start : block.start + estimates.shape[-1]] = estimates

    replicates.run(read_batches(fit, x, options, known), lambda _: keep, workers)
    result = Bootstrap(fit, kind, rows.reshape(replicates.rows, *np.shape(fit.status), reps))
    replicates.warn_of(result.failed)
    return result
