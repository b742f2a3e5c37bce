cdef inline unsigned poisson_needs(const Request* request) noexcept nogil:
    # The distance from a known rate needs the mean in units of the spread.
    cdef bint spread = request.method == THIRD_METHOD or not request.free
    cdef unsigned needs = SPREAD if spread else MEAN
    return needs | (POISSON_PEAK if request.loglik else 0)


cdef inline void solve_poisson(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Wide mean = data.values.mean
    cdef bint at_mean = fit.request.free and fit.request.method != THIRD_METHOD
    if at_mean:
        fit.params[0] = mean.value
        mark(fit, data.high == 0.0, BOUNDARY)
    elif fit.request.free:
        fit.params[0] = plain_variance(&data.values) * (data.count / (data.count - 1.0))
        mark(fit, is_constant(data), BOUNDARY)
        mark(fit, data.count <= 1.0, NO_MLE)
    if fit.request.loglik:
        fit.loglik = data.poisson_peak
        if not at_mean:
            fit.loglik = fit.loglik - deviance(
                mean.value, fit.params[0], -minus(mean, fit.params[0])
            )


cdef bint express_poisson(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, poisson_needs, solve_poisson, 1, 0b1)


register("poisson", ("mle", "moments", "variance"), poisson_needs, solve_poisson, express_poisson)
