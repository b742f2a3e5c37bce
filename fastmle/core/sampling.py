"""Random draws, from checked parameters to a filled array."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import kernels
from .arrays import unwrap
from .memory import require_memory
from .record import FamilyRecord
from .threads import check_workers, spread

if TYPE_CHECKING:
    from ..kernels import sampling as kernel
else:
    kernel = kernels.load("sampling")

__all__ = ["check_params", "draw", "kernel", "new_key"]

# The values that one seeding of the generator serves. Threads take whole blocks.
_BLOCK = 1 << 15


def new_key(rng: Any) -> list[int]:
    """Return the words that seed the kernels' generator, drawn from NumPy's."""
    return kernel.next_key(np.random.default_rng(rng).bit_generator)


def check_params(
    family: FamilyRecord[Any], params: Mapping[str, Any], n: int
) -> list[NDArray[np.float64]]:
    """Return all parameters in order, or raise if they cannot give a sample of `n`."""
    values = family.check_params(params)
    if family.drawn_from and (values[family.drawn_from] < n).any():
        raise ValueError(
            f"{n} draws without replacement need a {family.drawn_from} of at least {n}"
        )
    return list(values.values())


def draw(
    family: FamilyRecord[Any], size: Any, params: Mapping[str, Any], rng: Any, workers: int | None
) -> Any:
    """Return draws of the shape `size`, to which the parameters broadcast."""
    check_workers(workers)
    if size is None:
        size = np.broadcast_shapes(*map(np.shape, params.values()))
    out = np.empty(size, np.int64 if family.support.whole else np.float64)
    require_memory(out.nbytes, "the result")
    n = out.shape[-1] if out.ndim else 1
    parameters = [
        _spread_over(out.shape, name, value, same_in_row=bool(family.drawn_from))
        for name, value in zip(family.parameters, check_params(family, params, n), strict=True)
    ]
    sampler = kernel.Sampler(family.name, parameters, new_key(rng))
    block = max(_BLOCK // n, 1) * n if family.drawn_from and n else _BLOCK

    def fill(first: int, stop: int) -> None:
        if not sampler.fill(out, block, first, stop):
            raise OverflowError(f"with these parameters, {family.name} draws counts beyond int64")

    if (blocks := -(-out.size // block)) > 1:
        spread(fill, blocks, block, workers)
    else:
        fill(0, blocks)
    return unwrap(out)


def _spread_over(
    shape: tuple[int, ...], name: str, value: NDArray[np.float64], *, same_in_row: bool
) -> NDArray[np.float64]:
    """Return a parameter as the kernel reads it: without dimensions, or of the given shape."""
    if not value.ndim:
        return value
    try:
        view = np.broadcast_to(value, shape)
    except ValueError:
        raise ValueError(
            f"{name} has shape {value.shape}, which does not broadcast to the size, {shape}"
        ) from None
    if same_in_row and value.shape[-1] > 1:
        raise ValueError(f"{name} cannot vary along the last axis, which holds one sample")
    return view
