# The kernels' mathematics over plain arrays, for the distribution functions in Python.

cdef enum:
    MAX_OPERANDS = 4

ctypedef vec (*Pointwise)(const vec* operands) noexcept nogil

cdef dict POINTWISE = {}


cdef void register_pointwise(str name, Pointwise function):
    POINTWISE[name] = <size_t>function


def pointwise(str name, list arrays, cnp.ndarray out):
    """Fill `out` with a registered function of contiguous float64 arrays of its size."""
    cdef Pointwise function = <Pointwise><size_t>POINTWISE[name]
    cdef Column[MAX_OPERANDS] columns
    cdef Column result
    cdef vec[MAX_OPERANDS] operands
    cdef int k, lanes, count = len(arrays)
    cdef Py_ssize_t first = 0, size = cnp.PyArray_SIZE(out)
    set_columns(columns, arrays)
    set_columns(&result, [out])
    with nogil:
        while first < size:
            lanes = <int>min(size - first, <Py_ssize_t>LANES)
            for k in range(count):
                operands[k] = read_column(&columns[k], first, lanes)
            write_column(&result, first, lanes, function(operands))
            first += LANES


cdef vec apply_log_ratio(const vec* operands) noexcept nogil:
    return log_ratio(operands[0], operands[1])


cdef vec apply_log_less(const vec* operands) noexcept nogil:
    return minus(wide_log(operands[0]), operands[1])


cdef vec apply_factorial_rest(const vec* operands) noexcept nogil:
    return factorial_rest(operands[0])


cdef vec apply_digamma_rest(const vec* operands) noexcept nogil:
    return digamma_rest(operands[0]).rest


cdef vec apply_trigamma_rest(const vec* operands) noexcept nogil:
    return digamma_rest(operands[0]).slope


cdef vec apply_log_poisson(const vec* operands) noexcept nogil:
    return -(factorial_rest(operands[0]) + scaled_deviance(operands[0], operands[1], operands[2]))


cdef vec apply_log_binomial(const vec* operands) noexcept nogil:
    cdef vec successes = operands[0], failures = operands[1], p = operands[2], q = operands[3]
    # Where an expected count would underflow, the mass is a plain power of p or of q.
    cdef mask small_p = ((successes + failures) * p < DBL_MIN) & (successes > 0.0)
    cdef mask small_q = ((successes + failures) * q < DBL_MIN) & (failures > 0.0)
    p, q = select(small_p, p * 2.0 ** 500, p), select(small_q, q * 2.0 ** 500, q)
    cdef vec power = select(small_p, successes, select(small_q, failures, 0.0))
    return log_binomial(successes, failures, p, q) - 500.0 * LN2 * power


cdef vec apply_turn(const vec* operands) noexcept nogil:
    return turn_between(wrap(operands[0]), wrap(operands[1]))


register_pointwise("turn", apply_turn)
register_pointwise("log_ratio", apply_log_ratio)
register_pointwise("log_less", apply_log_less)
register_pointwise("factorial_rest", apply_factorial_rest)
register_pointwise("digamma_rest", apply_digamma_rest)
register_pointwise("trigamma_rest", apply_trigamma_rest)
register_pointwise("log_poisson", apply_log_poisson)
register_pointwise("log_binomial", apply_log_binomial)
