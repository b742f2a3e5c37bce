cdef enum:
    UNIFORM_UNBIASED = THIRD_METHOD
    UNIFORM_MINIMUM


cdef inline unsigned uniform_needs(const Request* request) noexcept nogil:
    return SPREAD if request.method == MOMENTS else 0


cdef inline vec reach(vec start, vec end) noexcept nogil:
    """end - start, rounded up where adding it back to start would fall short of end."""
    cdef vec length = end - start
    return select(start + length < end, next_up(length), length)


cdef inline void fit_uniform_loc(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec scale = fit.params[1]
    cdef vec lowest = smaller(reach(scale, data.high), data.low)
    if fit.request.method == MOMENTS:
        fit.params[0] = minus(data.values.mean, 0.5 * scale)
    else:
        fit.params[0] = clamp(0.5 * lowest + 0.5 * data.low, lowest, data.low)
    if fit.request.method == MLE:
        mark_interval(fit, 0, lowest, data.low)


cdef inline void fit_uniform_scale(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec loc = fit.params[0], n = data.count
    cdef int method = fit.request.method
    if method == MOMENTS:
        fit.params[1] = 2.0 * minus(data.values.mean, loc)
    elif method == UNIFORM_MINIMUM:
        fit.params[1] = (n + 1.0) * (data.low - loc)
    elif method == UNIFORM_UNBIASED:
        fit.params[1] = reach(loc, data.high) * ((n + 1.0) / n)
    else:
        fit.params[1] = reach(loc, data.high)


cdef inline void fit_uniform_both(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec margin, extent = reach(data.low, data.high)
    if fit.request.method == MOMENTS:
        margin = 1.7320508075688772 * standard_deviation(&data.values)
        fit.params[0], fit.params[1] = minus(data.values.mean, margin), 2.0 * margin
    elif fit.request.method == UNIFORM_UNBIASED:
        margin = extent / (data.count - 1.0)
        fit.params[0], fit.params[1] = data.low - margin, extent + 2.0 * margin
    else:
        fit.params[0], fit.params[1] = data.low, extent


cdef inline void solve_uniform(const Summary* data, Fitting* fit) noexcept nogil:
    cdef bint free_loc = is_free(&fit.request, 0), free_scale = is_free(&fit.request, 1)
    if free_loc and free_scale:
        fit_uniform_both(data, fit)
    elif free_loc:
        fit_uniform_loc(data, fit)
    elif free_scale:
        fit_uniform_scale(data, fit)
    cdef vec loc = fit.params[0], scale = fit.params[1]
    if fit.request.loglik:
        fit.loglik = select((data.low >= loc) & (data.high <= loc + scale), -log(scale), -INFINITY)
    if free_scale:
        mark(fit, scale == 0.0, BOUNDARY)
        mark_unbounded(fit, (scale == 0.0) & (data.high == loc))
        if free_loc and fit.request.method == UNIFORM_UNBIASED:
            mark(fit, data.count <= 1.0, NO_MLE)
    else:
        mark(fit, (data.low if free_loc else loc) + scale < data.high, INVALID)
    if not free_loc:
        mark(fit, data.low < loc, INVALID)


cdef bint express_uniform(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, uniform_needs, solve_uniform, 2, 0b11)


register(
    "uniform",
    ("mle", "moments", "unbiased", "minimum"),
    uniform_needs,
    solve_uniform,
    express_uniform,
)
