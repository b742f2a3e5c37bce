# Each family replaces n sorted values by the probability below them, and gives that above too.

ctypedef void (*Tails)(vec* below, vec* above, int n, vec a, vec b) noexcept nogil
ctypedef vec (*Standard)(vec z, vec* above) noexcept nogil

cdef enum:
    MOST_TERMS = 512


cdef inline vec normal_below(vec z, vec* above) noexcept nogil:
    cdef vec t = smaller(magnitude(z), 40.0)
    cdef vec tail = fading_exp(multiply_add(-0.5 * t, t, -0.5 * LN_2PI)) / (t + normal_excess(t))
    above[0] = select(z > 0.0, tail, 1.0 - tail)
    return select(z > 0.0, 1.0 - tail, tail)


cdef inline vec logistic_below(vec z, vec* above) noexcept nogil:
    cdef vec odds = fading_exp(-magnitude(z))
    cdef vec tail = odds / (1.0 + odds)
    above[0] = select(z > 0.0, tail, 1.0 - tail)
    return select(z > 0.0, 1.0 - tail, tail)


cdef inline vec exponential_below(vec z, vec* above) noexcept nogil:
    cdef vec below
    above[0] = exp_and_rest(-z, &below)
    return below


cdef inline vec least_gumbel_below(vec z, vec* above) noexcept nogil:
    return exponential_below(raised_exp(clamp(z, vec(-700.0), vec(700.0)), 0.0), above)


cdef inline vec gumbel_below(vec z, vec* above) noexcept nogil:
    cdef vec below
    above[0] = least_gumbel_below(-z, &below)
    return below


cdef inline void standard_tails(
    Standard standard, vec* below, vec* above, int n, vec loc, vec rate
) noexcept nogil:
    cdef vec z
    cdef int i
    for i in range(n):
        z = (below[i] - loc) * rate
        below[i] = select(is_finite(z), standard(z, above + i), NAN)


cdef void take_logs(vec* x, int n, vec origin) noexcept nogil:
    cdef Split parts = split(origin)
    cdef int i
    for i in range(n):
        x[i] = select(is_normal(x[i]), log_over(x[i], parts), NAN)


cdef void normal(vec* below, vec* above, int n, vec loc, vec scale) noexcept nogil:
    standard_tails(normal_below, below, above, n, loc, 1.0 / scale)


cdef void lognormal(vec* below, vec* above, int n, vec mu, vec sigma) noexcept nogil:
    take_logs(below, n, vec(1.0))
    normal(below, above, n, mu, sigma)


cdef void logistic(vec* below, vec* above, int n, vec loc, vec scale) noexcept nogil:
    standard_tails(logistic_below, below, above, n, loc, 1.0 / scale)


cdef void log_logistic(vec* below, vec* above, int n, vec shape, vec scale) noexcept nogil:
    take_logs(below, n, scale)
    logistic(below, above, n, vec(0.0), 1.0 / shape)


cdef void gumbel(vec* below, vec* above, int n, vec loc, vec scale) noexcept nogil:
    standard_tails(gumbel_below, below, above, n, loc, 1.0 / scale)


cdef void weibull(vec* below, vec* above, int n, vec shape, vec scale) noexcept nogil:
    take_logs(below, n, scale)
    standard_tails(least_gumbel_below, below, above, n, vec(0.0), shape)


cdef void exponential(vec* below, vec* above, int n, vec scale, vec _same) noexcept nogil:
    standard_tails(exponential_below, below, above, n, vec(0.0), 1.0 / scale)


cdef void gamma(vec* below, vec* above, int n, vec shape, vec scale) noexcept nogil:
    """By the series for the lower tail, so an upper one is given up where it has few digits."""
    cdef vec[MOST_TERMS] inverse
    cdef vec z, term, total, peak = -factorial_rest(shape)
    cdef mask done
    cdef int i, j, k, ready = 0
    for i in range(n):
        z = below[i] / scale
        term = total = vec(1.0)
        for k in range(0, <int>MOST_TERMS, 4):
            while ready < k + 4:
                inverse[ready] = 1.0 / (shape + (ready + 1.0))
                ready += 1
            for j in range(4):
                term = term * (z * inverse[k + j])
                total = total + term
            done = ~(term > 1e-17 * total)
            if all_of(done):
                break
        total = total * exp(peak - shape * compare(z, shape, z - shape).gap)
        below[i] = select(done & is_normal(z) & (total < 1.0 - 1e-7), total, NAN)
        above[i] = 1.0 - total


TAILS = {
    "normal": <size_t>normal,
    "lognormal": <size_t>lognormal,
    "logistic": <size_t>logistic,
    "log_logistic": <size_t>log_logistic,
    "gumbel": <size_t>gumbel,
    "weibull": <size_t>weibull,
    "exponential": <size_t>exponential,
    "gamma": <size_t>gamma,
}
