# SFC64, Chris Doty-Humphrey's small fast chaotic generator, as interleaved streams.
# Their number is fixed, so every instruction set fills a buffer with the same bits.

cdef enum:
    STREAMS = 16
    STEP = STREAMS // LANES  # the vectors that one step of all streams fills
    WARM_UP = 12  # the steps that SFC64 discards after seeding
    LAG = 4  # the steps by which a stage of `generate` trails the one before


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


cdef struct Work:
    # What the stages of a sampler share. A position counts vectors, in any of its buffers.
    vec* out
    vec* kept  # what else one stage leaves for another
    void* own
    Parameter first
    Parameter second
    Parameter third


ctypedef void (*Intake)(const Work* work, Py_ssize_t i, words bits) noexcept nogil
ctypedef void (*Stage)(const Work* work, Py_ssize_t i) noexcept nogil


cdef inline Work work_on(vec* out, vec* kept, void* own, Given given) noexcept nogil:
    cdef Work work
    work.out, work.kept, work.own = out, kept, own
    if given != NULL:
        work.first, work.second, work.third = given[0], given[1], given[2]
    return work


cdef inline void apply(Formula formula, const Work* work, Py_ssize_t i) noexcept nogil:
    work.out[i] = formula(work.out[i], at(work.first, i), at(work.second, i), at(work.third, i))


cdef inline void generate(
    Source* source, Work work, Intake intake, Stage stage, Formula formula, Py_ssize_t count
) noexcept nogil:
    """Give `intake` the words of whole steps; then run any `stage` and `formula` on each position.

    One loop does all three, each at another position. So its operations do not wait for each other,
    and the generator's integer units are busy at the same time as those that multiply.
    """
    cdef State first, second
    cdef words counter
    cdef Py_ssize_t pair, stream, step, i
    cdef Py_ssize_t lag = 0 if stage == NULL else LAG * STEP
    cdef Py_ssize_t last_lag = lag if formula == NULL else 2 * lag
    # Two vectors of streams hide each other's latency.
    for pair in range(STEP // 2):
        stream = 2 * LANES * pair
        first = load_state(source, stream)
        second = load_state(source, stream + LANES)
        counter = words(source.counter)
        for step in range((count + last_lag) // STEP):
            i = step * STEP + 2 * pair
            if i < count:
                intake(&work, i, advance(&first, counter))
                intake(&work, i + 1, advance(&second, counter))
                counter = counter + words(1)
            if stage != NULL and 0 <= i - lag < count:
                stage(&work, i - lag)
                stage(&work, i - lag + 1)
            if formula != NULL and i >= last_lag:
                apply(formula, &work, i - last_lag)
                apply(formula, &work, i - last_lag + 1)
        store_state(source, stream, first)
        store_state(source, stream + LANES, second)
    source.counter += count // STEP


cdef inline void take_bits(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    work.out[i] = from_words(bits)


cdef void random_bits(Source* source, vec* out, int count) noexcept nogil:
    generate(source, work_on(out, NULL, NULL, NULL), take_bits, NULL, NULL, count)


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
