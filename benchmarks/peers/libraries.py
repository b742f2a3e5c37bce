"""Estimates from the reductions of bottleneck and numbagg, which go by the same names."""

from types import ModuleType
from typing import Any

import bottleneck
import numbagg
import numpy as np


def suited_to(dtype: str) -> list[ModuleType]:
    """Return the libraries that have compiled loops for this type and get its sums right."""
    # bottleneck adds float32 in float32, and hands bool over to NumPy.
    return [numbagg] if dtype in ("float32", "bool") else [bottleneck, numbagg]


def mean(library: ModuleType, x: np.ndarray) -> Any:
    return library.nanmean(x, axis=-1)


def normal(library: ModuleType, x: np.ndarray) -> Any:
    return mean(library, x), library.nanstd(x, axis=-1, ddof=0)


def moments(library: ModuleType, x: np.ndarray) -> Any:
    first, variance = mean(library, x), library.nanvar(x, axis=-1, ddof=0)
    return np.broadcast_to(x.shape[-1], first.shape), first, variance, variance + first * first


def extremes(library: ModuleType, x: np.ndarray) -> Any:
    return library.nanmin(x, axis=-1), library.nanmax(x, axis=-1)


def uniform(library: ModuleType, x: np.ndarray) -> Any:
    low, high = extremes(library, x)
    return low, high - low


def geometric(library: ModuleType, x: np.ndarray) -> Any:
    return 1 / mean(library, x)


def binomial(library: ModuleType, x: np.ndarray, trials: float) -> Any:
    return np.broadcast_to(trials, len(x)), mean(library, x) / trials


def negative_binomial(library: ModuleType, x: np.ndarray, shape: float) -> Any:
    return np.broadcast_to(shape, len(x)), shape / (shape + mean(library, x))


def hypergeometric(library: ModuleType, x: np.ndarray, population: float) -> Any:
    marked = np.floor((population + 1.0) * mean(library, x))
    return np.broadcast_to(population, len(x)), np.minimum(population, marked)
