"""Maximum likelihood estimation at the speed of memory."""

from . import stats
from .core.config import show_config
from .core.constraints import OneOf
from .core.family import Family
from .core.fit import Fit
from .core.registry import families
from .core.status import DataError, FitWarning, Status
from .core.suffstats import Suffstats
from .distributions.bernoulli import bernoulli
from .distributions.beta import beta
from .distributions.binomial import binomial
from .distributions.exponential import exponential
from .distributions.gamma import gamma
from .distributions.geometric import geometric
from .distributions.gumbel import gumbel
from .distributions.hypergeometric import hypergeometric
from .distributions.log_logistic import log_logistic
from .distributions.logistic import logistic
from .distributions.lognormal import lognormal
from .distributions.negative_binomial import negative_binomial
from .distributions.normal import normal
from .distributions.pareto import pareto
from .distributions.poisson import poisson
from .distributions.uniform import uniform
from .distributions.weibull import weibull

__version__ = "0.1.0"

__all__ = [
    "DataError",
    "Family",
    "Fit",
    "FitWarning",
    "OneOf",
    "Status",
    "Suffstats",
    "bernoulli",
    "beta",
    "binomial",
    "exponential",
    "families",
    "gamma",
    "geometric",
    "gumbel",
    "hypergeometric",
    "log_logistic",
    "logistic",
    "lognormal",
    "negative_binomial",
    "normal",
    "pareto",
    "poisson",
    "show_config",
    "stats",
    "uniform",
    "weibull",
]
