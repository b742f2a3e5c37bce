# Order statistics of a group of samples. Short samples are sorted across the lanes, longer ones are
# copied and partitioned, and of a very long one only the values near each target are copied.

from libc.stdlib cimport qsort

cdef enum:
    PILOT_RUNS = 4096
    PILOT_RUN = 8  # neighbouring values, which cost one cache miss together
    # Beyond this many passes over a long sample, one copy of it all is cheaper.
    MOST_BRACKETS = 12

cdef extern from *:
    # Sums of fractional weights that are this close, relatively, are taken to be equal.
    const double WEIGHT_SLACK "0x1p-45"


cdef inline Ranks ranks_at(const Source* source, const vec* slots, Py_ssize_t count) noexcept nogil:
    """The ranks that the positions can fall on. With weights, that is all of them."""
    cdef Py_ssize_t i
    cdef double first = source.length, last = 0
    if source.weighted or source.length <= 32:
        return Ranks(0, source.length)
    for i in range(count):
        if not all_of(slots[i] == slots[i].get(0)):
            return Ranks(0, source.length)
        first, last = min(first, slots[i].get(0)), max(last, slots[i].get(0))
    return Ranks(<Py_ssize_t>first, <Py_ssize_t>last + 1)


cdef void select_short(const Samples* samples, vec* slots, Py_ssize_t count) noexcept nogil:
    cdef Buffers buffers
    cdef Py_ssize_t i, row, length = samples.source.length
    cdef double[8] lanes = [0, 1, 2, 3, 4, 5, 6, 7]
    cdef vec rank
    cdef Sortable rows = sort_group(samples, ranks_at(samples.source, slots, count), &buffers)
    if rows.weights != NULL:
        for row in range(1, length):
            rows.weights[row] = rows.weights[row] + rows.weights[row - 1]
    for i in range(count):
        if rows.weights == NULL:
            rank = select((slots[i] >= 0.0) & (slots[i] < <double>length), floor(slots[i]), 0.0)
            rank = select(slots[i] >= <double>length, <double>length, rank)
        else:
            rank = vec(0.0)
            for row in range(length):
                rank = rank + select(rows.weights[row] <= slots[i], 1.0, 0.0)
        if all_of(rank == rank.get(0)):
            slots[i] = rows.values[<Py_ssize_t>rank.get(0)]
        else:
            rank = multiply_add(rank, <double>LANES, load(&lanes[0]) + TWO_TO_52)
            slots[i] = lookup(<double*>rows.values, to_words(rank) & words(FRACTION_BITS))
        slots[i] = smaller(slots[i], samples.survey.high)


cdef int by_position(const void* a, const void* b) noexcept nogil:
    cdef double first = (<const Target*>a).position, second = (<const Target*>b).position
    return (first > second) - (first < second)


cdef void aim(Part* part, Target* targets, vec* slots, Py_ssize_t count, int lane) noexcept nogil:
    """Give a part the targets in one lane of the slots, to be answered in place."""
    cdef Py_ssize_t i
    cdef bint rising = True
    for i in range(count):
        targets[i].answer = <double*>&slots[i] + lane
        targets[i].position = targets[i].answer[0]
        rising = rising and (i == 0 or targets[i - 1].position <= targets[i].position)
    if not rising:
        qsort(targets, count, sizeof(Target), by_position)
    part.targets, part.wanted = targets, count


