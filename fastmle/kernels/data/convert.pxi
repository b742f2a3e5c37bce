# Turning elements of any type into float64.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

ctypedef fused Element:
    double
    float
    int8_t
    int16_t
    int32_t
    int64_t
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef extern from *:
    uint64_t reverse_bytes "__builtin_bswap64"(uint64_t) noexcept nogil
    const double HALF_TO_DOUBLE "0x1p1008"  # the ratio of their exponents' biases


cdef enum Walk:
    VECTORS  # each row is neighbouring elements, `step` bytes after the last
    TRANSPOSED  # each lane is neighbouring elements
    GATHERED  # each lane is elements `step` bytes apart


cdef struct Run:
    Walk walk
    const char** starts  # one a lane, except for VECTORS
    Py_ssize_t step
    Py_ssize_t count  # rows
    Py_ssize_t ahead  # bytes from each read to one that follows soon
    Py_ssize_t ahead_by_lane  # if transposed, how that moves on from the first lane's start
    Py_ssize_t ahead_by_value
    double* out


cdef inline void transpose_square(
    const Element* _kind, const char** starts, Py_ssize_t first, double* out
) noexcept nogil:
    cdef int lane
    cdef vec[8] square
    for lane in range(<int>LANES):
        square[lane] = in_register(load(<const Element*>(starts[lane] + first * sizeof(Element))))
    transpose(square)
    for lane in range(<int>LANES):
        store(out + (first + lane) * LANES, square[lane])


cdef inline void gather_rows(
    const Element* _kind, const char** starts, const Run* run, bint swapped
) noexcept nogil:
    cdef int lane
    cdef Element element
    cdef uint64_t bits = 0
    cdef Py_ssize_t i, offset = 0, step = run.step, ahead = run.ahead
    cdef double* out = run.out
    for i in range(run.count):
        for lane in range(<int>LANES):
            prefetch(starts[lane] + offset + ahead)
            memcpy(&element, starts[lane] + offset, sizeof(Element))
            if swapped:
                memcpy(&bits, &element, sizeof(Element))
                bits = reverse_bytes(bits) >> 64 - 8 * sizeof(Element)
                memcpy(&element, &bits, sizeof(Element))
            out[i * LANES + lane] = <double>element
        offset += step


cdef void convert_as(const Element* kind, const Run* run, bint swapped) noexcept nogil:
    cdef int lane
    cdef Py_ssize_t i, first, by_lane, by_value
    cdef const char* start = run.starts[0]
    cdef const char* starts[8]
    # Locals, or the compiler would read each of these again after every store.
    cdef Py_ssize_t step = run.step, count = run.count, ahead = run.ahead
    cdef double* out = run.out
    if run.walk == VECTORS:
        for i in range(count):
            prefetch(start + i * step + ahead)
            store(out + i * LANES, load(<const Element*>(start + i * step)))
        return
    for i in range(<int>LANES):
        starts[i] = run.starts[i]
    if run.walk == TRANSPOSED:
        i, by_lane, by_value = 0, run.ahead_by_lane, run.ahead_by_value
        while i < count:
            # The last square overlaps the one before it, to stay inside the samples.
            first = max(0, min(i, count - LANES))
            for lane in range(<int>LANES):
                prefetch(start + ahead + first * by_value + lane * by_lane)
            transpose_square(kind, starts, first, out)
            i += LANES
    elif swapped:
        gather_rows(kind, starts, run, True)
    else:
        gather_rows(kind, starts, run, False)


cdef inline vec from_half(vec code) noexcept nogil:
    """The float16 whose bits make the whole number `code`."""
    cdef words bits = to_words(code + TWO_TO_52)
    cdef vec size = from_words((bits & words(0x7fff)) << 42) * HALF_TO_DOUBLE
    size = select(size < 65536.0, size, select(size == 65536.0, INFINITY, NAN))
    return from_words(to_words(size) | (bits & words(0x8000)) << 48)


cdef void gather_extended(const Operand* operand, const Run* run) noexcept nogil:
    cdef int byte, size = sizeof(long double)
    cdef Py_ssize_t i
    cdef const char* start
    cdef long double element
    for i in range(run.count * LANES):
        start = run.starts[i % LANES] + i // LANES * run.step
        memcpy(&element, start, size)
        for byte in range(size if operand.swapped else 0):
            (<char*>&element)[byte] = start[size - 1 - byte]
        run.out[i] = <double>element


cdef void convert(const Operand* operand, const Run* run) noexcept nogil:
    cdef Py_ssize_t i
    cdef int size = operand.itemsize
    cdef bint swapped = operand.swapped
    if operand.kind == b"f":
        if size == 8:
            convert_as(<const double*>NULL, run, swapped)
        elif size == 4:
            convert_as(<const float*>NULL, run, swapped)
        elif size == 2:
            convert_as(<const uint16_t*>NULL, run, swapped)
            for i in range(run.count):
                store(run.out + i * LANES, from_half(load(<const double*>run.out + i * LANES)))
        else:
            gather_extended(operand, run)
    elif operand.kind == b"i":
        if size == 8:
            convert_as(<const int64_t*>NULL, run, swapped)
        elif size == 4:
            convert_as(<const int32_t*>NULL, run, swapped)
        elif size == 2:
            convert_as(<const int16_t*>NULL, run, swapped)
        else:
            convert_as(<const int8_t*>NULL, run, False)
    elif size == 8:
        convert_as(<const uint64_t*>NULL, run, swapped)
    elif size == 4:
        convert_as(<const uint32_t*>NULL, run, swapped)
    elif size == 2:
        convert_as(<const uint16_t*>NULL, run, swapped)
    else:
        convert_as(<const uint8_t*>NULL, run, False)
