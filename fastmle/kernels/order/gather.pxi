# Copying the values that count, with their weights, to where they can be reordered.

from libc.string cimport memmove

cdef enum:
    # Samples up to this long are copied a whole group at a time.
    GROUP_LENGTH = 65536


cdef inline bint has_repeats(const Source* source) noexcept nogil:
    return source.weights.data != NULL


cdef void read_tile(
    const Source* source, const Window* window, vec weight_unit, Buffers* buffers, Tile* tile
) noexcept nogil:
    # One copy of the loader serves all of selection.
    load_tile(source, window, weight_unit, buffers, tile)


cdef inline Py_ssize_t read_next_tile(
    const Samples* samples, int lane, Py_ssize_t start, Py_ssize_t stop, Buffers* room, Tile* tile
) noexcept nogil:
    """Lay the first values of a range of one sample along the lanes, and return their number."""
    cdef Window window = Window(samples.first + lane, 0, start, length_along(stop - start))
    read_tile(samples.source, &window, vec(samples.weight_unit.get(lane)), room, tile)
    return window.length


cdef inline void append(Part* part, vec x, vec weight, mask kept) noexcept nogil:
    cdef unsigned bits = lane_bits(kept)
    store(part.values + part.count, bring_forward(x, bits))
    if part.weights != NULL:
        store(part.weights + part.count, bring_forward(weight, bits))
    part.count += count_lanes(bits)


cdef Part append_tile(Part part, const Tile* tile) noexcept nogil:
    cdef Py_ssize_t row
    cdef vec weight
    cdef Rows values = tile.values, weights = tile.weights
    if tile.weighted:
        for row in range(tile.rows):
            weight = stream_row(weights, row)
            append(&part, stream_row(values, row), weight, weight > 0.0)
    else:
        for row in range(tile.rows):
            store(part.values + part.count + row * LANES, stream_row(values, row))
        part.count += tile.rows * LANES
    return part


cdef Part append_range(
    Part part, const Samples* samples, int lane, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Append some values of one sample."""
    cdef Buffers buffers
    cdef Tile tile
    while start < stop:
        start += read_next_tile(samples, lane, start, stop, &buffers, &tile)
        part = append_tile(part, &tile)
    return part


cdef void append_interleaved(const Samples* samples, Part* parts) noexcept nogil:
    """Append each lane to its own part, reading the samples together as they lie."""
    cdef int lane
    cdef Py_ssize_t square, row
    cdef Buffers buffers
    cdef Tile tile
    cdef vec[8] values, weights
    cdef const Source* source = samples.source
    cdef Window window = Window(samples.first, lanes_at(source, samples.first), 0, 0)
    while window.start < source.length:
        window.length = min(source.length - window.start, <Py_ssize_t>TILE_ROWS)
        read_tile(source, &window, samples.weight_unit, &buffers, &tile)
        for square in range((tile.rows + LANES - 1) // LANES):
            row = square * LANES
            for lane in range(<int>LANES):
                values[lane] = stream_row(tile.values, min(row + lane, tile.rows - 1))
            transpose(values)
            if not tile.weighted:
                for lane in range(<int>LANES):
                    store(parts[lane].values + parts[lane].count, values[lane])
                    parts[lane].count += min(<Py_ssize_t>LANES, tile.rows - row)
                continue
            for lane in range(<int>LANES):
                weights[lane] = vec(0.0)
                if row + lane < tile.rows:
                    weights[lane] = row_of(tile.weights, row + lane)
            transpose(weights)
            for lane in range(<int>LANES):
                append(&parts[lane], values[lane], weights[lane], weights[lane] > 0.0)
        window.start += window.length


cdef inline Py_ssize_t room_for(Py_ssize_t count) noexcept nogil:
    """Doubles for `count` values and a vector's overhang, in whole cache lines."""
    return (count + 15) & ~7


cdef Part new_part(const Source* source, Py_ssize_t room) noexcept nogil:
    """An empty part, whose `values` are to be freed. They are NULL if there is no memory."""
    cdef double* memory = <double*>allocate((1 + has_repeats(source)) * room * 8)
    cdef Part part = Part(memory, NULL, 0, 0, NULL, 0)
    if has_repeats(source):
        part.weights = memory + room
    return part


cdef inline Part part_from(Part part, Py_ssize_t start) noexcept nogil:
    move_on(&part, start)
    part.count = 0
    return part


cdef bint gather_group(const Samples* samples, mask wanted, Part* parts) noexcept nogil:
    """Copy each wanted lane to its part, and say if there was memory. Free the first's `values`."""
    cdef int lane
    cdef const Source* source = samples.source
    cdef Py_ssize_t room = room_for(source.length)
    cdef Part whole = new_part(source, room * LANES)
    if whole.values == NULL:
        return False
    for lane in range(<int>LANES):
        parts[lane] = part_from(whole, lane * room)
    if not source.along:
        append_interleaved(samples, parts)
    for lane in range(<int>LANES):
        if not lane_bits(wanted) >> lane & 1:
            parts[lane].count = 0
        elif source.along:
            parts[lane] = append_range(parts[lane], samples, lane, 0, source.length)
    return True


cdef void extend(Part* part, Part more) noexcept nogil:
    """Append values, which may lie further on in the part's own memory."""
    if more.count and more.values != part.values + part.count:
        memmove(part.values + part.count, more.values, more.count * 8)
        if part.weights != NULL:
            memmove(part.weights + part.count, more.weights, more.count * 8)
    part.count += more.count


cdef inline Py_ssize_t blocks_along(const Source* source) noexcept nogil:
    return (source.length - 1) // BLOCK_ALONG + 1


cdef struct Gathering:
    const Samples* samples
    int lane
    Part* blocks


cdef void gather_block(void* context, Py_ssize_t block) noexcept nogil:
    cdef Gathering* job = <Gathering*>context
    cdef Py_ssize_t start = block * BLOCK_ALONG
    cdef Py_ssize_t stop = min(start + BLOCK_ALONG, job.samples.source.length)
    job.blocks[block] = append_range(job.blocks[block], job.samples, job.lane, start, stop)


cdef bint gather_long(const Samples* samples, int lane, Part* part) noexcept nogil:
    """Fill a part that has room for the whole sample, on threads. Return False if interrupted."""
    # A block writes only within its own place, so the order does not depend on the threads.
    cdef Py_ssize_t block, blocks = blocks_along(samples.source)
    cdef Gathering job = Gathering(samples, lane, <Part*>allocate(blocks * sizeof(Part)))
    if job.blocks == NULL:
        return False
    for block in range(blocks):
        job.blocks[block] = part_from(part[0], block * BLOCK_ALONG)
    cdef bint finished = share_work(samples.source, gather_block, &job, blocks)
    part.count = 0
    for block in range(blocks):
        extend(part, job.blocks[block])
    free(job.blocks)
    return finished
