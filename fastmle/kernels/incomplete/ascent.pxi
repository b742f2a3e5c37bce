# The maximum in (shift, rate) of framed evidence. Without truncation the log-likelihood is concave
# there. With it, it may rise towards a limit that is no member of the family, so the best such
# limit is found first, and a maximum has to beat it.

cdef extern from *:
    # In log-likelihood for each event: a climb this close below the limit is on its way there.
    const double AT_LIMIT "1e-9"
    const double NEAR_LIMIT "1e-5"  # one that rounding stops this close was, too
    const double BEATS_LIMIT "1e-12"
    # Rounding hides the rest of a ridge once the data's extent is this share of the scale, or
    # the scale this share of the distance to the location.
    const double DEEP "2e-3"


cdef struct Law:
    # A standard distribution.
    Curves curves
    Tally tally
    double mean
    double deviation
    int steep  # the side, 1 or -1, on which the log-density falls exponentially; or 0
    bint straight_below  # whether it falls along a line, of slope 1, on that side
    bint straight_above


cdef struct Ascent:
    const Law* law
    const Reader* reader
    const Census* census
    bint free_shift
    bint free_rate
    vec rate  # if it is known
    vec start  # the window between the ends that conflict, with the origin
    vec stop
    Sketch sketch
    vec limit  # the most that the objective tends to far from the limits, or -inf
    vec spike  # what it tends to as the scale vanishes, or -inf


cdef void ascent_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    """The log-likelihood for each event: that for each value vanishes if nearly all survive."""
    cdef Sums sums
    cdef const Ascent* ascent = <const Ascent*>context
    cdef vec share = 1.0 / ascent.census.events
    cdef vec exact = ascent.census.exact * share, rate = point[1], scale = 1.0 / rate
    scan_evidence(ascent.reader, ascent.law.tally, point, 2, active, &sums)
    surface.value = sum_at(&sums, 0) * share + exact * log(rate)
    surface.gradient[0] = sum_at(&sums, 1) * share
    surface.gradient[1] = sum_at(&sums, 2) * share + exact * scale
    surface.curvature[0][0] = sum_at(&sums, 3) * share
    surface.curvature[1][0] = sum_at(&sums, 4) * share
    surface.curvature[1][1] = sum_at(&sums, 5) * share + exact * scale * scale
    surface.units[0], surface.units[1] = vec(1.0), STRIDE * rate
    cdef vec gap = ascent.limit - surface.value
    surface.escaped = (gap < AT_LIMIT) & (gap > -BEATS_LIMIT)
    gap = ascent.spike - surface.value
    surface.escaped = surface.escaped | ((gap < AT_LIMIT) & (gap > -BEATS_LIMIT))
    if ascent.free_rate:
        surface.escaped = surface.escaped | (
            ascent.census.spreads & (rate * ascent.sketch.extent < FLAT)
        )


cdef vec ascent_value(Ascent* ascent, vec rate, mask wanted) noexcept nogil:
    """The objective with no shift, or -inf where it is not wanted."""
    cdef Surface surface
    cdef vec[2] line
    if not any_of(wanted):
        return vec(-INFINITY)
    line[0], line[1] = vec(0.0), rate
    ascent_surface(line, wanted, ascent, &surface)
    return select(wanted & ~is_nan(surface.value), surface.value, -INFINITY)


cdef vec best_limit(Ascent* ascent, vec rate, mask where) noexcept nogil:
    """`rate` is the known one, or one to start from."""
    cdef Peak peak
    cdef const Census* census = ascent.census
    cdef mask sinks = where & census.sinks, rises = where & census.rises
    cdef Decay decay = Decay(
        ascent.reader, 1.0 / census.events, ascent.sketch.extent, sinks, rises, differ(sinks, rises)
    )
    cdef Problem problem = decay_problem(&decay)
    if not ascent.free_shift:
        return ascent_value(ascent, DBL_EPSILON / ascent.sketch.extent, where & census.spreads)
    if not ascent.free_rate:
        return larger(
            decay_value(&decay, rate, sinks if ascent.law.straight_above else no_lane()),
            decay_value(&decay, -rate, rises if ascent.law.straight_below else no_lane()),
        )
    peak.point[0] = select(sinks, rate, -rate)
    peak.point[1] = peak.point[2] = vec(0.0)
    maximize(&problem, sinks | rises, &peak)
    return peak.value


