"""Statistics on their own, for each sample of an array."""

from .sums import Extremes, Moments, extremes, mean, mean_log, moments

__all__ = ["Extremes", "Moments", "extremes", "mean", "mean_log", "moments"]
