# Censored and truncated fits of the families whose values, or their logarithms, have a location
# and a scale: from parameters to a frame and back, and the samples that need no climb.

cdef enum Form:
    LOC_SCALE
    MU_SIGMA  # the location and scale of the logarithms
    SHAPE_SCALE  # 1 / sigma and exp(mu)


cdef struct Placement:
    vec origin
    vec unit  # 1 on a log axis


cdef Placement place_frame(
    Ascent* ascent, Form form, const Fitting* fit, Reader* reader
) noexcept nogil:
    """Set a frame about the location if that is known, else about the ends that conflict."""
    cdef vec origin, reach, unit = vec(1.0), offset = vec(0.0)
    cdef const Census* census = ascent.census
    cdef vec top = census.highest_lower, bottom = census.lowest_upper
    cdef vec spread = vec(0.0) if ascent.free_rate else fit.params[<int>(form != SHAPE_SCALE)]
    if ascent.free_shift:
        origin = 0.5 * top + 0.5 * bottom if form == LOC_SCALE else sqrt(top) * sqrt(bottom)
        if ascent.law.steep and not ascent.free_rate:
            origin = select(top > bottom, top if ascent.law.steep > 0 else bottom, origin)
        origin = select(census.floor == census.ceiling, census.floor, origin)
        origin = select(is_finite(origin), origin, 1.0)
    elif form == MU_SIGMA:
        origin = clamp(exp(fit.params[0]), vec(DBL_MIN), vec(DBL_MAX))
        offset = minus(wide_log(origin), fit.params[0])
    else:
        origin = fit.params[<int>(form == SHAPE_SCALE)]
    if form == LOC_SCALE:
        reach = larger(larger(top - origin, origin - bottom), spread)
        reach = larger(reach, magnitude(origin) * select(reach > 0.0, DBL_EPSILON, 1.0))
        unit = unit_of(select(reach > 0.0, reach, 1.0))
    set_frame(reader, origin, unit, offset)
    ascent.rate = spread if form == SHAPE_SCALE else smaller(unit / spread, 1e300)
    ascent.start = smaller(framed(reader, bottom), 0.0)
    ascent.stop = larger(framed(reader, top), 0.0)
    return Placement(origin, unit)


cdef vec spike_value(const Ascent* ascent, Sides sides) noexcept nogil:
    """What the log-likelihood of spans that all reach the origin tends to as the scale vanishes."""
    cdef vec up = sides.above / (sides.above + sides.below)
    cdef vec down = sides.below / (sides.above + sides.below)
    if ascent.free_shift:
        return times_log(sides.above, up, down) + times_log(sides.below, down, up)
    return (
        sides.above * ascent.law.curves(vec(0.0), no_lane(), every_lane()).value
        + sides.below * ascent.law.curves(vec(0.0), no_lane(), no_lane()).value
    )


cdef mask find_ridge(Ascent* ascent, Sides sides, mask where, Peak* peak) noexcept nogil:
    """Where all ends are at the origin, see if a positive scale does as well as the spike."""
    cdef Peak held
    cdef Ascent along = ascent[0]
    along.free_rate = False
    along.limit = along.spike = vec(-INFINITY)
    cdef Problem problem = ascent_problem(&along)
    cdef vec rate = select(sides.room < 0.5 * FARTHEST, 1.0 / sides.room, 1.0)
    if ascent.free_shift:
        # Within its limits, a wider distribution cannot give every share to the two sides.
        rate = larger((2.0 + magnitude(log_ratio(sides.above, sides.below))) / sides.room, 1.0)
    held.point[0], held.point[1], held.point[2] = vec(0.0), rate, vec(0.0)
    maximize(&problem, where, &held)
    cdef mask level = where & (magnitude(held.value - ascent.spike) < BEATS_LIMIT)
    blend_vectors(level, held.point, peak.point, sizeof(held.point))
    peak.value = select(level, ascent.spike, peak.value)
    return level


cdef mask maximize_incomplete(Ascent* ascent, mask valid, Fitting* fit, Peak* peak) noexcept nogil:
    """Find the maximum, or say where the supremum is a spike: all probability at the origin."""
    cdef Sides sides
    cdef mask ridge
    cdef const Census* census = ascent.census
    # Where one point is in every span, the likelihood rises as the distribution closes in on it.
    cdef mask shared = census.floor <= census.ceiling
    cdef mask spike = census.floor == census.ceiling
    cdef vec bottom = framed(ascent.reader, census.floor)
    cdef vec top = framed(ascent.reader, census.ceiling)
    if not ascent.free_rate:
        shared, spike = ~is_finite(bottom) | ~is_finite(top), no_lane()
    elif not ascent.free_shift:
        shared = (bottom <= 0.0) & (top >= 0.0)
        spike = shared & (is_finite(bottom) | is_finite(top))
    cdef mask bounded = valid & spike & (census.exact == 0.0)
    # Spans that only touch the point share out its probability, which limits may do better.
    cdef mask contested = bounded & ((bottom == 0.0) | (top == 0.0))
    if not is_truncated(ascent.reader.samples.source):
        contested = no_lane()
    if any_of(bounded):
        sides = take_sides(ascent.reader, bounded)
        ascent.spike = select(bounded, spike_value(ascent, sides) / census.events, -INFINITY)
    ascend(ascent, (valid & ~shared) | contested, fit, peak)
    mark(fit, shared & ~contested, NO_MLE)
    if any_of(bounded):
        contested = contested & (larger(peak.value, ascent.limit) > ascent.spike + AT_LIMIT)
        ridge = find_ridge(ascent, sides, bounded & ~contested & sides.alone, peak)
        spike = spike & ~contested & ~ridge
        mark(fit, ridge, NOT_UNIQUE)
    cdef vec supremum = larger(peak.value, larger(ascent.limit, ascent.spike))
    peak.value = select(fit.status == <double>NO_MLE, supremum, peak.value)
    peak.value = select(spike, select(bounded, ascent.spike, INFINITY), peak.value)
    mark(fit, spike, BOUNDARY)
    return spike


