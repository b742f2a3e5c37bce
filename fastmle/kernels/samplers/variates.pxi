# Uniform, exponential and normal variates, and formulas of them.

cdef enum:
    CHUNK_VALUES = 1024  # the most that a sampler draws at once, so that its buffers stay in L1
    CHUNK = CHUNK_VALUES // LANES
    MAX_PARAMETERS = 3

# Fills `out` with `count` vectors of draws, a multiple of STEP and at most CHUNK.
ctypedef void (*Draw)(Source* source, Given given, vec* out, int count) noexcept nogil


cdef inline int vectors_for(int values) noexcept nogil:
    return (values + STREAMS - 1) // STREAMS * STEP


cdef inline vec one_to_two(words bits) noexcept nogil:
    return from_words((bits >> 12) | words(ONE_BITS))


cdef inline vec uniform(words bits) noexcept nogil:
    """The midpoint of one of 2^52 equal parts of the unit interval: never 0, never 1."""
    return one_to_two(bits) - (1.0 - 0.5 * DBL_EPSILON)


cdef inline void take_uniform(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    work.out[i] = uniform(bits)


cdef inline void from_uniforms(
    Source* source, Formula formula, Given given, vec* out, int count
) noexcept nogil:
    generate(source, work_on(out, NULL, NULL, given), take_uniform, NULL, formula, count)


cdef void uniforms(Source* source, vec* out, int count) noexcept nogil:
    from_uniforms(source, NULL, NULL, out, count)


cdef inline void keep_log(const Work* work, Py_ssize_t i, Logarithm begun) noexcept nogil:
    work.out[i] = begun.quotient
    work.kept[i] = begun.exponent


cdef inline void finish_log(const Work* work, Py_ssize_t i) noexcept nogil:
    work.out[i] = end_log(work.out[i], work.kept[i])


cdef inline void from_logs(
    Source* source, Intake intake, Formula formula, Given given, vec* out, int count
) noexcept nogil:
    """A formula of the logarithms that `intake` begins."""
    cdef vec[CHUNK] exponents
    generate(source, work_on(out, exponents, NULL, given), intake, finish_log, formula, count)


cdef inline void take_exponential(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    keep_log(work, i, begin_log(uniform(bits)))


cdef inline void from_exponentials(
    Source* source, Formula formula, Given given, vec* out, int count
) noexcept nogil:
    from_logs(source, take_exponential, formula, given, out, count)


cdef void exponentials(Source* source, vec* out, int count) noexcept nogil:
    from_exponentials(source, NULL, NULL, out, count)


cdef inline void take_angle(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    """Turn the exponential in `out` into two normals, of which the second goes to `kept`."""
    # The angle covers half the circle, and its spare lowest bit gives the radius a sign.
    cdef vec radius = from_words(to_words(sqrt(work.out[i] + work.out[i])) | (bits << 63))
    cdef vec turn = one_to_two(bits) - 1.5
    cdef vec x = radius * cosine_of_turn(turn), y = radius * sine_of_turn(turn)
    cdef vec loc = at(work.first, 0), scale = at(work.second, 0)
    work.out[i] = multiply_add(x, scale, loc)
    work.kept[i] = multiply_add(y, scale, loc)


cdef void normals(Source* source, vec loc, vec scale, vec* out, int count) noexcept nogil:
    """Box and Muller's method: the first half of the words are radii, and the rest angles."""
    cdef vec[STEP] middle
    cdef int i, half = count // 2, rest = half % STEP
    cdef Work work = work_on(out, out + half, NULL, NULL)
    work.first, work.second = parameter_of(&loc, 0), parameter_of(&scale, 0)
    exponentials(source, out, half - rest)
    if rest:
        # An odd step in the middle has some of each.
        random_bits(source, middle, STEP)
        for i in range(rest):
            out[half - rest + i] = minus_log(uniform(to_words(middle[i])))
        for i in range(rest):
            take_angle(&work, i, to_words(middle[rest + i]))
    work.out += rest
    work.kept += rest
    generate(source, work, take_angle, NULL, NULL, half - rest)


cdef inline void standard_normals(Source* source, vec* out, int count) noexcept nogil:
    normals(source, vec(0.0), vec(1.0), out, count)
