# Order statistics of a group of samples. Short samples are sorted across the lanes, longer ones are
# copied and partitioned, and of a very long one only the values near each target are copied.

from libc.stdlib cimport qsort

cdef extern from *:
    # Sums of fractional weights that are this close, relatively, are taken to be equal.
    const double WEIGHT_SLACK "0x1p-45"


cdef int by_position(const void* a, const void* b) noexcept nogil:
    cdef double first = (<const Target*>a).position, second = (<const Target*>b).position
    return (first > second) - (first < second)


cdef void aim(Target* targets, vec* slots, Py_ssize_t count, int lane) noexcept nogil:
    """Set the targets for one lane of the slots, to be answered in place."""
    cdef Py_ssize_t i
    cdef bint rising = True
    for i in range(count):
        targets[i].answer = <double*>&slots[i] + lane
        targets[i].position = targets[i].answer[0]
        rising = rising and (i == 0 or targets[i - 1].position <= targets[i].position)
    if not rising:
        qsort(targets, count, sizeof(Target), by_position)


cdef bint select_copied(
    const Samples* samples, mask wanted, vec* slots, Py_ssize_t count, Target* targets
) noexcept nogil:
    cdef int lane
    cdef Part[8] parts
    cdef const Source* source = samples.source
    if source.length <= GROUP_LENGTH:
        if not gather_group(samples, wanted, parts):
            return False
        for lane in range(<int>LANES):
            if parts[lane].count:
                parts[lane].targets, parts[lane].wanted = targets + lane * count, count
                aim(parts[lane].targets, slots, count, lane)
        settle_parts(parts, LANES)
        free(parts[0].values)
        return True
    for lane in range(<int>LANES):
        if lane_bits(wanted) >> lane & 1:
            aim(targets, slots, count, lane)
            if not select_long(samples, lane, targets, count):
                return False
    return True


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
    cdef bint finished = True
    if is_short(samples.source):
        select_short(samples, slots, count)
    else:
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
