# Uniform, exponential and normal variates, and the two ways to build a sampler on them:
# transforming them, and rejecting some.

cdef enum:
    CHUNK_VALUES = 1024  # the most that a sampler draws at once, so that its buffers stay in L1
    CHUNK = CHUNK_VALUES // LANES
    MAX_PARAMETERS = 3
    MAX_ROUNDS = 500


cdef struct Parameter:
    vec* values
    # Masks a position: -1 for one value a draw, 0 for one vector that serves them all.
    int varies


ctypedef const Parameter* Given
# Fills `out` with `count` vectors of draws, a multiple of STEP and at most CHUNK.
ctypedef void (*Draw)(Source* source, Given given, vec* out, int count) noexcept nogil
ctypedef vec (*Formula)(vec variate, vec first, vec second, vec third) noexcept nogil
ctypedef vec (*Function)(vec value) noexcept nogil


cdef inline vec at(Parameter parameter, int position) noexcept nogil:
    return parameter.values[position & parameter.varies]


cdef inline Parameter parameter_of(vec* values, int varies) noexcept nogil:
    cdef Parameter parameter
    parameter.values = values
    parameter.varies = varies
    return parameter


cdef inline int vectors_in(Parameter parameter, int count) noexcept nogil:
    return count if parameter.varies else 1


cdef inline int vectors_for(int values) noexcept nogil:
    return (values + STREAMS - 1) // STREAMS * STEP


cdef inline Parameter derived(
    Function function, Parameter parameter, vec* buffer, int count
) noexcept nogil:
    """A function of a parameter, computed only once if that is constant."""
    cdef int i
    for i in range(vectors_in(parameter, count)):
        buffer[i] = function(at(parameter, i))
    return parameter_of(buffer, parameter.varies)


cdef inline void transform(
    Formula formula, Given given, vec* out, int count
) noexcept nogil:
    """Replace each variate by a formula of it and the parameters."""
    cdef int i
    cdef Parameter first = given[0], second = given[1], third = given[2]
    for i in range(count):
        out[i] = formula(out[i], at(first, i), at(second, i), at(third, i))


# Polynomials fitted to within 1e-15: (2 atanh(s) - 2s) / s^3 over the mantissas' s, and
# sin(pi t) / t and (cos(pi t) - 1) / t^2 for |t| <= 1/2, each in the square of its argument.
cdef double[6] ATANH_FIT
ATANH_FIT[:] = [
    0.6666666666666208, 0.40000000011206505, 0.2857142413832416, 0.22222862280108716,
    0.18140193802865992, 0.16621817152858928,
]
cdef double[8] SINE_FIT, COSINE_FIT
SINE_FIT[:] = [
    3.1415926535897927, -5.1677127800497855, 2.5501640398618677, -0.599264528825224,
    0.08214587881631043, -0.0073703643265304155, 0.0004659870158043378, -2.113362735205297e-05,
]
COSINE_FIT[:] = [
    -4.934802200544679, 4.058712126416736, -1.3352627688518803, 0.2353306302721577,
    -0.02580689002587539, 0.001929562652479866, -0.00010458286368326585, 4.166399462726949e-06,
]


cdef inline vec one_to_two(words bits) noexcept nogil:
    return from_words((bits >> 12) | words(ONE_BITS))


cdef inline vec uniform(words bits) noexcept nogil:
    """The midpoint of one of 2^52 equal parts of the unit interval: never 0, never 1."""
    return one_to_two(bits) - (1.0 - 0.5 * DBL_EPSILON)


cdef inline vec minus_log(vec u) noexcept nogil:
    """-ln u for a normal u, to a few units in the last place."""
    cdef Split parts = split_normal(u)
    cdef vec s = (1.0 - parts.mantissa) / (parts.mantissa + 1.0)
    cdef vec square = s * s
    cdef vec series = multiply_add(square, polynomial(square, ATANH_FIT, 6), 2.0)
    return multiply_add(s, series, parts.exponent * -LN2)


cdef void uniforms(Source* source, vec* out, int count) noexcept nogil:
    generate(source, uniform, out, count)


cdef void exponentials(Source* source, vec* out, int count) noexcept nogil:
    uniforms(source, out, count)
    derived(minus_log, parameter_of(out, -1), out, count)


cdef void normals(Source* source, vec* out, int count) noexcept nogil:
    """Box and Muller's method: the first half of the buffer starts as radii, the rest as angles."""
    cdef int i
    cdef int half = count // 2
    cdef words bits
    cdef vec radius, turn, square
    random_bits(source, out, count)
    for i in range(half):
        out[i] = minus_log(uniform(to_words(out[i])))
    for i in range(half):
        bits = to_words(out[half + i])
        radius = out[i]
        # The angle covers half the circle, and its spare lowest bit gives the radius a sign.
        radius = from_words(to_words(sqrt(radius + radius)) | (bits << 63))
        turn = one_to_two(bits) - 1.5
        square = turn * turn
        out[i] = multiply_add(radius * square, polynomial(square, COSINE_FIT, 8), radius)
        out[half + i] = (radius * turn) * polynomial(square, SINE_FIT, 8)


cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(uint64_t)


cdef int find_rejected(vec* values, int count, int* positions) noexcept nogil:
    """List the positions of the NaNs, and return their number."""
    cdef int word, i, start
    cdef int found = 0
    cdef uint64_t flags
    for word in range((count * LANES + 63) // 64):
        start = word * (64 // LANES)
        flags = 0
        for i in range(min(64 // LANES, count - start)):
            flags |= <uint64_t>lane_bits(is_nan(values[start + i])) << (i * LANES)
        while flags:
            positions[found] = 64 * word + lowest_bit(flags)
            found += 1
            flags &= flags - 1
    return found


cdef inline double* scalars(vec* vectors) noexcept nogil:
    return <double*>vectors


cdef void until_accepted(
    Draw attempt, Source* source, Given given, vec* out, int count
) noexcept nogil:
    """Run a rejection method, whose `attempt` gives NaN where it rejects.

    Each round packs the rejected positions together, so that its vectors are full.
    """
    cdef int[CHUNK_VALUES] positions
    cdef vec[CHUNK] retried
    cdef vec[MAX_PARAMETERS * CHUNK] packed
    cdef Parameter[MAX_PARAMETERS] theirs
    cdef int i, k, left, rejected, position, _round
    attempt(source, given, out, count)
    rejected = find_rejected(out, count, positions)
    # Only impossible parameters reach the limit, and their draws stay NaN.
    for _round in range(MAX_ROUNDS):
        if rejected == 0:
            break
        count = vectors_for(rejected)
        for k in range(MAX_PARAMETERS):
            theirs[k] = given[k]
            if given[k].varies:
                theirs[k].values = &packed[k * CHUNK]
                for i in range(count * LANES):
                    position = positions[min(i, rejected - 1)]
                    scalars(theirs[k].values)[i] = scalars(given[k].values)[position]
        attempt(source, theirs, retried, count)
        left = 0
        for i in range(rejected):
            scalars(out)[positions[i]] = scalars(retried)[i]
            positions[left] = positions[i]
            left += isnan(scalars(retried)[i]) != 0
        rejected = left
