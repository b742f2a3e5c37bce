# The samplers of Laplace, Cauchy and Student's t.


cdef inline void take_laplace(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    """An exponential, with the lowest bit, which the uniform leaves spare, as its sign."""
    cdef Logarithm begun = begin_log(uniform(bits))
    begun.quotient = from_words(to_words(begun.quotient) ^ (bits << 63))
    begun.exponent = from_words(to_words(begun.exponent) ^ (bits << 63))
    keep_log(work, i, begun)


cdef void draw_laplace(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_logs(source, take_laplace, located, given, out, count)


cdef inline vec cauchy(vec u, vec loc, vec scale, vec _c) noexcept nogil:
    # The cosine as a sine keeps its digits near 0, where it makes the tails.
    cdef vec turn = u - 0.5
    return multiply_add(sine_of_turn(turn) / sine_of_turn(0.5 - magnitude(turn)), scale, loc)


cdef void draw_cauchy(Source* source, Given given, vec* out, int count) noexcept nogil:
    from_uniforms(source, cauchy, given, out, count)


cdef inline vec student_radius(vec exponential, vec df, vec _b, vec _c) noexcept nogil:
    """sqrt(df (exp(2a) - 1)) for a = exponential / df, as exp(a) sqrt(df (1 - exp(-2a)))."""
    df = smaller(df, 1e100)
    cdef Split parts = reduce_exp(-exponential / df)
    cdef vec shrink = times_power_of_two(parts.mantissa + 1.0, parts.exponent)
    cdef vec rest = select(parts.exponent == 0.0, -parts.mantissa, 1.0 - shrink)
    return sqrt(df * rest * (1.0 + shrink)) / shrink


cdef inline void take_student(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    cdef vec x = work.out[i] * sine_of_turn(uniform(bits) - 0.5)
    x = multiply_add(x, at(work.third, i), at(work.second, i))
    # A tiny df overflows, and the nearest float64 stands for the draw.
    work.out[i] = larger(smaller(x, DBL_MAX), -DBL_MAX)


cdef void draw_student_t(Source* source, Given given, vec* out, int count) noexcept nogil:
    """One coordinate of a circular t in the plane (Bailey's polar method, with a true angle)."""
    from_exponentials(source, student_radius, given, out, count)
    generate(source, work_on(out, NULL, NULL, given), take_student, NULL, NULL, count)


register("laplace", draw_laplace)
register("cauchy", draw_cauchy)
register("student_t", draw_student_t)
