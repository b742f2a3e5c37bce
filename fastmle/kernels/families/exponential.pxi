cdef void solve_exponential(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec mean = data.values.mean.value
    if fit.request.free:
        fit.params[0] = mean
    if fit.request.loglik:
        fit.loglik = -log(fit.params[0]) - mean / fit.params[0]
    if fit.request.free:
        mark_unbounded(fit, data.high == 0.0)


register("exponential", ("mle", "moments"), mean_needs, solve_exponential)
