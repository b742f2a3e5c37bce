"""Comparisons of results."""

import math

import mpmath as mp
import numpy as np
import pytest

import fastmle as fm
from support import exact

# For tests whose small random samples may well have no estimate.
allow_fit_warnings = pytest.mark.filterwarnings("ignore::fastmle.FitWarning")


def assert_close(got, want, rtol, unit=0.0, what=""):
    """Equal shapes, NaN and infinities; elsewhere within `rtol` of `want` or of `unit`."""
    got, want = np.asarray(got, float), np.asarray(want, float)
    assert got.shape == want.shape, what
    with np.errstate(all="ignore"):
        near = np.isfinite(want) & (abs(got - want) <= rtol * np.fmax(abs(want), unit))
    wrong = ~(near | (got == want) | (np.isnan(got) & np.isnan(want)))
    if wrong.any():
        raise AssertionError(
            f"{what}: {got[wrong][0]}, not {want[wrong][0]}, "
            f"at {np.argwhere(wrong)[0].tolist()} ({wrong.sum()} of {wrong.size} wrong)"
        )


def _unit(case, name, params):
    location = case.model.location
    if name in case.model.signed:
        return 1.0
    return params[case.family.parameters.index(location[1])] if name in location[:1] else 0.0


def assert_same_params(case, got, want, rtol=None, what=""):
    rtol = 2 * case.rtol if rtol is None else rtol
    for name, ours, theirs in zip(case.family.parameters, got, want, strict=True):
        assert_close(ours, theirs, rtol, _unit(case, name, want), f"{what} {name}")


def assert_same_fit(case, got, want, what=""):
    """Two fits of the same data that may differ in rounding."""
    assert_same_params(case, got.params, want.params, what=what)
    assert_close(got.n, want.n, 1e-13, what=f"{what} n")
    assert_close(got.loglik, want.loglik, 1e-10, want.n, f"{what} loglik")
    assert np.array_equal(got.status, want.status), what


def _with_maxima_missed(case, x, got, want, options):
    """In a few tiny samples, the reference's starts lead to no maximum or to a lower one."""
    ours, theirs = (
        case.fit(x, errors="mark", **options | _fixed(params)).loglik for params in (got, want)
    )
    missed = np.isfinite(got).all(0) & (np.isnan(want).any(0) | (ours > theirs + 1e-9))
    assert missed.sum() <= 1 + missed.size // 100
    return np.where(missed, got, want)


def _fixed(params):
    usable = np.isfinite(params).all(0) & (params.scale > 0)
    return {name: np.where(usable, value, 1.0) for name, value in params._asdict().items()}


def assert_matches_reference(case, x, **options):
    got, want = case.estimate(x, **options), case.reference(x, **options)
    if case.model.local and case.method == "mle" and case.free:
        want = _with_maxima_missed(case, x, got, want, options)
    # The reference takes no care against cancellation, which grows with a solved shape.
    rtol = 1e-10
    if case.rtol > 1e-12:
        rtol = 1e-9 + 1e-13 * np.nan_to_num(np.abs(want), posinf=0).max(0)
    assert_same_params(case, got, want, rtol, what=f"{np.shape(x)}")


def bits(fit, index=...):
    """Everything that a fit computed, for comparison bit by bit."""
    fields = (*fit.params, fit.n, fit.loglik, fit.status)
    return [np.asarray(field, float)[index].tobytes() for field in fields]


def digits(case, x, known, weights):
    """A working precision for mpmath: uneven weights and extreme unitless data cost digits."""
    shares = [] if weights is None else np.divide(weights, np.max(weights))
    unitless = [] if case.model.rescale else [*x, *known.values()]
    sizes = np.abs(np.concatenate([[1.0], unitless, shares]))
    return mp.workdps(70 + int(np.abs(np.log10(sizes[sizes > 0])).max()))


class Exact:
    """The exact answer for one sample of float64 values, against which to check fits."""

    def __init__(self, case, x, known, weights=None):
        self.case, self._digits, self._logliks = case, digits(case, x, known, weights), {}
        with self._digits:
            self.sample = exact.Sample(x, weights)
            self.answers = [case.exact(self.sample, known)]
            if known.get("mu"):
                # ln x is rounded before a known logarithm comes off it: allow that rounding.
                for ulps in (-2, 2):
                    nudged = known["mu"] + ulps * math.ulp(known["mu"])
                    self.answers.append(case.exact(self.sample, known | {"mu": nudged}))
        self._rounded = np.array([[float(value) for value in row] for row in self.answers])
        free = [name in case.free for name in case.family.parameters]
        for row, rounded in zip(self.answers, self._rounded, strict=True):
            # An estimate that float64 can only hold as 0 or infinity is no estimate.
            pairs = zip(row, rounded, strict=True)
            if any(value != near and abs(near) in (0, np.inf) for value, near in pairs):
                rounded[free] = np.nan

    def check_params(self, params, what=""):
        want = self._rounded[0]
        for i, name in enumerate(self.case.family.parameters):
            options = self._rounded[:, i]
            if np.isnan(options).any() and not np.isnan(options).all():
                continue
            nearest = np.clip(params[i], options.min(), options.max())
            nearest = want[i] if np.isnan(nearest) else nearest
            unit = max(_unit(self.case, name, want), 1e-311)  # subnormals have fewer digits
            assert_close(params[i], nearest, self.case.rtol, unit, f"{what} {name}")

    def check_fit(self, fit, copies=1, what=""):
        """`copies` says how many times the fitted data repeats the sample."""
        self.check_params(fit.params, what)
        n = float(self.sample.n) * copies
        assert_close(fit.n, n, 1e-13, what=f"{what} n")
        if np.isnan(fit.params).any():
            assert fit.status == fm.Status.NO_MLE, what
            return
        assert fit.status in (fm.Status.OK, fm.Status.NOT_UNIQUE, fm.Status.BOUNDARY), what
        assert fit.status == fm.Status.BOUNDARY or np.isfinite(fit.params).all(), what
        if fit.status == fm.Status.BOUNDARY and not np.isfinite([*fit.params, fit.loglik]).all():
            return
        # At the exact estimate or at its rounding: with a huge offset the two differ.
        points = [*(row for row in self.answers if not any(map(mp.isnan, row))), fit.params]
        logliks = [copies * self._loglik(tuple(point)) for point in points]
        if not any(math.isclose(fit.loglik, loglik, rel_tol=1e-11) for loglik in logliks):
            logliks += [copies * loglik for loglik in self._logliks_one_ulp_away(fit.params)]
            nearest = np.clip(fit.loglik, min(logliks), max(logliks))
            nearest = logliks[0] if np.isnan(nearest) or np.isinf(fit.loglik) else nearest
            assert_close(fit.loglik, nearest, 1e-11, n, f"{what} loglik")

    def _logliks_one_ulp_away(self, params):
        """Away from the maximum, rounding the mean is as much as rounding a known parameter."""
        for name in set(self.case.given) - set(self.case.model.irregular):
            for way in (-np.inf, np.inf):
                point = params._replace(**{name: np.nextafter(getattr(params, name), way)})
                yield self._loglik(tuple(point))

    def _loglik(self, point):
        if point not in self._logliks:
            with self._digits:
                self._logliks[point] = float(self.case.model.loglik(self.sample, *point))
        return self._logliks[point]
