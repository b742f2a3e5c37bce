"""The kernel modules as compiled for AVX-512."""
