cdef extern from *:
    const double WIDE "80.0"  # in scales: the tails from both sides of such a gap are below 1e-17
    const double BALANCED "1e-14"  # two halves of the weight that differ by less are equal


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


cdef inline void bridged_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef Point moved
    moved.x = select(point.x > 0.0, (point.x - arguments[2]) + arguments[3], point.x)
    logistic_slopes_term(&moved, arguments, out)


cdef void sum_bridged(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold_with_log(tile, bridged_term, arguments.values, sums, 8)


cdef struct Bridge:
    # A view in which the gap from 0 to the next value may be narrowed.
    const View* view
    vec gap
    vec narrowed


cdef void logistic_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    """In (shift, rate), where the log-likelihood is concave."""
    cdef int k
    cdef Sums sums
    cdef vec[8] means
    cdef vec[4] arguments
    cdef const Bridge* bridge = <const Bridge*>context
    cdef vec shift = point[0], rate = point[1], scale = 1.0 / rate
    cdef vec share = 1.0 / bridge.view.samples.count
    cdef Statistic statistic = sum_bridged if any_of(bridge.gap > 0.0) else sum_logistic_slopes
    arguments[0], arguments[1] = shift, rate
    arguments[2], arguments[3] = bridge.gap, bridge.narrowed
    scan_view(bridge.view, statistic, arguments, 4, active, &sums)
    for k in range(8):
        means[k] = sum_at(&sums, k) * share
    means[2] = select(magnitude(means[2]) < BALANCED, 0.0, means[2])
    surface.value = log(rate) - means[1] - 2.0 * means[0]
    surface.gradient[0] = means[2] - 2.0 * means[3]
    surface.gradient[1] = (1.0 - means[1] - shift * means[2]) * scale + 2.0 * means[4]
    surface.curvature[0][0] = 2.0 * means[5]
    surface.curvature[1][0] = -2.0 * means[6]
    surface.curvature[1][1] = 2.0 * means[7] + scale * scale
    surface.units[0], surface.units[1] = vec(1.0), rate


cdef mask has_positive_rate(const vec* point, void* _context) noexcept nogil:
    return point[1] > 0.0


cdef inline void side_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = select(point.x > 0.0, 1.0, -1.0)


cdef void sum_sides(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    fold(tile, side_term, NULL, sums, 0, 1)
    find_least_positive(tile, sums)


cdef void narrow_middle_gap(Bridge* bridge, vec rate, mask where) noexcept nogil:
    """Where half the weight lies on each side of a wide gap, keep the tails from underflowing.

    The maximum is then where the two tails balance, at a distance from the gap's middle that does
    not depend on its width.
    """
    cdef Sums sums
    scan_view(bridge.view, sum_sides, NULL, 0, where, &sums)
    where = where & (magnitude(mean_at(bridge.view.samples, &sums, 0)) < BALANCED)
    where = where & (sums.low * rate > WIDE)
    bridge.gap = select(where, sums.low, 0.0)
    bridge.narrowed = select(where, WIDE / rate, 0.0)


cdef void solve_logistic_line(
    const View* view, mask where, Fitting* fit, Line* line
) noexcept nogil:
    cdef Peak peak
    cdef Bridge bridge = Bridge(view, vec(0.0), vec(0.0))
    cdef unsigned free = line.free_shift | line.free_rate << 1
    cdef Problem problem = Problem(
        logistic_surface, has_positive_rate, &bridge, free, INFINITY, 3e-6
    )
    if line.free_rate:
        line.rate = 2.0 * LN2 / line.mean_size
    else:
        narrow_middle_gap(&bridge, line.rate, where)
    peak.point[0] = 0.5 * bridge.narrowed * line.rate
    peak.point[1], peak.point[2] = line.rate, vec(0.0)
    climb(fit, &problem, where, &peak)
    line.shift = peak.point[0] + 0.5 * (bridge.gap - bridge.narrowed) * line.rate
    line.rate, line.loglik = peak.point[1], peak.value
    if fit.request.loglik:
        settle_curvature(&problem, &peak)
        # The density in the middle of a gap falls with half of its width.
        line.bends = bends_at(&peak, exp(0.5 * (bridge.narrowed - bridge.gap) * line.rate))


cdef vec logistic_anchor(const Summary* data, const Fitting* fit, bint of_logs) noexcept nogil:
    """The mean; but under a known scale far below the spread, the estimate is near the median."""
    cdef vec[2] middle
    cdef mask wide
    cdef vec mean = exp(data.logs.mean.value) if of_logs else data.values.mean.value
    mean = clamp(mean, data.low, data.high)
    if both_free(&fit.request):
        return mean
    if of_logs:
        wide = fit.active & (log_ratio(data.high, data.low) * fit.params[0] > WIDE)
    else:
        wide = fit.active & (data.high - data.low > WIDE * fit.params[1])
    if not any_of(wide):
        return mean
    straddle(fit.samples, 0.5 * fit.samples.count, middle)
    select_at(fit.samples, wide, middle, 2)
    # The one that the view sees as the lower.
    return select(wide, middle[<int>of_logs], mean)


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
