# Flat arrays with one float64 for each sample, read and written a group at a time.


cdef struct Column:
    double* data  # NULL for a column that is absent
    bint shared  # one value for all samples


cdef void set_columns(Column* columns, arrays):
    for k, array in enumerate(arrays):
        if array is not None:
            columns[k].data = <double*>cnp.PyArray_DATA(array)
            columns[k].shared = cnp.PyArray_SIZE(array) == 1


cdef inline vec read_column(const Column* column, Py_ssize_t first, int lanes) noexcept nogil:
    cdef int lane
    cdef double[8] padded
    if column.shared:
        return vec(column.data[0])
    if lanes == LANES:
        return load(<const double*>column.data + first)
    for lane in range(<int>LANES):
        padded[lane] = column.data[first + min(lane, lanes - 1)]
    return load(&padded[0])


cdef inline void write_column(
    const Column* column, Py_ssize_t first, int lanes, vec values
) noexcept nogil:
    if lanes == LANES:
        store(column.data + first, values)
    else:
        write_lanes(column.data + first, lanes, values)


cdef void write_lanes(double* out, int lanes, vec values) noexcept nogil:
    memcpy(out, &values, lanes * sizeof(double))


cdef inline void write_bytes(int8_t* out, int lanes, vec values) noexcept nogil:
    cdef int8_t[8] whole
    if lanes == LANES:
        store_bytes(out, values)
    else:
        store_bytes(whole, values)
        memcpy(out, whole, lanes)


cdef void read_summary(
    const Column* fields, Py_ssize_t first, int lanes, Summary* data
) noexcept nogil:
    cdef int field
    for field in range(FIELD_COUNT):
        (<vec*>data)[field] = vec(1.0)
        if fields[field].data != NULL:
            (<vec*>data)[field] = read_column(&fields[field], first, lanes)


cdef void write_summary(
    const Column* fields, Py_ssize_t first, int lanes, const Summary* data
) noexcept nogil:
    """Write a summary, all zeros where it is empty and all NaN where it is invalid."""
    cdef int field
    cdef vec values
    for field in range(FIELD_COUNT):
        if fields[field].data != NULL:
            values = select(data.count > 0.0, (<const vec*>data)[field], data.count)
            write_column(&fields[field], first, lanes, values)
