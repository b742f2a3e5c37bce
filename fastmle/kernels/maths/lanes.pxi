# Between rows in memory, `spacing` values apart, and vectors in which each lane is one of the rows.


cdef void read_lanes(
    const double* rows, Py_ssize_t spacing, int lanes, Py_ssize_t n, vec* out
) noexcept nogil:
    """Read n values of each row. The last row fills the lanes that are left over."""
    cdef vec[LANES] square
    cdef Py_ssize_t block, start, i
    cdef int lane
    if n < LANES:
        for lane in range(<int>LANES):
            for i in range(n):
                (<double*>(out + i))[lane] = rows[min(lane, lanes - 1) * spacing + i]
        return
    for block in range((n + LANES - 1) // LANES):
        start = min(block * LANES, n - LANES)
        for lane in range(<int>LANES):
            square[lane] = load(rows + min(lane, lanes - 1) * spacing + start)
        transpose(square)
        for lane in range(<int>LANES):
            out[start + lane] = square[lane]


cdef void write_lanes(
    const vec* values, Py_ssize_t step, int lanes, Py_ssize_t n, double* rows, Py_ssize_t spacing
) noexcept nogil:
    """Write the first `lanes` lanes of n vectors, which lie `step` apart."""
    cdef vec[LANES] square
    cdef Py_ssize_t block, start, i
    cdef int lane
    if n < LANES:
        for lane in range(lanes):
            for i in range(n):
                rows[lane * spacing + i] = (<const double*>(values + i * step))[lane]
        return
    for block in range((n + LANES - 1) // LANES):
        start = min(block * LANES, n - LANES)
        for lane in range(<int>LANES):
            square[lane] = values[(start + lane) * step]
        transpose(square)
        for lane in range(<int>LANES):
            if lane < lanes:
                store(rows + lane * spacing + start, square[lane])
