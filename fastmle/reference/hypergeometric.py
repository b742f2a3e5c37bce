"""Hypergeometric: whole-number quotients, exact while their products stay below 2**53."""

import numpy as np

from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if not known or (method == "chapman" and "marked" not in known):
        raise ValueError('population or marked must be known, and marked for "chapman"')
    sample.require_binary()
    n, hits = sample.n, sample.sum()
    if "population" in known:
        population = known["population"]
        require(n - hits <= population - known.get("marked", hits), "no more than the population")
    if "marked" not in known:
        if method == "moments":
            return population, population * hits // n
        return population, np.minimum(population, (population + 1) * hits // n)

    marked = known["marked"]
    require(hits <= marked, "no more ones than marked")
    if method == "chapman":
        return (marked + 1) * (n + 1) / (hits + 1) - 1, marked
    return marked * n / hits if method == "moments" else marked * n // hits, marked
