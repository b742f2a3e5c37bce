# The first three sample L-moments. They are summed over the gaps between sorted values, where
# nothing cancels and a weight of 3 is three ties.


cdef struct LMoments:
    vec mean
    vec scale  # the second L-moment
    vec skewness  # the third, over the second; NaN for constant data


cdef struct Gaps:
    # Sums of each gap times polynomials in F, the share of the weight below it.
    vec above  # 1 - F
    vec spread  # F (1 - F)
    vec skew  # F (1 - F) (2F - 1)


cdef inline void add_gap(Gaps* sums, vec gap, vec below, vec total, vec inverse) noexcept nogil:
    cdef vec lower = below * inverse, upper = (total - below) * inverse
    gap = select(below < total, gap, 0.0) * upper
    sums.above = sums.above + gap
    sums.spread = multiply_add(gap, lower, sums.spread)
    sums.skew = multiply_add(gap * lower, lower - upper, sums.skew)


cdef void sum_short_gaps(const Samples* samples, vec shrink, Gaps* sums) noexcept nogil:
    cdef Buffers buffers
    cdef Py_ssize_t row, length = samples.source.length
    cdef Sortable rows = sort_group(samples, &buffers)
    cdef vec below, total = samples.count
    if rows.weights != NULL:
        for row in range(1, length):
            rows.weights[row] = rows.weights[row] + rows.weights[row - 1]
        total = rows.weights[length - 1]
    cdef vec inverse = 1.0 / total
    for row in range(length - 1):
        below = vec(row + 1.0) if rows.weights == NULL else rows.weights[row]
        add_gap(
            sums, rows.values[row + 1] * shrink - rows.values[row] * shrink, below, total, inverse
        )


cdef void sum_part_gaps(const Part* part, int lane, vec shrink, Gaps* sums) noexcept nogil:
    """Set one lane of the sums from a sorted part, whose weights become their running sum."""
    cdef Py_ssize_t i
    cdef double[8] first = [1, 2, 3, 4, 5, 6, 7, 8]
    cdef vec gap, below, total = vec(<double>part.count)
    cdef const double* values = part.values
    cdef const double* weights = part.weights
    cdef long double running = 0
    cdef Gaps own
    own.above = own.spread = own.skew = vec(0.0)
    shrink = vec(shrink.get(lane))
    if part.weights != NULL:
        for i in range(part.count):
            running += part.weights[i]
            part.weights[i] = <double>running
        total = vec(<double>running)
    cdef vec inverse = 1.0 / total
    i = 0
    while i < part.count - 1:
        gap = load(values + i + 1) * shrink - load(values + i) * shrink
        below = load(&first[0]) + <double>i if weights == NULL else load(weights + i)
        add_gap(&own, gap, select(first_lanes(part.count - i), below, total), total, inverse)
        i += LANES
    (<double*>&sums.above)[lane] = lane_sum(own.above)
    (<double*>&sums.spread)[lane] = lane_sum(own.spread)
    (<double*>&sums.skew)[lane] = lane_sum(own.skew)


cdef bint sum_copied_gaps(
    const Samples* samples, mask wanted, vec shrink, Gaps* sums
) noexcept nogil:
    cdef int lane
    cdef Part[8] parts
    cdef bint finished
    cdef const Source* source = samples.source
    if source.length <= GROUP_LENGTH:
        if not gather_group(samples, wanted, parts):
            return False
        settle_parts(parts, LANES)
        for lane in range(<int>LANES):
            sum_part_gaps(&parts[lane], lane, shrink, sums)
        free(parts[0].values)
        return True
    parts[0] = new_part(source, room_for(source.length))
    finished = parts[0].values != NULL
    for lane in range(<int>LANES):
        if finished and lane_bits(wanted) >> lane & 1:
            finished = gather_long(samples, lane, NULL, parts) and settle_on_threads(source, parts)
            sum_part_gaps(parts, lane, shrink, sums)
    free(parts[0].values)
    return finished


cdef LMoments find_lmoments(const Samples* samples, mask wanted, bint unbiased) noexcept nogil:
    """The L-moments of valid samples that are not empty; NaN if interrupted or out of memory.

    The usual `unbiased` ones need a weight above 1 for the scale and above 2 for the skewness, and
    are NaN without it. The others are those of the sample as a distribution: they exist for any
    weights and do not depend on their unit, so they suit a starting value.
    """
    cdef Gaps sums
    cdef LMoments found
    cdef vec low = samples.survey.low, n = samples.count / samples.weight_unit
    cdef vec unit = unit_of(larger(magnitude(low), magnitude(samples.survey.high)))
    cdef vec shrink = 1.0 / unit
    sums.above = sums.spread = sums.skew = vec(0.0)
    if samples.source.length <= TILE_ROWS:
        sum_short_gaps(samples, shrink, &sums)
    elif not sum_copied_gaps(samples, wanted, shrink, &sums):
        sums.above = sums.spread = vec(NAN)
    found.mean = (low * shrink + sums.above) * unit
    found.scale = sums.spread * unit
    found.skewness = sums.skew / sums.spread
    if unbiased:
        found.scale = select(n > 1.0, found.scale * (n / (n - 1.0)), NAN)
        found.skewness = select(n > 2.0, found.skewness * (n / (n - 2.0)), NAN)
    return found
