"""The Weibull family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import POSITIVE
from ..core.family import Family


class Params(NamedTuple):
    """Weibull: survival exp(-(x / scale)^shape) for x > 0.

    There is no location: "mle" is SciPy's `weibull_min.fit(x, floc=0)`. With `scale` known, two
    shapes can match the mean; "moments" takes the one on the side that the variance points to.
    """

    shape: Floats
    scale: Floats


weibull = Family(
    "weibull",
    Params,
    support=POSITIVE,
    domains={"shape": POSITIVE, "scale": POSITIVE},
    scipy=lambda fit: ("weibull_min", {"c": fit.params.shape, "scale": fit.params.scale}),
    summarizes=False,
)
