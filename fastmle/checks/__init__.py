"""Checks of a fitted model: the bootstrap, tests of fit, and comparison with other families."""

from .bootstraps import Bootstrap, bootstrap
from .comparison import Comparison, compare
from .goodness import GoodnessOfFit, goodness_of_fit

__all__ = ["Bootstrap", "Comparison", "GoodnessOfFit", "bootstrap", "compare", "goodness_of_fit"]
