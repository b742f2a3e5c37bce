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


cdef inline void add_gap(Gaps* sums, vec gap, vec lower, vec upper) noexcept nogil:
    """Add a gap with the shares of the weight on either side, each summed from its own end."""
    gap = select(upper > 0.0, gap * upper, 0.0)
    sums.above = sums.above + gap
    sums.spread = multiply_add(gap, lower, sums.spread)
    sums.skew = multiply_add(gap * lower, lower - upper, sums.skew)


cdef void sum_short_gaps(const Samples* samples, vec shrink, Gaps* sums) noexcept nogil:
    cdef ShortRows room
    cdef Py_ssize_t row, length = samples.source.length
    cdef Sortable rows = sort_group(samples, &room)
    cdef vec gap, above, below = vec(0.0), inverse = 1.0 / samples.count
    cdef vec[SHORT_LENGTH] beyond
    if rows.weights != NULL:
        beyond[length - 1] = vec(0.0)
        for row in range(length - 1, 0, -1):
            beyond[row - 1] = beyond[row] + rows.weights[row]
    for row in range(length - 1):
        if rows.weights == NULL:
            below = vec(row + 1.0)
            above = samples.count - below
        else:
            below, above = below + rows.weights[row], beyond[row]
        gap = rows.values[row + 1] * shrink - rows.values[row] * shrink
        add_gap(sums, gap, below * inverse, above * inverse)


cdef void sum_from_both_ends(double* weights, Py_ssize_t count, double total) noexcept nogil:
    """Replace each weight by that below the next gap, or by minus that above it if that is less."""
    cdef Py_ssize_t i, middle = 0
    cdef long double running = 0
    cdef double weight
    while middle < count and running + weights[middle] < 0.5 * total:
        running += weights[middle]
        weights[middle] = <double>running
        middle += 1
    running = 0
    for i in range(count - 1, middle - 1, -1):
        weight, weights[i] = weights[i], -<double>running
        running += weight


cdef void sum_part_gaps(const Part* part, int lane, vec shrink, Gaps* sums) noexcept nogil:
    """Set one lane of the sums from a sorted part, whose weights are used up."""
    cdef Py_ssize_t i = 0
    cdef double[8] first = [1, 2, 3, 4, 5, 6, 7, 8]
    cdef const double* values = part.values
    cdef const double* weights = part.weights
    cdef double total = weight_of(weights, part.count)
    cdef vec gap, side, below, above, inverse = vec(1.0 / total)
    cdef Gaps own
    own.above = own.spread = own.skew = vec(0.0)
    shrink = vec(shrink.get(lane))
    if weights != NULL:
        sum_from_both_ends(part.weights, part.count, total)
    while i < part.count - 1:
        gap = load(values + i + 1) * shrink - load(values + i) * shrink
        side = load(&first[0]) + <double>i if weights == NULL else load(weights + i)
        side = select(first_lanes(part.count - 1 - i), side, 0.0)
        below = select(side > 0.0, side, total + side)
        above = select(side > 0.0, total - side, -side)
        add_gap(&own, gap, below * inverse, above * inverse)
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
            finished = gather_long(samples, lane, parts) and settle_on_threads(source, parts)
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
    if is_short(samples.source):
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
