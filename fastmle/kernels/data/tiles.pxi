# The loader: any part of a source, as rows of float64 vectors.

cdef enum:
    # How far ahead of a sequential read to ask for memory.
    PREFETCH_BYTES = 8192
    STRIP_PREFETCH_BYTES = 12288  # over all rows of a strip
    GATHER_AHEAD = 512  # elements
    BUFFER_ROWS = TILE_ROWS + 8


cdef struct Window:
    Py_ssize_t first  # sample
    int lanes  # samples, or 0 to lay one sample along the lanes
    Py_ssize_t start  # value
    Py_ssize_t length


cdef struct Rows:
    const char* data
    Py_ssize_t step
    Py_ssize_t ahead  # bytes from each row to memory that is needed soon


cdef struct Tile:
    Py_ssize_t rows
    Rows values
    Rows weights  # only if weighted; a value of weight 0 can be anything
    Rows trials
    bint weighted
    bint repeats  # whether weights other than 0 and 1 can occur
    Window window  # for the few statistics that read the source's bounds


cdef struct Buffers:
    vec[BUFFER_ROWS] values
    vec[BUFFER_ROWS] weights
    vec[BUFFER_ROWS] trials


cdef inline Buffers* from_row(Buffers* buffers, Py_ssize_t row) noexcept nogil:
    """The same buffers from a later row on, so that several short tiles can share them."""
    return <Buffers*>&buffers.values[row]


cdef inline vec row_of(Rows rows, Py_ssize_t row) noexcept nogil:
    return in_register(load(<const double*>(rows.data + row * rows.step)))


cdef inline vec stream_row(Rows rows, Py_ssize_t row) noexcept nogil:
    """Read a row, and ask for the memory that comes after it."""
    prefetch(rows.data + row * rows.step + rows.ahead)
    return row_of(rows, row)


cdef inline Rows buffered(vec* buffer) noexcept nogil:
    return Rows(<const char*>buffer, sizeof(vec), 0)


cdef inline bint is_float64(const Operand* operand) noexcept nogil:
    return operand.vectors and operand.kind == b"f" and operand.itemsize == 8


cdef inline void read_along(
    const Operand* operand, const char* start, Py_ssize_t stride, Run* run, Rows* in_place
) noexcept nogil:
    """Lay `run.count` values of one sample along the lanes, or point `in_place` at them."""
    cdef int lane
    cdef Py_ssize_t rows = run.count // LANES, odd = run.count % LANES
    run.starts[0] = start
    run.walk, run.step, run.count, run.ahead = VECTORS, stride * LANES, rows, PREFETCH_BYTES
    if not operand.vectors or stride != operand.itemsize:
        run.walk, run.ahead = GATHERED, stride * GATHER_AHEAD
        for lane in range(<int>LANES):
            run.starts[lane] = start + lane * stride
    elif in_place != NULL and not odd:
        in_place[0] = Rows(start, run.step, run.ahead)
        return
    if rows:
        convert(operand, run)
    if odd:
        # The spare lanes repeat the last value.
        for lane in range(<int>LANES):
            run.starts[lane] = start + (rows * LANES + min(<Py_ssize_t>lane, odd - 1)) * stride
        run.walk, run.count = GATHERED, 1
        run.out += rows * LANES
        convert(operand, run)


cdef inline Py_ssize_t look_ahead(
    const Source* source, const Window* window, Py_ssize_t spacing, Py_ssize_t stride
) noexcept nogil:
    """The bytes from a row of interleaved samples to one that is read a little later."""
    if labs(stride) <= WIDE_BYTES:
        return PREFETCH_BYTES
    cdef Py_ssize_t ahead = <unsigned>STRIP_PREFETCH_BYTES // <unsigned>window.length
    cdef Py_ssize_t panel = min(source.panel, source.count) * spacing
    if source.length > TILE_ROWS:
        ahead = min(ahead, panel)
        # Past the end of the panel comes its next strip. Its size is a power of two here.
        if (window.first & source.panel - 1) * spacing + ahead >= panel:
            ahead += window.length * stride - panel
    return ahead


