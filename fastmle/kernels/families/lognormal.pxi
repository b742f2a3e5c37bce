cdef inline unsigned lognormal_needs(const Request* request) noexcept nogil:
    if request.method == MLE:
        return LOG_SPREAD
    return SPREAD | (LOG_SPREAD if request.loglik else 0)


cdef void match_lognormal(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Wide mean = data.values.mean
    cdef vec variation, variance = fit.params[1] * fit.params[1]
    if both_free(&fit.request):
        variation = standard_deviation(&data.values) / mean.value
        variance = log1p(variation * variation)
    elif is_free(&fit.request, 1):
        variance = 2.0 * (minus(wide_log(mean.value), fit.params[0]) + mean.error / mean.value)
    if is_free(&fit.request, 0):
        fit.params[0] = near_one(mean.value, -complement(data)).log - 0.5 * variance
    if is_free(&fit.request, 1):
        fit.params[1] = sqrt(variance)
    if fit.request.loglik:
        fit.loglik = normal_loglik(&data.logs, fit.params[0], fit.params[1])
    if is_free(&fit.request, 1):
        mark(fit, variance == 0.0, BOUNDARY)
        fit.loglik = select(variance == 0.0, -INFINITY, fit.loglik)
        mark_unbounded(fit, (variance == 0.0) & is_constant(data))


cdef inline void solve_lognormal(const Summary* data, Fitting* fit) noexcept nogil:
    if fit.request.method == MLE:
        fit_normal(&data.logs, data.count, is_constant(data), fit)
    else:
        match_lognormal(data, fit)
    if fit.request.loglik:
        fit.loglik = fit.loglik - data.logs.mean.value


cdef bint express_lognormal(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, lognormal_needs, solve_lognormal, 2, 0b11)


register("lognormal", ("mle", "moments"), lognormal_needs, solve_lognormal, express_lognormal)
