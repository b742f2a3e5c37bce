"""The beta family."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.domain import OPEN_UNIT, POSITIVE
from ..core.family import Family
from ..core.functions import Functions, point
from ._incomplete import beta_cdf, log_beta_cdf, log_beta_weight
from ._special import special


class Params(NamedTuple):
    """Beta: density proportional to x^(a - 1) (1 - x)^(b - 1) for 0 < x < 1.

    With b = 1 known, "mle" is -n / sum(ln x); otherwise it is found by Newton's method.
    Constant data gives inf for both, and its value in `Fit.limit`.
    """

    a: Floats
    b: Floats


FUNCTIONS = Functions(
    logpdf=lambda x, a, b: log_beta_weight(a, b, x, 1 - x) - np.log(x) - np.log1p(-x),
    cdf=lambda x, a, b: beta_cdf(a, b, x, 1 - x),
    sf=lambda x, a, b: beta_cdf(b, a, 1 - x, x),
    far_logcdf=lambda x, a, b: log_beta_cdf(a, b, x, 1 - x),
    far_logsf=lambda x, a, b: log_beta_cdf(b, a, 1 - x, x),
    guess=lambda q, a, b: special.betaincinv(a, b, q),
    limits=lambda a, b, limit: point(a == np.inf, limit),
)

beta = Family(
    "beta",
    Params,
    support=OPEN_UNIT,
    domains={"a": POSITIVE, "b": POSITIVE},
    functions=FUNCTIONS,
    has_limit=True,
    scipy=lambda fit: ("beta", fit.params._asdict()),
)