cdef inline void read_across(
    const Operand* operand,
    const Source* source,
    const Window* window,
    const char* start,
    Py_ssize_t stride,
    Run* run,
    Rows* in_place,
) noexcept nogil:
    """Give each lane `run.count` values of its own sample, or point `in_place` at them."""
    cdef int lane
    cdef const Axes* axes = &source.samples
    cdef Py_ssize_t width = <Py_ssize_t>operand.itemsize * LANES
    cdef Py_ssize_t spacing = operand.sample_strides[axes.count - 1]
    cdef bint evenly = window.lanes <= evenly_spaced(source, window.first)
    cdef const char* first = start + offset_of(axes, operand.sample_strides, window.first)
    cdef const char* highest = first + max(0, (run.count - 1) * stride)
    run.step = stride

    # Lanes past the last sample may read anything inside the array: nobody looks at them.
    if operand.vectors and evenly and spacing == operand.itemsize:
        if width <= operand.end - highest:
            run.starts[0] = first
            run.walk = VECTORS
            run.ahead = look_ahead(source, window, spacing, stride)
            if in_place != NULL:
                in_place[0] = Rows(first, stride, run.ahead)
                return
            convert(operand, run)
            return

    if evenly and window.lanes == LANES:
        for lane in range(<int>LANES):
            run.starts[lane] = first + lane * spacing
        highest = first + max(0, (LANES - 1) * spacing)
    else:
        for lane in range(<int>LANES):
            run.starts[lane] = start + offset_of(
                axes, operand.sample_strides, window.first + min(lane, window.lanes - 1)
            )
            highest = max(highest, run.starts[lane])
    if operand.vectors and stride == operand.itemsize:
        if run.count >= LANES or width <= operand.end - highest:
            run.walk = TRANSPOSED
            run.ahead = max(labs(spacing) * LANES, <Py_ssize_t>PREFETCH_BYTES)
            if spacing < 0:
                run.ahead = -run.ahead
            # Memory comes fastest when it is asked for in the order in which it lies.
            run.ahead_by_lane, run.ahead_by_value = spacing, stride
            if spacing == run.count * stride:
                run.ahead_by_lane = run.ahead_by_value = width
            convert(operand, run)
            return

    run.walk = GATHERED
    if labs(spacing) < labs(stride) <= WIDE_BYTES:
        run.ahead = stride * (GATHER_AHEAD // LANES)
    else:
        run.ahead = spacing * (LANES if labs(spacing) > PREFETCH_BYTES // 64 else 64)
    convert(operand, run)


cdef inline Rows read_inline(
    const Operand* operand, const Source* source, const Window* window, vec* buffer
) noexcept nogil:
    """The window of one operand, from `buffer` unless it can be read where it lies."""
    cdef Run run
    cdef const char* starts[8]
    cdef const char* start
    cdef Rows rows = buffered(buffer)
    cdef const Axes* axes = &source.values
    cdef Py_ssize_t inner = axes.sizes[axes.count - 1]
    cdef Py_ssize_t stride = operand.value_strides[axes.count - 1]
    cdef Py_ssize_t length = window.length
    cdef Py_ssize_t count, done = 0
    cdef Rows* in_place
    if operand.same_along:
        length = 1 if window.lanes else LANES
        rows.step = 0
    while done < length:
        count = length - done
        start = operand.data
        if not operand.same_along:
            start += offset_of(axes, operand.value_strides, window.start + done)
            if axes.count > 1:
                count = min(count, inner - (window.start + done) % inner)
        run.starts, run.count = starts, count
        in_place = &rows if count == length and is_float64(operand) else NULL
        if window.lanes:
            run.out = <double*>(buffer + done)
            read_across(operand, source, window, start, stride, &run, in_place)
        else:
            run.out = <double*>buffer + done
            start += offset_of(&source.samples, operand.sample_strides, window.first)
            read_along(operand, start, stride, &run, in_place)
        done += count
    if operand.kind == b"b":
        # NumPy takes any byte but zero as true.
        for done in range(length if window.lanes else (length + LANES - 1) // LANES):
            buffer[done] = smaller(buffer[done], 1.0)
    return rows


cdef Rows read(
    const Operand* operand, const Source* source, const Window* window, vec* buffer
) noexcept nogil:
    return read_inline(operand, source, window, buffer)


cdef void load_weights(
    const Source* source, const Window* window, vec weight_unit, Buffers* buffers, Tile* tile
) noexcept nogil:
    """Fold masks, omitted values and the padding of a last row into the weights."""
    cdef int i
    cdef Py_ssize_t row, rows = tile.rows
    cdef Rows hidden, values = tile.values
    cdef vec x, weight, one = vec(1.0)
    cdef vec* out = buffers.weights
    cdef Rows weights = Rows(<const char*>&one, 0, 0)
    cdef bint changes = source.omit_nan or any_of(weight_unit != 1.0)
    if source.weights.data != NULL:
        weights = read(&source.weights, source, window, out)
    if weights.step == 0:
        one = row_of(weights, 0)
        weights.data = <const char*>&one
        changes = True
    if changes:
        for row in range(rows):
            weight = stream_row(weights, row) * weight_unit
            if source.omit_nan:
                x = stream_row(values, row)
                weight = select((x == x) & (weight == weight), weight, 0.0)
            out[row] = weight
        weights = buffered(out)
    for i in range(MAX_MASKS):
        if source.masks[i].data != NULL:
            hidden = read(&source.masks[i], source, window, buffers.trials)
            for row in range(rows):
                out[row] = select(row_of(hidden, row) == 0.0, stream_row(weights, row), 0.0)
            weights = buffered(out)
    for i in range(BOUND_COUNT if source.omit_nan else 0):
        if source.bounds[i].data != NULL:
            hidden = read(&source.bounds[i], source, window, buffers.trials)
            for row in range(rows):
                out[row] = select(is_nan(row_of(hidden, row)), 0.0, out[row])
    if is_padded(window):
        out[0] = select(first_lanes(window.length), row_of(weights, 0), 0.0)
        weights = buffered(out)
    tile.weights = weights


cdef inline bint is_padded(const Window* window) noexcept nogil:
    return not window.lanes and window.length < LANES


cdef inline Py_ssize_t length_along(Py_ssize_t left, Py_ssize_t rows=STREAM_ROWS) noexcept nogil:
    """How many of the values that are left make the next window along the lanes."""
    return left if left < LANES else min(left - left % LANES, rows * LANES)


cdef inline void load_tile(
    const Source* source, const Window* window, vec weight_unit, Buffers* buffers, Tile* tile
) noexcept nogil:
    """Load a window of at most one tile. Along the lanes it is whole rows, or less than one."""
    cdef Py_ssize_t row
    tile.rows = window.length if window.lanes else (window.length + LANES - 1) // LANES
    tile.values = read_inline(&source.data, source, window, buffers.values)
    tile.window = window[0]
    tile.repeats = source.weights.data != NULL
    tile.weighted = source.weighted or is_padded(window)
    if tile.weighted:
        load_weights(source, window, weight_unit, buffers, tile)
    tile.trials.data, tile.trials.step = <const char*>buffers.trials, 0
    if source.trials.data != NULL:
        tile.trials = read(&source.trials, source, window, buffers.trials)
        if source.omit_nan:
            for row in range(tile.rows):
                buffers.weights[row] = select(
                    is_nan(row_of(tile.trials, row)), 0.0, buffers.weights[row]
                )
