"""Which of the kernels' instruction sets this processor and operating system can run."""

cdef extern from "vector.h" namespace "fastmle":
    bint runs_avx2()
    bint runs_avx512()


def available():
    """Return the names of the usable instruction sets, the fastest last."""
    usable = {"baseline": True, "avx2": runs_avx2(), "avx512": runs_avx512()}
    return tuple([name for name in usable if usable[name]])
