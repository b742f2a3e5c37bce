# Quickselect and quicksort in place, on a copy of one sample: vectors split it about pivots, and
# the short parts that remain are sorted side by side in the lanes of the network.

cdef enum:
    LEAF = 48  # values in a part that is not split further; two small chunks at least
    SMALL_CHUNK = 2  # vectors that are read from one end before choosing an end again
    LARGE_CHUNK = 8
    MOST_SHARES = 64


cdef struct Target:
    # Asks for the first value at which the running sum of weights exceeds `position`.
    double position
    double* answer


cdef struct Part:
    double* values  # no NaN; a vector may be read from any of them
    double* weights  # all positive, or NULL for ones
    Py_ssize_t count
    double before  # the weight of the sample's smaller values
    Target* targets  # in rising order, or NULL to sort the part
    Py_ssize_t wanted  # targets


cdef struct Leaves:
    int count
    Part[8] parts


cdef struct Ends:
    # The stretch of a part that is not yet written.
    Py_ssize_t left
    Py_ssize_t right


cdef inline void move_on(Part* part, Py_ssize_t count) noexcept nogil:
    part.values += count
    if part.weights != NULL:
        part.weights += count


cdef inline void place(
    Part part, bint paired, Ends* free, vec x, vec weight, vec pivot, int skipped
) noexcept nogil:
    """Write the lanes below the pivot on the left and the others on the right."""
    cdef unsigned below = lane_bits(x < pivot) >> skipped << skipped
    x = bring_forward(x, below)
    store(part.values + free.left, x)
    store(part.values + free.right - LANES, x)
    if paired:
        weight = bring_forward(weight, below)
        store(part.weights + free.left, weight)
        store(part.weights + free.right - LANES, weight)
    free.left += count_lanes(below)
    free.right -= <int>LANES - skipped - count_lanes(below)


cdef inline void hold(
    Part part, bint paired, Py_ssize_t start, int count, vec* values, vec* weights
) noexcept nogil:
    cdef int i
    for i in range(count):
        values[i] = load(<const double*>part.values + start + i * LANES)
        if paired:
            weights[i] = load(<const double*>part.weights + start + i * LANES)


cdef inline Py_ssize_t partition_by(Part part, bint paired, int chunk, vec pivot) noexcept nogil:
    # With a chunk held back from each end, reading at the tighter end leaves room at both.
    cdef vec[3 * LARGE_CHUNK] values, weights
    cdef vec[LARGE_CHUNK] x, w
    cdef int i, rest, width = chunk * <int>LANES
    cdef bint from_left
    cdef Ends free = Ends(0, part.count)
    cdef Ends unread = Ends(width, part.count - width)
    hold(part, paired, 0, chunk, values, weights)
    hold(part, paired, unread.right, chunk, &values[chunk], &weights[chunk])
    while unread.right - unread.left >= width:
        from_left = unread.left - free.left <= free.right - unread.right
        hold(part, paired, unread.left if from_left else unread.right - width, chunk, x, w)
        unread.left += width if from_left else 0
        unread.right -= 0 if from_left else width
        for i in range(chunk):
            place(part, paired, &free, x[i], w[i], pivot, 0)
    rest = <int>(unread.right - unread.left) // <int>LANES
    hold(part, paired, unread.right - rest * LANES, rest, &values[2 * chunk], &weights[2 * chunk])
    hold(part, paired, unread.right - (rest + 1) * LANES, 1, x, w)
    place(part, paired, &free, x[0], w[0], pivot, (rest + 1) * LANES - (unread.right - unread.left))
    for i in range(2 * chunk + rest):
        place(part, paired, &free, values[i], weights[i], pivot, 0)
    return free.left


cdef Py_ssize_t partition(const Part* part, vec pivot) noexcept nogil:
    """Move the values below the pivot to the front, and count them."""
    if part.weights != NULL:
        return partition_by(part[0], True, SMALL_CHUNK, pivot)
    if part.count < 4 * LARGE_CHUNK * <int>LANES:
        return partition_by(part[0], False, SMALL_CHUNK, pivot)
    return partition_by(part[0], False, LARGE_CHUNK, pivot)


