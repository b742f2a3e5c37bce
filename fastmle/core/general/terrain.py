"""What the general maximizer has to know of a family beyond its functions."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ...family import Family


class Beyond(NamedTuple):
    """The family that one becomes as some parameters reach the top of their ranges.

    The others have the same names there; any more that it has is `Fit.limit`.
    """

    family: "Family[Any]"
    fence: Mapping[str, float]
    """A value past which the two cannot be told apart."""
    approach: Callable[..., Any] | None = None
    """(tops, limit) -> the parameters with these tops that round to the limit, or else NaN."""


class Cliff(NamedTuple):
    """Where the density loses its bound as the first parameter falls."""

    edge: float
    """The least value at which it has one."""
    floor: float
    """The least value that a search goes to: below it there is no local maximum."""
    solve: Callable[..., Any]
    """(objective, rows, box) -> `Solution`, with the parameter held at the edge or below."""


class Terrain(NamedTuple):
    """How a family's likelihood departs from one smooth hill."""

    multimodal: bool = False
    """The estimate is the best local maximum, of which there may be several."""
    restarts: Sequence[Mapping[str, float]] = ()
    """Values for further starts, where the first leads to no maximum."""
    cliff: Cliff | None = None
    beyond: Beyond | None = None
    resumes: Sequence[Callable[..., None]] = ()
    """(objective, rows, box, peak): each carries on stalled climbs in better coordinates."""
    kinked: Callable[..., Any] | None = None
    """(objective, rows, box, start) -> `Solution`, for a likelihood that is smooth in pieces."""
    quantile_fall: Callable[..., Any] | None = None
    """(q, value, *estimates): how far a quantile's profile is below the maximum, for each unit of
    weight. It is for complete data and free parameters, where a search would creep along a wall."""
