# Elementary functions for samplers, which trade the last digit or two for speed.

# Polynomials fitted to within 1e-15: sin(pi t) / t and (cos(pi t) - 1) / t^2 for |t| <= 1/2, each
# in the square of its argument.
cdef double[8] SINE_FIT, COSINE_FIT
SINE_FIT[:] = [
    3.1415926535897927, -5.1677127800497855, 2.5501640398618677, -0.599264528825224,
    0.08214587881631043, -0.0073703643265304155, 0.0004659870158043378, -2.113362735205297e-05,
]
COSINE_FIT[:] = [
    -4.934802200544679, 4.058712126416736, -1.3352627688518803, 0.2353306302721577,
    -0.02580689002587539, 0.001929562652479866, -0.00010458286368326585, 4.166399462726949e-06,
]
# And (exp(r) - 1) / r for |r| <= ln(2) / 2.
cdef double[10] EXP_FIT
EXP_FIT[:] = [
    1.0000000000000013, 0.5000000000000001, 0.16666666666615648, 0.041666666666624164,
    0.008333333367311603, 0.0013888888917196719, 0.0001984119064754424, 2.4801521322368692e-05,
    2.7632640675430236e-06, 2.7620075879983367e-07,
]


cdef struct Logarithm:
    # Half way to -ln u, which is 2 atanh(quotient) - exponent ln 2.
    vec quotient
    vec exponent


cdef inline Logarithm begin_log(vec u) noexcept nogil:
    cdef Logarithm begun
    cdef Split parts = split_normal(u)
    begun.quotient = (1.0 - parts.mantissa) / (parts.mantissa + 1.0)
    begun.exponent = parts.exponent
    return begun


cdef inline vec end_log(vec quotient, vec exponent) noexcept nogil:
    cdef vec square = quotient * quotient
    cdef vec series = multiply_add(square, polynomial(square, ATANH_FIT, 6), 2.0)
    return multiply_add(quotient, series, exponent * -LN2)


cdef inline vec minus_log(vec u) noexcept nogil:
    """-ln u for a normal u, to a few units in the last place."""
    cdef Logarithm begun = begin_log(u)
    return end_log(begun.quotient, begun.exponent)


cdef inline vec quick_exp(vec x) noexcept nogil:
    """exp x, with about the error of rounding x."""
    cdef vec shifted = multiply_add(x, 1.0 / LN2, 1.5 * TWO_TO_52)
    cdef vec exponent = shifted - 1.5 * TWO_TO_52
    cdef vec r = multiply_add(exponent, -LN2, x)
    cdef vec mantissa = multiply_add(r, polynomial(r, EXP_FIT, 10), 1.0)
    if all_of(magnitude(x) < 700.0):
        return from_words(to_words(mantissa) + (to_words(shifted) << 52))
    mantissa = times_power_of_two(mantissa, exponent)
    return select(x < -750.0, 0.0, select(x > 750.0, INFINITY, mantissa))


cdef inline vec sine_of_turn(vec turn) noexcept nogil:
    """sin(pi turn) for |turn| <= 1/2."""
    return turn * polynomial(turn * turn, SINE_FIT, 8)


cdef inline vec cosine_of_turn(vec turn) noexcept nogil:
    cdef vec square = turn * turn
    return multiply_add(square, polynomial(square, COSINE_FIT, 8), 1.0)


cdef inline vec reciprocal(vec x) noexcept nogil:
    return 1.0 / x


cdef extern from *:
    const double SMALLEST "0x1p-1074"


cdef inline vec positive(vec x) noexcept nogil:
    """Round a draw that underflowed to the nearest float64 in the support."""
    return larger(x, SMALLEST)
