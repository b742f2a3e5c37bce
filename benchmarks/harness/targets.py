"""Bounds on the figures of a row, combined with `&` and `|`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

# Against these roles a figure is fastmle's time over theirs. Against any other it is a speed-up.
FLOOR = "floor"
OUTPUT_FLOOR = "floor with output"
BASELINE = "baseline"
COSTS = (FLOOR, OUTPUT_FLOOR, BASELINE)

NUMPY = "NumPy"
OTHER = "best other"
SCIPY = "SciPy"
MEMORY = "extra MB"


@dataclass(frozen=True)
class Target:
    text: str
    distance: Callable[[Mapping[str, float]], float]
    """How many times faster, or smaller, fastmle has to be. The target holds at 1 or less."""

    def __and__(self, other: "Target") -> "Target":
        text = f"{self.text} and {other.text}"
        return Target(text, lambda figures: max(self.distance(figures), other.distance(figures)))

    def __or__(self, other: "Target") -> "Target":
        text = f"{self.text}, or {other.text}"
        return Target(text, lambda figures: min(self.distance(figures), other.distance(figures)))


def heading(role: str) -> str:
    """Return the name of the figure against a role."""
    return role if role == MEMORY else f"time / {role}" if role in COSTS else f"× {role}"


def faster(role: str, times: float) -> Target:
    """At least `times` as fast as the fastest side in that role."""
    return Target(f"{heading(role)} ≥ {times:g}", lambda figures: times / figures[role])


def within(role: str, limit: float) -> Target:
    """At most `limit` times the FLOOR or the BASELINE, or `limit` megabytes of MEMORY."""
    return Target(f"{heading(role)} ≤ {limit:g}", lambda figures: figures[role] / limit)


NEAR_THE_FLOOR = within(FLOOR, 1.5)
NO_TARGET = Target("none", lambda figures: 0.0)
