"""How the replications of a cell divide into tiles and blocks.

A tile is drawn and fitted while it is in cache. A block is a run of tiles from one seeding of the
generator, and is what a thread takes. Both depend on nothing but the family and n, and together
they decide which draws a replication gets: a change here needs a new checkpoint version.
"""

from typing import NamedTuple

import numpy as np

from .measures import Floats

TILE_VALUES = 2560
BLOCK_VALUES = 1 << 20
BLOCK_REPS = 1 << 17
# The lanes of the widest vector.
GROUP = 8
# Longer samples lie one after another, as the engine would read them from a caller's matrix.
LONGEST_ABREAST = 256


class Tiling(NamedTuple):
    n: int
    width: int
    """The replications in a tile."""
    block_reps: int
    abreast: bool
    """Whether a tile's samples lie side by side, a lane each."""

    @classmethod
    def of(cls, n: int, *, dependent: bool) -> "Tiling":
        """Draws that are `dependent` vectorize only across samples, however long those are."""
        width = max(TILE_VALUES // (n * GROUP), 1) * GROUP if n * GROUP <= BLOCK_VALUES else 1
        tiles = max(min(BLOCK_VALUES // n, BLOCK_REPS) // width, 1)
        return cls(n, width, tiles * width, width > 1 and (n <= LONGEST_ABREAST or dependent))

    def new_tile(self) -> Floats:
        """Return room for a tile, aligned for vectors and padded for the generator's last step."""
        size = self.width * self.n
        memory = np.zeros(size + 3 * GROUP)
        start = -memory.__array_interface__["data"][0] // memory.itemsize % GROUP
        values = memory[start : start + size]
        return values.reshape(self.n, -1).T if self.abreast else values.reshape(-1, self.n)
