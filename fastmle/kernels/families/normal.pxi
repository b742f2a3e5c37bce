cdef inline vec distance_in(vec unit, Wide mean, vec centre) noexcept nogil:
    """(mean - centre) / unit, also where the difference alone would overflow."""
    cdef vec distance = minus(mean, centre)
    return select(
        is_finite(distance), distance / unit, 2.0 * ((0.5 * mean.value - 0.5 * centre) / unit)
    )


cdef vec normal_loglik(const Moments* moments, vec loc, vec scale) noexcept nogil:
    cdef vec spread = standard_deviation(moments) / scale
    cdef vec miss = distance_in(scale, moments.mean, loc)
    return -0.5 * (LN_2PI + spread * spread + miss * miss) - log(scale)


cdef inline void fit_normal(
    const Moments* moments, vec count, mask constant, Fitting* fit
) noexcept nogil:
    """Fit the first two parameters as the location and scale of a normal."""
    cdef vec distance
    cdef vec scale = standard_deviation(moments)
    cdef bint corrected = fit.request.method == THIRD_METHOD and both_free(&fit.request)
    if is_free(&fit.request, 0):
        fit.params[0] = moments.mean.value
    elif is_free(&fit.request, 1):
        distance = minus(moments.mean, fit.params[0])
        constant = constant & (distance == 0.0)
        scale = hypot(scale, distance)
    if corrected:
        scale = scale * sqrt(count / (count - 1.0))
    if is_free(&fit.request, 1):
        fit.params[1] = scale
    if fit.request.loglik:
        if is_free(&fit.request, 1) and not corrected:
            fit.loglik = -0.5 * (LN_2PI + 1.0) - log(scale)
        else:
            fit.loglik = normal_loglik(moments, fit.params[0], fit.params[1])
    if is_free(&fit.request, 1):
        mark_unbounded(fit, constant)
    if corrected:
        mark(fit, count <= 1.0, NO_MLE)


cdef inline void solve_normal(const Summary* data, Fitting* fit) noexcept nogil:
    fit_normal(&data.values, data.count, is_constant(data), fit)


cdef bint express_normal(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, spread_needs, solve_normal, 2, 0b11)


register("normal", ("mle", "moments", "bessel"), spread_needs, solve_normal, express_normal)
