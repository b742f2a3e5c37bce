# Numbers of about twice float64's precision, for differences that would otherwise cancel.


cdef struct Wide:
    vec value
    vec error  # what rounding `value` left out


cdef inline Wide wide(vec value, vec error) noexcept nogil:
    cdef Wide number
    number.value = value
    number.error = error
    return number


cdef inline Wide widen(vec value) noexcept nogil:
    return wide(value, vec(0.0))


cdef inline Wide select_wide(mask where, Wide yes, Wide no) noexcept nogil:
    return wide(select(where, yes.value, no.value), select(where, yes.error, no.error))


cdef inline Wide exact_sum(vec a, vec b) noexcept nogil:
    cdef vec total = a + b
    cdef vec part = total - a
    return wide(total, (a - (total - part)) + (b - part))


cdef inline Wide exact_product(vec a, vec b) noexcept nogil:
    cdef vec product = a * b
    return wide(product, fused(a, b, -product))


cdef inline Wide accumulate(Wide total, Wide term) noexcept nogil:
    """Add to a running total, whose error may grow past the last digit of its value."""
    cdef Wide head = exact_sum(total.value, term.value)
    return wide(head.value, head.error + (total.error + term.error))


cdef inline Wide wide_add(Wide a, Wide b) noexcept nogil:
    cdef Wide total = accumulate(a, b)
    return exact_sum(total.value, total.error)


cdef inline vec minus(Wide a, vec b) noexcept nogil:
    return (a.value - b) + a.error


cdef inline vec wide_difference(Wide a, Wide b) noexcept nogil:
    return (a.value - b.value) + (a.error - b.error)


cdef inline Wide scaled(Wide a, vec power) noexcept nogil:
    return wide(a.value * power, a.error * power)


cdef inline Wide wide_multiply(Wide a, Wide b) noexcept nogil:
    cdef Wide head = exact_product(a.value, b.value)
    return exact_sum(head.value, head.error + (a.value * b.error + a.error * b.value))


cdef Wide wide_divide(Wide a, Wide b) noexcept nogil:
    cdef vec quotient = a.value / b.value
    cdef vec rest = fused(-quotient, b.value, a.value) + (a.error - quotient * b.error)
    return exact_sum(quotient, rest / b.value)


# The first coefficients of 2 atanh(s) / s in s^2, each with what its rounding left out.
cdef double[10][2] WIDE_ATANH_SERIES


cdef void fill_wide_series() noexcept:
    cdef int term
    cdef Wide exact
    for term in range(10):
        exact = wide_divide(widen(vec(2.0)), widen(vec(2 * term + 1)))
        WIDE_ATANH_SERIES[term][0] = exact.value.get(0)
        WIDE_ATANH_SERIES[term][1] = exact.error.get(0)


fill_wide_series()


cdef Wide wide_log(vec x) noexcept nogil:
    """ln x to about 31 digits."""
    cdef int term
    cdef Split parts = split(x)
    cdef Wide s = wide_divide(widen(parts.mantissa - 1.0), exact_sum(parts.mantissa, vec(1.0)))
    cdef Wide square = wide_multiply(s, s)
    cdef Wide product, series = widen(vec(0.0))
    # Only the leading terms of 2 atanh(s) are large enough to need the extra digits.
    for term in range(20, 9, -1):
        series.value = series.value * square.value + 2.0 / (2 * term + 1)
    for term in range(9, -1, -1):
        # No term cancels, so the errors need no folding back until the end.
        product = exact_product(series.value, square.value)
        product.error = product.error + (series.value * square.error + series.error * square.value)
        series = accumulate(
            wide(vec(WIDE_ATANH_SERIES[term][0]), vec(WIDE_ATANH_SERIES[term][1])), product
        )
    cdef Wide ln2 = wide(vec(LN2), vec(2.3190468138462996e-17))
    return wide_add(wide_multiply(widen(parts.exponent), ln2), wide_multiply(s, series))
