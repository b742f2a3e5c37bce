"""Results that carry the labels of the data. One proxy serves every kind of result."""

import warnings
from collections.abc import Mapping
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from ..core.containers import adapter_for
from ..core.fit import Fit
from ..core.labels import is_missing
from ..core.report import report
from ..core.suffstats import Suffstats
from ..core.tables import Keys, tidy
from .stored import write_array, write_name

DISTRIBUTION_FUNCTIONS = frozenset({"logpdf", "cdf", "sf", "logcdf", "logsf", "ppf"})
# Members whose arrays are not one entry a sample, and members that end in a matrix for each.
_UNLABELLED = frozenset({"family", "groups", "estimated", "shape", "to_scipy", "plot"})
_MATRICES = frozenset({"cov", "hessian"})


class Labels:
    """The labels of the axes of a batch of results. This base leaves arrays as they are."""

    library = "pandas"
    """The library whose DataFrame `to_frame` gives."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.keys.values()))

    def wrap(self, array: Any, leading: Keys, trailing: Keys) -> Any:
        """Label an array that has the batch's axes between these others."""
        return array

    def line_up(self, value: Any, name: str) -> Any:
        """Return a labelled argument with one value a sample as a plain one."""
        return adapter_for(value).numbers(value, name)

    def evaluate(self, fit: Any, function: Any, name: str, x: Any) -> Any:
        """Return one of a fit's distribution functions at x, labelled."""
        return function(x)

    def attach(self, result: Any) -> Any:
        """Return a result with these labels, or raise if it has another shape."""
        if self.shape != result.shape:
            raise ValueError(f"labels of shape {self.shape} do not fit the shape {result.shape}")
        return Labelled(result, self)

    def store(self, grouped: bool) -> dict[str, Any] | None:
        """Return a form that JSON can hold, or None if the groups are all there is to keep."""
        if len(self.keys) == grouped:
            return None
        axes: list[dict[str, Any]] = [{"name": write_name(name)} for name in self.keys]
        for axis, labels in list(zip(axes, self.keys.values(), strict=True))[grouped:]:
            axis["labels"] = self.write_key(labels)
        return {"library": self.library, "axes": axes}

    def write_key(self, labels: Any) -> dict[str, Any]:
        return write_array(np.asarray(labels))

    def regrouped(self, groups: Any) -> "Labels":
        """Return these labels with other groups along the first axis."""
        other = copy(self)
        other.keys = {**self.keys, next(iter(self.keys)): groups}
        return other


def label(result: Any, labels: Labels, name: str = "", leading: Keys | None = None) -> Any:
    """Label every array in a result. `leading` has the labels of axes before the batch's."""
    if isinstance(result, tuple):
        members = [label(each, labels, name, leading) for each in result]
        return getattr(result, "_make", tuple)(members)
    if hasattr(result, "ndim"):
        return _label_array(result, labels, name, leading or {})
    if isinstance(result, Mapping):
        return {key: label(each, labels, name, leading) for key, each in result.items()}
    is_ours = type(result).__module__.startswith("fastmle.") and not isinstance(result, int)
    return Labelled(result, labels) if is_ours else result


def _label_array(array: Any, labels: Labels, name: str, leading: Keys) -> Any:
    shape = labels.shape
    extra = array.ndim - len(shape)
    if name in _MATRICES and extra == 2 and array.shape[:-2] == shape:
        return labels.wrap(array, {}, leading)
    if extra < 0 or array.shape[extra:] != shape:
        return array
    if tuple(map(len, leading.values())) != array.shape[:extra]:
        leading = {f"dim_{axis}": np.arange(size) for axis, size in enumerate(array.shape[:extra])}
    return labels.wrap(array, leading, {})


