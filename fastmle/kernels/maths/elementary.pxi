# Logarithms and exponentials, right over the whole float64 range, subnormals included.
# xsimd's are not, and do not expose the parts that the careful forms below share.

from libc.float cimport DBL_EPSILON, DBL_MAX, DBL_MIN

cdef extern from *:
    const double LN2 "0.6931471805599453"
    # ln 2 in two parts, the first short enough to multiply any exponent exactly.
    const double LN2_HEAD "0x1.62e42feep-1"
    const double LN2_TAIL "0x1.a39ef35793c76p-33"
    const double LN_2PI "1.8378770664093456"
    const double TWO_TO_52 "0x1p52"
    const uint64_t SQRT_HALF_BITS "0x3fe6a09e667f3bcdULL"
    const uint64_t ONE_BITS "0x3ff0000000000000ULL"
    const uint64_t FRACTION_BITS "0x000fffffffffffffULL"

# The series of (2 atanh(s) - 2s) / s^3 in s^2, and of (exp(r) - 1 - r) / r^2 in r.
cdef double[10] ATANH_SERIES
ATANH_SERIES[:] = [
    2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21
]
cdef double[12] EXP_SERIES
EXP_SERIES[:] = [
    1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
    1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800,
]


cdef struct Split:
    vec mantissa
    vec exponent


cdef struct Ratio:
    vec log  # ln r
    vec gap  # r - 1 - ln r, which is never negative


cdef inline vec polynomial(vec x, const double* coefficients, int count) noexcept nogil:
    """Evaluate an even number of coefficients, lowest first, as two chains to halve the latency."""
    cdef int i
    cdef vec square = x * x
    cdef vec even = vec(coefficients[count - 2])
    cdef vec odd = vec(coefficients[count - 1])
    for i in range(count - 4, -1, -2):
        even = multiply_add(even, square, coefficients[i])
        odd = multiply_add(odd, square, coefficients[i + 1])
    return multiply_add(odd, x, even)


cdef inline vec power_of_two(vec exponent) noexcept nogil:
    """2 to a whole power from -1022 to 1023."""
    return from_words(to_words(exponent + (TWO_TO_52 + 1023.0)) << 52)


cdef inline mask is_normal(vec x) noexcept nogil:
    """Whether x is positive, finite and not subnormal."""
    return (x >= DBL_MIN) & (x <= DBL_MAX)


cdef inline Split split_normal(vec x) noexcept nogil:
    """Write a normal x as mantissa * 2^exponent, the mantissa between sqrt(1/2) and sqrt(2)."""
    cdef Split parts
    cdef words shifted = to_words(x) - words(SQRT_HALF_BITS)
    parts.mantissa = from_words((shifted & words(FRACTION_BITS)) + words(SQRT_HALF_BITS))
    parts.exponent = top_twelve(shifted)
    return parts


cdef inline Split split(vec x) noexcept nogil:
    """As `split_normal`, for any x: the exponent is -inf for 0, inf for inf, NaN below 0."""
    if all_of(is_normal(x)):
        return split_normal(x)
    return split_unusual(x)


cdef Split split_unusual(vec x) noexcept nogil:
    cdef mask tiny = x < DBL_MIN
    cdef Split parts = split_normal(select(tiny, x * TWO_TO_52, x))
    cdef vec limit = select(x == 0.0, -INFINITY, select(x > 0.0, INFINITY, NAN))
    parts.exponent = select(
        (x > 0.0) & (x <= DBL_MAX), parts.exponent - select(tiny, 52.0, 0.0), limit
    )
    return parts


cdef inline vec unit_of(vec size) noexcept nogil:
    """A power of two near `size` whose reciprocal is exact too."""
    return power_of_two(clamp(split(size).exponent, vec(-1022.0), vec(1022.0)))


cdef inline vec gap_near_one(vec f) noexcept nogil:
    """f - ln(1 + f), where 1 + f is a mantissa from `split`."""
    cdef vec s = f / (f + 2.0)
    cdef vec square = s * s
    return s * multiply_add(-square, polynomial(square, ATANH_SERIES, 10), f)


cdef inline vec log_of_parts(Split parts) noexcept nogil:
    cdef vec f = parts.mantissa - 1.0
    return multiply_add(parts.exponent, LN2, f - gap_near_one(f))


cdef inline vec log(vec x) noexcept nogil:
    return log_of_parts(split(x))


cdef inline Ratio near_one(vec ratio, vec excess) noexcept nogil:
    """The logarithm of a ratio whose `excess`, ratio - 1, is known to more digits."""
    cdef Ratio result
    cdef Split parts = split(ratio)
    cdef mask close = parts.exponent == 0.0
    cdef vec f = select(close, excess, parts.mantissa - 1.0)
    cdef vec gap = gap_near_one(f)
    result.log = multiply_add(parts.exponent, LN2, f - gap)
    result.gap = select(close, gap, excess - result.log)
    return result


cdef vec log1p(vec x) noexcept nogil:
    return near_one(x + 1.0, x).log


cdef Ratio compare(vec top, vec bottom, vec difference) noexcept nogil:
    """The logarithm of top / bottom, given top - bottom, even if the quotient overflows."""
    cdef vec ratio = top / bottom
    cdef vec excess = difference / bottom
    cdef Ratio result = near_one(ratio, excess)
    cdef mask fits = is_normal(ratio)
    if not all_of(fits):
        result.log = select(fits, result.log, log(top) - log(bottom))
        result.gap = select(fits, result.gap, excess - result.log)
    return result


cdef inline vec log_ratio(vec top, vec bottom) noexcept nogil:
    return compare(top, bottom, top - bottom).log


cdef vec times_log(vec factor, vec p, vec q) noexcept nogil:
    """factor * ln p for a probability p with complement q, and 0 where the factor is."""
    return select(factor == 0.0, 0.0, factor * near_one(p, -q).log)


cdef inline Split reduce_exp(vec x) noexcept nogil:
    """Write exp(x) as (1 + mantissa) * 2^exponent."""
    cdef Split parts
    x = clamp(x, vec(-750.0), vec(750.0))
    parts.exponent = multiply_add(x, 1.0 / LN2, 1.5 * TWO_TO_52) - 1.5 * TWO_TO_52
    cdef vec r = multiply_add(parts.exponent, -LN2_TAIL, multiply_add(parts.exponent, -LN2_HEAD, x))
    parts.mantissa = multiply_add(r * r, polynomial(r, EXP_SERIES, 12), r)
    return parts


cdef inline vec exp(vec x) noexcept nogil:
    cdef Split parts = reduce_exp(x)
    return times_power_of_two(parts.mantissa + 1.0, parts.exponent)


cdef inline vec inline_expm1(vec x) noexcept nogil:
    cdef Split parts = reduce_exp(x)
    cdef vec whole = times_power_of_two(parts.mantissa + 1.0, parts.exponent) - 1.0
    return select(parts.exponent == 0.0, parts.mantissa, whole)


cdef vec expm1(vec x) noexcept nogil:
    return inline_expm1(x)


cdef vec hypot(vec a, vec b) noexcept nogil:
    cdef vec unit = unit_of(larger(magnitude(a), magnitude(b)))
    cdef vec shrink = 1.0 / unit
    a = a * shrink
    b = b * shrink
    return sqrt(a * a + b * b) * unit


cdef inline vec next_up(vec x) noexcept nogil:
    """The next float64 above a finite x."""
    cdef words bits = to_words(x + 0.0)
    return select(x < 0.0, from_words(bits - words(1)), from_words(bits + words(1)))
