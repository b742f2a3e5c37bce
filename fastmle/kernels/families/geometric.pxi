cdef inline void solve_geometric(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec q, failures = larger(-complement(data), 0.0)
    if fit.request.free:
        fit.params[0] = 1.0 / data.values.mean.value
        mark(fit, data.high == 1.0, BOUNDARY)
    if fit.request.loglik:
        q = failures * fit.params[0] if fit.request.free else 1.0 - fit.params[0]
        fit.loglik = log_sequence(vec(1.0), failures, fit.params[0], q)


cdef bint express_geometric(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, count_needs, solve_geometric, 1, 0b1)


register("geometric", ("mle", "moments"), count_needs, solve_geometric, express_geometric)
