"""Special functions for the formulas: SciPy's, imported on first use, and the kernels' own."""

from importlib import import_module
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.functions import Array, Formula
from ..kernels import engine


class _Special:
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("scipy.special"), name)


special: Any = _Special()


def compiled(name: str) -> Formula:
    """Return a function that the kernels registered with `register_pointwise`, over flat arrays."""

    def formula(*arguments: Floats) -> Array:
        arrays = [np.ascontiguousarray(a, np.float64) for a in np.broadcast_arrays(*arguments)]
        out = np.empty_like(arrays[0])
        engine.pointwise(name, arrays, out)
        return out.reshape(np.broadcast(*arguments).shape)

    return formula


log_ratio = compiled("log_ratio")
"""(top, bottom): ln(top / bottom), accurate near 1 and where the quotient overflows."""
log_less = compiled("log_less")
"""(x, c): ln x - c, accurate where they cancel."""
factorial_rest = compiled("factorial_rest")
"""(x): ln x! - x ln x + x."""
digamma_rest = compiled("digamma_rest")
"""(x): ln x - digamma(x)."""
trigamma_rest = compiled("trigamma_rest")
"""(x): x trigamma(x) - 1."""
log_poisson = compiled("log_poisson")
"""(count, x, scale): the Poisson log-mass of a real count at the rate x / scale."""
log_binomial = compiled("log_binomial")
"""(successes, failures, p, 1 - p): the binomial log-mass of real counts."""
turn = compiled("turn")
"""(start, end): the shorter turn from one angle to another."""
