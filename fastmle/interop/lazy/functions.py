"""Distribution functions where the values or the parameters are Dask arrays."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from ...core.arrays import float_array
from ...core.containers import is_lazy
from ...core.functions import evaluate
from ...core.lineup import line_up


def _each_block(function: Any, arrays: Sequence[Any]) -> Any:
    lazy = [da.asanyarray(array) for array in arrays]
    np.broadcast_shapes(*[each.shape for each in lazy if not np.isnan(each.size)])
    ndim = max(each.ndim for each in lazy)
    pairs = [item for each in lazy for item in (each, tuple(range(ndim - each.ndim, ndim)))]
    return da.blockwise(function, tuple(range(ndim)), *pairs, meta=np.empty((0,) * ndim))


def _fitted(family: Any, name: str, x: Any, limit: Any, *params: Any) -> Any:
    return evaluate(family.functions, family.support, name, x, params, limit)


def _given(family: Any, name: str, names: Sequence[str], x: Any, *params: Any) -> Any:
    return getattr(family, name)(x, **dict(zip(names, params, strict=True)))


def evaluate_fit(fit: Any, name: str, x: Any) -> Any:
    """Return one of a fit's functions at x."""
    x = x if is_lazy(x) else float_array(x, "q" if name == "ppf" else "x")
    x, params, limit = line_up(fit, x)
    arrays = [x, np.nan if limit is None else limit, *params]
    return _each_block(partial(_fitted, fit.family, name), arrays)


def evaluate_family(family: Any, name: str, x: Any, params: dict[str, Any]) -> Any:
    """Return one of a family's functions at x."""
    family.check_names(params)
    return _each_block(partial(_given, family, name, list(params)), [x, *params.values()])
