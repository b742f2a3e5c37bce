# One pass over a long sample that copies the values inside some brackets, and weighs the others.

cdef extern from * nogil:
    int trailing_zeros "__builtin_ctzll"(uint64_t)

cdef enum:
    # Beyond this many, one copy of the whole sample is cheaper.
    MOST_BRACKETS = 16

cdef enum:
    BELOW
    AT_LOW
    INSIDE
    AT_HIGH


cdef struct Bracket:
    double low
    double high
    double share  # of the values, that is expected between them
    double[4] weights  # of the values BELOW, AT_LOW, INSIDE and AT_HIGH
    Part part  # those strictly inside, so that ties at the ends take no room
    Py_ssize_t room
    bint owns  # whether the part's memory is its own, to free


cdef inline void release(const Bracket* bracket) noexcept nogil:
    if bracket.owns:
        free(bracket.part.values)


cdef bint make_room(Bracket* bracket, const Source* source, Py_ssize_t room) noexcept nogil:
    """Move the bracket's values to new memory, and say if there was any."""
    cdef Part grown = new_part(source, room_for(room))
    if grown.values == NULL:
        return False
    extend(&grown, bracket.part)
    release(bracket)
    bracket.part, bracket.room, bracket.owns = grown, room, True
    return True


cdef inline void sift_rows(Bracket* bracket, Tile tile, bint weighted) noexcept nogil:
    # Most rows have no value in the bracket, so a short first loop marks the others, a bit each.
    cdef Py_ssize_t row, start = 0, stop
    cdef uint64_t marked
    cdef vec x, weight = vec(1.0), low = vec(bracket.low), high = vec(bracket.high)
    cdef vec below = vec(0.0), at_low = below, inside = below, at_high = below
    cdef mask between
    cdef Part part = bracket.part
    while start < tile.rows:
        marked, stop = 0, min(start + 64, tile.rows)
        for row in range(start, stop):
            x = stream_row(tile.values, row)
            if weighted:
                weight = stream_row(tile.weights, row)
            below = add_where(x < low, below, weight)
            marked += marked + (lane_bits((x >= low) & (x <= high)) != 0)
        while marked:
            row = stop - 1 - trailing_zeros(marked)
            marked &= marked - 1
            x = row_of(tile.values, row)
            between = (x > low) & (x < high)
            if weighted:
                weight = row_of(tile.weights, row)
                between = between & (weight > 0.0)
                inside = add_where(between, inside, weight)
            at_low = add_where(x == low, at_low, weight)
            at_high = add_where(x == high, at_high, weight)
            append(&part, x, weight, between)
        start = stop
    bracket.weights[BELOW] += lane_sum(below)
    bracket.weights[AT_LOW] += lane_sum(at_low)
    bracket.weights[INSIDE] += lane_sum(inside) if weighted else part.count - bracket.part.count
    bracket.weights[AT_HIGH] += lane_sum(at_high) if bracket.high > bracket.low else 0.0
    bracket.part.count = part.count


cdef struct Sifting:
    const Samples* samples
    int lane
    int count
    Bracket* blocks  # `count` brackets for each
    bint short_of_memory


cdef void sift_block(void* context, Py_ssize_t block) noexcept nogil:
    cdef int k
    cdef Buffers buffers
    cdef Tile tile
    cdef Sifting* job = <Sifting*>context
    cdef const Source* source = job.samples.source
    cdef Bracket* own
    cdef Py_ssize_t start = block * BLOCK_ALONG, stop = min(start + BLOCK_ALONG, source.length)
    while start < stop:
        start += read_next_tile(job.samples, job.lane, start, stop, &buffers, &tile)
        for k in range(job.count):
            own = &job.blocks[block * job.count + k]
            if own.part.count + tile.rows * LANES > own.room:
                if not make_room(own, source, 2 * own.room):
                    job.short_of_memory = True
                    return
            if tile.weighted:
                sift_rows(own, tile, True)
            else:
                sift_rows(own, tile, False)


cdef bint join_blocks(Bracket* whole, const Sifting* job, int k) noexcept nogil:
    """Fill bracket k from the blocks in their order, and say if there was memory."""
    cdef int i
    cdef Py_ssize_t block, count = 0, blocks = blocks_along(job.samples.source)
    cdef long double[4] weights = [0, 0, 0, 0]
    cdef bint outgrown = False
    cdef Bracket joined = whole[0]
    for block in range(blocks):
        outgrown |= job.blocks[block * job.count + k].owns
        count += job.blocks[block * job.count + k].part.count
        for i in range(4):
            weights[i] += job.blocks[block * job.count + k].weights[i]
    for i in range(4):
        joined.weights[i] = <double>weights[i]
    joined.owns = not outgrown
    if outgrown and not make_room(&joined, job.samples.source, count):
        return False
    for block in range(blocks):
        extend(&joined.part, job.blocks[block * job.count + k].part)
    if outgrown:
        release(whole)
    whole[0] = joined
    return True


cdef bint lend_room(Bracket* whole, const Sifting* job, int k) noexcept nogil:
    """Give each block a stretch of bracket k's memory, where its values should fit."""
    cdef Py_ssize_t block, blocks = blocks_along(job.samples.source)
    cdef Py_ssize_t room = <Py_ssize_t>(1.25 * whole.share * <int>BLOCK_ALONG) + STREAM_ROWS * LANES
    cdef Bracket lent = whole[0]
    if not make_room(whole, job.samples.source, blocks * room_for(room)):
        return False
    for block in range(blocks):
        lent.part, lent.room = part_from(whole.part, block * room_for(room)), room
        job.blocks[block * job.count + k] = lent
    return True


cdef bint sift_long(const Samples* samples, int lane, Bracket* brackets, int count) noexcept nogil:
    """Fill empty brackets, which are to be released. Return False if interrupted."""
    cdef Py_ssize_t i, blocks = blocks_along(samples.source)
    cdef Sifting job = Sifting(samples, lane, count, NULL, False)
    cdef bint finished = True
    job.blocks = <Bracket*>allocate(blocks * count * sizeof(Bracket))
    if job.blocks == NULL:
        return False
    memset(job.blocks, 0, blocks * count * sizeof(Bracket))
    for i in range(count):
        finished = finished and lend_room(&brackets[i], &job, i)
    finished = finished and share_work(samples.source, sift_block, &job, blocks)
    for i in range(count):
        finished = finished and not job.short_of_memory and join_blocks(&brackets[i], &job, i)
    for i in range(blocks * count):
        release(&job.blocks[i])
    free(job.blocks)
    return finished
