"""Nine classic comparisons of estimators. docs/tutorial.md walks through them.

python examples/classic_experiments.py [--reps 1000000] [--plots FOLDER]
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

import fastmle as fm

EXPERIMENTS = {
    "normal": (
        "T² is biased low and S² is not, yet T² has the smaller mean square error.",
        {
            "family": fm.normal,
            "truth": {"loc": 0, "scale": 2},
            "estimators": {"T2": "mle", "S2": "bessel"},
            "targets": ["variance"],
        },
    ),
    "gamma": (
        "Knowing the shape pays: M / k is unbiased, with a fraction of the error of T² / M.",
        {
            "family": fm.gamma,
            "truth": {"shape": 3, "scale": 2},
            "estimators": {"T2/M": "moments", "M/k": fm.Estimator("mle", known=["shape"])},
            "targets": ["scale"],
        },
    ),
    "beta": (
        "With b known, moments come close to the MLE. Estimating b as well costs far more.",
        {
            "family": fm.beta,
            "truth": {"a": 2, "b": 1},
            "known": ["b"],
            "estimators": {
                "moments, b unknown": fm.Estimator("moments", known=[]),
                "moments, b known": "moments",
                "mle": "mle",
            },
        },
    ),
    "pareto": (
        "The MLE beats moments for both parameters, and its error in the scale falls like 1 / n².",
        {
            "family": fm.pareto,
            "truth": {"shape": 5, "scale": 2},
            "estimators": ["moments", "mle"],
        },
    ),
    "uniform": (
        "The maximum, made unbiased, wins. (n + 1) times the minimum is unbiased and useless.",
        {
            "family": fm.uniform,
            "truth": {"loc": 0, "scale": 1},
            "known": ["loc"],
            "estimators": ["moments", "mle", "unbiased", "minimum"],
        },
    ),
    "uniform-location": (
        "On [a, a + 1] a whole interval maximizes the likelihood; its midpoint beats M − ½.",
        {
            "family": fm.uniform,
            "truth": {"loc": 3, "scale": 1},
            "known": ["scale"],
            "estimators": ["moments", "mle"],
        },
    ),
    "uniform-both": (
        "On [a, a + h] the extremes are biased inwards, and still overtake moments as n grows.",
        {
            "family": fm.uniform,
            "truth": {"loc": 3, "scale": 2},
            "estimators": ["moments", "mle", "unbiased"],
        },
    ),
    "bernoulli": (
        "If p is ½ or 1, the error of the restricted MLE halves with each trial; M's is 1 / 4n.",
        {
            "family": fm.bernoulli,
            "truth": {"p": [0.5, 1]},
            "n": [2, 5, 10],
            "estimators": {"M": "mle", "restricted": fm.Estimator("mle", p=fm.OneOf([0.5, 1]))},
        },
    ),
    "poisson": (
        "M and S² are both unbiased, and M is far better. So is exp(−M) than the share of zeros.",
        {
            "family": fm.poisson,
            "truth": {"rate": 2},
            "estimators": {
                "M": "mle",
                "S2": "variance",
                "share of zeros": lambda x: {"P(X=0)": (x == 0).mean(axis=1)},
            },
            "targets": {"rate": "rate", "P(X=0)": lambda params: np.exp(-params.rate)},
        },
    ),
    "capture-recapture": (
        "The MLE is infinite when nothing marked is caught; Chapman's never is, and errs less.",
        {
            "family": fm.hypergeometric,
            "truth": {"population": 1000, "marked": 100},
            "known": ["marked"],
            "n": [20, 50, 200],
            "estimators": ["mle", "chapman"],
        },
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Nine classic comparisons of estimators.")
    parser.add_argument("--reps", type=int, default=1_000_000)
    parser.add_argument("--plots", type=Path, help="a folder for a picture of each experiment")
    options = parser.parse_args()
    # The tables count the failures.
    warnings.simplefilter("ignore", fm.FitWarning)
    for name, (lesson, design) in EXPERIMENTS.items():
        design = {"n": [10, 30, 100], "keep": bool(options.plots)} | design
        study = fm.simulate(**design, reps=options.reps, rng=1)
        print(f"== {name}: {lesson}\n\n{study}\n")
        for ranking in study.rank(n=design["n"][-1]):
            order = " < ".join(ranking.estimators)
            print(f"MSE for {ranking.target} at {ranking.truth}, n={ranking.n}: {order}")
        print()
        if options.plots:
            options.plots.mkdir(parents=True, exist_ok=True)
            study.plot()[0, 0].figure.savefig(options.plots / f"{name}.png")


if __name__ == "__main__":
    main()
