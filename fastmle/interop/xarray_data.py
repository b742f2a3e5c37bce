"""xarray: `dim=` picks the samples, arguments line up by name, and results keep the coordinates."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..core.containers import Call, like
from ..core.options import LAST
from ..core.tables import Keys
from .arguments import count_groups, map_arguments, quantile_axes
from .coordinates import read_coordinates, write_coordinates
from .labelled import Labels, label
from .stored import read_name, write_name


def _in_order_of(value: Any, other: Any, name: str) -> Any:
    """Return a DataArray with its entries in the order of another's coordinates."""
    own, wanted = value.indexes, other.indexes
    for dim in value.dims:
        if dim in wanted and dim in own and not own[dim].equals(wanted[dim]):
            places = own[dim].get_indexer(wanted[dim]) if own[dim].is_unique else np.array([-1])
            if (places < 0).any():
                raise ValueError(
                    f"the coordinate {dim!r} of {name} must line up with the data's: labels are "
                    "missing or repeated"
                )
            value = value.isel({dim: places})
    return value


def _laid_out(array: Any, dims: Sequence[Hashable]) -> Any:
    """Return a DataArray's data with these dimensions, of which it may lack some."""
    own = array.dims
    data = array.data
    if isinstance(data, pd.api.extensions.ExtensionArray):
        return data if len(dims) == 1 else _laid_out(array.as_numpy(), dims)
    if (order := [own.index(dim) for dim in dims if dim in own]) != sorted(order):
        data = data.transpose(order)
    if len(own) == len(dims):
        return data
    return data[tuple(slice(None) if dim in own else None for dim in dims)]


def _data(value: Any, dims: Sequence[Hashable], other: Any, name: str) -> Any:
    """Return an argument's data with these dimensions, in the order of another's coordinates."""
    if not isinstance(value, xr.DataArray):
        return value
    if strangers := [dim for dim in value.dims if dim not in dims]:
        raise ValueError(f"{name} has the dimension {strangers[0]!r}; it may have {list(dims)}")
    return _laid_out(_in_order_of(value, other, name), dims)


def _along(value: Any, dims: Sequence[Hashable], array: Any) -> Any:
    """Return a Series in the order of the one dimension's coordinate, if both have labels."""
    if not isinstance(value, pd.Series) or isinstance(value.index, pd.RangeIndex):
        return value
    if len(dims) != 1 or dims[0] not in array.indexes:
        return value
    places = xr.DataArray(np.arange(len(value)), {dims[0]: value.index.to_numpy()}, dims)
    return value.iloc[_in_order_of(places, array, "a Series").data]


def _coordinates(array: Any, dims: Iterable[Hashable]) -> Any:
    """Return the coordinates that lie along these dimensions or none, with their indexes."""
    allowed = set(dims)
    own = {name: each for name, each in array.coords.variables.items() if allowed >= set(each.dims)}
    indexes = array.xindexes if own else {}
    return xr.Coordinates(own, {name: indexes[name] for name in own if name in indexes})


def _without(coords: Any, names: Iterable[Hashable]) -> Any:
    unwanted = [name for name in names if name in coords]
    return coords.to_dataset().drop_vars(unwanted).coords if unwanted else coords


class ArrayLabels(Labels):
    """`coords` go along the keys, but for any groups, which are the first."""

    def __init__(
        self, keys: Keys, coords: Any, fitted: Sequence[Hashable], grouped: bool = False
    ) -> None:
        super().__init__(keys)
        self.coords, self.fitted, self.grouped = coords, fitted, grouped

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Also open the first release's pickles, which hold a dict that includes any groups."""
        vars(self).update(state)
        if "grouped" not in state:
            own = {name: each for name, each in self.coords.items() if hasattr(each, "dims")}
            self.grouped = len(own) < len(self.coords)
            self.coords = xr.Dataset(coords=own).coords

    def regrouped(self, groups: Any) -> Labels:
        keys = {**self.keys, next(iter(self.keys)): groups}
        return ArrayLabels(keys, self.coords, self.fitted, True)

    def store(self, grouped: bool) -> dict[str, Any] | None:
        return {
            "library": "xarray",
            "dims": [[write_name(dim), len(labels)] for dim, labels in self.keys.items()],
            "fitted": [*map(write_name, self.fitted)],
            "coords": write_coordinates(self.coords),
        }

    def _array(self, data: Any, dims: Sequence[Hashable], more: Mapping[Any, Any]) -> Any:
        """Return a DataArray with the batch's coordinates and some more, which replace those."""
        groups = dict(list(self.keys.items())[: self.grouped])
        array = xr.DataArray(data, _without(self.coords, [*groups, *more]) or None, dims)
        for coords in filter(None, (groups, more)):
            array = array.assign_coords(coords)
        return array

    @cached_property
    def template(self) -> Any:
        # A copy of this takes a third of the time of a new DataArray.
        return self._array(np.broadcast_to(0.0, self.shape), list(self.keys), {})

    def wrap(self, array: Any, leading: Keys, trailing: Keys) -> Any:
        if clashes := [dim for dim in (*leading, *trailing) if dim in self.keys]:
            raise ValueError(f"the result needs a dimension {clashes[0]!r}; rename that of x")
        if leading or trailing:
            return self._array(array, [*leading, *self.keys, *trailing], {**leading, **trailing})
        if not self.keys and not self.coords:
            return xr.DataArray(array)
        return self.template.copy(deep=False, data=array)

    def line_up(self, value: Any, name: str) -> Any:
        dims = list(self.keys)
        return _data(_along(value, dims, self.template), dims, self.template, name)

    def evaluate(self, fit: Any, function: Any, name: str, x: Any) -> Any:
        if not isinstance(x, xr.DataArray):
            if np.ndim(x) > 1:
                raise TypeError(f"{name} of a labelled fit takes a number, a list or a DataArray")
            dim = "quantile" if name == "ppf" else "value"
            x = xr.DataArray(x, {dim: x}, [dim]) if np.ndim(x) else xr.DataArray(x)
        own = [*self.keys, *self.fitted]
        dims = [*[dim for dim in x.dims if dim not in own], *own]
        found = function(_data(x, dims, self.template, "x"))
        absent = [
            dim
            for dim, size in zip(dims, found.shape, strict=True)
            if dim in self.fitted and dim not in x.dims and size == 1
        ]
        found = found.squeeze(tuple(map(dims.index, absent)))
        dims = [dim for dim in dims if dim not in absent]
        # What x was selected at must not replace a coordinate that the batch still has.
        coords = _coordinates(x, [dim for dim in x.dims if dim not in self.keys])
        result = self._array(found, dims, _without(coords, {*self.keys, *self.coords} - {*x.dims}))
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
    several = isinstance(dim, Iterable) and not isinstance(dim, str) and dim not in x.dims
    dims = list(dict.fromkeys(dim)) if several else [dim]
    if strangers := [each for each in dims if each not in x.dims]:
        raise ValueError(f"x has no dimension {strangers[0]!r}; it has {x.dims}")
    return dims


