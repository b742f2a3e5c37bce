# The log-factorials in the likelihood of small counts, from a table.

from libc.math cimport lgamma

cdef enum:
    TABULATED = 1024

cdef double[TABULATED] LOG_FACTORIALS
LOG_FACTORIALS[:] = [lgamma(x + 1.0) for x in range(TABULATED)]


cdef inline vec log_factorial(vec x, bint small) noexcept nogil:
    """Right for whole numbers below TABULATED, or SHORT_TABLE if `small`; safe for anything."""
    cdef words index = to_words(x + TWO_TO_52) & words(TABULATED - 1)
    if small:
        return lookup_short(LOG_FACTORIALS, index)
    return lookup(LOG_FACTORIALS, index)


cdef inline vec log_choose(const Point* point, bint small) noexcept nogil:
    cdef vec ways = (
        log_factorial(point.trials, small) - log_factorial(point.trials - point.x, small)
    ) - log_factorial(point.x, small)
    return ways if small else select(point.trials < <double>TABULATED, ways, NAN)


cdef inline void factorial_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_factorial(point.x, False)


cdef inline void few_factorial_term(const Point* point, const vec* _, vec* out) noexcept nogil:
    out[0] = log_factorial(point.x, True)


cdef inline void choose_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_choose(point, False)


cdef inline void few_choose_term(const Point* point, const vec* _, vec* out) noexcept nogil:
    out[0] = log_choose(point, True)


cdef void sum_factorials(const Tile* tile, bint binomial, Sums* sums) noexcept nogil:
    if not binomial:
        if all_of(sums.high < <double>SHORT_TABLE):
            fold(tile, few_factorial_term, NULL, sums, SUM_FACTORIALS, 1)
        else:
            fold(tile, factorial_term, NULL, sums, SUM_FACTORIALS, 1)
    elif tile.trials.step == 0 and all_of(row_of(tile.trials, 0) < <double>SHORT_TABLE):
        fold(tile, few_choose_term, NULL, sums, SUM_FACTORIALS, 1)
    else:
        fold(tile, choose_term, NULL, sums, SUM_FACTORIALS, 1)
