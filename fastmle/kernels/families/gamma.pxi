cdef inline unsigned gamma_needs(const Request* request) noexcept nogil:
    cdef bint solves = request.method == MLE and is_free(request, 0)
    cdef unsigned needs = SPREAD if request.method == MOMENTS and both_free(request) else MEAN
    return needs | (LOG_GAP if solves or request.loglik else 0)


cdef inline Tangent gap_equation(vec shape, mask _active, void* gap) noexcept nogil:
    """ln(shape) - digamma(shape) = gap."""
    cdef Digamma digamma = digamma_rest(shape)
    return log_mismatch(digamma.rest, -digamma.slope, (<vec*>gap)[0])


cdef inline Tangent digamma_equation(vec shape, mask _active, void* target) noexcept nogil:
    """digamma(shape) = target."""
    cdef Tangent tangent
    cdef Digamma digamma = digamma_rest(shape)
    tangent.value = ((<vec*>target)[0] - log(shape)) + digamma.rest
    tangent.slope = -1.0 - digamma.slope
    return tangent


cdef vec gamma_shape(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec start, target, gap = data.log_gap
    if both_free(&fit.request):
        # Minka's approximation is within 1.5%, and the equation is almost linear.
        start = (3.0 - gap + sqrt((gap - 3.0) * (gap - 3.0) + 24.0 * gap)) / (12.0 * gap)
        return solve_for(fit, gap_equation, &gap, start, ~is_constant(data), 1e-5)
    target = log_ratio(data.values.mean.value, fit.params[1]) - gap
    start = select(target > -2.22, exp(target) + 0.5, -1.0 / (target + 0.5772))
    return solve_for(fit, digamma_equation, &target, start, is_finite(start))


cdef inline void solve_gamma(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec ratio, shape = fit.params[0]
    cdef vec mean = data.values.mean.value
    if is_free(&fit.request, 0):
        if fit.request.method == MLE:
            shape = gamma_shape(data, fit)
        elif is_free(&fit.request, 1):
            ratio = mean / data.values.unit
            shape = ratio * ratio / data.values.variance
        else:
            shape = mean / fit.params[1]
        if is_free(&fit.request, 1):
            shape = select(is_constant(data), INFINITY, shape)
        fit.params[0] = shape
    if is_free(&fit.request, 1):
        fit.params[1] = mean / shape
    if fit.request.loglik:
        fit.loglik = (
            log(shape) - factorial_rest(shape) - shape * data.log_gap - data.logs.mean.value
        )
        if not is_free(&fit.request, 1):
            fit.loglik = fit.loglik - scaled_deviance(shape, mean, fit.params[1])
        fit.limit = mean
    if both_free(&fit.request):
        mark_unbounded(fit, is_constant(data))


cdef bint express_gamma(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, gamma_needs, solve_gamma, 2, 0b11)


register("gamma", ("mle", "moments"), gamma_needs, solve_gamma, express_gamma)
