"""fastmle timed beside its peers: `python -m benchmarks --help`, and docs/benchmarks.md."""

import os

# Idle OpenMP threads (Numba's, and so numbagg's) would spin into the next side's timing.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