cdef void start_ascent(const Ascent* ascent, double factor, Peak* peak) noexcept nogil:
    """Match moments, but keep the steep side's end of the window from overflowing."""
    cdef const Law* law = ascent.law
    cdef vec start = ascent.start, stop = ascent.stop
    cdef vec mean = ascent.sketch.mean, square = ascent.sketch.square
    cdef vec reach = select(stop > start, stop - start, ascent.sketch.extent)
    cdef vec edge = stop if law.steep > 0 else -start
    peak.point[1] = ascent.rate
    if ascent.free_rate:
        if ascent.free_shift:
            square = square - mean * mean
        peak.point[1] = law.deviation / sqrt(larger(square, reach * reach * 0.01))
        if law.steep and not ascent.free_shift:
            peak.point[1] = 1.0 / larger(1.0 / peak.point[1], edge * (1.0 / 3.0))
        peak.point[1] = factor * peak.point[1]
    peak.point[0] = peak.point[2] = vec(0.0)
    if ascent.free_shift:
        peak.point[0] = peak.point[1] * mean - law.mean
        if law.steep:
            edge = larger(peak.point[0] * <double>law.steep, peak.point[1] * edge - 2.0)
            peak.point[0] = edge * <double>law.steep


cdef Curve ridge_shift(const Law* law, vec place, vec rate, vec* by_place) noexcept nogil:
    """The shift, with two derivatives in the rate, on the ridge that leads to a limit.

    As the rate vanishes, the normal keeps shift * rate, and a Gumbel rate * exp(-shift).
    """
    cdef vec scale = 1.0 / rate
    cdef double side = law.steep
    if law.steep:
        by_place[0] = vec(1.0)
        return Curve(place + side * log(rate), side * scale, side * scale * scale)
    by_place[0] = scale
    return Curve(place * scale, -place * scale * scale, -2.0 * place * scale * scale * scale)


cdef void ridge_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    """In (place, rate), where that ridge is straight. Steps would crawl along a bent one."""
    cdef vec by_place
    cdef vec[2] line
    cdef const Ascent* ascent = <const Ascent*>context
    cdef Curve shift = ridge_shift(ascent.law, point[0], point[1], &by_place)
    line[0], line[1] = shift.value, point[1]
    ascent_surface(line, active, context, surface)
    cdef vec slope = surface.gradient[0], bend = surface.curvature[0][0]
    cdef vec cross = surface.curvature[1][0] + bend * shift.slope
    surface.gradient[0] = slope * by_place
    surface.gradient[1] = surface.gradient[1] + slope * shift.slope
    surface.curvature[1][1] = surface.curvature[1][1] + (
        (surface.curvature[1][0] + cross) * shift.slope + slope * shift.bend
    )
    surface.curvature[0][0] = bend * by_place * by_place
    surface.curvature[1][0] = cross * by_place
    if not ascent.law.steep:
        surface.curvature[1][0] = (cross + slope * by_place) * by_place
        surface.units[0] = larger(point[1], magnitude(point[0]))
    cdef vec gap = ascent.limit - surface.value
    cdef mask deep = (point[1] * ascent.sketch.extent < DEEP) | (magnitude(line[0]) > 1.0 / DEEP)
    surface.escaped = surface.escaped | (deep & (gap < DEEP) & (gap > -1e-4 * DEEP))


