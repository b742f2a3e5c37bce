"""Importing the libraries that only some features need."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import a module of an extra, or raise an ImportError that says how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        library = module.partition(".")[0]
        raise ImportError(
            f'this needs {library}: run `pip install {library}`, or `pip install ".[{extra}]"` in '
            "a clone of fastmle"
        ) from error
