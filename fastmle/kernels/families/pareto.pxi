cdef inline unsigned pareto_needs(const Request* request) noexcept nogil:
    cdef bint by_moments = request.method == MOMENTS
    cdef bint logs = request.loglik or (is_free(request, 0) and not by_moments)
    return (SPREAD if by_moments else 0) | (LOG_EXCESS if logs else 0)


cdef vec log_excess(const Summary* data, const Fitting* fit) noexcept nogil:
    """The mean of ln(x / scale)."""
    cdef vec scale = fit.params[1], size = magnitude(data.logs.mean.value)
    cdef vec excess = minus(data.logs.mean, log(scale))
    cdef mask cancels = fit.active & (magnitude(excess) < 1e-3 * size)
    if any_of(cancels):
        excess = select(cancels, wide_difference(data.logs.mean, wide_log(scale)), excess)
        # With nearly all the weight on the scale, twice the digits are too few as well.
        cancels = cancels & (magnitude(excess) < 1e-15 * size) & (data.high > scale)
        if fit.samples != NULL and any_of(cancels):
            excess = select(
                cancels, scan_mean(fit.samples, sum_log_ratios, &scale, 1, cancels), excess
            )
    return select(data.high == scale, 0.0, excess)


cdef void match_pareto(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec ratio, above_one = fit.params[0] - 1.0
    cdef vec mean = data.values.mean.value
    if both_free(&fit.request):
        ratio = mean / standard_deviation(&data.values)
        above_one = sqrt(1.0 + ratio * ratio)
        fit.params[0] = 1.0 + above_one
    elif is_free(&fit.request, 0):
        fit.params[0] = mean / minus(data.values.mean, fit.params[1])
    if is_free(&fit.request, 1):
        fit.params[1] = mean / (1.0 + 1.0 / above_one)
        mark(fit, above_one <= 0.0, NO_MLE)


cdef void unbias_pareto(vec n, Fitting* fit) noexcept nogil:
    cdef vec shape = fit.params[0]
    cdef vec exposure = (n - 1.0 if is_free(&fit.request, 0) else n) * shape
    cdef double estimated = 2.0 if both_free(&fit.request) else 1.0
    if is_free(&fit.request, 1):
        fit.params[1] = fit.params[1] * (1.0 - 1.0 / exposure)
        mark(fit, ~(exposure > 1.0), NO_MLE)
    if is_free(&fit.request, 0):
        fit.params[0] = shape * ((n - estimated) / n)
        mark(fit, n <= estimated, NO_MLE)


cdef inline void solve_pareto(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec excess
    cdef bint has_excess = False
    if fit.request.method == MOMENTS:
        match_pareto(data, fit)
    else:
        if is_free(&fit.request, 1):
            fit.params[1] = data.low
        if is_free(&fit.request, 0):
            excess = log_excess(data, fit)
            has_excess = fit.request.method == MLE
            fit.params[0] = 1.0 / excess
        if fit.request.method == THIRD_METHOD:
            unbias_pareto(data.count, fit)
    cdef vec shape = fit.params[0], scale = fit.params[1]
    if fit.request.loglik:
        if not has_excess:
            excess = log_excess(data, fit)
        fit.loglik = select(
            data.low < scale, -INFINITY, log(shape) - shape * excess - data.logs.mean.value
        )
    if is_free(&fit.request, 0):
        mark_unbounded(fit, (data.high == scale) & (shape == INFINITY) & (fit.status == <double>OK))
    if not is_free(&fit.request, 1):
        mark(fit, data.low < scale, INVALID)


cdef bint express_pareto(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, pareto_needs, solve_pareto, 2, 0b11)


register("pareto", ("mle", "moments", "unbiased"), pareto_needs, solve_pareto, express_pareto)
