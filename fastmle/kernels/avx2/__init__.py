"""The kernel modules as compiled for AVX2 with FMA."""
