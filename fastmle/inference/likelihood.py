"""The likelihood function, and the intervals and tests that come from it."""

from collections.abc import Callable, Collection, Mapping
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import CHUNK, Floats, float_array, unwrap
from ..core.censored import Data
from ..core.constraints import Between, Constraint, OneOf, check_range
from ..core.domain import PROBABILITY, show
from ..core.fit import Fit
from ..core.functions import Array
from ..core.general.objective import Surface
from ..core.memory import require_memory
from ..core.model import suggest
from ..core.options import Options
from ..core.uncertainty.records import check_level
from .batch import Interval, against_batch, as_interval, flat_cases, shaped
from .calibration import allowed_fall, p_value
from .family_landscape import FamilyLandscape
from .induced import function_interval, induced_profile
from .intervals import parameter_ends
from .landscape import Landscape
from .quantile import Quantile
from .targets import Target

if TYPE_CHECKING:
    from ..family import Family

Of: TypeAlias = str | Callable[[Any], Any]
"""A parameter's name, or a function of `Params`."""


class RatioTest(NamedTuple):
    """A likelihood ratio test, for each sample."""

    statistic: Floats
    """Twice the fall in log-likelihood from the maximum to the best under the hypothesis."""
    pvalue: Floats


class Likelihood:
    """A log-likelihood function: `family.likelihood(x)`, or that of a model of one's own.

    Arrays of parameter values broadcast against each other and against `shape`.

    Parameters
    ----------
    loglik
        Takes one number for each parameter, by name, and returns the log-likelihood of all the
        data. NaN counts as -inf: parameters under which the data is impossible.
    start
        The parameters' names, in order, with values at which the search for the maximum starts.
    within
        `Between` or `OneOf` for the parameters that are not free to be any real number.
    integers
        The names of the parameters that are whole numbers.
    n
        The number of observations, for `Fit.n` and `Fit.bic`.
    """

    _land: Landscape

    def __init__(
        self,
        loglik: Callable[..., Any],
        start: Mapping[str, float],
        within: Mapping[str, Between | OneOf] | None = None,
        *,
        integers: Collection[str] = (),
        n: float | None = None,
    ) -> None:
        from .own_landscape import OwnLandscape

        self._land = OwnLandscape(loglik, start, within or {}, integers, n)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of all the parameters, in the order of `Params`."""
        return self._land.names

    @property
    def free(self) -> tuple[str, ...]:
        """The names of those that are not known."""
        return tuple(self._land.names[place] for place in self._land.free)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; () for one sample."""
        return self._land.shape

    def __call__(self, /, **params: ArrayLike) -> Floats:
        """Return the log-likelihood at values of all the free parameters; with none, at the MLE."""
        return unwrap(self._evaluate(params, [], (), lambda surface: surface.value))

    def score(self, /, **params: ArrayLike) -> Any:
        """Return the gradient as `Params`: 0 for a known parameter, NaN for a discrete one."""

        def score(surface: Surface) -> Array:
            return (surface.score + self._undefined(surface)).T

        land = self._land
        found = self._evaluate(params, land.movable, (len(land.names),), score)
        return land.Params._make(np.moveaxis(found, -1, 0))

    def hessian(self, /, **params: ArrayLike) -> Array:
        """Return the second derivatives on two new last axes, filled in as `score` is."""

        def hessian(surface: Surface) -> Array:
            gaps = self._undefined(surface)
            return np.moveaxis(surface.hessian + gaps + gaps[:, None], -1, 0)

        return self._evaluate(params, self._land.movable, (len(self._land.names),) * 2, hessian)

    def maximize(self) -> Fit[Any]:
        """Return the maximum likelihood fit."""
        return self._land.fit()

    def profile(self, of: Of, values: ArrayLike) -> Floats:
        """Return the greatest log-likelihood at which a parameter or a function has each value.

        It is -inf for a value that no allowed parameters give, and NaN where there is no maximum.
        """
        rows, (wanted,), shape = flat_cases(self._land, {"values": values})
        with np.errstate(all="ignore"):
            if callable(of):
                return shaped(induced_profile(Target(self._land, of, rows), wanted), shape)
            return shaped(self._land.profile({self._place(of): wanted}, rows).value, shape)

    def interval(self, of: Of, level: float = 0.95) -> Interval:
        """Return the values of a parameter or a function that a likelihood ratio test accepts.

        It is the stretch around the estimate, and reaches the end of the range on a side where
        the data rules nothing out. It is NaN for a sample without a finite maximum.
        """
        land, rows = self._land, np.arange(len(self._land.n))
        if callable(of):
            return function_interval(Target(land, of, rows), level, land.shape)
        place = self._place(of)
        check_level(level)
        with np.errstate(all="ignore"):
            floor = land.top.value - allowed_fall(land.ratio_law([place]), level, land.n)
            return as_interval(
                parameter_ends(land, place, rows, land.top, floor), floor, land.shape
            )

    def quantile(self, q: ArrayLike) -> "Quantile":
        """Return the quantile of each sample's distribution, such as a return level."""
        land = self._land
        if not isinstance(land, FamilyLandscape):
            raise TypeError(
                "a model of your own has no distribution to take a quantile of: pass the "
                "quantile's formula, as a function of Params, to profile or interval"
            )
        check_range("q", float_array(q, "q"), PROBABILITY)
        if any(np.isnan(values[land.n > 0]).any() for values in land.known.values()):
            raise ValueError(f"a quantile needs one value of {land.family.per_value} a sample")
        return Quantile(land, float_array(q, "q"))

    def test(self, /, **hypothesis: ArrayLike) -> RatioTest:
        """Test that some free parameters have these values; the others are estimated."""
        land = self._land
        if not hypothesis:
            raise TypeError(f"test needs a value for at least one of {', '.join(self.free)}")
        places = [self._place(name) for name in hypothesis]
        rows, values, shape = flat_cases(land, hypothesis)
        on_edge = np.zeros(len(rows), bool)
        for name, place, value in zip(hypothesis, places, values, strict=True):
            own = land.free[place]
            if not (possible := own.contains(value)).all():
                allowed = f"one of {list(own.choices)}" if own.choices else f"in {own.domain}"
                raise ValueError(f"{name} must be {allowed}, not {show(value[~possible][0])}")
            on_edge |= np.isin(value, own.domain[:2]) & (not own.discrete)
        with np.errstate(all="ignore"):
            best = land.profile(dict(zip(places, values, strict=True)), rows).value
            peak = land.top.value[rows]
            fall = np.where(np.isfinite(peak), np.maximum(peak - best, 0), np.nan)
            pvalue = p_value(land.ratio_law(places), fall, land.n[rows], on_edge=on_edge)
        return RatioTest(shaped(2 * fall, shape), shaped(pvalue, shape))

    def plot(
        self,
        *of: Of,
        ax: Any = None,
        level: float = 0.95,
        span: Any = None,
        sample: int | tuple[int, ...] | None = None,
    ) -> Any:
        """Draw the profile of one parameter or function, or the contours of two parameters.

        Parameters
        ----------
        *of
            By default the first two free parameters. Any others are maximized out.
        ax
            The matplotlib axes to draw on and return; by default those of a new figure.
        level
            That of the interval or region which is marked.
        span
            (low, high), or a pair of those for contours; by default a little beyond what is marked.
        sample
            The index of the one to draw, in a batch.
        """
        from .plot import plot

        check_level(level)
        if self.shape and sample is None:
            raise ValueError(f"this is a batch of shape {self.shape}: say which with sample=")
        row = np.arange(len(self._land.n)).reshape(self.shape)[() if sample is None else sample]
        chosen = [each if callable(each) else self._place(each) for each in of or self.free[:2]]
        if np.ndim(row) or not 0 < len(chosen) <= 2 - any(map(callable, chosen)):
            raise ValueError(
                "plot draws one function, or one or two free parameters, of one sample"
            )
        with np.errstate(all="ignore"):
            return plot(self._land, int(row), chosen, ax, level, span)

    def _place(self, name: object) -> int:
        land = self._land
        if name not in land.names:
            raise TypeError(f"{land.title} has no parameter {name!r}; {suggest(name, land.names)}")
        if (place := land.names.index(name)) in land.known:
            raise ValueError(f"{name} is known in this likelihood, so it cannot vary")
        return place

    def _evaluate(
        self,
        params: Mapping[str, ArrayLike],
        wanted: list[int],
        entries: tuple[int, ...],
        read: Callable[[Surface], Array],
    ) -> Array:
        """Return what `read` takes from the surface: `entries` last, for a few points at a time."""
        land, places = self._land, [self._place(name) for name in params]
        if params and (missing := [name for name in self.free if name not in params]):
            raise TypeError(f"the likelihood needs a value for {' and '.join(missing)}")
        samples, *values = against_batch(land, params)
        require_memory(8 * samples.size * prod(entries), "the result")
        out = np.empty((samples.size, *entries))
        for start in range(0, samples.size, CHUNK):
            some = slice(start, start + CHUNK)
            rows = samples.flat[some]
            points = np.empty((len(land.names), len(rows))) if params else land.top.params[:, rows]
            for place, known in land.known.items():
                points[place] = known[rows]
            for name, place, value in zip(params, places, values, strict=True):
                domain, points[place] = land.domains[name], value.flat[some]
                # The open ends of a range are limits that a fit can give.
                inner = points[place][~np.isin(points[place], domain[:2])]
                check_range(name, inner, domain, gaps=True)
            with np.errstate(all="ignore"):
                out[some] = read(land.surface(points, rows, wanted))
        return out.reshape(samples.shape + entries)

    def _undefined(self, surface: Surface) -> Array:
        """Return NaN for each parameter and point where there is no derivative, and else 0."""
        gaps = np.where(np.isfinite(surface.value), np.zeros_like(surface.gradient), np.nan)
        gaps[[place for place, each in self._land.free.items() if each.discrete]] = np.nan
        return gaps

    def __repr__(self) -> str:
        batch = f", shape {self.shape}" if self.shape else ""
        return f"<likelihood of {self._land.title} in ({', '.join(self.free)}){batch}>"


def family_likelihood(
    family: "Family[Any]", x: Data, options: Options, given: Mapping[str, Constraint]
) -> Likelihood:
    """Return the likelihood of a built-in family."""
    likelihood = Likelihood.__new__(Likelihood)
    likelihood._land = FamilyLandscape(family, x, options, given)
    return likelihood
