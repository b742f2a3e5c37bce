"""How the replications of a cell divide into tiles, batches and blocks.

A tile is drawn and fitted while it is in cache. A batch is a few tiles from one seeding of the
generator, which would cost more than a short sample if each had its own. Both depend on nothing
but the family and n, and decide which draws a replication gets. A change to either needs a new
checkpoint version. A block is the batches that a thread takes at once; only a caller's `data`
function is seeded by the block.
"""

from typing import Any, NamedTuple

import numpy as np

from ..family import Family
from .design import Design
from .measures import Floats

TILE_VALUES = 2560
BATCH_VALUES = 4 * TILE_VALUES
BLOCK_VALUES = 1 << 20
BLOCK_REPS = 1 << 17
# A small study is cut finer, so that it has work for every thread. Closed forms need long blocks to
# hide the Python between them.
CHEAP_BLOCKS, LEAST_CHEAP_VALUES = 16, 1 << 18
SLOW_BLOCKS, MOST_ITERATIVE_VALUES = 64, 1 << 16
# The lanes of the widest vector.
GROUP = 8
# Longer samples lie one after another, as the engine would read them from a caller's matrix.
LONGEST_ABREAST = 256


class Tiling(NamedTuple):
    n: int
    width: int
    """The replications in a tile."""
    batch_reps: int
    block_reps: int
    abreast: bool
    """Whether a tile's samples lie side by side, a lane each."""

    @classmethod
    def of(cls, design: Design, n: int) -> "Tiling":
        if design.is_cheap:
            block = max(design.reps // CHEAP_BLOCKS, LEAST_CHEAP_VALUES // n)
        elif design.data or design.calls_functions:
            block = design.reps // SLOW_BLOCKS
        else:
            block = min(design.reps // SLOW_BLOCKS, MOST_ITERATIVE_VALUES // n)
        return cls.cut(design.family, n, min(block, BLOCK_VALUES // n, BLOCK_REPS))

    @classmethod
    def cut(cls, family: Family[Any], n: int, block: int) -> "Tiling":
        """Return the tiling whose blocks have about `block` replications."""
        width = max(TILE_VALUES // (n * GROUP), 1) * GROUP if n * GROUP <= BLOCK_VALUES else 1
        batch = max(BATCH_VALUES // (n * width), 1) * width
        # Draws without replacement vectorize only across samples, however long those are.
        abreast = width > 1 and (n <= LONGEST_ABREAST or bool(family.drawn_from))
        return cls(n, width, batch, max(block // batch, 1) * batch, abreast)

    def new_tile(self) -> Floats:
        """Return room for a tile, aligned for vectors and padded for the generator's last step."""
        size = self.width * self.n
        memory = np.zeros(size + 3 * GROUP)
        start = -memory.__array_interface__["data"][0] // memory.itemsize % GROUP
        values = memory[start : start + size]
        return values.reshape(self.n, -1).T if self.abreast else values.reshape(-1, self.n)
