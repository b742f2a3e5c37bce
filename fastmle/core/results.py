"""What a call found, before it becomes a `Fit`."""

from typing import Any, NamedTuple

from .arrays import Floats
from .lineup import SAMPLES_LAST, Lineup
from .uncertainty.records import NO_EVIDENCE, Evidence


class Results(NamedTuple):
    """The members of a fit. Only `params` and `n` are there without the log-likelihood."""

    params: Any
    n: Floats
    estimated: tuple[str, ...]
    loglik: Floats = None
    status: Any = None
    limit: Floats = None
    maximizers: dict[str, tuple[Floats, Floats]] | None = None
    lineup: Lineup = SAMPLES_LAST
    evidence: Evidence = NO_EVIDENCE
