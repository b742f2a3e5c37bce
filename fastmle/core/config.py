"""What this installation runs on."""

import os

from .. import kernels
from .threads import usable_cpus


def show_config() -> None:
    """Print the instruction set and the threads in use."""
    print(f"instruction set: {kernels.INSTRUCTION_SET} ({kernels.engine.VECTOR_LANES} lanes)")
    print(f"available: {', '.join(kernels.available())} (choose with FASTMLE_SIMD)")
    print(f"threads: up to {usable_cpus()}")


def get_include() -> str:
    """Return the folder in which Cython finds `fastmle.cython_api`."""
    return os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
