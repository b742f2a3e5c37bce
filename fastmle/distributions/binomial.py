"""The binomial family."""

from typing import NamedTuple

from ..core.arrays import Floats
from ..core.domain import COUNTS, PROBABILITY
from ..core.family import Family


class Params(NamedTuple):
    """Binomial: the successes in `trials` independent trials, each with probability `p`.

    `trials` must be known: one number, one for each sample, or one for each value. Both methods
    give the total of successes over the total of trials.
    """

    trials: Floats
    p: Floats


binomial = Family(
    "binomial",
    Params,
    support=COUNTS,
    domains={"trials": COUNTS, "p": PROBABILITY},
    scipy=lambda fit: ("binom", {"n": fit.params.trials, "p": fit.params.p}),
    per_value="trials",
)
