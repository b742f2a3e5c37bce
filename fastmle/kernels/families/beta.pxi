cdef inline unsigned beta_needs(const Request* request) noexcept nogil:
    cdef unsigned both_logs = MEAN | LOG_GAP | MIRROR_LOGS
    cdef unsigned needs = both_logs if request.loglik else 0
    if request.method == MOMENTS:
        return needs | SPREAD | (CROSS if both_free(request) else 0)
    return needs | (both_logs if is_free(request, 1) else LOG_MEAN)


cdef inline Tangent rise_equation(vec a, mask _active, void* context) noexcept nogil:
    """digamma(a + b) - digamma(a) = target, for the context (b, target)."""
    cdef vec b = (<vec*>context)[0]
    # A tiny rise would be lost to rounding, so scale down a larger one about the same midpoint.
    cdef vec step = larger(b, 1e-5 * a)
    cdef vec start = a + 0.5 * (b - step)
    cdef Digamma drop = digamma_drop(start, step, digamma_tail(start))
    cdef vec rise = compare(start + step, start, step).log + drop.rest
    cdef vec slope = -(step / (start + step) + drop.slope)
    return log_mismatch(rise, slope, (<vec*>context)[1] * (step / b))


cdef vec beta_given(vec other, vec log_mean, Fitting* fit) noexcept nogil:
    """The parameter that goes with a mean of logarithms, when the other one is known."""
    cdef vec[2] context
    cdef vec closed = -1.0 / log_mean
    if all_of(other == 1.0):
        return closed
    context[0], context[1] = other, -log_mean
    cdef vec start = other / expm1(-log_mean) + smaller(smaller(closed, sqrt(other * closed)), 0.5)
    cdef mask solvable = (other != 1.0) & is_finite(start)
    return select(other == 1.0, closed, solve_for(fit, rise_equation, context, start, solvable))


cdef void beta_newton(const Summary* data, Fitting* fit) noexcept nogil:
    """Newton's method in (ln a, ln b), written in the gaps so that nothing cancels."""
    cdef int _iteration
    cdef Digamma at_a, at_b, at_sum
    cdef vec p, q, shift, miss_a, miss_b, common, apart, determinant, step_a, step_b, length
    cdef vec mean = data.values.mean.value
    cdef vec rest = complement(data)
    cdef vec short_a = expm1(-data.log_gap)
    cdef vec short_b = expm1(-data.mirror_log_gap)
    # From digamma(z) = ln(z - 1/2), in terms of the two geometric means.
    cdef vec size = -0.5 / (mean * short_a + rest * short_b)
    cdef vec a = smaller(-2.0 / data.logs.mean.value, 0.5) + size * mean * (1.0 + short_a)
    cdef vec b = smaller(-2.0 / data.mirror_log_mean, 0.5) + size * rest * (1.0 + short_b)
    # That start is already exact for huge parameters.
    cdef mask active = fit.active & ~is_constant(data) & (smaller(a, b) < 1e13) & is_finite(a + b)
    for _iteration in range(MAX_ITERATIONS):
        if not any_of(active):
            break
        at_a, at_b, at_sum = digamma_rest(a), digamma_rest(b), digamma_rest(a + b)
        p, q = a / (a + b), b / (a + b)
        shift = select(mean < 0.5, p - mean, rest - q)
        miss_a = near_one(p / mean, shift / mean).log + data.log_gap - (at_a.rest - at_sum.rest)
        miss_b = (
            near_one(q / rest, -shift / rest).log + data.mirror_log_gap - (at_b.rest - at_sum.rest)
        )
        common = p * miss_a + q * miss_b
        determinant = (
            (p * at_a.slope + q * at_b.slope - at_sum.slope)
            + at_a.slope * at_b.slope
            - at_sum.slope * (q * at_a.slope + p * at_b.slope)
        )
        apart = at_sum.slope * (miss_a - miss_b)
        step_a = -(common + at_b.slope * miss_a - q * apart) / determinant
        step_b = -(common + at_a.slope * miss_b + p * apart) / determinant
        length = larger(larger(magnitude(step_a), magnitude(step_b)), 1.0)
        a = select(active, grow(a, step_a / length), a)
        b = select(active, grow(b, step_b / length), b)
        # The likelihood bends min(a, b) times more sharply in the ratio of the two.
        apart = magnitude(step_a - step_b) * sqrt(smaller(a, b))
        active = active & ~(magnitude(step_a) + magnitude(step_b) + apart < 1e-6)
    fit.params[0], fit.params[1] = a, b
    mark(fit, active, NOT_CONVERGED)


cdef inline void solve_beta(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec a, b, spread, size
    cdef vec mean = data.values.mean.value
    cdef vec rest = complement(data)
    cdef bint by_moments = fit.request.method == MOMENTS
    if both_free(&fit.request):
        if by_moments:
            spread = standard_deviation(&data.values)
            size = data.cross / spread
            fit.params[0], fit.params[1] = size * (mean / spread), size * (rest / spread)
        else:
            beta_newton(data, fit)
    elif is_free(&fit.request, 0):
        b = fit.params[1]
        fit.params[0] = b * mean / rest if by_moments else beta_given(b, data.logs.mean.value, fit)
    elif is_free(&fit.request, 1):
        a = fit.params[0]
        fit.params[1] = a * rest / mean if by_moments else beta_given(a, data.mirror_log_mean, fit)
    a, b = fit.params[0], fit.params[1]
    if fit.request.loglik:
        fit.limit = mean
        fit.loglik = (
            log_binomial(a, b, mean, rest)
            + log(smaller(a, b) * (larger(a, b) / (a + b)))
            - (a * data.log_gap + b * data.mirror_log_gap)
            - (data.logs.mean.value + data.mirror_log_mean)
        )
    if both_free(&fit.request):
        fit.params[0] = select(is_constant(data), INFINITY, a)
        fit.params[1] = select(is_constant(data), INFINITY, b)
        mark_unbounded(fit, is_constant(data))


cdef bint express_beta(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, beta_needs, solve_beta, 2, 0b11)


register("beta", ("mle", "moments"), beta_needs, solve_beta, express_beta)
