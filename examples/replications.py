"""Fit 200,000 replications of a sample of 100, and time it against vectorized NumPy."""

from functools import partial
from timeit import repeat

import numpy as np

import fastmle as fm
from fastmle import reference

SIZE = (200_000, 100)  # one sample a row
rng = np.random.default_rng(1)
EXPERIMENTS = [
    (fm.gamma, rng.gamma, {"shape": 2.5, "scale": 2.0}),
    (fm.normal, rng.normal, {"loc": 10.0, "scale": 3.0}),
]

for family, draw, truth in EXPERIMENTS:
    x = draw(**truth, size=SIZE)
    estimates = family.estimate(x)
    np.testing.assert_allclose(estimates, reference.estimate(family, x), rtol=1e-9)

    print(f"{family.name}: {SIZE[0]:,} samples of {SIZE[1]}")
    for name, values in estimates._asdict().items():
        mean, spread = values.mean(), values.std()
        print(f"  {name:5}  true {truth[name]:5.2f}  mean estimate {mean:6.3f}  sd {spread:.3f}")

    ours, numpy = (
        1e3 * min(repeat(call, number=1, repeat=3))
        for call in (partial(family.estimate, x), partial(reference.estimate, family, x))
    )
    print(f"  {ours:.1f} ms against NumPy's {numpy:.1f} ms: {numpy / ours:.1f} times as fast")
