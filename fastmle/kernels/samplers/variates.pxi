# Uniform, exponential and normal variates, and the two ways to build a sampler on them:
# transforming them, and rejecting some.

cdef enum:
    CHUNK_VALUES = 1024  # the most that a sampler draws at once, so that its buffers stay in L1
    CHUNK = CHUNK_VALUES // LANES
    MAX_PARAMETERS = 3
    MAX_ROUNDS = 500

# Fills `out` with `count` vectors of draws, a multiple of STEP and at most CHUNK.
ctypedef void (*Draw)(Source* source, Given given, vec* out, int count) noexcept nogil


cdef inline int vectors_for(int values) noexcept nogil:
    return (values + STREAMS - 1) // STREAMS * STEP


cdef inline vec one_to_two(words bits) noexcept nogil:
    return from_words((bits >> 12) | words(ONE_BITS))


cdef inline vec uniform(words bits) noexcept nogil:
    """The midpoint of one of 2^52 equal parts of the unit interval: never 0, never 1."""
    return one_to_two(bits) - (1.0 - 0.5 * DBL_EPSILON)


cdef inline void from_uniforms(
    Source* source, Formula formula, Given given, vec* out, int count
) noexcept nogil:
    """`uniforms` and `transform` in one loop, which is the quicker for a short formula."""
    generate(source, uniform, formula, given, out, count)


cdef void uniforms(Source* source, vec* out, int count) noexcept nogil:
    cdef Parameter unused = parameter_of(out, 0)
    from_uniforms(source, unchanged, [unused, unused, unused], out, count)


cdef void exponentials(Source* source, vec* out, int count) noexcept nogil:
    uniforms(source, out, count)
    derived(minus_log, parameter_of(out, -1), out, count)


cdef inline void from_normals(
    Source* source, Formula formula, Given given, vec* out, int count
) noexcept nogil:
    """Box and Muller's method: the first half of the buffer starts as radii, the rest as angles."""
    cdef int i, j
    cdef int half = count // 2
    cdef Parameter first = given[0], second = given[1], third = given[2]
    cdef words bits
    cdef vec radius, turn, square, x, y
    random_bits(source, out, count)
    for i in range(half):
        out[i] = minus_log(uniform(to_words(out[i])))
    for i in range(half):
        j = half + i
        bits = to_words(out[j])
        # The angle covers half the circle, and its spare lowest bit gives the radius a sign.
        radius = from_words(to_words(sqrt(out[i] + out[i])) | (bits << 63))
        turn = one_to_two(bits) - 1.5
        square = turn * turn
        x = radius * multiply_add(square, polynomial(square, COSINE_FIT, 8), 1.0)
        y = (radius * turn) * polynomial(square, SINE_FIT, 8)
        out[i] = formula(x, at(first, i), at(second, i), at(third, i))
        out[j] = formula(y, at(first, j), at(second, j), at(third, j))


cdef void normals(Source* source, vec* out, int count) noexcept nogil:
    cdef Parameter unused = parameter_of(out, 0)
    from_normals(source, unchanged, [unused, unused, unused], out, count)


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
