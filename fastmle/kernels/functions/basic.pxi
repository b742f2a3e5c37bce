# The kernels' logarithms and special functions that formulas in Python are built from.


cdef vec apply_log_ratio(const vec* operands) noexcept nogil:
    return log_ratio(operands[0], operands[1])


cdef vec apply_log_less(const vec* operands) noexcept nogil:
    return minus(wide_log(operands[0]), operands[1])


cdef vec apply_digamma_rest(const vec* operands) noexcept nogil:
    return digamma_rest(operands[0]).rest


cdef vec apply_trigamma_rest(const vec* operands) noexcept nogil:
    return digamma_rest(operands[0]).slope


cdef inline vec log_poisson(vec count, vec top, vec scale) noexcept nogil:
    """The Poisson log-mass of a real count at the rate top / scale."""
    return -(factorial_rest(count) + scaled_deviance(count, top, scale))


cdef vec apply_log_poisson(const vec* operands) noexcept nogil:
    return log_poisson(operands[0], operands[1], operands[2])


cdef vec log_any_binomial(vec successes, vec failures, vec p, vec q) noexcept nogil:
    """As `log_binomial`, also where an expected count underflows: there it is a power of p or q."""
    cdef mask small_p = ((successes + failures) * p < DBL_MIN) & (successes > 0.0)
    cdef mask small_q = ((successes + failures) * q < DBL_MIN) & (failures > 0.0)
    p, q = select(small_p, p * 2.0 ** 500, p), select(small_q, q * 2.0 ** 500, q)
    cdef vec power = select(small_p, successes, select(small_q, failures, 0.0))
    return log_binomial(successes, failures, p, q) - 500.0 * LN2 * power


cdef vec apply_log_binomial(const vec* operands) noexcept nogil:
    return log_any_binomial(operands[0], operands[1], operands[2], operands[3])


cdef vec apply_turn(const vec* operands) noexcept nogil:
    return turn_between(wrap(operands[0]), wrap(operands[1]))


cdef vec apply_standardize(const vec* operands) noexcept nogil:
    """(x - loc) / scale, also where the difference overflows."""
    cdef vec x = operands[0], loc = operands[1], scale = operands[2]
    cdef mask fits = is_finite(x - loc)
    return select(fits, x - loc, 0.5 * x - 0.5 * loc) / scale * select(fits, 1.0, 2.0)


cdef vec apply_restore(const vec* operands) noexcept nogil:
    """loc + scale z, also where the product overflows."""
    cdef vec z = operands[0], loc = operands[1], scale = operands[2], x = loc + scale * z
    return select(is_finite(x), x, 2.0 * (0.5 * loc + scale * (0.5 * z)))


register_pointwise("standardize", apply_standardize, 3)
register_pointwise("restore", apply_restore, 3)
register_pointwise("turn", apply_turn, 2)
register_pointwise("log_ratio", apply_log_ratio, 2)
register_pointwise("log_less", apply_log_less, 2)
register_pointwise("digamma_rest", apply_digamma_rest, 1)
register_pointwise("trigamma_rest", apply_trigamma_rest, 1)
register_pointwise("log_poisson", apply_log_poisson, 3)
register_pointwise("log_binomial", apply_log_binomial, 4)
