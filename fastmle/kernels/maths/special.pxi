# The gamma function and its derivatives, each without its leading terms: those are the ones that
# cancel in a likelihood, so the callers cancel them on paper.

# From the Bernoulli numbers B(2k): B / (2k (2k - 1)), B / 2k, and B itself. Eight terms are exact
# to float64 from 8 upwards, and the recurrence lifts smaller arguments by 8.
cdef double[8] STIRLING_SERIES, DIGAMMA_SERIES, TRIGAMMA_SERIES
TRIGAMMA_SERIES[:] = [
    1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6, -3617. / 510
]


cdef void fill_series() noexcept:
    cdef int k
    for k in range(1, 9):
        DIGAMMA_SERIES[k - 1] = TRIGAMMA_SERIES[k - 1] / (2 * k)
        STIRLING_SERIES[k - 1] = DIGAMMA_SERIES[k - 1] / (2 * k - 1)


fill_series()


cdef struct Digamma:
    vec rest  # ln z - digamma(z)
    vec slope  # z trigamma(z) - 1, which is minus the derivative of `rest` in ln z


cdef Digamma digamma_tail(vec z) noexcept nogil:
    """As `digamma_rest`, less the 1 / (2z) that both members start with."""
    cdef Digamma tail
    cdef mask small = z < 8.0
    cdef vec inverse = 1.0 / select(small, z + 8.0, z)
    cdef vec square = inverse * inverse
    tail.rest = square * polynomial(square, DIGAMMA_SERIES, 8)
    tail.slope = square * polynomial(square, TRIGAMMA_SERIES, 8)
    if not any_of(small):
        return tail

    # The terms 1 / (z + i) and 1 / (z + 7 - i) share the denominator u + i (7 - i).
    cdef vec u = z * (z + 7.0)
    cdef vec both = z + z + 7.0
    cdef vec first = 1.0 / z
    cdef vec rest = 1.0 / (((z + 7.0) * (u + 6.0)) * ((u + 10.0) * (u + 12.0)))
    cdef vec early = rest * ((u + 10.0) * (u + 12.0))
    cdef vec late = rest * ((z + 7.0) * (u + 6.0))
    cdef vec last = early * (u + 6.0)
    cdef vec a = early * (z + 7.0)
    cdef vec b = late * (u + 12.0)
    cdef vec c = late * (u + 10.0)
    cdef vec reciprocals = last + both * (a + b + c)
    cdef vec squares = last * last + both * both * (a * a + b * b + c * c) - 2.0 * (a + b + c)
    cdef vec lifted = 0.5 * inverse
    tail.rest = select(
        small, (tail.rest + lifted) + (reciprocals + log(z * inverse)) + 0.5 * first, tail.rest
    )
    tail.slope = select(
        small,
        inverse * (z * (tail.slope + lifted) - 8.0) + z * squares + 0.5 * first,
        tail.slope,
    )
    return tail


cdef inline Digamma digamma_rest(vec z) noexcept nogil:
    cdef Digamma result = digamma_tail(z)
    cdef vec leading = 0.5 / z
    result.rest = result.rest + leading
    result.slope = result.slope + leading
    return result


cdef inline Digamma digamma_drop(vec z, vec step, Digamma tail_at_z) noexcept nogil:
    """`digamma_rest` at z less that at z + step; `slope` is minus its derivative in ln z."""
    cdef Digamma drop
    cdef Digamma later = digamma_tail(z + step)
    cdef vec inverse = 1.0 / (z + step)
    cdef vec share = select(step == 0.0, 1.0, z * inverse)
    cdef vec leading = 0.5 * (step * inverse) / z
    drop.rest = leading + (tail_at_z.rest - later.rest)
    drop.slope = leading * (share + 1.0) + (tail_at_z.slope - share * later.slope)
    return drop


cdef vec factorial_rest(vec x) noexcept nogil:
    """ln x! - x ln x + x for real x >= 0: minus the Poisson log-mass of x at the rate x."""
    cdef mask small = x < 8.0
    cdef vec y = select(small, x + 8.0, x)
    cdef vec inverse = 1.0 / y
    cdef vec series = inverse * polynomial(inverse * inverse, STIRLING_SERIES, 8) + 0.5 * LN_2PI
    if not any_of(small):
        return series + 0.5 * log(y)

    cdef vec u = x * (x + 9.0)
    cdef vec rising = ((u + 8.0) * (u + 14.0)) * ((u + 18.0) * (u + 20.0))
    cdef vec fourth = (y * y) * (y * y)
    cdef vec ratio = fourth * fourth / rising
    series = series + 0.5 * log(select(small, y * ratio * ratio, y))
    series = select(small, series - 8.0 - x * log(x * inverse), series)
    return select(x < 1e-300, 0.0, series)


cdef vec deviance(vec x, vec mean, vec difference) noexcept nogil:
    """x ln(x / mean) + mean - x, given mean - x: a Poisson's loss from the rate x to `mean`."""
    cdef mask zero = x == 0.0
    cdef vec safe = select(zero, 1.0, x)
    cdef Ratio ratio = compare(select(mean == 0.0, safe, mean), safe, difference)
    cdef vec loss = select(ratio.gap < 1.0, x * ratio.gap, difference - x * ratio.log)
    return select(zero, mean, select(mean == 0.0, INFINITY, loss))


cdef vec scaled_deviance(vec x, vec top, vec scale) noexcept nogil:
    """`deviance` at the mean top / scale, whose rounding, overflow and underflow do no harm."""
    cdef vec mean = top / scale
    cdef vec loss = deviance(x, mean, (mean - x) + fused(-mean, scale, top) / scale)
    if all_of(is_normal(mean)):
        return loss
    cdef vec far = mean - select(x == 0.0, 0.0, x * (1.0 + log_ratio(top, scale) - log(x)))
    return select(is_normal(mean), loss, far)


cdef inline vec binomial_surplus(vec successes, vec failures, vec p, vec q) noexcept nogil:
    """The successes expected at p, whose complement is q, less those observed."""
    # Only the smaller of p and q is sure to have all its digits.
    cdef vec rare = smaller(p, q)
    cdef Wide expected = accumulate(exact_product(successes, rare), exact_product(failures, rare))
    return select(p < q, minus(expected, successes), -minus(expected, failures))


cdef vec binomial_deviance(vec successes, vec failures, vec p, vec q) noexcept nogil:
    """A binomial's loss from the observed share of successes to p, whose complement is q."""
    cdef vec trials = successes + failures, surplus = binomial_surplus(successes, failures, p, q)
    return deviance(successes, trials * p, surplus) + deviance(failures, trials * q, -surplus)


cdef vec binomial_peak(vec successes, vec failures) noexcept nogil:
    """The binomial log-mass of real counts when p is their own share of successes."""
    return (
        factorial_rest(successes + failures) - factorial_rest(larger(successes, failures))
    ) - factorial_rest(smaller(successes, failures))


cdef inline vec log_binomial(vec successes, vec failures, vec p, vec q) noexcept nogil:
    """The binomial log-mass for real counts, in the saddle-point form that suits huge ones."""
    return binomial_peak(successes, failures) - binomial_deviance(successes, failures, p, q)
