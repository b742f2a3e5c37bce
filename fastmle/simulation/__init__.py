"""Monte Carlo experiments that compare estimators."""

from .estimators import Estimator
from .records import Efficiency, Ranking, Row, Truth
from .run import simulate
from .study import Study

__all__ = ["Efficiency", "Estimator", "Ranking", "Row", "Study", "Truth", "simulate"]