class Labelled:
    """A result, such as a `Fit`, that labels whatever is read from it."""

    __slots__ = ("_labels", "_plain")
    _labels: Labels
    _plain: Any

    def __init__(self, plain: Any, labels: Labels) -> None:
        object.__setattr__(self, "_plain", plain)
        object.__setattr__(self, "_labels", labels)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # So that `isinstance(result, Fit)` holds.
        kind: type = self._plain.__class__
        return kind

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _rebuild, (self._plain, self._labels)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot assign to {name!r}")

    def __dir__(self) -> list[str]:
        return dir(self._plain)

    def __repr__(self) -> str:
        return repr(self._plain)

    def __str__(self) -> str:
        if isinstance(self._plain, Fit):
            return report(self._plain, self._labels.keys).text()
        return str(self._plain)

    def _repr_html_(self) -> str | None:
        if isinstance(self._plain, Fit):
            return report(self._plain, self._labels.keys).html()
        return getattr(self._plain, "_repr_html_", lambda: None)()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__dask_") and hasattr(self._plain, name):
            return (
                partial(_relabelling, self, name) if "post" in name else getattr(self._plain, name)
            )
        if name.startswith("__"):
            raise AttributeError(name)
        member = getattr(self._plain, name)
        if name in _UNLABELLED or name.startswith("_"):
            return member
        if name == "to_dict":
            return self._to_dict
        if name in DISTRIBUTION_FUNCTIONS:
            return partial(self._evaluate, name)
        return partial(self._call, member, name) if callable(member) else self._label(member, name)

    def __call__(self, *args: Any, **arguments: Any) -> Any:
        return self._call(self._plain, "", *args, **arguments)

    def _evaluate(self, name: str, x: Any = None, q: Any = None, **options: Any) -> Any:
        function = partial(getattr(self._plain, name), **options)
        return self._labels.evaluate(self._plain, function, name, x if q is None else q)

    def _call(self, method: Any, name: str, /, *args: Any, **arguments: Any) -> Any:
        def plain(value: Any, key: str = "the argument") -> Any:
            return self._labels.line_up(value, key) if adapter_for(value) else value

        keywords = {key: plain(value, key) for key, value in arguments.items()}
        return self._label(method(*map(plain, args), **keywords), name)

    def _label(self, result: Any, name: str) -> Any:
        axes = None
        if name in _MATRICES and hasattr(self._plain, "family"):
            names = np.array(self._plain.family.parameters)
            axes = {"parameter": names, "other_parameter": names}
            axes = axes if result.shape[-1] == len(names) else None
        return label(result, self._labels, name, axes) if axes or name not in _MATRICES else result

    def to_frame(self) -> Any:
        """Return a table with a row for each sample, its labels first."""
        keys = {**self._labels.keys, **getattr(self._plain, "_inner_keys", {})}
        return tidy(keys, self._plain._columns(), self._labels.library)

    def _to_dict(self) -> Any:
        stored = self._plain.to_dict()
        try:
            labels = self._labels.store(self._plain.groups is not None)
        except TypeError as error:
            warnings.warn(f"the statistics are stored without labels: {error}", stacklevel=2)
            return stored
        return stored if labels is None else stored | {"labels": labels}

    def __add__(self, other: Any) -> Any:
        if not isinstance(self._plain, Suffstats):
            return NotImplemented
        plain = other._plain if type(other) is Labelled else other
        total = self._plain + plain
        # One empty sample is the identity for a batch of any shape, and has no say in its labels.
        labels = [
            each._labels
            for each in (self, other)
            if type(each) is Labelled and len(each.shape) == len(total.shape)
        ]
        if len(labels) == 2:
            _check_same(labels[0].keys, labels[1].keys, total.groups is not None)
        if not labels:
            return total
        return Labelled(
            total, labels[0] if total.groups is None else labels[0].regrouped(total.groups)
        )

    __radd__ = __add__


def _rebuild(plain: Any, labels: Labels) -> Labelled:
    return Labelled(plain, labels)


def _relabelling(result: Labelled, name: str) -> tuple[Any, ...]:
    """Return Dask's last step for a lazy result, with the labels put back after it."""
    return partial(_finish, result._labels, *getattr(result._plain, name)()), ()


def _finish(labels: Labels, finish: Any, arguments: Any, found: Any, **options: Any) -> Any:
    return label(finish(found, *arguments, **options), labels)


def _same_labels(ours: Any, theirs: Any) -> bool:
    ours_there, theirs_there = ~is_missing(ours), ~is_missing(theirs)
    return np.array_equal(ours_there, theirs_there) and np.array_equal(
        ours[ours_there], theirs[theirs_there]
    )


def _check_same(ours: Keys, theirs: Keys, grouped: bool) -> None:
    """Raise unless two batches have the same labels, apart from groups, which merge by label."""
    pairs = zip(list(ours.items())[grouped:], list(theirs.items())[grouped:], strict=False)
    for (name, labels), (other_name, others) in pairs:
        if name != other_name or not _same_labels(np.asarray(labels), np.asarray(others)):
            raise ValueError(
                f"cannot merge statistics with different labels: {name} is {list(labels[:5])} in "
                f"one and {other_name} is {list(others[:5])} in the other"
            )
