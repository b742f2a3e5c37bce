"""Special functions for the formulas: SciPy's, imported on first use, and the kernels' own."""

from importlib import import_module
from typing import Any

from ..core.functions import Formula
from ..kernels import engine


class _Special:
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("scipy.special"), name)


special: Any = _Special()


def compiled(name: str) -> Formula:
    """Return the ufunc that the kernels registered with `register_pointwise`."""
    return engine.POINTWISE[name]


log_ratio = compiled("log_ratio")
"""(top, bottom): ln(top / bottom), accurate near 1 and where the quotient overflows."""
log_less = compiled("log_less")
"""(x, c): ln x - c, accurate where they cancel."""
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
gamma_cdf = compiled("gamma_cdf")
"""(x, shape, scale)."""
gamma_log_tail = compiled("gamma_log_tail")
"""(x, shape, scale): the log-probability beyond an x that is far out on either side."""
beta_cdf = compiled("beta_cdf")
"""(a, b, x, 1 - x); for the probability above x, swap both pairs."""
beta_log_tail = compiled("beta_log_tail")
"""(a, b, x, 1 - x): as `gamma_log_tail`."""


def count_quantile(family: str) -> Formula:
    """Return the quantile of a count that the kernels search for, from the normal's."""
    search = compiled(f"{family}_ppf")
    return lambda q, *params: search(q, special.ndtri(q), *params)
