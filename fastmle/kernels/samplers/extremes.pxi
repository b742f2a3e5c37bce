# The samplers of the extreme-value and logistic families, each a function of one simple variate.


cdef inline vec gumbel(vec exponential, vec _a, vec _b, vec _c) noexcept nogil:
    return minus_log(exponential)


cdef void gumbels(Source* source, vec* out, int count) noexcept nogil:
    cdef Parameter unused = parameter_of(out, 0)
    from_exponentials(source, gumbel, [unused, unused, unused], out, count)


cdef inline void take_logistic(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    cdef vec u = uniform(bits)
    keep_log(work, i, begin_log((1.0 - u) / u))


cdef void draw_gumbel(Source* source, Given given, vec* out, int count) noexcept nogil:
    gumbels(source, out, count)
    transform(located, given, out, count)


cdef void draw_logistic(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_logs(source, take_logistic, located, given, out, count)


cdef inline vec inverse_power(vec variate, vec shape, vec scale, vec _c) noexcept nogil:
    return positive(scale * quick_exp(-variate / shape))


cdef void draw_weibull(Source* source, Given given, vec* out, int count) noexcept nogil:
    gumbels(source, out, count)
    transform(inverse_power, given, out, count)


cdef void draw_log_logistic(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_logs(source, take_logistic, inverse_power, given, out, count)


cdef inline vec stretched(vec variate, vec shape) noexcept nogil:
    """(exp(shape variate) - 1) / shape."""
    return select(magnitude(shape) < 1e-100, variate, inline_expm1(shape * variate) / shape)


cdef inline vec gev(vec variate, vec shape, vec loc, vec scale) noexcept nogil:
    return multiply_add(stretched(variate, shape), scale, loc)


cdef void draw_gev(Source* source, Given given, vec* out, int count) noexcept nogil:
    gumbels(source, out, count)
    transform(gev, given, out, count)


cdef inline vec generalized_pareto(vec exponential, vec shape, vec scale, vec _c) noexcept nogil:
    return stretched(exponential, shape) * scale


cdef void draw_generalized_pareto(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_exponentials(source, generalized_pareto, given, out, count)


register("gumbel", draw_gumbel)
register("logistic", draw_logistic)
register("weibull", draw_weibull)
register("log_logistic", draw_log_logistic)
register("gev", draw_gev)
register("generalized_pareto", draw_generalized_pareto)
