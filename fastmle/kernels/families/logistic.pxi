cdef struct LogisticCurve:
    # The standard log-density is -distance - 2 ln(divisor), with the slope side * (2 tail - 1).
    # The parts stay apart because sums of them can be exact, or spare a logarithm a value.
    vec distance
    vec divisor
    vec side
    vec tail  # the probability beyond z
    vec density  # and half of minus the second derivative


cdef inline LogisticCurve logistic_curve(vec z) noexcept nogil:
    cdef LogisticCurve curve
    curve.distance = magnitude(z)
    cdef vec odds = raised_exp(larger(-curve.distance, -600.0), 0.0)
    curve.divisor = 1.0 + odds
    curve.side = select(z < 0.0, -1.0, 1.0)
    curve.tail = odds / curve.divisor
    curve.density = multiply_add(-curve.tail, curve.tail, curve.tail)
    return curve


cdef inline void logistic_term(const Point* point, const vec* rate, vec* out) noexcept nogil:
    cdef LogisticCurve curve = logistic_curve(rate[0] * point.x)
    out[0], out[1] = curve.divisor, curve.distance


cdef void sum_logistic(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold_with_log(tile, logistic_term, arguments.values, sums, 2)
    set_sum(sums, 0, widen(-2.0 * sum_at(sums, 0) - sum_at(sums, 1)))


cdef inline void logistic_slopes_term(const Point* point, const vec* line, vec* out) noexcept nogil:
    cdef LogisticCurve curve = logistic_curve(multiply_add(point.x, line[1], -line[0]))
    out[0], out[1], out[2] = curve.divisor, curve.distance, curve.side
    out[3] = curve.side * curve.tail
    out[4] = out[3] * point.x
    out[5] = curve.density
    out[6] = out[5] * point.x
    out[7] = out[6] * point.x


cdef void sum_logistic_slopes(
    const Tile* tile, const Arguments* arguments, Sums* sums
) noexcept nogil:
    fold_with_log(tile, logistic_slopes_term, arguments.values, sums, 8)


cdef void logistic_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    """In (shift, rate), where the log-likelihood is concave."""
    cdef int k
    cdef Sums sums
    cdef vec[8] means
    cdef const View* view = <const View*>context
    cdef vec shift = point[0], rate = point[1], scale = 1.0 / rate
    cdef vec share = 1.0 / view.samples.count
    scan_view(view, sum_logistic_slopes, point, 2, active, &sums)
    for k in range(8):
        means[k] = sum_at(&sums, k) * share
    surface.value = log(rate) - means[1] - 2.0 * means[0]
    surface.gradient[0] = means[2] - 2.0 * means[3]
    surface.gradient[1] = (1.0 - means[1] - shift * means[2]) * scale + 2.0 * means[4]
    surface.curvature[0][0] = 2.0 * means[5]
    surface.curvature[1][0] = -2.0 * means[6]
    surface.curvature[1][1] = 2.0 * means[7] + scale * scale
    surface.units[0], surface.units[1] = vec(1.0), rate


cdef mask has_positive_rate(const vec* point, void* _context) noexcept nogil:
    return point[1] > 0.0


cdef void solve_logistic_line(
    const View* view, mask where, Fitting* fit, Line* line
) noexcept nogil:
    cdef Peak peak
    cdef Problem problem = Problem(
        logistic_surface,
        has_positive_rate,
        <void*>view,
        line.free_shift | line.free_rate << 1,
        INFINITY,
        3e-6,
    )
    peak.point[0] = peak.point[2] = vec(0.0)
    peak.point[1] = 2.0 * LN2 / line.mean_size if line.free_rate else line.rate
    climb(fit, &problem, where, &peak)
    line.shift, line.rate, line.loglik = peak.point[0], peak.point[1], peak.value


cdef vec logistic_anchor(const Summary* data, const Fitting* _fit, bint of_logs) noexcept nogil:
    if of_logs:
        return clamp(exp(data.logs.mean.value), data.low, data.high)
    return data.values.mean.value


cdef Standard LOGISTIC = Standard(solve_logistic_line, logistic_anchor, sum_logistic)


cdef unsigned logistic_needs(const Request* request) noexcept nogil:
    return SPREAD if request.method == MOMENTS else MEAN


cdef void match_logistic(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec spread = standard_deviation(&data.values)
    if is_free(&fit.request, 0):
        fit.params[0] = data.values.mean.value
    else:
        spread = hypot(spread, minus(data.values.mean, fit.params[0]))
    if is_free(&fit.request, 1):
        fit.params[1] = spread / sqrt(vec(2.0 * ZETA_2))


cdef void solve_logistic(const Summary* data, Fitting* fit) noexcept nogil:
    if fit.request.method == MOMENTS:
        match_logistic(data, fit)
    fit_location_scale(&LOGISTIC, data, fit)


register("logistic", ("mle", "moments"), logistic_needs, solve_logistic)
