cdef inline unsigned count_needs(const Request* request) noexcept nogil:
    """The mean; a likelihood also needs its distance from the edge of the support."""
    return MEAN | (MEAN_ERROR if request.loglik else 0)


cdef inline vec log_sequence(vec successes, vec failures, vec p, vec q) noexcept nogil:
    """The log-probability of independent successes and failures in a given order."""
    return times_log(successes, p, q) + times_log(failures, q, p)


cdef inline void solve_bernoulli(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec mean = data.values.mean.value
    cdef vec q = complement(data)
    if fit.request.free:
        fit.params[0] = mean
        mark(fit, is_constant(data), BOUNDARY)
    else:
        q = 1.0 - fit.params[0]
    if fit.request.loglik:
        fit.loglik = log_sequence(mean, larger(complement(data), 0.0), fit.params[0], q)


cdef bint express_bernoulli(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, count_needs, solve_bernoulli, 1, 0b1)


register("bernoulli", ("mle", "moments"), count_needs, solve_bernoulli, express_bernoulli)
