"""The records that a study hands out."""

from dataclasses import dataclass


class Truth(dict[str, float]):
    """The true parameters of a cell: a dict whose values can be read as attributes too."""

    def __getattr__(self, name: str) -> float:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __str__(self) -> str:
        return ", ".join(f"{name}={value:.12g}" for name, value in self.items())


@dataclass(frozen=True)
class Row:
    """How one estimator did on one target in one cell.

    `reps` counts all replications and `failed` those whose estimate was not finite. The measures
    are over the others, with their number as divisor, so that `mse = bias**2 + variance`. Each
    `_se` is a Monte Carlo standard error, and each `exact_` is NaN where no formula is known.
    `coverage` is over the `intervals` replications that gave one, and NaN without a `level`.
    """

    truth: Truth
    n: int
    estimator: str
    target: str
    true_value: float
    reps: int
    failed: int
    mean: float
    bias: float
    variance: float
    mse: float
    bias_se: float
    variance_se: float
    mse_se: float
    exact_bias: float
    exact_variance: float
    exact_mse: float
    intervals: int
    coverage: float
    coverage_se: float

    def __eq__(self, other: object) -> bool:
        # NaN is a measure that does not apply, and two runs can agree on that.
        return isinstance(other, Row) and all(
            a == b or (a != a and b != b)
            for a, b in zip(vars(self).values(), vars(other).values(), strict=True)
        )


@dataclass(frozen=True)
class Ranking:
    """The estimators of one target in one cell, the best first, and the MSE of each."""

    truth: Truth
    n: int
    target: str
    estimators: tuple[str, ...]
    mse: tuple[float, ...]


@dataclass(frozen=True)
class Efficiency:
    """A ratio of two MSEs and its standard error, over the `reps` where both succeeded."""

    truth: Truth
    n: int
    target: str
    ratio: float
    se: float
    reps: int
