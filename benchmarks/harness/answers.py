"""Whether two sides gave the same answer."""

from typing import Any

import numpy as np

from .cases import Side

# Comparing millions of estimates would take longer than the timings.
_COMPARED = 2000


def digest(answer: Any, samples: slice = slice(None)) -> list[np.ndarray]:
    """Return each field of an answer at evenly spaced samples, the first and last among them."""
    answer = getattr(answer, "params", answer)
    fields = answer if isinstance(answer, tuple) else (answer,)
    chosen = [np.atleast_1d(field)[samples] for field in fields]
    return [
        field.flat[np.linspace(0, field.size - 1, min(field.size, _COMPARED)).astype(int)]
        for field in chosen
    ]


def keep(side: Side, answer: Any) -> Any:
    """Return as much of a peer's answer as `agrees` needs."""
    if side.agrees:
        return answer
    return None if side.tolerance is None else digest(answer)


def agrees(side: Side, ours: Any, kept: Any) -> bool:
    """Compare fastmle's answer with what was kept of a peer's."""
    if side.agrees:
        return bool(side.agrees(ours, kept))
    if side.tolerance is None:
        return True
    mine = digest(ours, side.samples)
    return len(mine) == len(kept) and all(
        _close(left, right, side.tolerance, side.exceptions)
        for left, right in zip(mine, kept, strict=True)
    )


def _close(left: np.ndarray, right: np.ndarray, tolerance: float, exceptions: float) -> bool:
    # An estimate that happens to fall near zero is judged by the size of the others.
    finite = np.abs(left[np.isfinite(left)])
    slack = tolerance * np.median(finite) if finite.size else 0.0
    if left.shape != right.shape:
        return False
    return np.mean(~np.isclose(left, right, tolerance, slack, equal_nan=True)) <= exceptions