def _batch(array: Any, weights: Any, fitted: Sequence[Hashable]) -> tuple[Keys, Any]:
    """Return the keys and the coordinates of the results, without any groups."""
    keys = {dim: array.get_index(dim) for dim in array.dims if dim not in fitted}
    coords = _coordinates(array, keys)
    # Weights may bring dimensions of their own, with a fit for each entry.
    more = [dim for dim in getattr(weights, "dims", ()) if dim not in array.dims]
    if more and isinstance(weights, xr.DataArray):
        own = _without(_coordinates(weights, more), {*coords, *array.dims})
        return {dim: weights.get_index(dim) for dim in more} | keys, coords.assign(own)
    return keys, coords


def _group_labels(by: Any, array: Any, fitted: Sequence[Hashable], shape: tuple[int, ...]) -> Any:
    if not isinstance(by, xr.DataArray):
        return _along(by, fitted, array)
    labels = _data(by, fitted, array, "by")
    return np.broadcast_to(labels, shape) if by.ndim < len(fitted) else labels


class Xarray:
    def numbers(self, data: Any, name: str) -> Any:
        if not isinstance(data, xr.DataArray | xr.Variable):
            raise TypeError(f"{name} must be a DataArray; pick one variable of a Dataset")
        return data.data

    def codes(self, data: Any) -> Any:
        return data.to_numpy()

    def pair(self, first: Any, second: Any, names: Sequence[str]) -> tuple[Any, Any]:
        array = self._data_array(first, names[0])
        return array.data, _data(_along(second, array.dims, array), array.dims, array, names[1])

    def keys_of(self, value: Any) -> Keys:
        return {dim: value.get_index(dim) for dim in value.dims}

    def restore(self, stored: Mapping[str, Any], groups: Any) -> Labels:
        coords = read_coordinates(stored["coords"])
        sizes = {read_name(dim): size for dim, size in stored["dims"]}
        keys = {dim: coords.indexes.get(dim, pd.RangeIndex(size)) for dim, size in sizes.items()}
        if any(sizes.get(dim) != size for dim, size in coords.sizes.items()):
            raise ValueError("the coordinates do not fit the dimensions")
        labels = ArrayLabels(keys, coords, [*map(read_name, stored["fitted"])])
        return labels if groups is None else labels.regrouped(groups)

    def _data_array(self, data: Any, name: str) -> Any:
        self.numbers(data, name)
        return xr.DataArray(data) if isinstance(data, xr.Variable) else data

    def apply(self, call: Call, x: Any, arguments: dict[str, Any], joins: bool) -> Any:
        array, given = self._data_array(like(x), "x"), dict(arguments)
        fitted = _fitted_dims(array, given.pop("dim", None), given.get("axis", LAST))
        keys, coords = _batch(array, given.get("weights"), fitted)
        dims = [*keys, *fitted]
        if like(x) is x:
            values = _laid_out(array, dims)
        else:
            order = [array.dims.index(dim) for dim in dims if dim in array.dims]
            values = x.rearranged(lambda each: each.transpose(order))

        if (by := given.get("by")) is not None:
            by = array[by] if isinstance(by, str) else by
            if (name := getattr(by, "name", None) or "group") in keys:
                raise ValueError(f"the results have a dimension {name!r} already; rename by")
            shape = tuple(array.sizes[dim] for dim in fitted)
            given["by"] = groups = count_groups(
                _group_labels(by, array, fitted, shape), shape, given
            )
            keys = {name: groups.labels, **keys}
        labels = ArrayLabels(keys, coords, fitted, by is not None)

        def by_value(value: Any, name: str) -> Any:
            if not isinstance(value, xr.DataArray) and np.ndim(value) > (len(fitted) == 1):
                raise TypeError(f"{name} needs named dimensions to line up with a DataArray")
            return _data(_along(value, fitted, array), dims, array, name)

        def by_sample(value: Any, name: str) -> Any:
            if name == "trials" and set(getattr(value, "dims", ())) & set(fitted):
                return np.broadcast_to(by_value(value, name), values.shape)
            return labels.line_up(value, name)

        given = map_arguments(given, by_value, by_sample)
        given["axis"] = _last_axes(len(fitted)) if dims else None
        return label(call(values, **given), labels, leading=quantile_axes(call, given))


def _last_axes(count: int) -> int | tuple[int, ...]:
    return -1 if count == 1 else tuple(range(-count, 0))


ADAPTER = Xarray()
