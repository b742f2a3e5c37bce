"""The maximum within a box, from kernels that know no ranges.

It is a maximum in the parameters that are not on an end, with the others known. So if the
likelihood has one peak whatever is known, it is the best such fit that lies in the box.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from math import tau
from typing import TypeAlias

import numpy as np

from .arrays import Floats
from .constraints import Constraint, OneOf
from .general.solution import Mask, Solution, middle
from .options import Errors
from .restriction import Restriction
from .results import Results
from .status import Status

Kernel: TypeAlias = Callable[[Mapping[str, Constraint], Errors], Results]
"""Fits with known values and finite sets; it reports the log-likelihood and warns of nothing."""
Search: TypeAlias = Callable[[Mapping[str, float], Mask, Solution], None]
"""Improves a solution for the values of the sets, at the samples that the faces cannot settle."""


def _faces(restriction: Restriction) -> Iterator[dict[str, float]]:
    """Yield the ends that are taken on each face, the whole box first and the corners last."""
    family, options = restriction.family, []
    for name, (low, high) in restriction.ranges.items():
        domain, cliff = family.domains[name], family.terrain.cliff
        unbounded = cliff is not None and name == family.parameters[0] and low < cliff.edge
        closes = high < domain.high or (domain.whole and name not in restriction.endless)
        ends = [low] * (low > domain.low and not unbounded) + [high] * closes
        options.append([None, *dict.fromkeys(ends)])
    for face in sorted(product(*options), key=lambda ends: -ends.count(None)):
        yield {
            name: end for name, end in zip(restriction.ranges, face, strict=True) if end is not None
        }


def _as_solution(restriction: Restriction, results: Results) -> Solution:
    family, shape = restriction.family, results.n.shape
    params = [
        np.zeros(shape) if name == family.per_value else value
        for name, value in zip(family.parameters, results.params, strict=True)
    ]
    solution = Solution.at(
        np.array(params).reshape(len(params), -1),
        np.where(np.isnan(results.loglik), -np.inf, results.loglik).ravel(),
        np.ravel(results.status),
        np.ravel(results.limit) if family.has_limit else 0.0,
    )
    for name, (lowest, highest) in (results.maximizers or {}).items():
        i = family.parameters.index(name)
        solution.lowest[i], solution.highest[i] = lowest.ravel(), highest.ravel()
    for key, entry in results.evidence.information.items():
        solution.information[key] = entry.ravel()
    return solution


def _turned(angle: Floats, low: float, high: float) -> Floats:
    """Return the same angle within a range, if it has one."""
    if (low, high) == (-np.inf, np.inf):
        return angle
    turned = low + (angle - low) % tau if low > -np.inf else high - (high - angle) % tau
    return np.where((low <= angle) & (angle <= high), angle, turned)


def _cut_to_box(restriction: Restriction, found: Solution) -> Mask:
    """Keep those of the maximizers that are in the box, and say where there are any."""
    family, inside = restriction.family, found.usable
    for name, (low, high) in restriction.ranges.items():
        i = family.parameters.index(name)
        value, lowest, highest = found.params[i], found.lowest[i], found.highest[i]
        high = np.inf if name in restriction.endless else high
        if name in family.angles:
            # Either one angle is the maximum, or all are.
            many, value[:] = lowest < highest, _turned(value, low, high)
            lowest[:], highest[:] = np.where(many, [[low], [high]], value)
            value[many & (value > high)] = low / 2 + high / 2
        cut = np.flatnonzero((lowest < highest) & ((lowest < low) | (highest > high)))
        np.maximum(lowest, low, out=lowest)
        np.minimum(highest, high, out=highest)
        inside &= lowest <= highest
        if family.terrain.multimodal:
            # Tied peaks need not have other maximizers between them.
            inside &= (low <= value) & (value <= high)
        elif family.domains[name].whole:
            value[cut] = highest[cut]
        else:
            value[cut] = middle(lowest[cut], highest[cut], value[cut])
    alone = (found.lowest == found.highest).all(axis=0)
    found.status[alone & (found.status == Status.NOT_UNIQUE)] = Status.OK
    return inside


def _best_face(
    restriction: Restriction, kernel: Kernel, chosen: Mapping[str, float], rugged: bool
) -> tuple[Results, Solution, Mask]:
    """Return the fit without ranges, the best fit in the box, and where that is not yet sure."""
    known = {name: restriction.given[name] for name in restriction.known}
    multimodal = restriction.family.terrain.multimodal

    def fit(face: Mapping[str, float]) -> Results:
        # As a set of one, a value that a known parameter rules out is no error.
        return kernel(known | {k: OneOf([v]) for k, v in {**chosen, **face}.items()}, "mark")

    free = fit({})
    best = _as_solution(restriction, free)
    unsure = (best.status == Status.NO_MLE) | (best.status == Status.NOT_CONVERGED)
    # Only a search can tell whether a ridge passes through the box.
    unsure |= best.on_ridge
    wanted, inside = best.status < Status.INVALID, _cut_to_box(restriction, best)
    outside = best.usable & ~inside
    best.loglik[outside], best.status[outside] = -np.inf, Status.INVALID
    settled: list[tuple[dict[str, float], Mask]] = [({}, inside & (not multimodal))]
    for face in list(_faces(restriction))[1:]:
        # A face cannot improve on a peak in a larger face that it is part of.
        parents = [where for parent, where in settled if parent.items() <= face.items()]
        if not (open_ := wanted & ~np.logical_or.reduce(parents)).any():
            continue
        found = _as_solution(restriction, fit(face))
        lost = open_ & (found.status == Status.NOT_CONVERGED)
        # What the likelihood tends to on a face without a maximum may beat all the others.
        lost |= open_ & (found.status == Status.NO_MLE) & (not multimodal)
        fits = open_ & _cut_to_box(restriction, found)
        better = fits & (found.loglik > best.loglik) & ~(inside & found.ties(best, 1e-12))
        # As without ranges, a local maximum inside counts for more than a collapse onto one value.
        better &= ~(inside & multimodal & (found.loglik == np.inf))
        best.take(better, found)
        best.status[(best.status == Status.INVALID) & (found.status == Status.NO_MLE)] = (
            Status.NO_MLE
        )
        settled.append((face, fits & (not multimodal)))
        inside, unsure = inside & ~better, unsure | lost
    return free, best, unsure | (wanted & ~inside & (multimodal or rugged))


def fit_by_faces(
    restriction: Restriction,
    kernel: Kernel,
    search: Search | None,
    errors: Errors,
    *,
    warns: bool,
    rugged: bool = False,
) -> Results:
    """Return the fit within ranges. `rugged` says that the data can give it several peaks."""
    best = None
    for chosen in restriction.combinations():
        free, found, unsure = _best_face(restriction, kernel, chosen, rugged)
        if search and unsure.any():
            search(chosen, unsure, found)
        if best is None:
            best = found
        else:
            best.choose(found)
    assert best is not None
    if errors == "raise" and (best.status >= Status.INVALID).any():
        kernel(restriction.others, errors)  # raises if the ranges are not to blame
        if (invalid := best.status == Status.INVALID).any():
            sample = np.unravel_index(invalid.argmax(), free.n.shape)
            raise restriction.contradiction(tuple(map(int, sample)), free.lineup)
    complete = free.evidence.complete
    known = {name: getattr(free.params, name) for name in restriction.known}
    return restriction.results(best, known, free.n, free.lineup, complete, warns=warns)
