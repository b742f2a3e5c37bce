import numpy as np
from numpy.typing import NDArray

LONGEST: int
TAILS: dict[str, int]

def measure(
    statistic: str,
    family: str,
    x: NDArray[np.float64],
    first: NDArray[np.float64],
    last: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None: ...
