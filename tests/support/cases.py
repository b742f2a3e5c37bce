"""A case is one way to fit one family: a method and a choice of known parameters."""

import zlib
from dataclasses import dataclass
from itertools import combinations

import mpmath as mp
import numpy as np
import pytest

import fastmle as fm
from support import exact
from support.models import MODELS


def seeded(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


@dataclass(frozen=True)
class Case:
    name: str
    method: str
    given: tuple

    def __str__(self):
        return "-".join((self.name, self.method, *self.given))

    @property
    def family(self):
        return fm.families[self.name]

    @property
    def model(self):
        return MODELS[self.name]

    @property
    def free(self):
        return [name for name in self.family.parameters if name not in self.given]

    @property
    def rtol(self):
        """The accuracy that the library promises."""
        solved = self.model.iterative if self.method == "mle" else self.model.iterative_moments
        return 1e-10 if solved else 1e-12

    def known(self, truth=None):
        values = dict(zip(self.family.parameters, truth or self.model.typical, strict=True))
        return {name: values[name] for name in self.given}

    def draw(self, size, truth=None, seed=0):
        """float64 data, the same for every case of a family."""
        rng = seeded(self.name, size, seed)
        return self.model.draw(rng, size, *(truth or self.model.typical)).astype(float)

    def weights(self, size, seed=0):
        """Positive weights: fractions, unless the draws depend on each other."""
        rng = seeded("weights", size, seed)
        return rng.integers(1, 4, size) * 1.0 if self.model.joint else rng.uniform(0.2, 3, size)

    def _arguments(self, options):
        return {"method": self.method, **self.known(), **options}

    def estimate(self, x, **options):
        return self.family.estimate(x, **self._arguments(options))

    def fit(self, x, **options):
        return self.family.fit(x, **self._arguments(options))

    def reference(self, x, **options):
        from fastmle import reference

        return reference.estimate(self.family, x, **self._arguments(options))

    def suffstats(self, x, **options):
        trials = {name: value for name, value in self.known().items() if name == "trials"}
        return self.family.suffstats(x, **(trials | options))

    def finish(self, summary, call="fit", **known):
        known = {name: value for name, value in (self.known() | known).items() if name != "trials"}
        return getattr(summary, call)(method=self.method, **known)

    def exact(self, sample: exact.Sample, known):
        known = {name: mp.mpf(float(value)) for name, value in known.items()}
        found = self.model.exact(sample, self.method, **known) if self.free else known.values()
        names = self.family.parameters
        return [known.get(name, mp.mpf(value)) for name, value in zip(names, found, strict=True)]


def _combinations(name):
    names = fm.families[name].parameters
    for method in fm.families[name].methods:
        for count in range(len(names) + 1):
            for given in combinations(names, count):
                if count < len(names) or method == "mle":
                    yield Case(name, method, given)


# A family without a model fails one test, in test_arguments, and not the collection of all.
_NAMES = [name for name in fm.families if name in MODELS]
_COMBINATIONS = [case for name in _NAMES for case in _combinations(name)]

# Every way to fit; the ways that must be refused; the MLEs; each family's MLE with the least known.
CASES = [case for case in _COMBINATIONS if case.model.needs(case.method, case.given)]
REFUSED = [case for case in _COMBINATIONS if case not in CASES]
MLES = [case for case in CASES if case.method == "mle" and case.free]
PLAIN = {name: next(case for case in MLES if case.name == name) for name in _NAMES}


def each(cases, where=lambda case: True):
    """Parametrize a test over `case`."""
    return pytest.mark.parametrize("case", [case for case in cases if where(case)], ids=str)


def each_family(where=lambda case: True):
    return each(PLAIN.values(), where)
