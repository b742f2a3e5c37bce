# The standard t, whose two tails beyond z are a beta's below df / (df + z^2).

cdef extern from *:
    # Beyond this many times sqrt(df), the square would overflow, and the tail is a plain power.
    const double POWER_TAIL "1e100"


cdef vec student_log_kernel(vec z, vec df) noexcept nogil:
    """ln(1 + z^2 / df)."""
    cdef vec u = magnitude(z) / sqrt(df), near = log1p(u * u)
    if all_of(u < POWER_TAIL):
        return near
    return select(u < POWER_TAIL, near, 2.0 * log(magnitude(z)) - log(df))


cdef vec apply_student_log_kernel(const vec* operands) noexcept nogil:
    return student_log_kernel(operands[0], operands[1])


cdef vec apply_student_logpdf(const vec* operands) noexcept nogil:
    cdef vec z = operands[0], df = select(operands[1] == INFINITY, NORMAL_DF, operands[1])
    return student_constant(df) - 0.5 * (log(df) + (df + 1.0) * student_log_kernel(z, df))


cdef Place student_place(vec z, vec df) noexcept nogil:
    """That of the beta, no further out than POWER_TAIL."""
    cdef vec u = smaller(magnitude(z) / sqrt(df), POWER_TAIL), square = u * u
    return beta_place(0.5 * df, vec(0.5), 1.0 / (1.0 + square), square / (1.0 + square))


cdef vec student_power_loss(vec z, vec df) noexcept nogil:
    """The logarithm of the factor by which the tail falls beyond POWER_TAIL."""
    cdef mask far = magnitude(z) > POWER_TAIL * sqrt(df)
    if not any_of(far):
        return vec(0.0)
    return select(far, df * log_ratio(magnitude(z), POWER_TAIL * sqrt(df)), 0.0)


cdef vec apply_student_cdf(const vec* operands) noexcept nogil:
    cdef vec z = operands[0], df = operands[1]
    cdef vec tail = 0.5 * tail_at(student_place(z, df), no_lane()) * exp(-student_power_loss(z, df))
    return select(z < 0.0, tail, 1.0 - tail)


cdef vec apply_student_log_tail(const vec* operands) noexcept nogil:
    cdef vec z = operands[0], df = operands[1]
    cdef Place at = student_place(z, df)
    cdef vec both = select(at.upper, log1p(-near_tail(at)), log_near_tail(at))
    return both - LN2 - student_power_loss(z, df)


cdef vec apply_student_ppf(const vec* operands) noexcept nogil:
    cdef vec[2] shapes
    cdef vec q = operands[0], df = operands[1]
    shapes[0], shapes[1] = 0.5 * df, vec(0.5)
    # Wallace's approximation by the normal. In u, the t's quantile is exp(-u / 2).
    cdef vec z = rough_normal_quantile(q, 1.0 - q) * (1.0 + 2.0 / (8.0 * df + 1.0))
    cdef vec start = -log(df * expm1(z * z / df))
    cdef vec odds = odds_at(shapes, 2.0 * smaller(q, 1.0 - q), magnitude(2.0 * q - 1.0), start)
    cdef vec size = sqrt(df) / sqrt(odds)
    return select(q == 0.5, 0.0, select(q < 0.5, -size, size))


register_pointwise("student_log_kernel", apply_student_log_kernel, 2)
register_pointwise("student_logpdf", apply_student_logpdf, 2)
register_pointwise("student_cdf", apply_student_cdf, 2)
register_pointwise("student_log_tail", apply_student_log_tail, 2)
register_pointwise("student_ppf", apply_student_ppf, 2)
