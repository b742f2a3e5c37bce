# Best and Fisher's rejection from a wrapped Cauchy (Applied Statistics 28, 1979), restated in the
# tangent of half the angle, where nothing cancels for any kappa.

cdef extern from "vector.h" namespace "xsimd" nogil:
    vec atan(vec)


cdef inline vec least_height(vec kappa) noexcept nogil:
    return 0.5 + 0.25 / (sqrt(multiply_add(kappa, kappa, 0.25)) + kappa)


cdef inline vec cauchy_width(vec kappa) noexcept nogil:
    cdef vec half = 0.5 * least_height(kappa)
    return sqrt(half / (half + kappa))


cdef inline void take_tangent(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    cdef vec turn = uniform(bits) - 0.5
    cdef vec sine = at(work.first, i) * sine_of_turn(turn), cosine = cosine_of_turn(turn)
    work.out[i] = sine / cosine
    work.kept[i] = at(work.second, i) / multiply_add(sine, sine, cosine * cosine)


cdef inline void judge_height(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    cdef vec height = work.kept[i]
    flag(work.own, i, ~(uniform(bits) < height * quick_exp(larger(1.0 - height, -99.0))))


cdef int attempt_von_mises(
    Source* source, Given given, vec* out, int count, int* rejected
) noexcept nogil:
    """Propose a Cauchy tangent; the ratio of the densities is h exp(1 - h) for its height h."""
    cdef vec[CHUNK] heights
    cdef uint8_t[CHUNK] flags
    cdef Work work = work_on(out, heights, flags, given)
    generate(source, work, take_tangent, NULL, NULL, count)
    generate(source, work, judge_height, NULL, NULL, count)
    return list_flagged(flags, count, rejected)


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
