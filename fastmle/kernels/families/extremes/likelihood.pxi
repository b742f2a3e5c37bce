# The likelihood of the GEV and the generalized Pareto, in coordinates that have no constraints.
#
# Both are y = ln(1 + shape z) / shape for a standard Gumbel or exponential y. With the data (and a
# known location) mapped onto 0 <= u <= 1, that is
#
#     y = base + span * w,   w = ln(1 + (exp(t) - 1) u) / t,   shape = t / span.
#
# exp(t) is the ratio of the distances from the support's end to u = 1 and u = 0, so every real t
# keeps the data inside the support, and the narrow valleys next to that end are straightened.

cdef extern from *:
    # Below this t the largest value is at the end of the support to 12 digits.
    const double LOWEST_WARP "(-27.5)"
    const double HIGHEST_WARP "690.0"


cdef struct Warped:
    vec value  # w
    vec slope  # its derivatives in t
    vec bend


cdef struct Warp:
    vec inverse  # 1 / t
    vec factor  # exp(t)
    vec excess  # exp(t) - 1
    vec steepness  # the derivative of excess / t
    vec span


cdef inline void take_log(vec u, const Warp* warp, Warped* w) noexcept nogil:
    """Set the value, and leave in `slope` what `differentiate` needs of the logarithm."""
    cdef Split parts = split_normal(multiply_add(warp.factor, u, 1.0 - u))
    cdef vec rest = select(parts.exponent == 0.0, warp.excess * u, parts.mantissa - 1.0)
    w.slope = gap_near_one(rest)
    w.value = multiply_add(parts.exponent, LN2, rest - w.slope) * warp.inverse


cdef inline void differentiate(vec u, const Warp* warp, Warped* w) noexcept nogil:
    cdef vec share = u / multiply_add(warp.factor, u, 1.0 - u)
    cdef vec pull = warp.factor * share
    # For a small t, the leading terms of pull - w are cancelled on paper.
    cdef vec square = warp.inverse * warp.inverse
    cdef vec loss = multiply_add(u * share, -warp.excess * warp.excess, w.slope) * square
    w.slope = select(
        square > 16.0, multiply_add(share, warp.steepness, loss), (pull - w.value) * warp.inverse
    )
    w.bend = multiply_add(w.slope, -2.0, multiply_add(-pull, pull, pull)) * warp.inverse


cdef inline vec row_weight(const Tile* tile, Py_ssize_t row) noexcept nogil:
    return row_of(tile.weights, row) if tile.weighted else vec(1.0)


