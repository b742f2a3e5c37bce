"""Student's t: EM steps, then Newton's, from several starts where there can be several maxima."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special

from fastmle.reference._ascent import as_rows, average, per_row
from fastmle.reference._order import cuts
from fastmle.reference._sample import Estimates, Known, Sample, Values
from fastmle.reference._solve import State, iterate, trigamma

_NAMES = ("df", "loc", "scale")
# Samples up to this long get a start at every close group of values.
_SHORT = 40


def _df_slope(df: Values) -> Values:
    """digamma((df + 1) / 2) - digamma(df / 2) - 1 / df."""
    r = 1 / (df * df)
    series = r * (1 / 2 - r * (1 / 4 - r * (1 / 2 - r * (17 / 8 - r * 31 / 2))))
    return np.where(df > 30, series, special.psi((df + 1) / 2) - special.psi(df / 2) - 1 / df)


def _step(
    known: Known, df: Values, loc: Values, scale: Values, x: Values, shares: Values
) -> tuple[State, Values]:
    """One step in ln df, in loc over the width scale sqrt(df), and in ln scale."""
    width, power = scale * np.sqrt(df), df + 1
    u = (x - loc[:, None]) / width[:, None]
    square = u * u
    p = 1 / (1 + square)
    up = u * p
    mean = partial(average, shares)
    m_up, m_q, m_pq, m_upp = mean(up), mean(u, up), mean(up, up), mean(up, p)
    on_loc, on_scale = "loc" not in known, "scale" not in known
    a = power * (1 - m_q - 2 * m_pq) if on_loc else 1.0
    b = 2 * power * m_upp if on_loc and on_scale else 0.0
    c = 2 * power * m_pq if on_scale else 1.0

    def solve(first: Values, second: Values) -> tuple[Values, Values]:
        first, second = first * on_loc, second * on_scale
        return (c * first - b * second) / (a * c - b * b), (a * second - b * first) / (
            a * c - b * b
        )

    shift, growth = solve(power * m_up, power * m_q - 1)
    newton = (a > 0) & (a * c > b * b) & (abs(shift) * np.sqrt(power) + abs(growth) < 0.7)
    turn = np.zeros_like(df)
    if "df" not in known:
        qq = m_q - m_pq
        gap, slope = mean(np.log1p(square, out=square)) - m_q, _df_slope(df)
        bend = (trigamma(power / 2) - trigamma(df / 2)) * df * df / 4 + 0.5 + df * slope / 2
        bend = np.where(df > 30, -df * slope / 2, bend)
        cross = m_up - power * (m_up - m_upp), m_pq - df * qq
        along = solve(*cross)
        rise = (df * (slope - gap) + m_q) / 2 - cross[0] * shift - cross[1] * growth
        fall = (m_pq - df * (qq - gap)) / 2 - bend - cross[0] * along[0] - cross[1] * along[1]
        turn = np.where(newton, np.clip(rise / abs(fall), -0.7, 0.7), 0)
        shift, growth = shift - along[0] * turn, growth - along[1] * turn

    em_shift = on_loc * m_up / (1 - m_q)
    em_growth = on_scale * np.log(df * (m_q / (1 - m_q) - em_shift**2)) / 2 if on_scale else 0
    shift, growth = np.where(newton, shift, em_shift), np.where(newton, growth, em_growth)
    change = np.where(newton, abs(shift) * np.sqrt(power) + abs(growth) + abs(turn), 1)
    # A climb that heads for the normal, or collapses onto a value, is given up.
    lost = (df > 1e7) & ("df" not in known) | (m_pq < 1e-12 * m_q) & on_scale
    df = np.where(lost, np.nan, df * np.exp(turn))
    return (df, loc + width * shift, scale * np.exp(growth)), np.where(lost, 0, change)


def _loglik(x: Values, shares: Values, *params: Values) -> Values:
    df, loc, scale = params
    width = scale * np.sqrt(df)
    logs = np.log1p(np.square((x - loc[:, None]) / width[:, None]))
    value = -special.betaln(df / 2, 0.5) - np.log(width) - (df + 1) / 2 * average(shares, logs)
    return np.nan_to_num(value, nan=-np.inf)


def _more_starts(x: Values, known: Known, first: State) -> Iterator[State]:
    n = x.shape[1]
    if "loc" not in known and "scale" in known:
        for loc in np.sort(x)[:, :: max(1, 2 * n // _SHORT) if n > _SHORT else 1].T:
            yield first[0], loc, first[2]
    elif n <= _SHORT and ("df" not in known or ("loc" not in known and np.any(first[0] < 1))):
        ordered = np.sort(x)
        for span in (0, 1, 2, 4, 8, 16)["loc" not in known :]:
            for i in range(0, n - span, max(1, span // 2)):
                low, high = ordered[:, i], ordered[:, i + span]
                scale = np.maximum(-low, high) if "loc" in known else (high - low) / 2
                yield np.full(len(x), (span + 1) / n), (low + high) / 2, scale


def _about(sample: Sample, known: Known) -> tuple[Values, Values, Values]:
    """The normal's location and scale, and the mean square about that location."""
    mean, variance = sample.moments()
    loc = known.get("loc", mean)
    square = variance + (mean - loc) ** 2
    return loc, known.get("scale", np.sqrt(square)), square


