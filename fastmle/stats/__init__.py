"""Statistics on their own, for each sample of an array."""

from .order import median, order_statistics, quantile
from .sums import Extremes, LMoments, Moments, extremes, lmoments, mean, mean_log, moments

__all__ = [
    "Extremes",
    "LMoments",
    "Moments",
    "extremes",
    "lmoments",
    "mean",
    "mean_log",
    "median",
    "moments",
    "order_statistics",
    "quantile",
]
