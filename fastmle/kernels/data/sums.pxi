# Every statistic is a few weighted sums, so one loop and one merge serve them all.

cdef enum:
    MAX_SUMS = 16
    MAX_ARGUMENTS = 9
    BOUNDS = 1 << MAX_SUMS  # in `Sums.used`: `low` and `high` are set


cdef struct Sums:
    unsigned used  # a bit for each slot that is set
    vec low
    vec high
    vec pivot  # that a stream's sums are about; a merge passes it over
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


cdef inline Wide merge_across(const Sums** samples, int slot, bint alone) noexcept nogil:
    """Halve the lanes of a slot, or for MAX_SUMS of the bounds, until each sample has one."""
    cdef int i, other, block = LANES // 2
    cdef Wide[8] parts
    for i in range(1 if alone else <int>LANES):
        parts[i].value = samples[i].low if slot == MAX_SUMS else samples[i].slots[slot].value
        parts[i].error = samples[i].high if slot == MAX_SUMS else samples[i].slots[slot].error
    while block:
        for i in range(1 if alone else block):
            other = i + block
            if alone:
                parts[other].value, parts[other].error = parts[i].value, parts[i].error
            swap_blocks(&parts[i].value, &parts[other].value, block)
            swap_blocks(&parts[i].error, &parts[other].error, block)
            if slot == MAX_SUMS:
                parts[i].value = smaller(parts[i].value, parts[other].value)
                parts[i].error = larger(parts[i].error, parts[other].error)
            else:
                parts[i] = accumulate(parts[i], parts[other])
        block //= 2
    return parts[0]


cdef inline void merge_lanes(const Sums** samples, bint alone, Sums* total) noexcept nogil:
    """Make each lane of `total` the merge of all lanes of one sample's sums, or of the first's."""
    cdef int slot
    cdef Wide bounds
    cdef unsigned rest = samples[0].used & ~<unsigned>BOUNDS
    total.used = samples[0].used
    if total.used & BOUNDS:
        bounds = merge_across(samples, MAX_SUMS, alone)
        total.low, total.high = bounds.value, bounds.error
    while rest:
        slot = lowest_bit(rest)
        total.slots[slot] = merge_across(samples, slot, alone)
        rest &= rest - 1
