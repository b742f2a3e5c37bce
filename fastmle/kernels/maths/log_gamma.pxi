# ln Gamma(1 + c) near c = 0, where the moments of the extreme-value families cancel.

cdef extern from *:
    const double EULER "0.5772156649015329"
    const double ZETA_2 "1.6449340668482264"

cdef enum:
    ZETA_TERMS = 26

# zeta(k) / k from k = 3 on, which multiplies (-c)^k in ln Gamma(1 + c).
cdef double[ZETA_TERMS] ZETA_SERIES


cdef double zeta(double k) noexcept:
    """By the Euler-Maclaurin formula; exact to float64 from k = 3 on."""
    cdef int j
    cdef double cut = 512.0
    cdef double total = cut ** -k * (cut / (k - 1.0) + 0.5 + k / (12.0 * cut))
    for j in range(<int>cut - 1, 0, -1):
        total += (<double>j) ** -k
    return total


ZETA_SERIES[:] = [zeta(k) / k for k in range(3, ZETA_TERMS + 3)]


cdef struct LogGamma:
    vec value  # ln Gamma(1 + c) = -EULER c + square c^2
    vec square  # = ZETA_2 / 2 - cube c
    vec cube


cdef LogGamma log_gamma_1p(vec c) noexcept nogil:
    """For c > -1. Each member keeps its digits as c goes to 0."""
    cdef LogGamma result
    cdef vec value, square, x = 1.0 + c
    cdef mask near = magnitude(c) < 0.25
    result.cube = polynomial(-c, ZETA_SERIES, ZETA_TERMS)
    result.square = 0.5 * ZETA_2 - result.cube * c
    result.value = c * (result.square * c - EULER)
    if not all_of(near):
        value = factorial_rest(x) + c * log(x) - x
        square = (value / c + EULER) / c
        result.value = select(near, result.value, value)
        result.square = select(near, result.square, square)
        result.cube = select(near, result.cube, (0.5 * ZETA_2 - square) / c)
    return result


cdef vec log_gamma_bend(vec c) noexcept nogil:
    """ln(Gamma(1 + 2c) / Gamma(1 + c)^2) / c^2."""
    return 4.0 * log_gamma_1p(2.0 * c).square - 2.0 * log_gamma_1p(c).square
