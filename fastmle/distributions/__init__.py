"""One module for each family: its parameters, its support and its SciPy equivalent."""

from importlib import import_module

from ..core.registry import register_families

register_families(lambda name: getattr(import_module(f"{__name__}.{name}"), name))
