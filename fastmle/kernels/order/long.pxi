# Order statistics of a long sample. A pilot brackets each cluster of targets, and only the values
# inside the brackets are copied.

cdef enum:
    PILOT_RUNS = 4096
    PILOT_RUN = 8  # neighbouring values, which cost one cache miss together


cdef Part draw_pilot(const Samples* samples, int lane, Part pilot) noexcept nogil:
    """Append one short run from each of many equal stretches of a sample."""
    cdef Py_ssize_t run, start, length = samples.source.length
    cdef Py_ssize_t runs = min(<Py_ssize_t>PILOT_RUNS, length // 512)
    cdef Py_ssize_t stretch = length // runs
    for run in range(runs):
        start = run * stretch + scattered(run, stretch // PILOT_RUN) * PILOT_RUN
        pilot = append_range(pilot, samples, lane, start, start + PILOT_RUN)
    return pilot


cdef Bracket bracket_of(Part pilot, double first, double last) noexcept nogil:
    """An empty bracket between the pilot's quantiles at two shares of its weight."""
    cdef Bracket bracket
    cdef Target[2] ends
    cdef double total = weight_of(pilot.weights, pilot.count)
    memset(&bracket, 0, sizeof(Bracket))
    bracket.share = min(last, 1.0) - max(first, 0.0)
    ends[0], ends[1] = Target(first * total, &bracket.low), Target(last * total, &bracket.high)
    pilot.targets, pilot.wanted = ends, 2
    settle_parts(&pilot, 1)
    if first <= 0:
        bracket.low = -INFINITY
    if last >= 1:
        bracket.high = INFINITY
    return bracket


cdef bint aim_inside(Bracket* bracket, Target* targets, Py_ssize_t count) noexcept nogil:
    """Answer the targets at a bracket's ends and give its part the others; False for a miss."""
    cdef double start = bracket.weights[BELOW] + bracket.weights[AT_LOW]
    cdef double stop = start + bracket.weights[INSIDE]
    if targets[0].position < bracket.weights[BELOW] or (
        targets[count - 1].position >= stop + bracket.weights[AT_HIGH] and bracket.high < INFINITY
    ):
        return False
    while count and targets[0].position < start:
        targets[0].answer[0] = bracket.low
        targets += 1
        count -= 1
    while count and (targets[count - 1].position >= stop or not bracket.part.count):
        count -= 1
        targets[count].answer[0] = bracket.high
    bracket.part.before, bracket.part.targets, bracket.part.wanted = start, targets, count
    return True


cdef int find_clusters(
    const Target* targets, Py_ssize_t count, double gap, double total, Py_ssize_t* firsts
) noexcept nogil:
    """Cut the targets at each `gap`. Return 0 if their brackets would hold too much."""
    cdef int clusters = 1
    cdef Py_ssize_t i
    cdef double step, covered = gap
    firsts[0] = 0
    for i in range(1, count):
        step = targets[i].position - targets[i - 1].position
        covered += min(step, gap)
        if step > gap:
            if clusters == MOST_BRACKETS:
                return 0
            firsts[clusters] = i
            clusters += 1
    firsts[clusters] = count
    return clusters if covered < 0.45 * total else 0


cdef bint select_in_brackets(
    const Samples* samples, int lane, Target* targets, Py_ssize_t count, Part pilot, bint* answered
) noexcept nogil:
    """Try to answer the targets, and return False if interrupted."""
    cdef int k, clusters
    cdef Py_ssize_t[MOST_BRACKETS + 1] firsts
    cdef Bracket[MOST_BRACKETS] brackets
    cdef bint finished = True
    cdef double total = samples.count.get(lane)
    # Four standard errors of the pilot's median. Neighbours that are alike, or uneven weights,
    # make that too little: a miss widens the brackets.
    cdef double margin = 2.0 / sqrt(vec(<double>pilot.count)).get(0)
    while finished and not answered[0]:
        clusters = find_clusters(targets, count, 2 * margin * total, total, firsts)
        if not clusters:
            break
        for k in range(clusters):
            brackets[k] = bracket_of(
                pilot,
                targets[firsts[k]].position / total - margin,
                targets[firsts[k + 1] - 1].position / total + margin,
            )
        answered[0] = finished = sift_long(samples, lane, brackets, clusters)
        for k in range(clusters):
            answered[0] = answered[0] and aim_inside(
                &brackets[k], targets + firsts[k], firsts[k + 1] - firsts[k]
            )
            if answered[0] and finished:
                finished = settle_on_threads(samples.source, &brackets[k].part)
            release(&brackets[k])
        margin *= 4
    return finished


cdef bint select_long(
    const Samples* samples, int lane, Target* targets, Py_ssize_t count
) noexcept nogil:
    """Answer rising targets. Return False if interrupted or out of memory."""
    cdef bint answered = count == 0
    cdef Part part = new_part(samples.source, room_for(<int>PILOT_RUNS * PILOT_RUN))
    cdef bint finished = part.values != NULL and select_in_brackets(
        samples, lane, targets, count, draw_pilot(samples, lane, part), &answered
    )
    free(part.values)
    if answered or not finished:
        return finished
    part = new_part(samples.source, room_for(samples.source.length))
    part.targets, part.wanted = targets, count
    finished = part.values != NULL and gather_long(samples, lane, &part)
    finished = finished and settle_on_threads(samples.source, &part)
    free(part.values)
    return finished