cdef double weight_of(const double* weights, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i = 0
    cdef Wide total = widen(vec(0.0))
    if weights == NULL:
        return count
    while i < count:
        total = accumulate(total, widen(select(first_lanes(count - i), load(weights + i), 0.0)))
        i += LANES
    return lane_sum(total.value + total.error)


cdef inline Py_ssize_t scattered(Py_ssize_t i, Py_ssize_t count) noexcept nogil:
    """An index below `count` that follows no pattern in i which data is likely to share."""
    cdef uint64_t bits = <uint64_t>(i + count) * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL
    return <Py_ssize_t>(<double><int64_t>(bits >> 12) * (1.0 / TWO_TO_52) * count)


cdef inline vec middle_of(vec a, vec b, vec c) noexcept nogil:
    return larger(smaller(a, b), smaller(larger(a, b), c))


cdef vec pivot_of(const Part* part) noexcept nogil:
    """A median of medians of nine values, in every lane."""
    cdef int i
    cdef vec[9] x
    cdef Py_ssize_t ninth = part.count // 9
    for i in range(9):
        x[i] = vec(part.values[i * ninth + scattered(i, ninth)])
    return middle_of(
        middle_of(x[0], x[3], x[6]), middle_of(x[1], x[4], x[7]), middle_of(x[2], x[5], x[8])
    )


cdef inline bint is_settled(const Part* part) noexcept nogil:
    return part.count == 0 or (part.targets != NULL and part.wanted == 0)


cdef void split_part(Part* left, Part* right) noexcept nogil:
    """Divide `left` into itself and `right`. Ties with the least value are settled at once."""
    cdef Py_ssize_t i
    cdef vec pivot = pivot_of(left)
    cdef Py_ssize_t count = partition(left, pivot)
    cdef bint tied = count == 0
    if tied:
        count = left.count if pivot.get(0) == INFINITY else partition(left, next_up(pivot))
    right[0] = left[0]
    move_on(right, count)
    right.count -= count
    if left.targets != NULL:
        right.before += weight_of(left.weights, count)
        while right.wanted and (right.targets.position < right.before or not right.count):
            right.targets += 1
            right.wanted -= 1
        left.wanted -= right.wanted
    left.count = 0 if tied else count
    if tied:
        for i in range(left.wanted):
            left.targets[i].answer[0] = pivot.get(0)


cdef void answer_targets(const Part* part) noexcept nogil:
    """Read the answers from a sorted part."""
    cdef Py_ssize_t i, at = 0
    cdef double position, passed = 0
    for i in range(part.wanted):
        position = part.targets[i].position - part.before
        if part.weights == NULL:
            at = <Py_ssize_t>max(0.0, min(position, part.count - 1.0))
        else:
            while at < part.count - 1 and passed + part.weights[at] <= position:
                passed += part.weights[at]
                at += 1
        part.targets[i].answer[0] = part.values[at]


cdef void sort_leaves(Leaves* leaves) noexcept nogil:
    cdef int lane
    cdef Py_ssize_t i, longest = 0
    cdef Part part
    cdef vec[LEAF + 1] values, weights
    cdef double* lanes = <double*>values
    cdef double* lane_weights = <double*>weights
    cdef Sortable rows = Sortable(&values[0], NULL)
    if leaves.parts[0].weights != NULL:
        rows.weights = weights
    for lane in range(leaves.count):
        longest = max(longest, leaves.parts[lane].count)
    for i in range(longest):
        values[i], weights[i] = vec(INFINITY), vec(0.0)
    for lane in range(leaves.count):
        part = leaves.parts[lane]
        for i in range(part.count):
            lanes[i * LANES + lane] = part.values[i]
            if part.weights != NULL:
                lane_weights[i * LANES + lane] = part.weights[i]
    sort_rows(rows, longest)
    for lane in range(leaves.count):
        part = leaves.parts[lane]
        for i in range(part.count):
            part.values[i] = lanes[i * LANES + lane]
            if part.weights != NULL:
                part.weights[i] = lane_weights[i * LANES + lane]
        answer_targets(&part)
    leaves.count = 0


cdef void descend(Part part, Leaves* leaves) noexcept nogil:
    cdef Part other
    while not is_settled(&part) and part.count > LEAF:
        split_part(&part, &other)
        # Only the shorter side recurses, which bounds the stack.
        if other.count > part.count:
            part, other = other, part
        descend(other, leaves)
    if not is_settled(&part):
        leaves.parts[leaves.count] = part
        leaves.count += 1
        if leaves.count == LANES:
            sort_leaves(leaves)


cdef void settle_parts(const Part* parts, int count) noexcept nogil:
    """Answer the targets of each part, or sort it. All have weights, or none."""
    cdef int i
    cdef Leaves leaves
    leaves.count = 0
    for i in range(count):
        descend(parts[i], &leaves)
    if leaves.count:
        sort_leaves(&leaves)


cdef struct Shares:
    Py_ssize_t count
    Part[MOST_SHARES] parts


cdef void split_share(void* context, Py_ssize_t i) noexcept nogil:
    cdef Shares* shares = <Shares*>context
    shares.parts[shares.count + i].count = 0
    if not is_settled(&shares.parts[i]) and shares.parts[i].count > LEAF:
        split_part(&shares.parts[i], &shares.parts[shares.count + i])


cdef void settle_share(void* context, Py_ssize_t i) noexcept nogil:
    settle_parts(&(<Shares*>context).parts[i], 1)


cdef bint settle_on_threads(const Source* source, const Part* part) noexcept nogil:
    """As `settle_parts`, with the same splits. Return False if interrupted."""
    cdef Shares shares
    shares.count, shares.parts[0] = 1, part[0]
    while shares.count < MOST_SHARES and shares.count * BLOCK_ALONG < part.count:
        if not share_work(source, split_share, &shares, shares.count):
            return False
        shares.count *= 2
    return share_work(source, settle_share, &shares, shares.count)
