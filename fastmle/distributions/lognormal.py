"""The lognormal family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import POSITIVE, REAL
from ..core.theory import Case, Exact, root_chi_squared, sample_mean
from ..core.uncertainty.records import Ends, Estimate, Uncertainty
from ..family import Family
from . import _pivots
from ._chain import LOCATION_SCALE
from ._special import log_less
from ._transforms import transformed
from .normal import STANDARD, information


class Params(NamedTuple):
    """Lognormal: ln x is normal with mean `mu` and standard deviation `sigma`.

    "mle" fits the normal to ln x; "moments" matches the mean and variance of x.
    """

    mu: Floats
    sigma: Floats


FUNCTIONS = transformed(
    STANDARD,
    2,
    forward=lambda x, mu, sigma: log_less(x, mu) / sigma,
    backward=lambda z, mu, sigma: np.exp(mu + sigma * z),
    log_slope=lambda x, mu, sigma: -np.log(sigma) - np.log(x),
    collapse=lambda mu, sigma: (sigma == 0, np.exp(mu)),
    change=LOCATION_SCALE,
)


def _theory(case: Case) -> Exact | None:
    sigma, n = case.truth.sigma, case.n
    if case.sets or case.method != "mle":
        return None
    if case.target == "sigma":
        return root_chi_squared(sigma, n if "mu" in case.known else n - 1, n)
    return sample_mean(sigma * sigma, n) if case.target == "mu" else None


def _intervals(at: Estimate, alpha: float) -> Ends:
    (mu, sigma), free = at.params, ("mu" in at.free, "sigma" in at.free)
    return dict(zip(Params._fields, _pivots.of_normal(mu, sigma, at.n, free, alpha), strict=True))


lognormal = Family(
    "lognormal",
    Params,
    support=POSITIVE,
    domains={"mu": REAL, "sigma": POSITIVE},
    functions=FUNCTIONS,
    scipy=lambda fit: ("lognorm", {"s": fit.params.sigma, "scale": np.exp(fit.params.mu)}),
    mean=lambda mu, sigma: np.exp(mu + sigma**2 / 2),
    variance=lambda mu, sigma: np.expm1(sigma**2) * np.exp(2 * mu + sigma**2),
    theory=_theory,
    uncertainty=Uncertainty(information, exact=_intervals),
)
