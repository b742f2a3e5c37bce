# Where ln(shape) - digamma(shape) = gap, shape * gap as a quotient of polynomials in the gap: a
# least-squares fit in 50 digits, within 1e-16 up to FITTED_GAP, which is a shape of about 0.055.
cdef enum:
    FITTED_GAP = 16

cdef double[16] SHAPE_TOP, SHAPE_BOTTOM
SHAPE_TOP[:] = [
    0.5, 9.056714153530258, 81.01238949282194, 442.5073945712558, 1592.68755559306,
    3864.349563131346, 6293.150872472744, 6687.970418894471, 4448.404707626197, 1775.0511931442525,
    408.2175918777347, 51.764966860800506, 3.4096364982295095, 0.10619049511948407,
    0.0013187920942626546, 4.405606197031041e-06,
]
SHAPE_BOTTOM[:] = [
    1.0, 17.78009497372713, 156.20919177220162, 834.979883915961, 2925.34264619251,
    6853.464555746955, 10656.957771215153, 10654.09013548166, 6580.198171964644, 2423.199531216958,
    515.0021238037262, 60.79226154946407, 3.769286146567955, 0.11198316847395864,
    0.001345563823408178, 4.411611951809602e-06,
]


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


cdef vec solve_gap(vec gap, mask wanted, Fitting* fit) noexcept nogil:
    # For a small shape the gap is about 1 / shape + ln(shape).
    return solve_for(fit, gap_equation, &gap, 1.0 / (gap + log(gap)), wanted, 1e-7)


cdef inline vec shape_for_gap(vec gap, mask wanted, Fitting* fit) noexcept nogil:
    cdef vec shape = polynomial(gap, SHAPE_TOP, 16) / (gap * polynomial(gap, SHAPE_BOTTOM, 16))
    cdef mask beyond = wanted & (gap > <double>FITTED_GAP)
    if rarely(beyond):
        shape = select(beyond, solve_gap(gap, beyond, fit), shape)
    return shape


cdef vec shape_for_scale(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec start, target = log_ratio(data.values.mean.value, fit.params[1]) - data.log_gap
    start = select(target > -2.22, exp(target) + 0.5, -1.0 / (target + 0.5772))
    return solve_for(fit, digamma_equation, &target, start, is_finite(start))


cdef inline void solve_gamma(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec ratio, shape = fit.params[0]
    cdef vec mean = data.values.mean.value
    if is_free(&fit.request, 0):
        if fit.request.method == MLE and both_free(&fit.request):
            shape = shape_for_gap(data.log_gap, fit.active & ~is_constant(data), fit)
        elif fit.request.method == MLE:
            shape = shape_for_scale(data, fit)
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
