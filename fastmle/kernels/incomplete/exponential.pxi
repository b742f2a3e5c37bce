# A density proportional to exp(-decay * u) within the limits, for a decay of either sign.
# It is the exponential family, and what any other becomes within limits that it moves far from.

cdef extern from *:
    # A distribution this much wider than the data cannot be told from one with no end.
    const double FLAT "1e-10"
    # The unit of a rate, as a share of it: a step of a whole rate would land next to zero.
    const double STRIDE "0.7"

# The series of (1/2 - mean) / t and of the variance, in t^2, of exp(-t u) on [0, 1].
cdef double[4] DECAY_MEAN
DECAY_MEAN[:] = [1. / 12, -1. / 720, 1. / 30240, -1. / 1209600]
cdef double[4] DECAY_VARIANCE
DECAY_VARIANCE[:] = [1. / 12, -1. / 240, 1. / 6048, -1. / 172800]


cdef Curve closed_decay(vec width, vec rate) noexcept nogil:
    """ln of the mass of rate * exp(-rate * u) on [0, width], apart from ln(rate) in the slopes."""
    cdef vec t = rate * select(width > 0.0, width, 1.0)
    cdef vec square = t * t
    cdef vec scale = 1.0 / rate
    cdef vec mass, survival = exp_and_rest(-t, &mass)
    survival = select(t < 700.0, survival, 0.0)
    cdef vec cut = width * survival / mass
    cdef vec value = log_near_one(mass, -survival)
    if any_of(t < DBL_MIN):
        value = select(t < DBL_MIN, log(rate) + log(width), value)
    cdef mask short_span = t < 0.1
    return Curve(
        value,
        select(short_span, width * (t * polynomial(square, DECAY_MEAN, 4) - 0.5), cut - scale),
        select(
            short_span,
            -width * width * polynomial(square, DECAY_VARIANCE, 4),
            cut * (cut + width) - scale * scale,
        ),
    )


cdef inline Curve decay_within(vec width, vec rate, Curve endless) noexcept nogil:
    cdef Curve curve
    cdef mask closed = (width > 0.0) & (width < INFINITY)
    if not any_of(closed):
        return endless
    curve = closed_decay(width, rate)
    return Curve(
        select(closed, curve.value, endless.value),
        select(closed, curve.slope, endless.slope),
        select(closed, curve.bend, endless.bend),
    )


cdef void tally_decay(const Evidence* evidence, const Arguments* given, Sums* sums) noexcept nogil:
    """The log-likelihood, and its slope and bend in the size of the decay."""
    cdef Py_ssize_t row
    cdef Span seen, limits
    cdef Curve part, whole
    cdef vec weight, distance, last = vec(NAN)
    cdef mask counts, exact, falls = given.values[0] > 0.0
    cdef vec rate = larger(magnitude(given.values[0]), 1.0 / FARTHEST)
    cdef vec log_rate = log(rate), scale = 1.0 / rate
    cdef Curve endless = Curve(vec(0.0), -scale, -scale * scale)
    cdef vec[3] totals
    totals[0] = totals[1] = totals[2] = vec(0.0)
    whole = endless
    for row in range(evidence.rows):
        seen, limits = span_at(&evidence.seen, row), span_at(&evidence.limits, row)
        weight, exact = evidence.weights[row], seen.width == 0.0
        distance = select(falls, seen.lower - limits.lower, limits.upper - seen.upper)
        # A span that is open where the density grows holds all of the probability.
        counts = (weight != 0.0) & (distance < INFINITY)
        part = decay_within(seen.width, rate, endless)
        if not all_of(limits.width == last):
            last = limits.width
            whole = decay_within(last, rate, endless)
        part.value = select(exact, log_rate, part.value) - whole.value - rate * distance
        part.slope = select(exact, 0.0, part.slope) - whole.slope - distance
        part.bend = select(exact, 0.0, part.bend) - whole.bend
        totals[0] = add_where(counts, totals[0], weight * part.value)
        totals[1] = add_where(counts, totals[1], weight * part.slope)
        totals[2] = add_where(counts, totals[2], weight * part.bend)
    set_sums(sums, totals, 3)


