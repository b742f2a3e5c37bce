"""Bounds on the figures of a row, combined with `&` and `|`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

# Against these roles a figure is fastmle's time over theirs. Against any other it is a speed-up.
FLOOR = "floor"
BASELINE = "baseline"
COSTS = (FLOOR, BASELINE)

NUMPY = "NumPy"
OTHER = "best other"
SCIPY = "SciPy"
MEMORY = "extra MB"


@dataclass(frozen=True)
class Target:
    text: str
    holds: Callable[[Mapping[str, float]], bool]

    def __and__(self, other: "Target") -> "Target":
        return Target(f"{self.text} and {other.text}", lambda f: self.holds(f) and other.holds(f))

    def __or__(self, other: "Target") -> "Target":
        return Target(f"{self.text}, or {other.text}", lambda f: self.holds(f) or other.holds(f))


def faster(role: str, times: float) -> Target:
    """At least `times` as fast as the fastest side in that role."""
    return Target(f"{role} ≥ {times:g}", lambda figures: figures[role] >= times)


def within(role: str, limit: float) -> Target:
    """At most `limit` times the FLOOR or the BASELINE, or `limit` megabytes of MEMORY."""
    return Target(f"{role} ≤ {limit:g}", lambda figures: figures[role] <= limit)
