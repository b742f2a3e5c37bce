# Turning elements of any type into float64.

from libc.math cimport ldexp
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


cdef enum Walk:
    VECTORS  # `count` vectors of neighbouring elements, `step` bytes apart
    TRANSPOSED  # `count` neighbouring elements for each lane
    SCALARS  # `count` elements `step` bytes apart, written `out_step` doubles apart


cdef struct Run:
    Walk walk
    const char** starts  # one a lane if transposed
    Py_ssize_t step
    Py_ssize_t count
    Py_ssize_t ahead  # bytes from each read to one that follows soon
    Py_ssize_t ahead_by_lane  # if transposed, how that moves on from the first lane's start
    Py_ssize_t ahead_by_value
    double* out
    Py_ssize_t out_step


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


cdef void convert_as(const Element* kind, const Run* run) noexcept nogil:
    cdef Element element
    cdef int lane
    cdef Py_ssize_t i, first, by_lane, by_value
    cdef const char* start = run.starts[0]
    cdef const char* starts[8]
    # Locals, or the compiler would read each of these again after every store.
    cdef Py_ssize_t step = run.step, count = run.count, ahead = run.ahead, out_step = run.out_step
    cdef double* out = run.out
    if run.walk == VECTORS:
        for i in range(count):
            prefetch(start + i * step + ahead)
            store(out + i * LANES, load(<const Element*>(start + i * step)))
    elif run.walk == TRANSPOSED:
        for i in range(<int>LANES):
            starts[i] = run.starts[i]
        i, by_lane, by_value = 0, run.ahead_by_lane, run.ahead_by_value
        while i < count:
            # The last square overlaps the one before it, to stay inside the samples.
            first = max(0, min(i, count - LANES))
            for lane in range(<int>LANES):
                prefetch(start + ahead + first * by_value + lane * by_lane)
            transpose_square(kind, starts, first, out)
            i += LANES
    else:
        for i in range(count):
            memcpy(&element, start + i * step, sizeof(Element))
            out[i * out_step] = <double>element


cdef double from_half(uint16_t bits) noexcept nogil:
    cdef int exponent = bits >> 10 & 31
    cdef int fraction = bits & 1023
    cdef double size
    if exponent == 31:
        size = NAN if fraction else INFINITY
    else:
        size = ldexp(fraction + 1024, exponent - 25) if exponent else ldexp(fraction, -24)
    return -size if bits >> 15 else size


cdef void convert_unusual(const Operand* operand, const Run* run) noexcept nogil:
    """Convert byte-swapped, half and extended elements, one at a time."""
    cdef int byte, size = operand.itemsize
    cdef Py_ssize_t i
    cdef char[16] raw
    cdef const char* native = raw
    cdef uint16_t half
    cdef long double extended
    cdef Run single = Run(SCALARS, &native, 0, 1, 0, 0, 0, NULL, 0)
    for i in range(run.count):
        for byte in range(size):
            raw[size - 1 - byte if operand.swapped else byte] = run.starts[0][i * run.step + byte]
        single.out = run.out + i * run.out_step
        if operand.kind == b"f" and size == 2:
            memcpy(&half, raw, 2)
            single.out[0] = from_half(half)
        elif size > 8:
            memcpy(&extended, raw, sizeof(extended))
            single.out[0] = <double>extended
        else:
            convert_native(operand, &single)


cdef void convert_native(const Operand* operand, const Run* run) noexcept nogil:
    cdef int size = operand.itemsize
    if operand.kind == b"f":
        if size == 8:
            convert_as(<const double*>NULL, run)
        else:
            convert_as(<const float*>NULL, run)
    elif operand.kind == b"i":
        if size == 8:
            convert_as(<const int64_t*>NULL, run)
        elif size == 4:
            convert_as(<const int32_t*>NULL, run)
        elif size == 2:
            convert_as(<const int16_t*>NULL, run)
        else:
            convert_as(<const int8_t*>NULL, run)
    elif size == 8:
        convert_as(<const uint64_t*>NULL, run)
    elif size == 4:
        convert_as(<const uint32_t*>NULL, run)
    elif size == 2:
        convert_as(<const uint16_t*>NULL, run)
    else:
        convert_as(<const uint8_t*>NULL, run)


cdef inline void convert(const Operand* operand, const Run* run) noexcept nogil:
    if operand.vectors:
        convert_native(operand, run)
    else:
        convert_unusual(operand, run)