cdef struct Decay:
    const Reader* reader
    vec share  # of each sum in the objective
    vec extent
    mask may_fall  # the signs that the decay can have
    mask may_grow
    mask may_flatten


cdef void decay_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    cdef Sums sums
    cdef const Decay* decay = <const Decay*>context
    cdef vec rate = magnitude(point[0])
    cdef mask either = decay.may_fall & decay.may_grow
    scan_evidence(decay.reader, tally_decay, point, 1, active, &sums)
    surface.value = sum_at(&sums, 0) * decay.share
    surface.gradient[0] = sum_at(&sums, 1) * select(point[0] > 0.0, decay.share, -decay.share)
    surface.curvature[0][0] = sum_at(&sums, 2) * decay.share
    surface.units[0] = STRIDE * select(either, larger(rate, 1.0 / decay.extent), rate)
    surface.escaped = decay.may_flatten & (rate * decay.extent < FLAT)


cdef mask has_allowed_sign(const vec* point, void* context) noexcept nogil:
    cdef const Decay* decay = <const Decay*>context
    return (decay.may_fall | (point[0] < 0.0)) & (decay.may_grow | (point[0] > 0.0))


cdef inline Problem decay_problem(Decay* decay) noexcept nogil:
    return Problem(decay_surface, has_allowed_sign, decay, 1, INFINITY, 3e-7)


cdef vec decay_value(Decay* decay, vec point, mask wanted) noexcept nogil:
    cdef Surface surface
    if not any_of(wanted):
        return vec(-INFINITY)
    decay_surface(&point, wanted, decay, &surface)
    return select(wanted, surface.value, -INFINITY)


cdef void solve_incomplete_exponential(const Summary* _data, Fitting* fit) noexcept nogil:
    cdef Reader reader
    cdef Census census
    cdef Peak peak
    if not any_of(fit.active):
        return
    open_reader(&reader, fit.samples, HALF_AXIS)
    cdef mask valid = take_census(&reader, fit.active, &census)
    cdef vec zero = vec(0.0), count = fit.samples.count
    cdef vec reach = zero if fit.request.free else fit.params[0]
    cdef vec unit = unit_of(larger(census.highest_lower, reach))
    set_frame(&reader, zero, unit, zero)
    cdef Sketch sketch = take_sketch(&reader, zero, zero, fit.active)
    cdef Decay decay = Decay(
        &reader, 1.0 / census.events, sketch.extent, every_lane(), no_lane(), census.spreads
    )
    cdef Problem problem = decay_problem(&decay)
    cdef mask endless = census.ceiling == INFINITY
    cdef mask instant = ~endless & (census.floor == -INFINITY)
    if fit.request.free:
        # This is the maximum if all values are exact or open above, and so are the limits.
        peak.point[0] = census.capped / sketch.exposure
        peak.point[1] = peak.point[2] = zero
        climb(fit, &problem, valid & ~endless & ~instant, &peak)
        fit.params[0] = select(instant, 0.0, unit / peak.point[0])
        inform(
            fit, 0, 0, peak.curvature[0][0] * peak.point[0] * peak.point[0] * census.events / count
        )
        mark(fit, endless | peak.escaped, NO_MLE)
        mark(fit, instant, BOUNDARY)
    else:
        peak.value = decay_value(&decay, smaller(unit / fit.params[0], DBL_MAX), valid)
    fit.loglik = (peak.value * census.events - census.exact * log(unit)) / count
    if fit.request.free:
        fit.loglik = select(instant, select(census.exact > 0.0, INFINITY, 0.0), fit.loglik)
    mark(fit, ~valid, INVALID)


cdef unsigned incomplete_needs(const Request* _request) noexcept nogil:
    return 0


register("incomplete exponential", ("mle",), incomplete_needs, solve_incomplete_exponential)
