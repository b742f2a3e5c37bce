cdef extern from *:
    # Gamma(1 + c), the mean at the shape 1 / c and the scale 1, is least at this c.
    const double WEIBULL_TURN "0.46163214496836236"
    const double LEAST_LOG_GAMMA "(-0.12148629053584961)"


cdef vec weibull_variation(vec shape) noexcept nogil:
    return log_gamma_bend(1.0 / shape) / (shape * shape)


cdef vec fall_before_turn(vec surplus) noexcept nogil:
    return -log_gamma_1p(1.0 / (1.0 / WEIBULL_TURN + surplus)).value


cdef vec rise_after_turn(vec closeness) noexcept nogil:
    return larger(log_gamma_1p(WEIBULL_TURN + 1.0 / closeness).value - LEAST_LOG_GAMMA, 0.0)


cdef vec weibull_shape_from_mean(const Summary* data, Fitting* fit) noexcept nogil:
    """Two shapes can give one mean, so the spread of the data says on which side to look."""
    cdef vec target = log_mean_over(data, fit.params[1])
    cdef vec rise = target - LEAST_LOG_GAMMA
    cdef mask tight = log_variation(data) < weibull_variation(vec(1.0 / WEIBULL_TURN))
    cdef mask none = ~(rise > 0.0) | (tight & (target > 0.0))
    cdef vec surplus = invert(
        fit, fall_before_turn, -target, -EULER / target, tight & ~none & (target < 0.0)
    )
    cdef vec closeness = invert(fit, rise_after_turn, rise, sqrt(0.5 / rise), ~tight & ~none)
    mark(fit, none, NO_MLE)
    return select(
        tight,
        select(target == 0.0, INFINITY, 1.0 / WEIBULL_TURN + surplus),
        1.0 / (WEIBULL_TURN + 1.0 / closeness),
    )


cdef void match_weibull(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec target, shape
    if both_free(&fit.request):
        target = log_variation(data)
        shape = invert(fit, weibull_variation, target, sqrt(ZETA_2 / target), target > 0.0)
        fit.params[0] = select(target > 0.0, shape, INFINITY)
    elif is_free(&fit.request, 0):
        fit.params[0] = weibull_shape_from_mean(data, fit)
    if is_free(&fit.request, 1):
        fit.params[1] = times_exp(data.values.mean.value, -log_gamma_1p(1.0 / fit.params[0]).value)


cdef void solve_weibull(const Summary* data, Fitting* fit) noexcept nogil:
    if fit.request.method == MOMENTS:
        match_weibull(data, fit)
    fit_shape_scale(&GUMBEL, data, fit)


cdef vec apply_weibull_variation(const vec* operands) noexcept nogil:
    return weibull_variation(operands[0])


register_pointwise("weibull_variation", apply_weibull_variation, 1)
register("weibull", ("mle", "moments"), shape_scale_needs, solve_weibull)