cdef void follow_ridge(Ascent* ascent, mask where, Peak* peak) noexcept nogil:
    cdef vec by_place
    cdef Problem problem = Problem(ridge_surface, has_positive_rate, ascent, 3, 1.0, 1e-4)
    cdef vec offset = ridge_shift(ascent.law, vec(0.0), peak.point[1], &by_place).value
    peak.point[0] = (peak.point[0] - offset) / by_place
    maximize(&problem, where, peak)
    peak.point[0] = ridge_shift(ascent.law, peak.point[0], peak.point[1], &by_place).value


cdef inline Problem ascent_problem(Ascent* ascent) noexcept nogil:
    cdef unsigned free = ascent.free_shift | ascent.free_rate << 1
    return Problem(ascent_surface, has_positive_rate, ascent, free, INFINITY, 3e-6)


cdef void scout(Ascent* ascent, const Peak* start, mask where, Peak* best) noexcept nogil:
    """Climb from a start, and keep what is higher."""
    cdef Peak peak = start[0]
    cdef Problem problem = ascent_problem(ascent)
    if problem.free == 3 and not (ascent.law.straight_below and ascent.law.straight_above):
        follow_ridge(ascent, where, &peak)
    else:
        maximize(&problem, where, &peak)
    cdef mask higher = where & (peak.value > best.value + AT_LIMIT)
    best.point[0] = select(higher, peak.point[0], best.point[0])
    best.point[1] = select(higher, peak.point[1], best.point[1])
    best.value = select(higher, peak.value, best.value)
    best.found = (higher & peak.found) | (~higher & best.found)
    best.escaped = (higher & peak.escaped) | (~higher & best.escaped)


cdef void scout_again(Ascent* ascent, mask where, Peak* best) noexcept nogil:
    """Start higher up the normal's ridge: a climb can cross it far out, and be taken as lost."""
    cdef Peak start
    cdef vec place = best.point[0] * best.point[1]
    if any_of(where) and limits_differ(ascent.reader.samples.source):
        start.point[1] = larger(magnitude(place) * (1.0 / 20.0), 0.1 / ascent.sketch.extent)
        start.point[0], start.point[2] = place / start.point[1], vec(0.0)
        scout(ascent, &start, where, best)


cdef void ascend(Ascent* ascent, mask where, Fitting* fit, Peak* peak) noexcept nogil:
    """Find the maximum, and mark the samples whose supremum is at a limit."""
    cdef Problem problem = ascent_problem(ascent)
    cdef Peak scouted
    cdef mask rugged = where & ascent.census.rugged
    start_ascent(ascent, 1.0, peak)
    peak.value, peak.found, peak.escaped = vec(-INFINITY), no_lane(), no_lane()
    if is_truncated(ascent.reader.samples.source):
        ascent.limit = best_limit(ascent, peak.point[1], where)
        scout(ascent, peak, where & ((ascent.limit > -INFINITY) | rugged), peak)
        if problem.free == 3 and not (ascent.law.steep or ascent.law.straight_below):
            scout_again(ascent, where & peak.escaped & (ascent.limit > -INFINITY), peak)
        rugged = rugged & (ascent.census.few | ~peak.found)
        if any_of(rugged):
            search_widely(ascent, rugged, peak)
    scouted = peak[0]
    climb(fit, &problem, where & ~scouted.escaped, peak)
    if fit.request.loglik:
        settle_curvature(&problem, peak)
    peak.value = select(scouted.escaped, scouted.value, peak.value)
    # Far out on a ridge, rounding can keep this climb from confirming the scout's.
    mark(fit, scouted.found, OK)
    cdef vec gap = ascent.limit - peak.value
    cdef mask found = peak.found | scouted.found
    cdef mask lost = found & (gap > -BEATS_LIMIT)
    lost = lost | (~found & (gap < NEAR_LIMIT) & (gap > -AT_LIMIT))
    mark(fit, where & (scouted.escaped | peak.escaped | lost), NO_MLE)
