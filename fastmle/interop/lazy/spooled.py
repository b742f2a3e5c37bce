"""Samples that are spread over chunks as a temporary file, which the compiled solvers can read."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

import dask
import numpy as np

from ...core.functions import Array
from ...core.model import Model
from .passes import Chunk, Spread


def _contents(model: Model[Any], chunk: Chunk) -> list[tuple[int, Array, Array]]:
    return list(chunk.contents(model, check=True))


def _lengths(model: Model[Any], chunk: Chunk) -> tuple[Any, list[int]]:
    return chunk.places, [len(values) for _, values, _ in chunk.contents(model, check=True)]


@contextmanager
def spooled(spread: Spread) -> Iterator[tuple[Array, Array]]:
    """Give mapped values and weights, with a sample on the last axis."""
    lengths, filled = np.zeros((2, spread.count), np.intp)
    for places, own in spread.each(_lengths, spread.model):
        lengths[places] += np.array(own, np.intp)
    width = max(int(lengths.max()), 1)
    with TemporaryFile(dir=dask.config.get("temporary-directory", None)) as file:
        both = np.memmap(file, np.float64, "w+", shape=(2, spread.count, width))
        for contents in spread.in_turn(_contents, spread.model):
            for place, values, weights in contents:
                both[:, place, filled[place] : filled[place] + len(values)] = values, weights
                filled[place] += len(values)
        values, weights = np.asarray(both).reshape(2, *spread.shape, width)
        yield values, weights
