"""Maximum likelihood estimation at the speed of memory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# First, because at the end of a chain of imports NumPy can take half as long again to load.
import numpy  # noqa: F401

# These two tell the core how to load their families and their adapters.
from . import distributions as distributions
from . import interop as interop
from .core.config import get_include, show_config
from .core.registry import families
from .core.status import DataError, FitWarning, Status

if TYPE_CHECKING:
    from . import plot, stats
    from .checks import Bootstrap, Comparison, GoodnessOfFit, bootstrap, compare, goodness_of_fit
    from .core.censored import Censored
    from .core.constraints import Between, OneOf
    from .core.fit import Fit
    from .core.suffstats import Suffstats
    from .distributions.bernoulli import bernoulli
    from .distributions.beta import beta
    from .distributions.binomial import binomial
    from .distributions.cauchy import cauchy
    from .distributions.exponential import exponential
    from .distributions.gamma import gamma
    from .distributions.generalized_pareto import generalized_pareto
    from .distributions.geometric import geometric
    from .distributions.gev import gev
    from .distributions.gumbel import gumbel
    from .distributions.hypergeometric import hypergeometric
    from .distributions.inverse_gaussian import inverse_gaussian
    from .distributions.laplace import laplace
    from .distributions.log_logistic import log_logistic
    from .distributions.logistic import logistic
    from .distributions.lognormal import lognormal
    from .distributions.negative_binomial import negative_binomial
    from .distributions.normal import normal
    from .distributions.pareto import pareto
    from .distributions.poisson import poisson
    from .distributions.rayleigh import rayleigh
    from .distributions.student_t import student_t
    from .distributions.uniform import uniform
    from .distributions.von_mises import von_mises
    from .distributions.weibull import weibull
    from .family import Family
    from .inference import Likelihood
    from .simulation import Estimator, Study, simulate

__version__ = "0.1.0"

__all__ = [
    "Between",
    "Bootstrap",
    "Censored",
    "Comparison",
    "DataError",
    "Estimator",
    "Family",
    "Fit",
    "FitWarning",
    "GoodnessOfFit",
    "Likelihood",
    "OneOf",
    "Status",
    "Study",
    "Suffstats",
    "bernoulli",
    "beta",
    "binomial",
    "bootstrap",
    "cauchy",
    "compare",
    "exponential",
    "families",
    "gamma",
    "generalized_pareto",
    "geometric",
    "get_include",
    "gev",
    "goodness_of_fit",
    "gumbel",
    "hypergeometric",
    "inverse_gaussian",
    "laplace",
    "log_logistic",
    "logistic",
    "lognormal",
    "negative_binomial",
    "normal",
    "pareto",
    "plot",
    "poisson",
    "rayleigh",
    "show_config",
    "simulate",
    "stats",
    "student_t",
    "uniform",
    "von_mises",
    "weibull",
]

# Names whose modules are imported on first use, which keeps `import fastmle` light.
_LAZY = {
    "checks": (
        "Bootstrap",
        "Comparison",
        "GoodnessOfFit",
        "bootstrap",
        "compare",
        "goodness_of_fit",
    ),
    "core.censored": ("Censored",),
    "core.constraints": ("Between", "OneOf"),
    "core.fit": ("Fit",),
    "core.suffstats": ("Suffstats",),
    "family": ("Family",),
    "inference": ("Likelihood",),
    "simulation": ("Estimator", "Study", "simulate"),
}


def _find(name: str) -> Any:
    if name in ("plot", "stats"):
        return import_module(f"{__name__}.{name}")
    if name in families:
        return families[name]
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __getattr__(name: str) -> Any:
    # Kept, since a loop of small fits looks the name up each time.
    return globals().setdefault(name, _find(name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
