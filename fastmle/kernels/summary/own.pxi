# A statistic that only one family needs. It rides in the survey, and is stored and merged with
# the rest of a summary, from that family's own file.

cdef enum:
    OWN_FIELDS = 4
    # The bits of `needs` from here up number the statistic, from 1.
    OWN_SHIFT = 24

cdef struct Summary
cdef struct Stream

ctypedef void (*OwnStream)(const Stream* stream, bint single, Sums* out) noexcept nogil

cdef struct OwnStatistic:
    # Sets the slots from SUM_OWN on; the one argument is the pivot, if PIVOT is needed.
    Statistic survey
    # The same through `stream_term`, for a term so cheap that a buffer would matter; or NULL.
    OwnStream stream
    # These two set `Summary.own`, once all the other members are there.
    void (*finish)(const Samples* samples, mask active, Summary* data) noexcept nogil
    void (*pool)(
        const Summary* a, const Summary* b, const vec* shares, Summary* whole
    ) noexcept nogil


cdef OwnStatistic[16] OWN_STATISTICS
cdef list OWN_NAMES = [()]


cdef unsigned register_statistic(tuple names, OwnStatistic statistic):
    """Add a statistic with the stored names of its fields, and return its number."""
    OWN_STATISTICS[len(OWN_NAMES)] = statistic
    OWN_NAMES.append(names)
    return len(OWN_NAMES) - 1
