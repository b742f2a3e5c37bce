# SFC64, Chris Doty-Humphrey's small fast chaotic generator, as interleaved streams.
# Their number is fixed, so every instruction set fills a buffer with the same bits.

cdef enum:
    STREAMS = 16
    STEP = STREAMS // LANES  # the vectors that one step of all streams fills
    WARM_UP = 12  # the steps that SFC64 discards after seeding


cdef struct Source:
    uint64_t a[STREAMS]
    uint64_t b[STREAMS]
    uint64_t c[STREAMS]
    uint64_t counter


cdef struct State:
    words a
    words b
    words c


cdef inline words advance(State* state, words counter) noexcept nogil:
    cdef words output = state.a + counter + state.b
    state.a = state.b ^ (state.b >> 11)
    state.b = state.c + (state.c << 3)
    state.c = rotate_24(state.c) + output
    return output


cdef inline words load_words(const void* address) noexcept nogil:
    return to_words(load(<const double*>address))


cdef inline State load_state(const Source* source, int stream) noexcept nogil:
    cdef State state
    state.a = load_words(source.a + stream)
    state.b = load_words(source.b + stream)
    state.c = load_words(source.c + stream)
    return state


cdef inline void store_state(Source* source, int stream, State state) noexcept nogil:
    store(source.a + stream, from_words(state.a))
    store(source.b + stream, from_words(state.b))
    store(source.c + stream, from_words(state.c))


ctypedef vec (*Reader)(words bits) noexcept nogil


cdef inline void generate(
    Source* source, Reader read, Formula formula, Given given, vec* out, int count
) noexcept nogil:
    """Fill `out` with a formula of what `read` makes of each word, for whole steps."""
    cdef State first, second
    cdef Parameter a = given[0], b = given[1], c = given[2]
    cdef words counter
    cdef int pair, stream, step, i
    # Two vectors of streams hide each other's latency.
    for pair in range(STEP // 2):
        stream = 2 * LANES * pair
        first = load_state(source, stream)
        second = load_state(source, stream + LANES)
        counter = words(source.counter)
        for step in range(count // STEP):
            i = step * STEP + 2 * pair
            out[i] = formula(read(advance(&first, counter)), at(a, i), at(b, i), at(c, i))
            i += 1
            out[i] = formula(read(advance(&second, counter)), at(a, i), at(b, i), at(c, i))
            counter = counter + words(1)
        store_state(source, stream, first)
        store_state(source, stream + LANES, second)
    source.counter += count // STEP


cdef void random_bits(Source* source, vec* out, int count) noexcept nogil:
    cdef Parameter unused = parameter_of(out, 0)
    generate(source, from_bits, unchanged, [unused, unused, unused], out, count)


cdef inline vec from_bits(words bits) noexcept nogil:
    return from_words(bits)


cdef inline uint64_t split_mix(uint64_t start, uint64_t index) noexcept nogil:
    """Output number `index` of SplitMix64."""
    cdef uint64_t z = start + (index + 1) * <uint64_t>0x9e3779b97f4a7c15ULL
    z = (z ^ (z >> 30)) * <uint64_t>0xbf58476d1ce4e5b9ULL
    z = (z ^ (z >> 27)) * <uint64_t>0x94d049bb133111ebULL
    return z ^ (z >> 31)


cdef void seed(Source* source, const uint64_t* key, uint64_t block) noexcept nogil:
    """Start the streams of one block from a key of three words; no two share a state."""
    cdef vec[WARM_UP * STEP] discarded
    cdef int stream
    for stream in range(STREAMS):
        source.a[stream] = split_mix(key[0], block * STREAMS + stream)
        source.b[stream] = split_mix(key[1], block * STREAMS + stream)
        source.c[stream] = split_mix(key[2], block * STREAMS + stream)
    source.counter = 1
    random_bits(source, discarded, WARM_UP * STEP)
