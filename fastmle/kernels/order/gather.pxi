# Copying the values that count, with their weights, to where they can be reordered.

from libc.string cimport memmove

cdef enum:
    # Samples up to this long are copied a whole group at a time.
    GROUP_LENGTH = 65536


cdef struct Bracket:
    # Only values strictly between the ends are copied. The others are weighed.
    double low
    double high
    double[4] weights  # of the values below low, up to low, below high and up to high


cdef inline bint has_repeats(const Source* source) noexcept nogil:
    return source.weights.data != NULL


cdef void read_tile(
    const Source* source, const Window* window, vec weight_unit, Buffers* buffers, Tile* tile
) noexcept nogil:
    # One copy of the loader serves all of this file.
    load_tile(source, window, weight_unit, buffers, tile)


cdef Sortable sort_group(
    const Samples* samples, Ranks needed, Buffers* sorted_rows
) noexcept nogil:
    """Sort samples that fit a tile. Values that do not count come last, as inf of weight 0."""
    cdef Py_ssize_t row
    cdef Tile tile
    cdef vec weight
    cdef const Source* source = samples.source
    cdef Window window = Window(samples.first, lanes_at(source, samples.first), 0, source.length)
    cdef Sortable rows = Sortable(&sorted_rows.values[0], NULL)
    if samples.tile == NULL:
        read_tile(source, &window, samples.weight_unit, sorted_rows, &tile)
    else:
        tile = samples.tile[0]
    if tile.repeats:
        rows.weights = sorted_rows.weights
    if tile.weighted:
        for row in range(tile.rows):
            weight = row_of(tile.weights, row)
            rows.values[row] = select(weight == 0.0, INFINITY, row_of(tile.values, row))
            sorted_rows.weights[row] = weight
    else:
        for row in range(tile.rows):
            rows.values[row] = row_of(tile.values, row)
    sort_rows(rows, tile.rows, needed)
    return rows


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


cdef inline Part sift_rows(Part part, Tile tile, bint weighted, Bracket* bracket) noexcept nogil:
    cdef int k
    cdef Py_ssize_t row
    cdef vec x, weight = vec(1.0)
    cdef vec low = vec(bracket.low), high = vec(bracket.high)
    cdef vec[4] totals
    cdef mask inside
    for k in range(4):
        totals[k] = vec(0.0)
    for row in range(tile.rows):
        x = stream_row(tile.values, row)
        inside = (x > low) & (x < high)
        if weighted:
            weight = stream_row(tile.weights, row)
            inside = inside & (weight > 0.0)
        totals[0] = totals[0] + select(x < low, weight, 0.0)
        totals[1] = totals[1] + select(x <= low, weight, 0.0)
        totals[2] = totals[2] + select(x < high, weight, 0.0)
        totals[3] = totals[3] + select(x <= high, weight, 0.0)
        append(&part, x, weight, inside)
    for k in range(4):
        bracket.weights[k] += lane_sum(totals[k])
    return part


cdef Part append_range(
    Part part, const Samples* samples, int lane, Py_ssize_t start, Py_ssize_t stop, Bracket* bracket
) noexcept nogil:
    """Append some values of one sample, or just those inside a bracket."""
    cdef Buffers buffers
    cdef Tile tile
    cdef Window window = Window(samples.first + lane, 0, start, 0)
    cdef vec weight_unit = vec(samples.weight_unit.get(lane))
    while window.start < stop:
        window.length = length_along(stop - window.start)
        read_tile(samples.source, &window, weight_unit, &buffers, &tile)
        if bracket == NULL:
            part = append_tile(part, &tile)
        elif tile.weighted:
            part = sift_rows(part, tile, True, bracket)
        else:
            part = sift_rows(part, tile, False, bracket)
        window.start += window.length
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
            parts[lane] = append_range(parts[lane], samples, lane, 0, source.length, NULL)
    return True


cdef struct Harvest:
    Part part
    Bracket bracket


cdef struct Gathering:
    const Samples* samples
    int lane
    bint sifted
    Harvest* blocks


cdef void gather_block(void* context, Py_ssize_t block) noexcept nogil:
    cdef Gathering* job = <Gathering*>context
    cdef Harvest* own = &job.blocks[block]
    cdef Py_ssize_t start = block * BLOCK_ALONG
    cdef Py_ssize_t stop = min(start + BLOCK_ALONG, job.samples.source.length)
    own.part = append_range(
        own.part, job.samples, job.lane, start, stop, &own.bracket if job.sifted else NULL
    )


cdef bint gather_long(
    const Samples* samples, int lane, Bracket* bracket, Part* part
) noexcept nogil:
    """Fill a part that has room for the whole sample, on threads. Return False if interrupted."""
    # A block writes only within its own place, so the order does not depend on the threads.
    cdef int k
    cdef Py_ssize_t block, blocks = (samples.source.length - 1) // BLOCK_ALONG + 1
    cdef Part piece
    cdef long double[4] weights = [0, 0, 0, 0]
    cdef Gathering job = Gathering(samples, lane, bracket != NULL, NULL)
    job.blocks = <Harvest*>allocate(blocks * sizeof(Harvest))
    if job.blocks == NULL:
        return False
    memset(job.blocks, 0, blocks * sizeof(Harvest))
    for block in range(blocks):
        job.blocks[block].part = part_from(part[0], block * BLOCK_ALONG)
        if job.sifted:
            job.blocks[block].bracket.low = bracket.low
            job.blocks[block].bracket.high = bracket.high
    cdef bint finished = share_work(samples.source, gather_block, &job, blocks)
    part.count = 0
    for block in range(blocks):
        piece = job.blocks[block].part
        if piece.values != part.values + part.count:
            memmove(part.values + part.count, piece.values, piece.count * 8)
            if part.weights != NULL:
                memmove(part.weights + part.count, piece.weights, piece.count * 8)
        part.count += piece.count
        for k in range(4):
            weights[k] += job.blocks[block].bracket.weights[k]
    if job.sifted:
        for k in range(4):
            bracket.weights[k] = <double>weights[k]
    free(job.blocks)
    return finished
