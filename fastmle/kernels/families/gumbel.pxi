cdef enum:
    # Sums of exp(-z) are kept this power of two too large, so that values whose terms would
    # underflow still outweigh a minimum of the tiniest weight.
    TILT_POWER = 512


cdef struct Curve:
    # A standard log-density at one point.
    vec value
    vec slope
    vec bend  # minus the second derivative


cdef inline Curve gumbel_curve(vec z) noexcept nogil:
    cdef vec tail = exp(-z)
    return Curve(select(tail < INFINITY, -z - tail, -INFINITY), tail - 1.0, tail)


cdef inline void gumbel_term(const Point* point, const vec* rate, vec* out) noexcept nogil:
    out[0] = gumbel_curve(rate[0] * point.x).value


cdef void sum_gumbel(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, gumbel_term, arguments.values, sums, 0, 1)


cdef struct Tilt:
    # The values z = rate * (u - low), which are never negative, under the weights exp(-z).
    vec rate
    vec log_mass  # ln mean exp(-z)
    vec mean
    vec variance
    vec third  # cumulant


cdef inline void tilt_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef vec fall = larger(multiply_add(point.x, arguments[0], arguments[1]), -1000.0)
    out[0] = raised_exp(fall, TILT_POWER)
    out[1] = out[0] * fall
    out[2] = out[1] * fall
    out[3] = out[2] * fall


cdef void sum_tilt(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, tilt_term, arguments.values, sums, 0, 4)


cdef vec log_lowered(vec raised) noexcept nogil:
    cdef Split parts = split(raised)
    parts.exponent = parts.exponent - <double>TILT_POWER
    return log_of_parts(parts)


cdef Tilt tilt_at(const View* view, vec low, vec rate, mask wanted) noexcept nogil:
    cdef Sums sums
    cdef Tilt tilt
    cdef vec[2] arguments
    arguments[0], arguments[1] = -rate, rate * low
    scan_view(view, sum_tilt, arguments, 2, wanted, &sums)
    cdef vec share = 1.0 / sum_at(&sums, 0)
    cdef vec square = sum_at(&sums, 2) * share
    tilt.rate = rate
    tilt.log_mass = log_lowered(mean_at(view.samples, &sums, 0))
    tilt.mean = -sum_at(&sums, 1) * share
    tilt.variance = square - tilt.mean * tilt.mean
    tilt.third = -sum_at(&sums, 3) * share - tilt.mean * (square + 2.0 * tilt.variance)
    return tilt


cdef inline vec log_mass_near(const Tilt* tilt, vec rate) noexcept nogil:
    """The tilt's `log_mass` at a rate close to its own, which saves a last pass."""
    cdef vec step = (rate - tilt.rate) / tilt.rate
    return tilt.log_mass - step * (
        tilt.mean - step * (0.5 * tilt.variance - step * (1.0 / 6.0) * tilt.third)
    )


cdef Bends bends_near(const Tilt* tilt, const Line* line, vec mass) noexcept nogil:
    """As `log_mass_near`, for the information, given the mean of exp(-z) there."""
    cdef vec ratio = line.rate / tilt.rate
    cdef vec step = ratio - 1.0
    cdef vec mean = ratio * (tilt.mean - step * (tilt.variance - 0.5 * step * tilt.third))
    cdef vec variance = ratio * ratio * (tilt.variance - step * tilt.third)
    mean = mean + (line.rate * line.low - line.shift)
    return Bends(mass, -mass * mean, 1.0 + mass * (variance + mean * mean))


cdef struct RateSearch:
    const View* view
    const Line* line
    Tilt last


cdef Tangent gumbel_equation(vec rate, mask active, void* context) noexcept nogil:
    """mean(z (1 - exp(-z))) = 1, with the best shift for this rate if the shift is free."""
    cdef vec mass
    cdef RateSearch* search = <RateSearch*>context
    cdef const Line* line = search.line
    cdef Tilt tilt = tilt_at(search.view, line.low, rate, active)
    blend_vectors(active, &tilt, &search.last, sizeof(Tilt))
    cdef vec first = tilt.mean + rate * line.low, second = tilt.variance, third = tilt.third
    if not line.free_shift:
        mass = exp(smaller(tilt.log_mass - rate * line.low, 100.0))
        third = mass * (third + first * (3.0 * second + first * first))
        second = mass * (second + first * first)
        first = mass * first
    cdef vec value = larger(rate * line.mean - first, DBL_MIN)
    value = select(is_nan(first), NAN, value)
    return halley_mismatch(value, value + second, value + 3.0 * second - third)


cdef void solve_gumbel_line(const View* view, mask where, Fitting* fit, Line* line) noexcept nogil:
    cdef RateSearch search
    cdef vec start, square, mass
    if not line.free_rate:
        line.shift = line.rate * line.low - tilt_at(view, line.low, line.rate, where).log_mass
        return
    search.view, search.line = view, line
    search.last = Tilt(vec(1.0), vec(0.0), vec(0.0), vec(0.0), vec(0.0))
    if line.free_shift:
        square = line.mean * line.mean
        start = sqrt(ZETA_2 / larger(line.mean_square - square, 1e-6 * square))
    else:
        start = sqrt((ZETA_2 + EULER * EULER) / line.mean_square)
        # No weight is light enough for a value to lie more scales below the location.
        start = smaller(start, 750.0 / larger(-line.low, DBL_MIN))
    line.rate = solve_for(fit, gumbel_equation, &search, start, where, 1e-4)
    # A light minimum far below the rest makes the equation too steep to stop so early.
    cdef mask steep = where & (line.rate * (line.mean - line.low) > 8.0)
    if any_of(steep):
        start = solve_for(fit, gumbel_equation, &search, line.rate, steep, 1e-8)
        line.rate = select(steep, start, line.rate)
    cdef vec log_mass = log_mass_near(&search.last, line.rate) - line.rate * line.low
    if line.free_shift:
        line.shift = -log_mass
    if fit.request.loglik:
        line.loglik = log(line.rate) - line.rate * line.mean
        mass = vec(1.0) if line.free_shift else exp(log_mass)
        line.loglik = line.loglik - (1.0 + log_mass if line.free_shift else mass)
        line.bends = bends_near(&search.last, line, mass)


cdef vec gumbel_anchor(const Summary* data, const Fitting* _fit, bint of_logs) noexcept nogil:
    return data.high if of_logs else data.low


cdef Standard GUMBEL = Standard(solve_gumbel_line, gumbel_anchor, sum_gumbel)


cdef unsigned gumbel_needs(const Request* request) noexcept nogil:
    return SPREAD if request.method == MOMENTS else 0


cdef void match_gumbel(const Summary* data, Fitting* fit) noexcept nogil:
    if both_free(&fit.request):
        fit.params[1] = standard_deviation(&data.values) / sqrt(vec(ZETA_2))
    elif is_free(&fit.request, 1):
        fit.params[1] = minus(data.values.mean, fit.params[0]) / EULER
    if is_free(&fit.request, 0):
        fit.params[0] = minus(data.values.mean, EULER * fit.params[1])


cdef void solve_gumbel(const Summary* data, Fitting* fit) noexcept nogil:
    if fit.request.method == MOMENTS:
        match_gumbel(data, fit)
    fit_location_scale(&GUMBEL, data, fit)


register("gumbel", ("mle", "moments"), gumbel_needs, solve_gumbel)