cdef void sum_warped(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    """w and its two derivatives; with the option set, six more sums under the weights exp(-y)."""
    # Short loops over buffers: in one long loop, each value would wait for its own last result.
    cdef int k
    cdef Py_ssize_t row
    cdef Warped[TILE_ROWS] values
    cdef vec[TILE_ROWS] tilts
    cdef vec[9] totals
    cdef Warped w
    cdef vec u, weight
    cdef Warp warp = (<const Warp*>arguments.values)[0]
    for k in range(9):
        totals[k] = vec(0.0)
    for row in range(tile.rows):
        u = select(row_weight(tile, row) == 0.0, 0.0, row_of(tile.values, row))
        values[row].bend = u  # until the next loop
        take_log(u, &warp, &values[row])
    for row in range(tile.rows):
        w = values[row]
        differentiate(w.bend, &warp, &w)
        values[row] = w
        weight = row_weight(tile, row)
        totals[0] = multiply_add(weight, w.value, totals[0])
        totals[1] = multiply_add(weight, w.slope, totals[1])
        totals[2] = multiply_add(weight, w.bend, totals[2])
    if arguments.options:
        for row in range(tile.rows):
            tilts[row] = raised_exp(larger(-warp.span * values[row].value, -1000.0), TILT_POWER)
        for row in range(tile.rows):
            w = values[row]
            weight = row_weight(tile, row) * tilts[row]
            totals[3] = totals[3] + weight
            totals[4] = totals[4] + weight * w.value
            totals[5] = multiply_add(weight * w.value, w.value, totals[5])
            totals[6] = totals[6] + weight * w.slope
            totals[7] = multiply_add(weight * w.slope, w.value, totals[7])
            totals[8] = multiply_add(
                weight, multiply_add(warp.span * w.slope, w.slope, -w.bend), totals[8]
            )
    for k in range(9):
        set_sum(sums, k, widen(totals[k]))


cdef struct Visit:
    vec first  # the unknowns
    vec second
    Jet t
    Jet log_span
    Jet base


cdef struct Extremes:
    # One group of samples and what is known of them, in terms of u.
    const View* view
    bint maxima  # the GEV; otherwise excesses over u = 0
    bint free_shape
    bint free_loc
    bint free_scale
    vec shape
    vec loc
    vec log_rate  # ln(1 / scale)
    vec highest  # the t past which no maximum lies
    Visit latest  # of each lane


cdef struct Placed:
    # The distribution at a point. The first unknown is t, if the shape is free. The second is
    # ln span if the scale is free, else w at the location, or with a known shape y at one end.
    Jet t
    Jet log_span
    Jet span
    Jet base
    Jet log_growth  # ln((exp(t) - 1) / t)
    Warp warp


cdef inline vec away_from_zero(vec x) noexcept nogil:
    """Any x this small gives the limit at 0, to float64, without dividing 0 by 0."""
    return select(magnitude(x) < 1e-100, 1e-100, x)


cdef void place_by_end(const Extremes* model, const vec* point, Placed* at) noexcept nogil:
    """With the shape and the scale known, from y at the end where the support is bounded."""
    cdef vec shape = away_from_zero(model.shape)
    cdef Jet end = jet_unknown(point, 1)
    cdef Jet log_rate = jet_add(jet_constant(model.log_rate), -shape, end)
    cdef vec rate = exp(log_rate.value)
    cdef vec excess = magnitude(shape) * rate
    cdef vec slope = rate / (1.0 + excess)
    at.span = jet_apply(log_rate, log1p(excess) / magnitude(shape), slope, slope / (1.0 + excess))
    cdef vec inverse = 1.0 / at.span.value
    at.log_span = jet_apply(at.span, log(at.span.value), inverse, -inverse * inverse)
    at.base = jet_add(end, select(shape < 0.0, -1.0, 0.0), at.span)


cdef void place_at(const Extremes* model, const vec* point, Placed* at) noexcept nogil:
    """All but what has a closed form given t: a GEV's free base, a generalized Pareto's span."""
    cdef Jet centre
    cdef Warped w
    if model.free_scale:
        at.log_span = jet_unknown(point, 1)
        at.span = jet_exp(at.log_span)
    elif not model.free_shape:
        place_by_end(model, point, at)
    at.t = jet_unknown(point, 0) if model.free_shape else jet_times(model.shape, at.span)
    cdef vec t = away_from_zero(at.t.value)
    cdef Growth grown = growth(t)
    at.log_growth = jet_apply(at.t, log(grown.ratio), grown.slope, grown.bend)
    at.warp = Warp(1.0 / t, exp(t), grown.ratio * t, grown.ratio * grown.slope, vec(0.0))
    if model.free_loc and (model.free_scale or not model.free_shape):
        return
    if model.free_loc:
        centre = jet_unknown(point, 1)
    else:
        take_log(model.loc, &at.warp, &w)
        differentiate(model.loc, &at.warp, &w)
        centre = jet_apply(at.t, w.value, w.slope, w.bend)
    if not model.free_scale:
        at.log_span = jet_add(jet_product(at.t, centre), vec(-1.0), at.log_growth)
        at.log_span.value = at.log_span.value + model.log_rate
        at.span = jet_exp(at.log_span)
    at.base = jet_times(vec(-1.0), jet_product(at.span, centre))


cdef Jet log_tilted_mass(const Sums* sums, vec count, const Placed* at) noexcept nogil:
    """ln mean exp(-span w)."""
    cdef Jet t = at.t, span = at.span
    cdef vec b = span.value
    cdef vec share = 1.0 / sum_at(sums, 3)
    cdef vec w = sum_at(sums, 4) * share, slope = sum_at(sums, 6) * share
    cdef Jet mass = jet_apply(
        t,
        log_lowered(sum_at(sums, 3) / count),
        -b * slope,
        b * (sum_at(sums, 8) * share - b * slope * slope),
    )
    mass = jet_add(mass, vec(1.0), jet_apply(span, vec(0.0), -w, sum_at(sums, 5) * share - w * w))
    t.value = span.value = vec(0.0)
    return jet_add(mass, b * (sum_at(sums, 7) * share - w * slope) - slope, jet_product(t, span))


cdef Jet extremes_loglik(
    const Extremes* model, const vec* point, mask active, Placed* at
) noexcept nogil:
    """The mean log-density of u. Completes `at`."""
    cdef Sums sums
    cdef Jet mass
    cdef vec inverse, size
    cdef const Samples* samples = model.view.samples
    place_at(model, point, at)
    at.warp.span = at.span.value
    scan_view(model.view, sum_warped, <vec*>&at.warp, 5, active, &sums, model.maxima)
    cdef Jet w = jet_apply(
        at.t, mean_at(samples, &sums, 0), mean_at(samples, &sums, 1), mean_at(samples, &sums, 2)
    )
    if not model.maxima and model.free_shape and model.free_scale:
        inverse = 1.0 / w.value
        at.log_span = jet_apply(w, -log(w.value), -inverse, inverse * inverse)
        at.span = jet_exp(at.log_span)
    cdef Jet loglik = jet_add(at.log_span, vec(1.0), at.log_growth)
    loglik = jet_add(loglik, vec(-1.0), jet_product(jet_add(at.t, vec(1.0), at.span), w))
    if not model.maxima:
        return loglik
    mass = log_tilted_mass(&sums, samples.count, at)
    if model.free_loc and model.free_scale:
        at.base = mass
        loglik.value = loglik.value - 1.0
    else:
        mass = jet_add(mass, vec(-1.0), at.base)
        size = exp(smaller(mass.value, 300.0))
        loglik = jet_add(loglik, vec(-1.0), jet_apply(mass, size, size, size))
    return jet_add(loglik, vec(-1.0), at.base)
