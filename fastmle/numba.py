"""Each family's maximum likelihood estimate of one sample, for use inside `numba.njit`.

`gamma_mle(x, weights=None)` and its like take one-dimensional arrays and return the family's
parameters as a tuple, with NaN where bad data or the likelihood leaves no estimate.
"""

from typing import Any

import numpy as np

from .core.extras import require
from .core.registry import families

numba = require("numba", "numba")
binding, ir, cgutils = (
    require(module, "numba") for module in ("llvmlite.binding", "llvmlite.ir", "numba.core.cgutils")
)
_extending = require("numba.extending", "numba")
_types = numba.types
_POINTER = _types.CPointer(_types.float64)


def _compiled_call(name: str, size: int) -> Any:
    """Return an intrinsic that calls `cython_api` with a tuple of parameters, and returns it."""
    # By name and not by address, so that callers can be cached.
    symbol = f"fastmle_{name}_mle"
    binding.add_symbol(
        symbol, _extending.get_cython_function_address("fastmle.cython_api", f"{name}_mle")
    )

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, length = context.get_value_type(_POINTER), context.get_value_type(_types.intp)

        def array(place: int) -> Any:
            return context.make_array(signature.args[place])(context, builder, arguments[place])

        x = array(0)
        weights = pointer(None) if signature.args[1] == _types.none else array(1).data
        params = cgutils.alloca_once_value(builder, arguments[2])
        kind = ir.FunctionType(ir.IntType(32), [pointer, pointer, length, pointer])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, symbol),
            [x.data, weights, x.nitems, builder.bitcast(params, pointer)],
        )
        return builder.load(params)

    def call(_context: Any, x: Any, weights: Any, params: Any) -> Any:
        return _types.UniTuple(_types.float64, size)(x, weights, params), generate

    return _extending.intrinsic(call)


def _packed(values: Any) -> Any:
    """Return a vector as packed float64, uncopied if it is that already; None stays None."""
    raise NotImplementedError("only for compiled code")


# Not strict, which would ask the lambdas for the same annotations.
@_extending.overload(_packed, strict=False)  # type: ignore[untyped-decorator]
def _packed_for(values: Any) -> Any:
    if isinstance(values, _types.NoneType | _types.Omitted) or values is None:
        return lambda values: None
    real = isinstance(
        getattr(values, "dtype", None), _types.Integer | _types.Float | _types.Boolean
    )
    if not (real and isinstance(values, _types.Array) and values.ndim == 1):
        raise numba.TypingError(f"fastmle needs a one-dimensional array of reals, not {values}")
    if values.dtype == _types.float64 and values.layout == "C":
        return lambda values: values
    return lambda values: values.astype(np.float64)


def _estimator(name: str) -> Any:
    """Return a compiled function of (x, weights, params) for one family."""
    call = _compiled_call(name, len(families[name].parameters))

    def estimate(x: Any, weights: Any, params: Any) -> Any:
        if weights is not None and len(weights) != len(x):
            raise ValueError("weights must have the length of x")
        return call(_packed(x), _packed(weights), params)

    return numba.njit(estimate, nogil=True)


def _public(name: str) -> Any:
    estimate = _estimator(name)
    unknown = (np.nan,) * len(families[name].parameters)

    def mle(x: Any, weights: Any = None) -> Any:
        return estimate(x, weights, unknown)

    def binomial(x: Any, trials: Any, weights: Any = None) -> Any:
        return estimate(x, weights, (np.float64(trials), np.nan))

    def hypergeometric(
        x: Any, population: Any = np.nan, marked: Any = np.nan, weights: Any = None
    ) -> Any:
        return estimate(x, weights, (np.float64(population), np.float64(marked)))

    function: Any = {"binomial": binomial, "hypergeometric": hypergeometric}.get(name, mle)
    function.__name__ = function.__qualname__ = f"{name}_mle"
    function.__doc__ = f"Return ({', '.join(families[name].parameters)}) for one sample."
    return numba.njit(function, nogil=True)


__all__ = [f"{name}_mle" for name in families]
globals().update({f"{name}_mle": _public(name) for name in families})
