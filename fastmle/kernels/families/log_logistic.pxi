cdef unsigned log_logistic_needs(const Request* request) noexcept nogil:
    cdef bint anchored = request.method == MLE and is_free(request, 1)
    return shape_scale_needs(request) | (LOG_MEAN if anchored else 0)


cdef vec log_logistic_log_mean(vec shape) noexcept nogil:
    """ln of the mean at the scale 1, which is Gamma(1 + 1 / shape) Gamma(1 - 1 / shape)."""
    cdef vec c = 1.0 / shape
    return c * c * (log_gamma_1p(c).square + log_gamma_1p(-c).square)


cdef vec log_mean_above_one(vec surplus) noexcept nogil:
    return log_logistic_log_mean(1.0 + surplus)


cdef vec variation_above_two(vec surplus) noexcept nogil:
    return log_logistic_log_mean(1.0 + 0.5 * surplus) - 2.0 * log_logistic_log_mean(2.0 + surplus)


cdef void match_log_logistic(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec target, start, shape
    cdef bint both = both_free(&fit.request)
    cdef double pole = 2.0 if both else 1.0
    if is_free(&fit.request, 0):
        # Beyond this cap the shape is its pole to 13 digits.
        target = smaller(log_variation(data) if both else log_mean_over(data, fit.params[1]), 30.0)
        start = sqrt(pole * ZETA_2 / target) * exp(-target)
        shape = pole + invert(
            fit, variation_above_two if both else log_mean_above_one, target, start, target > 0.0
        )
        fit.params[0] = select(target == 0.0, INFINITY, shape)
    if is_free(&fit.request, 1):
        fit.params[1] = data.values.mean.value * exp(-log_logistic_log_mean(fit.params[0]))
        mark(fit, fit.params[0] <= 1.0, NO_MLE)


cdef void solve_log_logistic(const Summary* data, Fitting* fit) noexcept nogil:
    if fit.request.method == MOMENTS:
        match_log_logistic(data, fit)
    fit_shape_scale(&LOGISTIC, data, fit)


cdef vec apply_log_logistic_log_mean(const vec* operands) noexcept nogil:
    return log_logistic_log_mean(operands[0])


register_pointwise("log_logistic_log_mean", apply_log_logistic_log_mean, 1)
register("log_logistic", ("mle", "moments"), log_logistic_needs, solve_log_logistic)