cdef void fit_incomplete(const Law* law, Form form, Fitting* fit) noexcept nogil:
    cdef Reader reader
    cdef Census census
    cdef Ascent ascent
    cdef Peak peak
    cdef Bends bends
    cdef vec move
    cdef mask spike
    cdef int location = form == SHAPE_SCALE, spread = 1 - location
    if not any_of(fit.active):
        return
    open_reader(&reader, fit.samples, WHOLE_AXIS if form == LOC_SCALE else LOG_AXIS)
    cdef mask valid = take_census(&reader, fit.active, &census)
    ascent.law, ascent.reader, ascent.census = law, &reader, &census
    ascent.limit = ascent.spike = vec(-INFINITY)
    ascent.free_shift = is_free(&fit.request, location)
    ascent.free_rate = is_free(&fit.request, spread)
    cdef Placement at = place_frame(&ascent, form, fit, &reader)
    ascent.sketch = take_sketch(&reader, ascent.start, ascent.stop, fit.active)
    if fit.request.free:
        spike = maximize_incomplete(&ascent, valid, fit, &peak)
        move = select(spike, 0.0, peak.point[0] / peak.point[1])
        if ascent.free_rate and form == SHAPE_SCALE:
            fit.params[0] = select(spike, INFINITY, peak.point[1])
        elif ascent.free_rate:
            fit.params[1] = select(spike, 0.0, at.unit / peak.point[1])
        if ascent.free_shift and form == SHAPE_SCALE:
            fit.params[1] = times_exp(at.origin, move)
        elif ascent.free_shift and form == MU_SIGMA:
            fit.params[0] = log(at.origin) + move
        elif ascent.free_shift:
            fit.params[0] = select(spike, at.origin, (at.origin / at.unit + move) * at.unit)
        # A ridge is every scale if the location is known, and else a curve with no ends to report.
        fit.lowest[location] = fit.highest[location] = fit.params[location]
        fit.lowest[spread], fit.highest[spread] = vec(0.0), vec(INFINITY)
        if ascent.free_shift:
            fit.lowest[0] = fit.lowest[1] = fit.highest[0] = fit.highest[1] = vec(NAN)
        bends = bends_at(&peak, census.events / fit.samples.count)
        if form == SHAPE_SCALE:
            inform_shape_scale(fit, &bends, 1.0)
        else:
            inform_location_scale(fit, &bends)
    else:
        peak.value = ascent_value(&ascent, ascent.rate, valid)
    # The densities of exact values, from the frame's units to the data's.
    cdef vec stretch = census.exact * log(at.unit)
    if form != LOC_SCALE:
        stretch = census.exact * (log(at.origin) - reader.frame[2]) + ascent.sketch.exact_total
    fit.loglik = (peak.value * census.events - stretch) / fit.samples.count
    fit.unreached = select(fit.status == <double>NO_MLE, fit.loglik, -INFINITY)
    mark(fit, ~valid, INVALID)


cdef Law NORMAL_LAW = Law(normal_curves, tally_normal, 0.0, 1.0, 0, False, False)
cdef Law LOGISTIC_LAW = Law(logistic_curves, tally_logistic, 0.0, 1.8138, 0, True, True)
cdef Law GUMBEL_LAW = Law(gumbel_curves, tally_gumbel, EULER, 1.2825, -1, False, True)
cdef Law WEIBULL_LAW = Law(least_gumbel_curves, tally_weibull, -EULER, 1.2825, 1, True, False)


cdef void solve_incomplete_normal(const Summary* _data, Fitting* fit) noexcept nogil:
    fit_incomplete(&NORMAL_LAW, LOC_SCALE, fit)


cdef void solve_incomplete_lognormal(const Summary* _data, Fitting* fit) noexcept nogil:
    fit_incomplete(&NORMAL_LAW, MU_SIGMA, fit)


cdef void solve_incomplete_logistic(const Summary* _data, Fitting* fit) noexcept nogil:
    fit_incomplete(&LOGISTIC_LAW, LOC_SCALE, fit)


cdef void solve_incomplete_log_logistic(const Summary* _data, Fitting* fit) noexcept nogil:
    fit_incomplete(&LOGISTIC_LAW, SHAPE_SCALE, fit)


cdef void solve_incomplete_gumbel(const Summary* _data, Fitting* fit) noexcept nogil:
    fit_incomplete(&GUMBEL_LAW, LOC_SCALE, fit)


cdef void solve_incomplete_weibull(const Summary* _data, Fitting* fit) noexcept nogil:
    fit_incomplete(&WEIBULL_LAW, SHAPE_SCALE, fit)


register("incomplete normal", ("mle",), incomplete_needs, solve_incomplete_normal)
register("incomplete lognormal", ("mle",), incomplete_needs, solve_incomplete_lognormal)
register("incomplete logistic", ("mle",), incomplete_needs, solve_incomplete_logistic)
register("incomplete log_logistic", ("mle",), incomplete_needs, solve_incomplete_log_logistic)
register("incomplete gumbel", ("mle",), incomplete_needs, solve_incomplete_gumbel)
register("incomplete weibull", ("mle",), incomplete_needs, solve_incomplete_weibull)
