# Small counts as the share of values above each level. Any mean of a function of the counts is
# then a sum over levels of the function's steps, however long the sample is.

cdef enum:
    LEVELS_A_SCAN = 16
    MAX_LEVELS = 128


cdef struct Tails:
    mask small  # the samples whose values are all at most MAX_LEVELS; only these are described
    int levels  # no value is above this
    vec[MAX_LEVELS] above  # the share of values above 0, 1, ...


cdef inline void add_levels(vec x, vec weight, vec* totals) noexcept nogil:
    cdef int level
    for level in range(LEVELS_A_SCAN):
        totals[level] = add_where(x > <double>level, totals[level], weight)


cdef void sum_levels(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef int level
    cdef Py_ssize_t row
    cdef vec x, first = arguments.values[0]
    cdef vec[LEVELS_A_SCAN] totals
    for level in range(LEVELS_A_SCAN):
        totals[level] = vec(0.0)
    for row in range(tile.rows):
        x = stream_row(tile.values, row) - first
        if any_of(x > 0.0):
            add_levels(x, row_of(tile.weights, row) if tile.weighted else vec(1.0), totals)
    for level in range(LEVELS_A_SCAN):
        set_sum(sums, level, widen(totals[level]))


cdef void count_tails(const Samples* samples, mask wanted, Tails* tails) noexcept nogil:
    cdef int level
    cdef Sums sums
    cdef mask reached
    cdef vec first, high = samples.survey.high, share = 1.0 / samples.count
    tails.small = wanted & (high <= <double>MAX_LEVELS)
    tails.levels = 0
    while any_of(tails.small & (high > <double>tails.levels)):
        level = tails.levels % LEVELS_A_SCAN
        if level == 0:
            first = vec(<double>tails.levels)
            reached = tails.small & (high > first)
            scan(samples, sum_levels, &first, 1, reached, &sums)
        tails.above[tails.levels] = select(reached, sum_at(&sums, level) * share, 0.0)
        tails.levels += 1
