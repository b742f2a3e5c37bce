# The normalizing constant of Student's t, in forms that keep their digits for a huge df.


cdef vec student_constant(vec df) noexcept nogil:
    """ln Gamma((df + 1) / 2) - ln Gamma(df / 2) - ln(pi) / 2."""
    return factorial_rest(df) - 2.0 * factorial_rest(0.5 * df) + log(0.5 * df)


cdef Tangent student_constant_slopes(vec df) noexcept nogil:
    """The first two derivatives in ln df of the constant less ln(df) / 2."""
    cdef Tangent slopes
    cdef vec half = 0.5 * df, inverse = 1.0 / df
    cdef Digamma drop = digamma_drop(half, vec(0.5), digamma_tail(half))
    slopes.value = half * (drop.rest - near_one(1.0 + inverse, inverse).gap)
    slopes.slope = slopes.value + 0.5 / (df + 1.0) - half * drop.slope
    return slopes


cdef vec apply_student_slope(const vec* operands) noexcept nogil:
    return student_constant_slopes(operands[0]).value


cdef vec apply_student_bend(const vec* operands) noexcept nogil:
    return student_constant_slopes(operands[0]).slope


register_pointwise("student_slope", apply_student_slope, 1)
register_pointwise("student_bend", apply_student_bend, 1)
