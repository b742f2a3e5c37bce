cdef unsigned von_mises_needs(const Request* _request) noexcept nogil:
    return PIVOT | ANGLES << OWN_SHIFT


cdef Tangent shortfall_equation(vec kappa, mask _active, void* target) noexcept nogil:
    """I0 / I1 - 1 = target, whose left side falls almost like 1 / kappa throughout."""
    cdef vec shortfall = bessel_shortfall(kappa)
    cdef vec slope = (1.0 + shortfall) - kappa * shortfall * (2.0 + shortfall)
    return log_mismatch(shortfall, slope, (<vec*>target)[0])


cdef vec concentration(vec cosine, vec drop, Fitting* fit) noexcept nogil:
    """The kappa at which I1 / I0 is a positive mean cosine, which is 1 - drop."""
    cdef vec u = cosine * cosine
    cdef vec rest = drop * (1.0 + cosine)
    cdef vec target = drop / cosine
    # Within 0.4% everywhere, and exact at both ends, as it has the first terms of both series.
    cdef vec bend = u * u * (1.0 / 6 + u * (1.0 / 3 + u * u * rest))
    cdef vec start = cosine * ((1.0 + rest) / rest - bend)
    cdef mask between = (cosine > 1e-3) & (drop > 1e-7)
    return select(between, solve_for(fit, shortfall_equation, &target, start, between, 1e-6), start)


cdef void solve_von_mises(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Bearing mean
    cdef Wide loc
    cdef mask aimless, unbounded = is_constant(data)
    if is_free(&fit.request, 0):
        mean.cosine, mean.drop = data.own[RESULTANT], data.own[CIRCULAR_VARIANCE]
    else:
        loc = wrap(fit.params[0])
        mean = seen_from(loc, data.own)
        unbounded = unbounded & (turn_between(loc, direction_of(data.own)) == 0.0)
    if is_free(&fit.request, 1):
        aimless = mean.cosine < LEAST_RESULTANT
        fit.params[1] = select(aimless, 0.0, concentration(mean.cosine, mean.drop, fit))
        mark(fit, aimless, BOUNDARY)
    cdef vec kappa = fit.params[1]
    if fit.request.loglik:
        fit.loglik = -kappa * mean.drop - (LN_2PI + log_scaled_bessel(kappa))
    if is_free(&fit.request, 0):
        aimless = (mean.cosine == 0.0) | (kappa == 0.0)
        fit.params[0] = select(aimless, 0.0, data.own[DIRECTION])
        mark_interval(
            fit, 0, select(aimless, -M_PI, fit.params[0]), select(aimless, M_PI, fit.params[0])
        )
    if is_free(&fit.request, 1):
        mark_unbounded(fit, unbounded)


cdef vec apply_bessel_shortfall(const vec* operands) noexcept nogil:
    return bessel_shortfall(operands[0])


register_pointwise("bessel_shortfall", apply_bessel_shortfall, 1)
register("von_mises", ("mle", "moments"), von_mises_needs, solve_von_mises)
