# What decides, before any climb, whether incomplete data has a maximum and where to look for it.
# An end of a span "binds" unless it is at its limit, which no value could have been beyond.

cdef extern from *:
    const double FEW_SPANS "64.0"

cdef enum:
    # The slots of the census's sums.
    EXACT_WEIGHT
    CAPPED_WEIGHT
    EVENT_WEIGHT
    HELD_UP
    HELD_DOWN
    HELD_NARROW
    FLAWED
    SPAN_COUNT
    EXACT_COUNT
    CLOSED_WEIGHT
    CENSUS_SUMS


cdef struct Census:
    vec floor  # the greatest lower end that binds
    vec ceiling  # the least upper end that binds
    vec highest_lower  # the same two of all ends
    vec lowest_upper
    vec exact  # the weight of exact values
    vec capped  # of spans whose upper end binds
    vec events  # of exact values and spans with two ends that bind; if none, of all
    mask sinks  # the likelihood need not vanish as the distribution moves down without end
    mask rises
    mask spreads  # or as it grows ever wider
    # Limits that differ can make several local maxima, unless exact values and open ends are all
    # there is. With many observations the lesser ones fade.
    mask rugged
    mask few


cdef inline void set_extremes(Sums* sums, vec low, vec high) noexcept nogil:
    sums.low, sums.high = low, high
    sums.used |= BOUNDS


cdef inline mask is_closed(Span span) noexcept nogil:
    return (span.lower > -INFINITY) & (span.upper < INFINITY)


cdef void tally_census(const Evidence* evidence, const Arguments* _, Sums* sums) noexcept nogil:
    cdef int k
    cdef Py_ssize_t row
    cdef Span seen, limits
    cdef vec[CENSUS_SUMS] totals
    cdef vec weight, bottom = vec(-INFINITY), top = vec(INFINITY)
    cdef mask counts, exact, above, below, held_up, held_down, closed
    for k in range(CENSUS_SUMS):
        totals[k] = vec(0.0)
    for row in range(evidence.rows):
        seen, limits = span_at(&evidence.seen, row), limits_at(evidence, row)
        weight = evidence.weights[row]
        counts, exact = weight != 0.0, seen.lower == seen.upper
        above, below = seen.lower > limits.lower, seen.upper < limits.upper
        bottom = select(counts & above, larger(bottom, seen.lower), bottom)
        top = select(counts & below, smaller(top, seen.upper), top)
        held_up = above & (limits.lower == -INFINITY)
        held_down = below & (limits.upper == INFINITY)
        totals[EXACT_WEIGHT] = add_where(exact, totals[EXACT_WEIGHT], weight)
        totals[CAPPED_WEIGHT] = add_where(below, totals[CAPPED_WEIGHT], weight)
        totals[EVENT_WEIGHT] = add_where(exact | (above & below), totals[EVENT_WEIGHT], weight)
        totals[HELD_UP] = add_where(held_up, totals[HELD_UP], weight)
        totals[HELD_DOWN] = add_where(held_down, totals[HELD_DOWN], weight)
        closed = (held_up & (seen.upper < INFINITY)) | (held_down & (seen.lower > -INFINITY))
        totals[HELD_NARROW] = add_where(closed, totals[HELD_NARROW], weight)
        if evidence.limited:
            closed = (is_closed(seen) & ~exact) | is_closed(limits)
            totals[SPAN_COUNT] = add_where(counts, totals[SPAN_COUNT], vec(1.0))
            totals[EXACT_COUNT] = add_where(counts & exact, totals[EXACT_COUNT], vec(1.0))
            totals[CLOSED_WEIGHT] = add_where(closed, totals[CLOSED_WEIGHT], weight)
    totals[FLAWED] = select(evidence.flawed, 1.0, 0.0)
    set_sums(sums, totals, CENSUS_SUMS)
    set_extremes(sums, top, bottom)


cdef void tally_ends(const Evidence* evidence, const Arguments* _given, Sums* sums) noexcept nogil:
    cdef Py_ssize_t row
    cdef mask counts
    cdef vec bottom = vec(-INFINITY), top = vec(INFINITY)
    for row in range(evidence.rows):
        counts = evidence.weights[row] != 0.0
        bottom = select(counts, larger(bottom, evidence.seen.lower[row]), bottom)
        top = select(counts, smaller(top, evidence.seen.upper[row]), top)
    set_extremes(sums, top, bottom)