def _fourth(sample: Sample, loc: Values, scale: Values) -> Values:
    squares = np.square((sample.x - loc[..., None]) / scale[..., None])
    return np.where(scale == 0, 3, sample.of(squares * squares).sum() / sample.n)


def _moments(sample: Sample, known: Known) -> Estimates:
    loc, scale, square = _about(sample, known)
    if "df" in known:
        df = np.where(known["df"] > (1 if "scale" in known else 2), known["df"], np.nan)
    else:
        excess = square / scale**2 - 1 if "scale" in known else _fourth(sample, loc, scale) - 3
        df = 2 + 2 / excess if "scale" in known else 4 + 6 / excess
        df = np.where(abs(excess) < 1e-14, np.inf, np.where(excess < 0, np.nan, df))
    return df, np.where(np.isnan(df), np.nan, loc), scale * np.sqrt(1 - 2 / df)


def _edge(sample: Sample, known: Known, low: Values, high: Values) -> tuple[Values, Values]:
    """The best fit on the edge of the parameter set, and its log-likelihood: -inf for none."""
    loc, scale, square = _about(sample, known)
    if "df" not in known:
        rises = _fourth(sample, loc, scale) - 2 * square / scale**2 - 1 > 1e-9
        normal = -np.log(scale * np.sqrt(2 * np.pi)) - square / scale**2 / 2
        return (np.inf, loc, scale), np.where(rises, -np.inf, np.where(scale == 0, np.inf, normal))
    df = known["df"]
    low, high = known.get("loc", low), known.get("loc", high)
    ties = [sample.of(sample.x == at[..., None]).sum() / sample.n for at in (low, high)]
    collapses = (np.maximum(*ties) * (1 + 1 / df) > 1 - 1e-14) & ("scale" not in known)
    if "loc" not in known:
        collapses &= (df >= 1) | (np.maximum(*ties) > 0.5)
    ridge = (low < high) & (ties[0] + ties[1] > 1 - 1e-14)
    at = np.where(ridge, (low + high) / 2, np.where(ties[0] > ties[1], low, high))
    normal = df == np.inf
    edge = df, np.where(normal, loc, at), np.where(normal, scale, ridge * (high - low) / 2)
    return edge, np.where(collapses | normal, np.inf, -np.inf)


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if method == "moments":
        return _moments(sample, known)
    shape, n = sample.shape, sample.x.shape[-1]

    def flat(*values: Values) -> Values:
        return np.array([per_row(sample, value) for value in values], np.float64)

    low, high = cuts(sample, [0.25, 0.5, 0.75])
    edge, height = _edge(sample, known, low[1], high[1])
    best, (height,) = flat(*edge), flat(height)
    best[:, height == -np.inf] = np.nan

    # Measured from the start, so that a large offset costs no digits.
    origin = known.get("loc", (low[1] + high[1]) / 2)
    x, shares = as_rows(sample.of(sample.x - origin[..., None]))
    spread = (abs(high[2] - origin) + abs(low[0] - origin)) / 2
    fixed = flat(known.get("df", 3), 0, known.get("scale", spread))
    if (tied := fixed[2] == 0).any():
        fixed[2, tied] = abs(x[tied]).max(1)
    starts = [tuple(fixed), *_more_starts(x, known, tuple(fixed))]
    if "df" not in known and n <= _SHORT:
        starts.append((np.full(len(x), 20.0), x.mean(1), np.sqrt(np.square(x).mean(1))))

    (origin,) = flat(origin)
    only = len(starts) == 1 and "df" in known and ("loc" in known or np.all(known["df"] >= 1))
    points = np.stack(starts, 1)
    for k, name in enumerate(_NAMES):
        if name in known:
            points[k] = fixed[k]
    points[0][:, height == np.inf] = np.nan
    data = [np.tile(each, (len(starts), 1)) if len(starts) > 1 else each for each in (x, shares)]
    found = iterate(partial(_step, known), tuple(points.reshape(3, -1)), data, 200)
    if len(starts) > 1:
        # One that still moves is on its way to a collapse.
        found, change = _step(known, *found, *data)
        found[0][change > 1e-6] = np.nan
    values = (found[0] * 0 if only else _loglik(*data, *found)).reshape(len(starts), -1)
    for params, value in zip(np.reshape(found, points.shape).swapaxes(0, 1), values, strict=True):
        params[1] += origin
        # Of two mirror images, the larger.
        mirrored = params[1] > best[1] + 0.01 * params[2]
        better = value > height + np.where(mirrored, -1e-12, 1e-12)
        best[:, better], height[better] = params[:, better], value[better]
    return tuple(best.reshape(3, *shape))
