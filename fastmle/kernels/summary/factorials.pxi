# The log-factorials in the likelihood of small counts, from a table.

from libc.math cimport lgamma

cdef enum:
    TABULATED = 1024

cdef double[TABULATED] LOG_FACTORIALS
LOG_FACTORIALS[:] = [lgamma(x + 1.0) for x in range(TABULATED)]


cdef inline vec tabulated(const double* table, vec x) noexcept nogil:
    """Right for whole numbers below TABULATED; safe for anything."""
    cdef words index = to_words(x + TWO_TO_52) & words(TABULATED - 1)
    return lookup_short(table, index) if all_of(x < <double>SHORT_TABLE) else lookup(table, index)


cdef inline vec log_choose(vec trials, vec x) noexcept nogil:
    """NaN unless the trials are below TABULATED."""
    cdef vec ways = tabulated(LOG_FACTORIALS, trials) - tabulated(LOG_FACTORIALS, trials - x)
    return select(trials < <double>TABULATED, ways - tabulated(LOG_FACTORIALS, x), NAN)


cdef inline void choose_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_choose(point.trials, point.x)
