# Best and Fisher's rejection from a wrapped Cauchy (Applied Statistics 28, 1979), restated in the
# tangent of half the angle, where nothing cancels for any kappa.

cdef extern from "vector.h" namespace "xsimd" nogil:
    vec atan(vec)


cdef inline vec least_height(vec kappa) noexcept nogil:
    return 0.5 + 0.25 / (sqrt(multiply_add(kappa, kappa, 0.25)) + kappa)


cdef inline vec cauchy_width(vec kappa) noexcept nogil:
    cdef vec half = 0.5 * least_height(kappa)
    return sqrt(half / (half + kappa))


cdef void attempt_von_mises(Source* source, Given given, vec* out, int count) noexcept nogil:
    """Propose a Cauchy tangent; the ratio of the densities is h exp(1 - h) for its height h."""
    cdef vec[CHUNK] chance, heights
    cdef Parameter width = given[0], least = given[1]
    cdef vec turn, square, sine, cosine
    cdef int i
    uniforms(source, out, count)
    exponentials(source, chance, count)
    for i in range(count):
        turn = out[i] - 0.5
        square = turn * turn
        sine = at(width, i) * turn * polynomial(square, SINE_FIT, 8)
        cosine = multiply_add(square, polynomial(square, COSINE_FIT, 8), 1.0)
        out[i] = sine / cosine
        heights[i] = at(least, i) / multiply_add(sine, sine, cosine * cosine)
    for i in range(count):
        out[i] = select(chance[i] + 1.0 > heights[i] + minus_log(heights[i]), out[i], NAN)


cdef inline vec angle_of(vec tangent, vec loc, vec _kappa, vec _c) noexcept nogil:
    return multiply_add(atan(tangent), 2.0, loc)


cdef void draw_von_mises(Source* source, Given given, vec* out, int count) noexcept nogil:
    cdef vec[CHUNK] widths, heights
    cdef Parameter[MAX_PARAMETERS] envelope
    envelope[0] = derived(cauchy_width, given[1], widths, count)
    envelope[1] = derived(least_height, given[1], heights, count)
    envelope[2] = parameter_of(widths, 0)
    until_accepted(attempt_von_mises, source, envelope, out, count)
    transform(angle_of, given, out, count)


register("von_mises", draw_von_mises)
