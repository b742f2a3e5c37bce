"""The records that define a benchmark, for the table of ratios and for pytest-benchmark alike."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from .targets import Target

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Side:
    """One contender. Its call returns an array, a tuple of arrays or a `Fit`."""

    role: str
    """The column that it competes for. The fastest side of a role gives the figure."""
    call: Callable[[], Any]
    _: KW_ONLY
    name: str = ""
    """Tells apart the sides of one role."""
    tolerance: float | None = 1e-7
    """How close, relatively, its answer is to fastmle's. None if it computes something else."""
    exceptions: float = 0.0
    """The share of the samples that may be further off."""
    agrees: Callable[[Any, Any], bool] | None = None
    """Replaces that comparison, for random or inexact answers: `agrees(ours, theirs)`."""
    samples: slice = field(default_factory=lambda: slice(None))
    """The samples that it answers for, if not all."""
    scale: float = 1.0
    """Multiplies its time, if it does only part of the work."""
    timed: bool = True
    """False if it is there only for its answer."""
    self_timed: bool = False
    """True if the call returns its own time in seconds."""
    shared: Hashable = None
    """Slow sides with the same key, in whatever section, are measured once in a run."""


def ours(call: Callable[[], Any], *, self_timed: bool = False) -> Side:
    """Return fastmle's side."""
    return Side("fastmle", call, self_timed=self_timed)


@dataclass(frozen=True)
class Case:
    """One row of a table. Its labels describe the full size."""

    family: str
    target: Target
    build: Callable[[bool], Sequence[Side]]
    """`build(quick)` makes the data and returns the sides, fastmle's first.

    The quick size must be cheap and compile the same code: it is the full size's warm-up too.
    """
    _: KW_ONLY
    shape: Shape = ()
    dtype: str = ""
    order: str = ""
    workers: int | None = None
    variant: str = ""
    kind: str = ""
    """A further label, by which its section is summarized."""
    simd: str = ""
    """An instruction set, for which it runs in a process of its own."""
    memory: bool = False
    """Measure the memory that fastmle's side takes, not its time."""
    data: str = ""
    """Cases run grouped by this (by default their family), so that arrays are made once."""

    @property
    def label(self) -> str:
        return self.describe(
            "family", "variant", "kind", "shape", "dtype", "order", "workers", "simd"
        )

    def describe(self, *facets: str) -> str:
        """Return the words for these of its fields, or for "n" or "threads"."""
        words = vars(self) | {
            "shape": " × ".join(f"{length:,}" for length in self.shape),
            "n": f"n = {self.shape[-1]:,}" if self.shape else "",
            "workers": f"workers={self.workers}" if self.workers else "",
            "threads": "one thread" if self.workers == 1 else "all threads",
        }
        return " ".join(filter(None, map(words.get, facets)))


@dataclass(frozen=True)
class Section:
    """One table. Every `Section` in a module of `benchmarks.sections` is found and run."""

    name: str
    title: str
    """Says what is timed, and what the baseline is if there is one."""
    cases: Callable[[], Iterable[Case]]
    rank: int = 50
    """Its place in the report."""
    summaries: tuple[str, ...] = ()
    """For a table on the page, each names the facets whose values get a line: "shape order"."""
