cdef unsigned laplace_needs(const Request* request) noexcept nogil:
    return SPREAD if request.method == MOMENTS else 0


cdef inline void distance_term(const Point* point, const vec* line, vec* out) noexcept nogil:
    out[0] = magnitude(multiply_add(point.x, line[0], line[1]))


cdef void sum_distances(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, distance_term, arguments.values, sums, 0, 1)


cdef vec spread_about_loc(const Summary* data, bint free_loc, vec loc) noexcept nogil:
    """The root mean square about the mean, or about a known location."""
    cdef vec spread = standard_deviation(&data.values)
    return spread if free_loc else hypot(spread, minus(data.values.mean, loc))


cdef void solve_laplace(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec[2] middle, line
    cdef vec unit, distance
    cdef bint free_loc = is_free(&fit.request, 0), free_scale = is_free(&fit.request, 1)
    cdef bint mle = fit.request.method == MLE
    if not any_of(fit.active):
        return
    if free_loc and mle:
        straddle(fit.samples, 0.5 * fit.samples.count, middle)
        select_at(fit.samples, fit.active, middle, 2)
        fit.params[0] = midpoint(middle[0], middle[1])
    elif free_loc:
        fit.params[0] = data.values.mean.value
    if free_scale and not mle:
        fit.params[1] = spread_about_loc(data, free_loc, fit.params[0]) * SQRT_HALF
    if fit.request.loglik or (free_scale and mle):
        unit = unit_of(larger(larger(-data.low, data.high), magnitude(fit.params[0])))
        line[0] = 1.0 / unit
        line[1] = -fit.params[0] * line[0]
        distance = scan_mean(fit.samples, sum_distances, line, 2, fit.active)
        if free_scale and mle:
            fit.params[1] = distance * unit
        if fit.request.loglik:
            distance = select(distance > 0.0, distance / (fit.params[1] * line[0]), 0.0)
            fit.loglik = -(LN2 + log(fit.params[1])) - distance
    if free_loc and mle:
        mark_interval(fit, 0, middle[0], middle[1])
    if free_scale:
        mark_unbounded(fit, fit.params[1] == 0.0)


register("laplace", ("mle", "moments"), laplace_needs, solve_laplace)
