# Rejection methods: attempts in full vectors, and lists of the positions that need another.

cdef enum:
    MAX_ROUNDS = 500
    LIST_SIZE = CHUNK_VALUES + 4  # `list_flagged` writes four positions at a time

# As a `Draw`, but it lists the positions that it rejects, in order, and returns their number.
ctypedef int (*Attempt)(
    Source* source, Given given, vec* out, int count, int* rejected
) noexcept nogil

cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(uint64_t)


cdef inline void flag(void* flags, Py_ssize_t i, mask lanes) noexcept nogil:
    (<uint8_t*>flags)[i] = lane_bits(lanes)


cdef int list_flagged(uint8_t* flags, int count, int* positions) noexcept nogil:
    """List the flagged lanes of `count` vectors, and return their number."""
    cdef int word, _turn
    cdef int found = 0
    cdef unsigned bit
    cdef uint64_t left
    memset(flags + count, 0, -count & 7)
    for word in range((count + 7) // 8):
        memcpy(&left, flags + 8 * word, 8)
        # Four at a time, as a branch for each could not be predicted.
        while True:
            for _turn in range(4):
                bit = lowest_bit(left | <uint64_t>1 << 63)
                positions[found] = (8 * word + (bit >> 3)) * LANES + (bit & 7)
                found += left != 0
                left &= left - 1
            if not left:
                break
    return found


cdef int list_nan(const vec* values, int count, int* positions) noexcept nogil:
    cdef uint8_t[CHUNK] flags
    cdef int i
    for i in range(count):
        flag(flags, i, is_nan(values[i]))
    return list_flagged(flags, count, positions)


cdef Parameter packed(
    Parameter parameter, const int* positions, int count, vec* buffer
) noexcept nogil:
    """A parameter at `count` positions, the last of which fills a whole step."""
    cdef int i
    if not parameter.varies:
        return parameter
    for i in range(vectors_for(count) * LANES):
        scalars(buffer)[i] = scalars(parameter.values)[positions[min(i, count - 1)]]
    return parameter_of(buffer, -1)


cdef void until_accepted(
    Attempt attempt, Source* source, Given given, vec* out, int count
) noexcept nogil:
    """Run a rejection method. Each round packs the rejected positions, so its vectors are full."""
    cdef int[LIST_SIZE] positions, again
    cdef vec[CHUNK] retried
    cdef vec[MAX_PARAMETERS * CHUNK] buffers
    cdef Parameter[MAX_PARAMETERS] theirs
    cdef int i, k, left, _round
    cdef int rejected = attempt(source, given, out, count, positions)
    # Only impossible parameters reach the limit.
    for _round in range(MAX_ROUNDS):
        if rejected == 0:
            break
        for k in range(MAX_PARAMETERS):
            theirs[k] = packed(given[k], positions, rejected, &buffers[k * CHUNK])
        left = attempt(source, theirs, retried, vectors_for(rejected), again)
        for i in range(rejected):
            scalars(out)[positions[i]] = scalars(retried)[i]
        while left and again[left - 1] >= rejected:
            left -= 1
        for i in range(left):
            positions[i] = positions[again[i]]
        rejected = left
