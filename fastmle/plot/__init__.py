"""Pictures of fits. They need matplotlib."""

from .panels import diagnostics

__all__ = ["diagnostics"]
