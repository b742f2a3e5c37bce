# The parameters of a buffer of draws, and formulas over both.


cdef struct Parameter:
    vec* values
    # Masks a position: -1 for one value a draw, 0 for one vector that serves them all.
    Py_ssize_t varies


ctypedef const Parameter* Given
ctypedef vec (*Formula)(vec variate, vec first, vec second, vec third) noexcept nogil
ctypedef vec (*Function)(vec value) noexcept nogil


cdef inline vec at(Parameter parameter, Py_ssize_t position) noexcept nogil:
    return parameter.values[position & parameter.varies]


cdef inline Parameter parameter_of(vec* values, Py_ssize_t varies) noexcept nogil:
    cdef Parameter parameter
    parameter.values = values
    parameter.varies = varies
    return parameter


cdef inline int vectors_in(Parameter parameter, int count) noexcept nogil:
    return count if parameter.varies else 1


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


cdef inline vec located(vec variate, vec loc, vec scale, vec _c) noexcept nogil:
    return multiply_add(variate, scale, loc)


cdef inline double* scalars(vec* vectors) noexcept nogil:
    return <double*>vectors


cdef inline void fetch(const double* table, vec* indices) noexcept nogil:
    """Replace indices by their entries. Unlike a gather, loads leave the vector units free."""
    cdef uint64_t index
    cdef int lane
    for lane in range(<int>LANES):
        memcpy(&index, scalars(indices) + lane, sizeof(index))
        memcpy(scalars(indices) + lane, table + index, sizeof(double))