cdef Part draw_pilot(const Samples* samples, int lane, Part pilot) noexcept nogil:
    """Append one short run from each of many equal stretches of a sample."""
    cdef Py_ssize_t run, start, length = samples.source.length
    cdef Py_ssize_t runs = min(<Py_ssize_t>PILOT_RUNS, length // 512)
    cdef Py_ssize_t stretch = length // runs
    for run in range(runs):
        start = run * stretch + scattered(run, stretch // PILOT_RUN) * PILOT_RUN
        pilot = append_range(pilot, samples, lane, start, start + PILOT_RUN, NULL)
    return pilot


cdef Bracket bracket_of(Part pilot, double first, double last) noexcept nogil:
    """The pilot's quantiles at two shares of its weight."""
    cdef Bracket bracket
    cdef Target[2] ends
    cdef double total = weight_of(pilot.weights, pilot.count)
    ends[0], ends[1] = Target(first * total, &bracket.low), Target(last * total, &bracket.high)
    pilot.targets, pilot.wanted = ends, 2
    settle_parts(&pilot, 1)
    if first <= 0:
        bracket.low = -INFINITY
    if last >= 1:
        bracket.high = INFINITY
    return bracket


cdef bint answer_from_bracket(const Bracket* bracket, Part* part) noexcept nogil:
    """Answer the targets at a bracket's ends and leave the part the others; False for a miss."""
    if part.targets[0].position < bracket.weights[0] or (
        part.targets[part.wanted - 1].position >= bracket.weights[3] and bracket.high < INFINITY
    ):
        return False
    while part.wanted and part.targets[0].position < bracket.weights[1]:
        part.targets[0].answer[0] = bracket.low
        part.targets += 1
        part.wanted -= 1
    while part.wanted and (
        part.targets[part.wanted - 1].position >= bracket.weights[2] or not part.count
    ):
        part.wanted -= 1
        part.targets[part.wanted].answer[0] = bracket.high
    part.before = bracket.weights[1]
    return True


cdef inline Py_ssize_t cluster_size(
    const Target* targets, Py_ssize_t count, double gap
) noexcept nogil:
    cdef Py_ssize_t size = 1
    while size < count and targets[size].position - targets[size - 1].position <= gap:
        size += 1
    return size


cdef bint select_long(const Samples* samples, int lane, Part rest, Part pilot) noexcept nogil:
    """Answer the targets of `rest`, which has room for the sample. Return False if interrupted."""
    cdef Part near
    cdef Bracket bracket
    cdef Py_ssize_t done = 0, clusters = 0, size
    cdef double total = samples.count.get(lane)
    pilot = draw_pilot(samples, lane, pilot)
    # Four standard errors of the pilot's median. Neighbours that are alike, or uneven weights,
    # make that too little: a miss widens the bracket.
    cdef double margin = 2.0 / sqrt(vec(<double>pilot.count)).get(0)
    while done < rest.wanted:
        done += cluster_size(rest.targets + done, rest.wanted - done, 2 * margin * total)
        clusters += 1
    while rest.wanted and clusters <= MOST_BRACKETS and margin < 0.25:
        near = rest
        near.wanted = size = cluster_size(rest.targets, rest.wanted, 2 * margin * total)
        bracket = bracket_of(
            pilot,
            near.targets[0].position / total - margin,
            near.targets[size - 1].position / total + margin,
        )
        if not gather_long(samples, lane, &bracket, &near):
            return False
        if not answer_from_bracket(&bracket, &near):
            margin *= 4
        elif settle_on_threads(samples.source, &near):
            rest.targets += size
            rest.wanted -= size
        else:
            return False
    return not rest.wanted or (
        gather_long(samples, lane, NULL, &rest) and settle_on_threads(samples.source, &rest)
    )


cdef bint select_copied(
    const Samples* samples, mask wanted, vec* slots, Py_ssize_t count, Target* targets
) noexcept nogil:
    cdef int lane
    cdef Part[8] parts
    cdef Part whole, pilot
    cdef bint finished
    cdef const Source* source = samples.source
    if source.length <= GROUP_LENGTH:
        if not gather_group(samples, wanted, parts):
            return False
        for lane in range(<int>LANES):
            if parts[lane].count:
                aim(&parts[lane], targets + lane * count, slots, count, lane)
        settle_parts(parts, LANES)
        free(parts[0].values)
        return True
    whole = new_part(source, room_for(source.length))
    pilot = new_part(source, room_for(<int>PILOT_RUNS * PILOT_RUN))
    finished = whole.values != NULL and pilot.values != NULL
    for lane in range(<int>LANES):
        if finished and lane_bits(wanted) >> lane & 1:
            aim(&whole, targets, slots, count, lane)
            finished = select_long(samples, lane, whole, pilot)
    free(whole.values)
    free(pilot.values)
    return finished


cdef bint select_at(
    const Samples* samples, mask wanted, vec* slots, Py_ssize_t count
) noexcept nogil:
    """Replace each position by the first value at which the running sum of weights exceeds it.

    So position k is the value of rank k, counted from 0. Positions are in the units of
    `samples.count`, in any order, not NaN; one past the end gives the largest value. The wanted
    samples must be valid and not empty. If interrupted or out of memory, give NaN and False.
    """
    cdef Py_ssize_t i
    cdef Target* targets
    cdef bint finished
    if samples.source.length <= TILE_ROWS:
        select_short(samples, slots, count)
        return True
    targets = <Target*>allocate(count * LANES * sizeof(Target))
    finished = targets != NULL and select_copied(samples, wanted, slots, count, targets)
    free(targets)
    for i in range(count):
        slots[i] = smaller(slots[i], samples.survey.high) if finished else vec(NAN)
    return finished


cdef inline void straddle(const Samples* samples, vec position, vec* pair) noexcept nogil:
    """The positions of the last value up to a running sum of weights, and of the first beyond."""
    cdef bint exact = not has_repeats(samples.source) or samples.source.weights.kind != b"f"
    cdef vec slack = smaller(position * WEIGHT_SLACK, 0.25 * samples.weight_unit)
    if exact:
        slack = vec(0.0)
    elif any_of(position > TWO_TO_52 * samples.weight_unit):
        slack = select(position > TWO_TO_52 * samples.weight_unit, position * WEIGHT_SLACK, slack)
    pair[0] = (position - slack) * (1.0 - 0.5 * DBL_EPSILON)
    pair[1] = position + slack


cdef inline vec midpoint(vec low, vec high) noexcept nogil:
    cdef vec total = low + high
    return select(is_finite(total), 0.5 * total, 0.5 * low + 0.5 * high)
