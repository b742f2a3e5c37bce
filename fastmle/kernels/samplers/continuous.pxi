# The samplers of the continuous families. `given` holds the parameters in the family's order.

cdef void draw_uniform(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_uniforms(source, located, given, out, count)


cdef void draw_normal(Source* source, Given given, vec* out, int count) noexcept nogil:
    if given[0].varies or given[1].varies:
        standard_normals(source, out, count)
        transform(located, given, out, count)
    else:
        normals(source, at(given[0], 0), at(given[1], 0), out, count)


cdef inline vec lognormal(vec normal) noexcept nogil:
    return positive(quick_exp(normal))


cdef void draw_lognormal(Source* source, Given given, vec* out, int count) noexcept nogil:
    draw_normal(source, given, out, count)
    derived(lognormal, parameter_of(out, -1), out, count)


cdef inline vec times_scale(vec variate, vec scale, vec _b, vec _c) noexcept nogil:
    return variate * scale


cdef void draw_exponential(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_exponentials(source, times_scale, given, out, count)


cdef inline vec pareto(vec exponential, vec tail, vec scale, vec _c) noexcept nogil:
    return scale * quick_exp(exponential * tail)


cdef void draw_pareto(Source* source, Given given, vec* out, int count) noexcept nogil:
    cdef vec[CHUNK] buffer
    cdef Parameter tail = derived(reciprocal, given[0], buffer, count)
    from_exponentials(source, pareto, [tail, given[1], given[2]], out, count)


cdef inline vec rayleigh(vec exponential, vec scale, vec _b, vec _c) noexcept nogil:
    return positive(scale * sqrt(exponential + exponential))


cdef void draw_rayleigh(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_exponentials(source, rayleigh, given, out, count)


cdef void draw_inverse_gaussian(Source* source, Given given, vec* out, int count) noexcept nogil:
    """One of the two values with a given chi-squared (Michael, Schucany and Haas, 1976).

    They are the mean times and over one factor, a form that cannot cancel.
    """
    cdef vec[CHUNK] chance
    cdef Parameter mean = given[0], shape = given[1]
    cdef vec stretch, size, root
    cdef int i
    standard_normals(source, out, count)
    uniforms(source, chance, count)
    for i in range(count):
        if i == 0 or mean.varies or shape.varies:
            stretch = 0.5 * sqrt(at(mean, i)) / sqrt(at(shape, i))
        size = magnitude(out[i]) * stretch
        root = size + select(size < 1e150, sqrt(multiply_add(size, size, 1.0)), size)
        root = select(chance[i] * multiply_add(root, root, 1.0) < 1.0, root, 1.0 / root)
        out[i] = positive(at(mean, i) * root * root)


cdef void draw_gamma(Source* source, Given given, vec* out, int count) noexcept nogil:
    gammas(source, given[0], given[1], out, count)


cdef void draw_beta(Source* source, Given given, vec* out, int count) noexcept nogil:
    """The share of the first of two gamma variates in their sum."""
    cdef vec[CHUNK] other, exponent, other_exponent
    cdef bint small_a = gamma_parts(source, given[0], out, exponent, count)
    cdef bint small_b = gamma_parts(source, given[1], other, other_exponent, count)
    cdef vec first, second, lead, factor
    cdef int i
    for i in range(count):
        # Halved, so that the sum cannot overflow.
        first = out[i] * 0.5
        second = other[i] * 0.5
        if small_a or small_b:
            lead = other_exponent[i] if small_b else vec(0.0)
            if small_a:
                lead = lead - exponent[i]
            factor = quick_exp(-magnitude(lead))
            first = select(lead < 0.0, first * factor, first)
            second = select(lead < 0.0, second, second * factor)
        out[i] = smaller(positive(first / (first + second)), 1.0 - 0.5 * DBL_EPSILON)


register("uniform", draw_uniform)
register("normal", draw_normal)
register("lognormal", draw_lognormal)
register("exponential", draw_exponential)
register("pareto", draw_pareto)
register("rayleigh", draw_rayleigh)
register("inverse_gaussian", draw_inverse_gaussian)
register("gamma", draw_gamma)
register("beta", draw_beta)
