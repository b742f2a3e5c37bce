cdef inline void solve_exponential(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec mean = data.values.mean.value
    if fit.request.free:
        fit.params[0] = mean
    if fit.request.loglik:
        fit.loglik = -log(fit.params[0]) - mean / fit.params[0]
    if fit.request.free:
        mark_unbounded(fit, data.high == 0.0)


cdef bint express_exponential(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, mean_needs, solve_exponential, 1, 0b1)


register("exponential", ("mle", "moments"), mean_needs, solve_exponential, express_exponential)
