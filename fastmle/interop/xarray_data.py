"""xarray: `dim=` picks the samples, arguments line up by name, and results keep the coordinates."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..core.containers import like
from ..core.options import LAST
from ..core.tables import Keys
from .arguments import map_arguments, quantile_axes, result_groups
from .labelled import Labels, label


def _data(value: Any, dims: Sequence[Hashable], indexes: Any, name: str) -> Any:
    """Return a DataArray's data with these dimensions, in the order of these indexes."""
    if not isinstance(value, xr.DataArray):
        return value
    if strangers := [dim for dim in value.dims if dim not in dims]:
        raise ValueError(f"{name} has the dimension {strangers[0]!r}; it may have {list(dims)}")
    for dim in value.dims:
        if dim in indexes and dim in value.indexes and not value.indexes[dim].equals(indexes[dim]):
            own = value.indexes[dim]
            places = own.get_indexer(indexes[dim]) if own.is_unique else np.array([-1])
            if (places < 0).any():
                raise ValueError(
                    f"the coordinate {dim!r} of {name} must line up with the data's: labels are "
                    "missing or repeated"
                )
            value = value.isel({dim: places})
    data = value.variable.transpose(*[dim for dim in dims if dim in value.dims]).data
    return data[tuple(slice(None) if dim in value.dims else None for dim in dims)] if dims else data


class ArrayLabels(Labels):
    def __init__(self, keys: Keys, coords: dict[Any, Any], fitted: Sequence[Hashable]) -> None:
        super().__init__(keys)
        self.coords, self.fitted = coords, fitted

    def regrouped(self, groups: Any) -> Labels:
        name = next(iter(self.keys))
        return ArrayLabels({**self.keys, name: groups}, {**self.coords, name: groups}, self.fitted)

    def wrap(self, array: Any, leading: Keys, trailing: Keys) -> Any:
        dims = [*leading, *self.keys, *trailing]
        if not leading and not trailing:
            return self._template.copy(deep=False, data=array)
        return xr.DataArray(array, {**self.coords, **leading, **trailing}, dims)

    @cached_property
    def _template(self) -> Any:
        # Building the indexes takes longer than a small fit, so it is done once.
        return xr.DataArray(np.broadcast_to(0.0, self.shape), self.coords, list(self.keys))

    @property
    def indexes(self) -> Any:
        return self._template.indexes

    def line_up(self, value: Any, name: str) -> Any:
        return _data(value, list(self.keys), self.indexes, name)

    def evaluate(self, function: Any, name: str, x: Any) -> Any:
        if not isinstance(x, xr.DataArray):
            if np.ndim(x) > 1:
                raise TypeError(f"{name} of a labelled fit takes a number, a list or a DataArray")
            dim = "quantile" if name == "ppf" else "value"
            x = xr.DataArray(x, {dim: x}, [dim]) if np.ndim(x) else xr.DataArray(x)
        own = [*self.keys, *self.fitted]
        dims = [*[dim for dim in x.dims if dim not in own], *own]
        found = function(_data(x, dims, self.indexes, "x"))
        absent = [
            dim
            for dim, size in zip(dims, found.shape, strict=True)
            if dim in self.fitted and dim not in x.dims and size == 1
        ]
        coords = {
            key: coord.variable
            for key, coord in x.coords.items()
            if not set(coord.dims) & set(self.keys)
        }
        result = xr.DataArray(found, {**coords, **self.coords}, dims).squeeze(absent)
        return result.transpose(*x.dims, ...)


def _fitted_dims(x: Any, dim: Any, axis: Any) -> list[Hashable]:
    if axis is None and dim is None:
        dim = ...
    elif axis is not LAST:
        raise TypeError("a DataArray takes dim= and not axis=")
    if dim is None and x.ndim > 1:
        raise ValueError(f"x has the dimensions {x.dims}: say with dim= which hold one sample")
    if dim is None or dim is ...:
        return list(x.dims)
    dims = list(dim) if isinstance(dim, tuple | list) else [dim]
    if strangers := [each for each in dims if each not in x.dims]:
        raise ValueError(f"x has no dimension {strangers[0]!r}; it has {x.dims}")
    return dims


class Xarray:
    def numbers(self, data: Any, name: str) -> Any:
        if not isinstance(data, xr.DataArray | xr.Variable):
            raise TypeError(f"{name} must be a DataArray; pick one variable of a Dataset")
        return data.data

    def codes(self, data: Any) -> Any:
        return data.to_numpy()

    def pair(self, first: Any, second: Any, names: Sequence[str]) -> tuple[Any, Any]:
        return first.data, _data(second, first.dims, first.indexes, names[1])

    def keys_of(self, value: Any) -> Keys:
        return {dim: value.get_index(dim) for dim in value.dims}

    def apply(
        self, call: Callable[..., Any], x: Any, arguments: dict[str, Any], joins: bool
    ) -> Any:
        array, given = like(x), dict(arguments)
        self.numbers(array, "x")
        fitted = _fitted_dims(array, given.pop("dim", None), given.get("axis", LAST))
        # Weights may bring dimensions of their own, with a fit for each entry.
        weights: Any = given.get("weights")
        sources = [weights, array] if isinstance(weights, xr.DataArray) else [array]
        added = [dim for dim in sources[0].dims if dim not in array.dims]
        kept = [*added, *[dim for dim in array.dims if dim not in fitted]]
        dims, indexes = [*kept, *fitted], array.indexes
        keys = {dim: (array if dim in array.dims else weights).get_index(dim) for dim in kept}
        coords = {
            name: coord.variable
            for source in sources
            for name, coord in source.coords.items()
            if set(coord.dims) <= set(kept if source is array else added)
        }

        by, group = given.get("by"), None
        if by is not None:
            by = array[by] if isinstance(by, str) else by
            group = getattr(by, "name", None) or "group"
            given["by"] = by = np.asarray(_data(by, fitted, indexes, "by"))
            groups = result_groups(None, by, given)
            keys, coords = {group: groups, **keys}, {group: groups, **coords}
        labels = ArrayLabels(keys, coords, fitted)

        def by_value(value: Any, name: str) -> Any:
            if not isinstance(value, xr.DataArray) and np.ndim(value) > (len(fitted) == 1):
                raise TypeError(f"{name} needs named dimensions to line up with a DataArray")
            return _data(value, dims, indexes, name)

        def by_sample(value: Any, name: str) -> Any:
            if name == "trials" and set(getattr(value, "dims", ())) & set(fitted):
                return np.broadcast_to(by_value(value, name), values.shape)
            return labels.line_up(value, name)

        if x is array:
            values = _data(array, dims, {}, "x")
        else:
            order = [array.dims.index(dim) for dim in dims if dim in array.dims]
            values = x.rearranged(lambda each: each.transpose(order))
        given = map_arguments(given, by_value, by_sample)
        given["axis"] = tuple(range(-len(fitted), 0)) or None
        return label(call(values, **given), labels, leading=quantile_axes(call, given))


ADAPTER = Xarray()
