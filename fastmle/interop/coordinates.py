"""The coordinates of a DataArray in a form that JSON can hold."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .indexes import read_index, write_index
from .stored import read_array, read_name, write_array, write_name


def _plain_attributes(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    """Return those that are text or a finite number, as units and names are."""
    own = {k: v.item() if isinstance(v, np.generic) else v for k, v in attributes.items()}
    return {
        name: value
        for name, value in own.items()
        if isinstance(name, str)
        and (isinstance(value, str | int) or (isinstance(value, float) and isfinite(value)))
    }


def write_coordinates(coords: Any) -> list[dict[str, Any]]:
    indexes, stored = coords.indexes, []
    for name, variable in coords.variables.items():
        own = {
            "name": write_name(name),
            "dims": [*map(write_name, variable.dims)],
            "attrs": _plain_attributes(variable.attrs),
        }
        if variable.dims == (name,) and name in indexes:
            own["index"] = write_index(indexes[name])
        elif not isinstance(indexes.get(name), pd.MultiIndex):  # whose levels come with it
            own["values"] = write_array(variable.values)
        stored.append(own)
    return stored


def read_coordinates(stored: Sequence[Mapping[str, Any]]) -> Any:
    holder = xr.Dataset()
    for each in stored:
        name, dims = read_name(each["name"]), [*map(read_name, each["dims"])]
        index = read_index(each["index"]) if "index" in each else None
        if isinstance(index, pd.MultiIndex):
            holder = holder.assign_coords(xr.Coordinates.from_pandas_multiindex(index, name))
        elif index is not None or "values" in each:
            values = read_array(each["values"]) if index is None else index
            holder = holder.assign_coords({name: (dims, values)})
    for each in stored:
        holder.variables[read_name(each["name"])].attrs.update(each["attrs"])
    return holder.coords
