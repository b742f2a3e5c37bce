# Logarithms and exponentials for inner loops: almost as accurate as the elementary ones,
# and about twice as fast because they leave out the ends of the range.

cdef extern from *:
    const double SQRT_HALF "0.7071067811865476"

# A minimax fit in place of ATANH_SERIES: enough for a logarithm, though not for its gap.
cdef double[6] ATANH_FIT
ATANH_FIT[:] = [
    0.6666666666658719, 0.4000000005227887, 0.28571417129055193,
    0.22223371730500388, 0.18123641165101473, 0.168198375915176,
]


cdef inline vec log_of_quotient(vec top, vec bottom, vec exponent) noexcept nogil:
    """ln(2^exponent top / bottom), for two numbers within a factor of sqrt(2)."""
    cdef vec s = (top - bottom) / (top + bottom)
    cdef vec square = s * s
    return multiply_add(
        s * square, polynomial(square, ATANH_FIT, 6), multiply_add(exponent, LN2, s + s)
    )


cdef inline vec log_normal(vec x) noexcept nogil:
    """ln x, to 3 units in the last place, for a positive x that is not subnormal."""
    cdef Split parts = split_normal(x)
    return log_of_quotient(parts.mantissa, vec(1.0), parts.exponent)


cdef inline vec log_over(vec x, Split origin) noexcept nogil:
    """ln(x / origin) for a finite x > 0, with one division and no overflow."""
    cdef vec lowered = origin.exponent
    cdef mask tiny = x < DBL_MIN
    if any_of(tiny):
        x = select(tiny, x * TWO_TO_52, x)
        lowered = lowered + select(tiny, 52.0, 0.0)
    # As `split_normal`, but with the mantissa near the origin's, so that their difference is exact.
    cdef words least = to_words(origin.mantissa * SQRT_HALF)
    cdef words shifted = to_words(x) - least
    cdef vec mantissa = from_words((shifted & words(FRACTION_BITS)) + least)
    return log_of_quotient(mantissa, origin.mantissa, top_twelve(shifted) - lowered)


cdef inline vec raised_exp(vec x, double power) noexcept nogil:
    """exp(x) * 2^power for a whole power, where the result lies between 1e-305 and 1e305."""
    cdef double magic = 1.5 * TWO_TO_52 + 1023.0 + power
    cdef vec biased = multiply_add(x, 1.0 / LN2, magic)
    cdef vec exponent = biased - magic
    cdef vec r = multiply_add(exponent, -LN2_TAIL, multiply_add(exponent, -LN2_HEAD, x))
    cdef vec whole = from_words(to_words(biased) << 52)
    return multiply_add(multiply_add(r * r, polynomial(r, EXP_SERIES, 12), r), whole, whole)
