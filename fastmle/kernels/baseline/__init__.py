"""The kernel modules as compiled for SSE2 on x86-64, NEON on aarch64."""
