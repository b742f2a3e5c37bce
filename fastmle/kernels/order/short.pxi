# Order statistics of short samples, one in each lane of the sorting network.

cdef enum:
    SHORT_LENGTH = 2 * TILE_ROWS


cdef struct ShortRows:
    vec[SHORT_LENGTH + 2] values
    vec[SHORT_LENGTH + 1] weights


cdef struct Halves:
    # The samples as two sorted runs of rows, of float64 or float32.
    const char* first
    const char* second
    Py_ssize_t first_count
    Py_ssize_t second_count


cdef inline bint is_short(const Source* source) noexcept nogil:
    """Whether the network is quicker than a partition. It costs the same if lanes are idle."""
    return source.length <= (SHORT_LENGTH if 2 * source.count > LANES else TILE_ROWS)


cdef inline void copy_tile(
    Tile tile, Py_ssize_t rows, char* values, vec* weights, bint floats
) noexcept nogil:
    """Values that do not count become inf, and so sort last."""
    cdef Py_ssize_t row
    cdef vec x
    for row in range(rows):
        x = row_of(tile.values, row)
        if tile.weighted:
            x = select(row_of(tile.weights, row) == 0.0, INFINITY, x)
        if floats:
            store_floats(values + row * sizeof(vec), x)
        else:
            store(values + row * sizeof(vec), x)
    for row in range(rows if weights != NULL else 0):
        weights[row] = row_of(tile.weights, row)


cdef void copy_rows(
    const Samples* samples, Py_ssize_t start, Py_ssize_t stop, void* values, vec* weights,
    bint floats,
) noexcept nogil:
    """Copy some rows of a group. As `floats` they fill only half of each vector's room."""
    cdef Buffers buffers
    cdef Tile tile
    cdef Window window = Window(samples.first, lanes_at(samples.source, samples.first), start, 0)
    while window.start < stop:
        window.length = min(stop - window.start, <Py_ssize_t>TILE_ROWS)
        if samples.tile == NULL:
            read_tile(samples.source, &window, samples.weight_unit, &buffers, &tile)
        else:
            tile = samples.tile[0]
            tile.values.data += start * tile.values.step
            if tile.weighted:
                tile.weights.data += start * tile.weights.step
        copy_tile(tile, window.length, <char*>values, weights, floats)
        values = <char*>values + window.length * sizeof(vec)
        if weights != NULL:
            weights += window.length
        window.start += window.length


cdef Sortable sort_group(const Samples* samples, ShortRows* room) noexcept nogil:
    cdef Sortable rows = Sortable(&room.values[0], NULL)
    if has_repeats(samples.source):
        rows.weights = room.weights
    copy_rows(samples, 0, samples.source.length, rows.values, rows.weights, False)
    sort_rows(rows, samples.source.length)
    return rows


cdef inline bint fits_floats(const Samples* samples) noexcept nogil:
    if samples.source.data.kind == b"f":
        return samples.source.data.itemsize <= 4
    return all_of(larger(samples.survey.high, -samples.survey.low) <= 2.0 ** 24)


cdef Halves sort_double_halves(const Samples* samples, vec* rows) noexcept nogil:
    """The first is as long as the network finds cheapest: a power of two."""
    cdef Py_ssize_t length = samples.source.length, half = 16
    while 2 * half < length:
        half *= 2
    cdef vec* second = rows + half + 1
    copy_rows(samples, 0, half, rows, NULL, False)
    sort_rows(Sortable(rows, NULL), half)
    copy_rows(samples, half, length, second, NULL, False)
    sort_rows(Sortable(second, NULL), length - half)
    return Halves(<const char*>rows, <const char*>second, half, length - half)


cdef Halves sort_float_halves(const Samples* samples, vec* rows) noexcept nogil:
    """Both at once, side by side in the rows."""
    cdef Py_ssize_t length = samples.source.length, half = (length + 1) // 2
    cdef float* second = <float*>rows + <int>LANES
    store_floats(second + 2 * LANES * (half - 1), vec(INFINITY))
    copy_rows(samples, 0, half, rows, NULL, True)
    copy_rows(samples, half, length, second, NULL, True)
    sort_float_rows(rows, half)
    return Halves(<const char*>rows, <const char*>second, half, length - half)


cdef inline vec run_row(const char* run, Py_ssize_t row, bint floats) noexcept nogil:
    run += row * sizeof(vec)
    return load(<const float*>run) if floats else load(<const double*>run)


cdef inline vec rank_in_halves(Halves runs, Py_ssize_t rank, bint floats) noexcept nogil:
    """Of all ways to take rank + 1 values from the fronts of the runs, the least last value."""
    cdef Py_ssize_t i
    cdef vec last, least = vec(INFINITY), other = least
    if rank < runs.first_count:
        least = run_row(runs.first, rank, floats)
    if rank < runs.second_count:
        other = run_row(runs.second, rank, floats)
    for i in range(max(0, rank - runs.second_count), min(runs.first_count, rank)):
        last = larger(run_row(runs.first, i, floats), run_row(runs.second, rank - 1 - i, floats))
        least, other = other, smaller(least, last)
    return smaller(least, other)


cdef inline bint can_skip_merge(
    const Source* source, const vec* slots, Py_ssize_t count
) noexcept nogil:
    """Whether the ranks are few, and the same in every lane."""
    cdef Py_ssize_t i
    if has_repeats(source) or source.length <= 16 or count > 12:
        return False
    for i in range(count):
        if not all_of(slots[i] == slots[i].get(0)):
            return False
    return True


cdef void select_from_halves(
    const Samples* samples, vec* slots, Py_ssize_t count, vec* rows
) noexcept nogil:
    cdef Py_ssize_t i, rank, before = -1
    cdef vec value
    cdef bint floats = fits_floats(samples)
    cdef Halves runs
    runs = sort_float_halves(samples, rows) if floats else sort_double_halves(samples, rows)
    for i in range(count):
        rank = <Py_ssize_t>max(0.0, min(slots[i].get(0), <double>samples.source.length))
        if rank != before and floats:
            value = rank_in_halves(runs, rank, True)
        elif rank != before:
            value = rank_in_halves(runs, rank, False)
        slots[i], before = value, rank


cdef void select_from_sorted(
    Sortable rows, Py_ssize_t length, vec* slots, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i, row
    cdef double[8] lanes = [0, 1, 2, 3, 4, 5, 6, 7]
    cdef vec rank
    if rows.weights != NULL:
        for row in range(1, length):
            rows.weights[row] = rows.weights[row] + rows.weights[row - 1]
    for i in range(count):
        if rows.weights == NULL:
            rank = select(slots[i] >= 0.0, floor(smaller(slots[i], <double>length)), 0.0)
        else:
            rank = vec(0.0)
            for row in range(length):
                rank = add_where(rows.weights[row] <= slots[i], rank, vec(1.0))
        if all_of(rank == rank.get(0)):
            slots[i] = rows.values[<Py_ssize_t>rank.get(0)]
        else:
            rank = multiply_add(rank, <double>LANES, load(&lanes[0]) + TWO_TO_52)
            slots[i] = lookup(<double*>rows.values, to_words(rank) & words(FRACTION_BITS))


cdef void select_short(const Samples* samples, vec* slots, Py_ssize_t count) noexcept nogil:
    """As `select_at`, but with inf past the end."""
    cdef ShortRows room
    if can_skip_merge(samples.source, slots, count):
        select_from_halves(samples, slots, count, room.values)
    else:
        select_from_sorted(sort_group(samples, &room), samples.source.length, slots, count)
