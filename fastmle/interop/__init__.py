"""Adapters for the containers of other libraries. Each is imported when its data turns up."""

from importlib import import_module
from typing import Any

from ..core.containers import register_adapters
from ..core.extras import require

_MODULES = {
    "dask": "dask_data",
    "pandas": "pandas_data",
    "polars": "polars_data",
    "pyarrow": "arrow_data",
    "xarray": "xarray_data",
}


def _load(library: str) -> Any:
    require(library, library)  # stored labels may name one that is not installed
    return import_module(f"{__name__}.{_MODULES[library]}").ADAPTER


register_adapters(_MODULES, _load)