cdef mask take_census(const Reader* reader, mask active, Census* census) noexcept nogil:
    """Count before the frame is set, and say which of the active samples are valid."""
    cdef Sums sums
    scan_evidence(reader, tally_census, NULL, 0, active, &sums)
    cdef mask valid = active & (sum_at(&sums, FLAWED) == 0.0)
    census.floor, census.ceiling = sums.high, sums.low
    census.exact, census.capped = sum_at(&sums, EXACT_WEIGHT), sum_at(&sums, CAPPED_WEIGHT)
    census.events = sum_at(&sums, EVENT_WEIGHT)
    census.events = select(census.events > 0.0, census.events, reader.samples.count)
    census.sinks, census.rises = sum_at(&sums, HELD_UP) == 0.0, sum_at(&sums, HELD_DOWN) == 0.0
    census.spreads = sum_at(&sums, HELD_NARROW) == 0.0
    census.rugged = no_lane()
    if limits_differ(reader.samples.source):
        census.rugged = (sum_at(&sums, EXACT_COUNT) < 2.0) | (sum_at(&sums, CLOSED_WEIGHT) > 0.0)
    census.few = (sum_at(&sums, SPAN_COUNT) <= FEW_SPANS) | (census.floor == census.ceiling)
    if is_truncated(reader.samples.source) or reader.axis == HALF_AXIS:
        scan_evidence(reader, tally_ends, NULL, 0, active, &sums)
    census.highest_lower, census.lowest_upper = sums.high, sums.low
    return valid


cdef struct Sketch:
    # In the frame. The moments take each span as the middle of its part within a given window.
    vec mean
    vec square
    vec exact_total  # the weighted sum of the exact values
    vec exposure  # of the distances from a finite lower limit to the lower end
    vec extent  # from the least finite end to the greatest, with the origin


cdef void tally_sketch(const Evidence* evidence, const Arguments* given, Sums* sums) noexcept nogil:
    cdef int k
    cdef Py_ssize_t row
    cdef Span seen
    cdef vec[5] totals
    cdef vec weight, middle, low, least = vec(0.0), most = vec(0.0)
    cdef vec start = given.values[0], stop = given.values[1]
    cdef mask counts
    for k in range(5):
        totals[k] = vec(0.0)
    for row in range(evidence.rows):
        seen, weight = span_at(&evidence.seen, row), evidence.weights[row]
        counts = weight != 0.0
        middle = smaller(larger(seen.lower, start), stop) + smaller(larger(seen.upper, start), stop)
        middle = 0.5 * middle
        totals[0] = totals[0] + weight
        totals[1] = multiply_add(weight, middle, totals[1])
        totals[2] = multiply_add(weight * middle, middle, totals[2])
        totals[3] = add_where(seen.width == 0.0, totals[3], weight * seen.lower)
        if evidence.limited:
            low = evidence.limits.lower[row]
            totals[4] = add_where(low > -INFINITY, totals[4], weight * (seen.lower - low))
        middle = select(seen.lower > -INFINITY, seen.lower, seen.upper)
        least = select(counts, smaller(least, middle), least)
        most = select(counts, larger(most, select(seen.upper < INFINITY, seen.upper, middle)), most)
    set_sums(sums, totals, 5)
    set_extremes(sums, least, most)


cdef Sketch take_sketch(const Reader* reader, vec start, vec stop, mask wanted) noexcept nogil:
    cdef Sums sums
    cdef vec[2] window
    window[0], window[1] = start, stop
    scan_evidence(reader, tally_sketch, window, 2, wanted, &sums)
    cdef vec share = 1.0 / sum_at(&sums, 0)
    return Sketch(
        sum_at(&sums, 1) * share,
        sum_at(&sums, 2) * share,
        sum_at(&sums, 3),
        sum_at(&sums, 4),
        sums.high - sums.low,
    )


cdef struct Sides:
    # The weights of spans with an end that binds at the frame's origin.
    vec above
    vec below
    mask alone  # no end binds anywhere else
    vec room  # how far the nearest limit is


cdef void tally_sides(const Evidence* evidence, const Arguments* _given, Sums* sums) noexcept nogil:
    cdef Py_ssize_t row
    cdef Span seen, limits
    cdef vec weight, room = vec(INFINITY)
    cdef mask above, below
    cdef vec[3] totals
    totals[0] = totals[1] = totals[2] = vec(0.0)
    for row in range(evidence.rows):
        seen, limits = span_at(&evidence.seen, row), limits_at(evidence, row)
        weight = evidence.weights[row]
        above, below = seen.lower > limits.lower, seen.upper < limits.upper
        totals[0] = add_where(above & (seen.lower == 0.0), totals[0], weight)
        totals[1] = add_where(below & (seen.upper == 0.0), totals[1], weight)
        above, below = above & (seen.lower != 0.0), below & (seen.upper != 0.0)
        totals[2] = add_where(above | below, totals[2], weight)
        room = smaller(room, smaller(magnitude(limits.lower), magnitude(limits.upper)))
    set_sums(sums, totals, 3)
    set_extremes(sums, room, room)


cdef Sides take_sides(const Reader* reader, mask wanted) noexcept nogil:
    cdef Sums sums
    scan_evidence(reader, tally_sides, NULL, 0, wanted, &sums)
    return Sides(sum_at(&sums, 0), sum_at(&sums, 1), sum_at(&sums, 2) == 0.0, sums.low)
