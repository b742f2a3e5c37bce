# Counting true values eight or more at a time: as float64 they would take eight times the work.

cdef extern from *:
    const uint64_t LOW_BITS "0x0101010101010101ULL"
    const uint64_t EVEN_BYTES "0x00ff00ff00ff00ffULL"

cdef enum:
    # Additions that a counter of one byte can take, in whole vectors.
    BYTE_RUN = 248
    # Samples no longer than this are quicker to read like numbers.
    UNCOUNTED = 32


cdef inline bint can_count(const Source* source) noexcept nogil:
    """Whether the data are booleans that all count, packed within or between samples."""
    return (
        source.data.kind == b"b"
        and not source.weighted
        and source.samples.count == source.values.count == 1
        and (source.data.value_strides[0] == 1 or source.data.sample_strides[0] == 1)
    )


cdef inline uint64_t truths_at(const char* start) noexcept nogil:
    """Eight booleans as bytes of 0 or 1. NumPy takes any byte but zero as true."""
    cdef uint64_t word
    memcpy(&word, start, 8)
    return ((word & 127 * LOW_BITS) + 127 * LOW_BITS | word) >> 7 & LOW_BITS


cdef inline uint64_t sum_bytes(uint64_t word) noexcept nogil:
    word = (word & EVEN_BYTES) + (word >> 8 & EVEN_BYTES)
    return word * (LOW_BITS & EVEN_BYTES) >> 48


cdef inline Py_ssize_t count_packed(const char* start, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t i, run, done = 0, total = 0
    cdef uint64_t counters = 0
    if length < 8:
        for i in range(length):
            total += start[i] != 0
        return total
    if length & 7:
        # The last word overlaps the one before it; little-endian, so those bytes shift out.
        counters = truths_at(start + length - 8) >> 8 * (-length & 7)
    while done < length >> 3:
        run = min((length >> 3) - done, <Py_ssize_t>BYTE_RUN)
        for i in range(done, done + run):
            counters += truths_at(start + 8 * i)
        total += sum_bytes(counters)
        counters = 0
        done += run
    return total


cdef void count_true(
    const Source* source,
    Py_ssize_t first,
    Py_ssize_t samples,
    Py_ssize_t start,
    Py_ssize_t stop,
    int32_t* counts,
) noexcept nogil:
    """Count within one block of each sample of a panel."""
    cdef Py_ssize_t i, row, end
    cdef uint8_t[8 * PANEL_GROUPS] counters
    cdef Py_ssize_t spacing = source.data.sample_strides[0], stride = source.data.value_strides[0]
    cdef const char* data = source.data.data + first * spacing
    if stride == 1:
        for i in range(samples):
            prefetch(data + i * spacing + PREFETCH_BYTES)
            counts[i] = <int32_t>count_packed(data + i * spacing + start, stop - start)
        return
    memset(counts, 0, samples * sizeof(int32_t))
    while start < stop:
        end = min(stop, start + BYTE_RUN)
        memset(counters, 0, samples)
        for row in range(start, end):
            for i in range((samples + 63) >> 6):
                prefetch(data + (row + 16) * stride + 64 * i)
            for i in range(samples):
                counters[i] += data[row * stride + i] != 0
        for i in range(samples):
            counts[i] += counters[i]
        start = end
