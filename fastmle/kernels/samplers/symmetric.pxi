# The samplers of Laplace, Cauchy and Student's t.


cdef inline vec laplace(vec raw, vec loc, vec scale, vec _c) noexcept nogil:
    """An exponential, with the lowest bit, which the uniform leaves spare, as its sign."""
    cdef words bits = to_words(raw)
    return multiply_add(from_words(to_words(minus_log(uniform(bits))) ^ (bits << 63)), scale, loc)


cdef void draw_laplace(Source* source, Given given, vec* out, int count) noexcept nogil:
    random_bits(source, out, count)
    transform(laplace, given, out, count)


cdef inline vec sine_of_turn(vec turn) noexcept nogil:
    """sin(pi turn) for |turn| <= 1/2."""
    return turn * polynomial(turn * turn, SINE_FIT, 8)


cdef inline vec cauchy(vec u, vec loc, vec scale, vec _c) noexcept nogil:
    # The cosine as a sine keeps its digits near 0, where it makes the tails.
    cdef vec turn = u - 0.5
    return multiply_add(sine_of_turn(turn) / sine_of_turn(0.5 - magnitude(turn)), scale, loc)


cdef void draw_cauchy(Source* source, Given given, vec* out, int count) noexcept nogil:
    uniforms(source, out, count)
    transform(cauchy, given, out, count)


cdef inline vec student_radius(vec exponential, vec df, vec _b, vec _c) noexcept nogil:
    """sqrt(df (exp(2a) - 1)) for a = exponential / df, as exp(a) sqrt(df (1 - exp(-2a)))."""
    df = smaller(df, 1e100)
    cdef Split parts = reduce_exp(-exponential / df)
    cdef vec shrink = times_power_of_two(parts.mantissa + 1.0, parts.exponent)
    cdef vec rest = select(parts.exponent == 0.0, -parts.mantissa, 1.0 - shrink)
    return sqrt(df * rest * (1.0 + shrink)) / shrink


cdef void draw_student_t(Source* source, Given given, vec* out, int count) noexcept nogil:
    """One coordinate of a circular t in the plane (Bailey's polar method, with a true angle)."""
    cdef vec[CHUNK] angles
    cdef vec x
    cdef int i
    exponentials(source, out, count)
    transform(student_radius, given, out, count)
    uniforms(source, angles, count)
    for i in range(count):
        x = multiply_add(out[i] * sine_of_turn(angles[i] - 0.5), at(given[2], i), at(given[1], i))
        # A tiny df overflows, and the nearest float64 stands for the draw.
        out[i] = larger(smaller(x, DBL_MAX), -DBL_MAX)


register("laplace", draw_laplace)
register("cauchy", draw_cauchy)
register("student_t", draw_student_t)
