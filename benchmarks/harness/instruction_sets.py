"""A process whose kernels, and NumPy's, keep to one instruction set.

Both choose when they are imported, so this module imports neither.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

# NumPy 2.4's names for the features beyond each of ours. Its least is SSE4.2.
_BEYOND_AVX2 = "X86_V4 AVX512_ICL AVX512_SPR"
_BEYOND = {"avx2": _BEYOND_AVX2, "baseline": f"X86_V3 {_BEYOND_AVX2}"}


def process_for(simd: str) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), _hold_to, (simd,))


def _hold_to(simd: str) -> None:
    os.environ["FASTMLE_SIMD"] = simd
    os.environ["NPY_DISABLE_CPU_FEATURES"] = _BEYOND.get(simd, "")
