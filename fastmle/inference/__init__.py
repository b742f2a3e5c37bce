"""Inference from the likelihood function itself."""

from .likelihood import Likelihood, family_likelihood

__all__ = ["Likelihood", "family_likelihood"]
