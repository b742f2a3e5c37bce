"""Timing the sides of a case against each other on a machine that may be noisy."""

import os
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from math import inf
from time import perf_counter
from typing import Any

import fastmle as fm

from . import answers
from .cases import Case, Side
from .memory import extra_megabytes
from .targets import COSTS, MEMORY

_ROUNDS = 7
_STALLED_ROUNDS = 4
# In seconds. A side stops once it has had its share, so a slow peer is timed once.
_SHARE = 0.03
# fastmle and its yardsticks decide the close calls, so they get a few rounds even when slow.
_LEAST_ROUNDS, _LONG_SHARE = 3, 0.6
_SHORTEST_TIMING = 1e-3


@dataclass
class Result:
    """What was measured for one case."""

    seconds: float | None
    figures: dict[str, float]
    winners: dict[str, str] = field(default_factory=dict)
    """The name of the fastest side in each role that has names."""
    differing: list[str] = field(default_factory=list)
    """The sides whose answer was not fastmle's."""


@dataclass
class _Record:
    side: Side
    answer: Any = None
    best: float = inf
    spent: float = 0.0
    rounds: int = 0
    stalled: bool = False

    def run(self) -> Any:
        """Time one round, and return the answer."""
        call = self.side.call
        repeats = int(_SHORTEST_TIMING / self.best)
        system, began = os.times().system, perf_counter()
        for _ in range(repeats):
            call()
        answer = call()
        elapsed = perf_counter() - began
        # Memory that a virtual machine has not used lately can take ten times as long to touch.
        self.stalled = os.times().system - system > elapsed / 2
        self.best = min(self.best, answer if self.side.self_timed else elapsed / (repeats + 1))
        self.spent += elapsed
        self.rounds += 1
        return answer

    @property
    def seconds(self) -> float:
        return self.best * self.side.scale


class Bench:
    """Measures cases, and remembers the sides that they share."""

    def __init__(self, quick: bool, effort: float = 1.0) -> None:
        self._quick, self._effort = quick, effort
        self._shared: dict[Hashable, tuple[Any, float]] = {}

    def measure(self, case: Case) -> Result:
        with warnings.catch_warnings(action="ignore", category=fm.FitWarning):
            for side in case.build(True):
                if side.timed and side.shared not in self._shared:
                    side.call()
            sides = case.build(self._quick)
            if case.memory:
                return Result(None, {MEMORY: extra_megabytes(sides[0].call)})
            return self._race(sides)

    def _race(self, sides: Sequence[Side]) -> Result:
        mine = _Record(sides[0])
        answer = mine.run()
        peers = [self._enter(side) for side in sides[1:]]
        result = Result(None, {})
        for peer in peers:
            if not answers.agrees(peer.side, answer, peer.answer):
                result.differing.append(peer.side.name or peer.side.role)
        del answer

        # Taking turns spreads a disturbance over all the sides.
        peers = [peer for peer in peers if peer.side.timed]
        while due := [record for record in (mine, *peers) if self._is_due(record, mine, peers)]:
            for record in due:
                record.run()

        result.seconds = mine.seconds
        for role in dict.fromkeys(peer.side.role for peer in peers):
            best = _fastest(peers, role)
            ratio = mine.seconds / best.seconds
            result.figures[role] = ratio if role in COSTS else 1 / ratio
            if best.side.name:
                result.winners[role] = best.side.name
        for peer in peers:
            if peer.side.shared is not None:
                self._shared[peer.side.shared] = peer.answer, peer.best
        return result

    def _enter(self, side: Side) -> _Record:
        if side.shared in self._shared:
            return _Record(side, *self._shared[side.shared], spent=inf)
        record = _Record(side)
        record.answer = answers.keep(side, record.run())
        return record

    def _is_due(self, record: _Record, mine: _Record, peers: list[_Record]) -> bool:
        role, effort = record.side.role, self._effort
        if record.rounds >= (2 if self._quick else _ROUNDS * effort):
            return False
        if record.stalled and record.rounds < _STALLED_ROUNDS:
            return True
        if record is not mine and record.rounds > 1:
            lead = 2 if record.rounds < _LEAST_ROUNDS * effort else 1.1
            out_of_the_race = record.seconds > lead * _fastest(peers, role).seconds
            if out_of_the_race:
                return False
        decisive = (record is mine or role in COSTS) and record.rounds < _LEAST_ROUNDS * effort
        return record.spent < (_LONG_SHARE if decisive else _SHARE) * effort


def _fastest(peers: list[_Record], role: str) -> _Record:
    return min((peer for peer in peers if peer.side.role == role), key=lambda peer: peer.seconds)
