"""A pandas index, which xarray uses too, in a form that JSON can hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .stored import read_array, read_name, write_array, write_name


def _write_values(index: Any) -> dict[str, Any]:
    if isinstance(index, pd.MultiIndex):
        return {"levels": [write_index(index.get_level_values(i)) for i in range(index.nlevels)]}
    if isinstance(index, pd.CategoricalIndex):
        return _write_values(pd.Index(np.asarray(index)))
    if isinstance(index, pd.IntervalIndex):
        return {"ends": [write_index(index.left), write_index(index.right)], "closed": index.closed}
    if isinstance(index, pd.PeriodIndex):
        return write_array(index.asi8) | {"period": index.freqstr}
    if getattr(index, "tz", None):
        return write_array(np.asarray(index.tz_convert(None))) | {"zone": _zone(index)}
    return write_array(np.asarray(index))


def _zone(index: Any) -> str:
    """Return a name for a time zone, or that of UTC if pandas could not look it up again."""
    try:
        index[:0].tz_convert(name := str(index.tz))
    except (LookupError, ValueError):
        return "UTC"
    return name


def _read_values(stored: Mapping[str, Any]) -> Any:
    if "ends" in stored:
        return pd.IntervalIndex.from_arrays(*map(read_index, stored["ends"]), stored["closed"])
    values = read_array(stored)
    if "period" in stored:
        return pd.PeriodIndex.from_ordinals(values, freq=stored["period"])
    if "zone" in stored:
        return pd.DatetimeIndex(values, tz="UTC").tz_convert(stored["zone"])
    return pd.Index(values, tupleize_cols=False)


def write_index(index: Any) -> dict[str, Any]:
    return _write_values(index) | {"name": write_name(index.name)}


def read_index(stored: Mapping[str, Any]) -> Any:
    if "levels" in stored:
        return pd.MultiIndex.from_arrays([*map(read_index, stored["levels"])])
    return _read_values(stored).set_names([read_name(stored["name"])])
