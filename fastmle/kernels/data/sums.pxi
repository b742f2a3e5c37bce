# Every statistic is a few weighted sums, so one loop and one merge serve them all.

cdef enum:
    MAX_SUMS = 16
    MAX_ARGUMENTS = 9
    BOUNDS = 1 << MAX_SUMS  # in `Sums.used`: `low` and `high` are set


cdef struct Sums:
    unsigned used  # a bit for each slot that is set
    vec low
    vec high
    Wide[MAX_SUMS] slots


cdef struct Arguments:
    vec[MAX_ARGUMENTS] values  # each lane holds its own sample's
    int count
    unsigned options
    const void* context  # whatever else a statistic needs that is the same in every lane
    vec weight_unit
    mask wanted


cdef struct Point:
    vec x
    vec trials


# A term writes what one value adds to each sum; a statistic sums one tile.
ctypedef void (*Term)(const Point* point, const vec* arguments, vec* out) noexcept nogil
ctypedef void (*Statistic)(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil

cdef extern from *:
    int lowest_bit "__builtin_ctz"(unsigned) noexcept nogil


cdef inline vec sum_at(const Sums* sums, int slot) noexcept nogil:
    return sums.slots[slot].value + sums.slots[slot].error


cdef inline void set_sum(Sums* sums, int slot, Wide total) noexcept nogil:
    sums.slots[slot] = total
    sums.used |= 1u << slot


cdef inline void add_row(
    const Tile* tile,
    Py_ssize_t row,
    bint weighted,
    Term term,
    const vec* arguments,
    int count,
    vec* totals,
) noexcept nogil:
    cdef int k
    cdef Point point
    cdef vec weight
    cdef vec[MAX_SUMS] parts
    point.x = stream_row(tile.values, row)
    point.trials = row_of(tile.trials, row)
    term(&point, arguments, parts)
    if weighted:
        weight = stream_row(tile.weights, row)
        for k in range(count):
            totals[k] = add_where(weight != 0.0, totals[k], weight * parts[k])
    else:
        for k in range(count):
            totals[k] = totals[k] + parts[k]


cdef inline void fold(
    const Tile* tile, Term term, const vec* arguments, Sums* sums, int first, int count
) noexcept nogil:
    """Set `count` slots from `first` on to the weighted sums of a term over a tile."""
    cdef int k
    cdef Py_ssize_t pair, row = 0
    cdef vec[MAX_SUMS] even, odd
    for k in range(count):
        even[k] = odd[k] = vec(0.0)
    if not tile.weighted:
        # Two chains of additions, so that one need not wait for the other.
        for pair in range(tile.rows >> 1):
            add_row(tile, 2 * pair, False, term, arguments, count, even)
            add_row(tile, 2 * pair + 1, False, term, arguments, count, odd)
        row = tile.rows & ~1
    while row < tile.rows:
        add_row(tile, row, tile.weighted, term, arguments, count, even)
        row += 1
    for k in range(count):
        set_sum(sums, first + k, widen(even[k] + odd[k]))


cdef void merge(Sums* total, const Sums* part) noexcept nogil:
    cdef int slot
    cdef unsigned rest = part.used & ~<unsigned>BOUNDS
    if part.used & BOUNDS:
        total.low = smaller(total.low, part.low)
        total.high = larger(total.high, part.high)
    while rest:
        slot = lowest_bit(rest)
        total.slots[slot] = accumulate(total.slots[slot], part.slots[slot])
        rest &= rest - 1


cdef void merge_lanes(const Sums** samples, Sums* total) noexcept nogil:
    """Make each lane of `total` the merge of all lanes of one sample's sums."""
    cdef int lane, slot
    cdef vec[8] first, second
    cdef unsigned rest = samples[0].used & ~<unsigned>BOUNDS
    total.used = samples[0].used
    if total.used & BOUNDS:
        for lane in range(<int>LANES):
            first[lane] = samples[lane].low
            second[lane] = samples[lane].high
        transpose(first)
        transpose(second)
        total.low, total.high = first[0], second[0]
        for lane in range(1, <int>LANES):
            total.low = smaller(total.low, first[lane])
            total.high = larger(total.high, second[lane])
    while rest:
        slot = lowest_bit(rest)
        for lane in range(<int>LANES):
            first[lane] = samples[lane].slots[slot].value
            second[lane] = samples[lane].slots[slot].error
        transpose(first)
        transpose(second)
        total.slots[slot] = wide(first[0], second[0])
        for lane in range(1, <int>LANES):
            total.slots[slot] = accumulate(total.slots[slot], wide(first[lane], second[lane]))
        rest &= rest - 1
