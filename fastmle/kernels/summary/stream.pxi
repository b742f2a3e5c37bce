# The loops that take the running sums of several groups of samples. They can read the caller's
# array itself: going through a buffer would cost as much again as the arithmetic does.

cdef enum:
    # Far-apart rows are read this many at a time, across all groups: a prefetcher follows no more.
    STREAM_STRIP = 2 * FACTORS
    # Where a strip's rows are this many bytes long, each asks for what lies further along itself.
    LONG_ROW = 2048
    ALONG_ROW = 512

ctypedef fused Streamed:
    double
    float
    int64_t
    int32_t
    uint8_t  # booleans


cdef struct Lines:
    # Where one operand lies, in bytes.
    const char* start
    Py_ssize_t by_row
    Py_ssize_t by_lane  # if `transposed`
    Py_ssize_t by_group
    Py_ssize_t ahead  # to memory that is needed soon


cdef struct Stream:
    Lines values
    Lines weights  # float64, only for forms that have weights
    bint transposed  # neighbouring values belong to one lane, not to one row
    int groups
    Py_ssize_t rows
    bint in_strips
    bint omits  # for KEPT: there are no weights to read, and the values that count are not NaN
    bint seeks_pivot  # otherwise it is given in the sums
    unsigned form
    const double* table


cdef inline vec read_vector(const Streamed* _kind, const char* start) noexcept nogil:
    cdef vec row = in_register(load(<const Streamed*>start))
    if Streamed is uint8_t:
        row = smaller(row, 1.0)  # NumPy takes any byte but zero as true
    return row


cdef inline vec next_row(const Streamed* kind, Lines* lines) noexcept nogil:
    cdef const char* start = lines.start
    lines.start = in_register(start + lines.by_row)
    prefetch(start + lines.ahead)
    return read_vector(kind, start)


cdef inline void read_square(
    const Streamed* kind, const Lines* lines, Py_ssize_t row, int width, vec* rows
) noexcept nogil:
    """Transpose LANES rows, of which the compiler keeps only the `width` that are used."""
    cdef int i
    # Memory comes fastest when it is asked for in the order in which it lies.
    cdef const char* upcoming = lines.start + lines.ahead + row * sizeof(Streamed) * LANES
    for i in range((<int>sizeof(Streamed) * LANES * width + 63) // 64):
        prefetch(upcoming + 64 * i)
    for i in range(<int>LANES):
        rows[i] = read_vector(kind, lines.start + row * sizeof(Streamed) + i * lines.by_lane)
    transpose(rows)


cdef inline void take_rows(
    const Streamed* kind,
    StreamForm form,
    Stream* stream,
    Py_ssize_t first,
    int width,
    Py_ssize_t count,
    Pivot* pivot,
    Running* sums,
) noexcept nogil:
    """Take `count` rows from `first` on. The constant `width` is no less, and at most FACTORS."""
    cdef int square, k, side = min(width, <int>LANES)
    cdef Running part
    cdef vec[8] rows, weights
    cdef vec x, weight = vec(1.0)
    cdef const double* float64 = NULL
    start_running(form, &part)
    for square in range(width // side):
        if stream.transposed and (not square or square * side < count):
            read_square(kind, &stream.values, first + square * side, side, rows)
            if form.sums & REPEATED:
                read_square(float64, &stream.weights, first + square * side, side, weights)
        for k in range(side):
            if square + k and square * side + k >= count:
                break
            x = rows[k] if stream.transposed else next_row(kind, &stream.values)
            if form.sums & KEPT and (stream.transposed or stream.omits):
                weight = select(x == x, 1.0, 0.0)
            elif form.sums & WEIGHED:
                weight = weights[k] if stream.transposed else next_row(float64, &stream.weights)
            take_row(form, x, weight, square + k == 0, pivot, &part)
    add_part(form, &part, sums)
    pivot.sought = pivot.sought and form.sums & WEIGHED and any_of(pivot.missing)


cdef inline void take_strip(
    const Streamed* kind,
    StreamForm form,
    Stream stream,
    Py_ssize_t row,
    Py_ssize_t stop,
    Sums* out,
) noexcept nogil:
    """Take some rows of one group. Between strips the sums wait in their slots."""
    cdef Running sums
    cdef Pivot pivot
    cdef bint narrows = stream.transposed and (multiplies(form) or not form.sums & WITH_LOGS)
    start_running(form, &sums)
    if row:
        move_sums(form, RESUME, &sums, out)
    pivot.missing = sums.count == 0.0
    pivot.sought = stream.seeks_pivot and (not row or form.sums & WEIGHED)
    pivot.value, pivot.log = vec(1.0), vec(0.0)
    if row or not stream.seeks_pivot:
        pivot.value = out.pivot
        if form.sums & WITH_LOG_SQUARES:
            pivot.log = log_normal(pivot.value)
    while stop - row >= FACTORS:
        take_rows(kind, form, &stream, row, FACTORS, FACTORS, &pivot, &sums)
        row += FACTORS
    if stop - row > (4 if narrows else 0):
        take_rows(kind, form, &stream, row, FACTORS, stop - row, &pivot, &sums)
    elif narrows and stop - row > 2:
        take_rows(kind, form, &stream, row, 4, stop - row, &pivot, &sums)
    elif narrows and stop > row:
        take_rows(kind, form, &stream, row, 2, stop - row, &pivot, &sums)
    if is_pivoted(form):
        out.pivot = pivot.value
    if stream.transposed or stop == stream.rows:
        if not form.sums & WEIGHED:
            sums.count = vec(<double>stop)
        move_sums(form, FINISH, &sums, out)
    else:
        move_sums(form, PAUSE, &sums, out)


cdef inline void go_to_strip(Py_ssize_t row, Py_ssize_t rows, Lines* lines) noexcept nogil:
    """Go to a strip. It asks for later rows, or else for the start of what follows them all."""
    cdef Py_ssize_t lead = STREAM_STRIP + rows % STREAM_STRIP
    lines.start += row * lines.by_row
    if row + lead < rows:
        lines.ahead = lead * lines.by_row
    else:
        lines.ahead += (lead - rows) * lines.by_row


cdef inline Py_ssize_t ahead_in_strip(const Lines* strip, int group, int groups) noexcept nogil:
    if groups * strip.by_group < LONG_ROW:
        return strip.ahead
    if (groups - group) * strip.by_group > ALONG_ROW:
        return ALONG_ROW
    return strip.ahead + ALONG_ROW - groups * strip.by_group


cdef inline void run_stream(
    const Streamed* kind, StreamForm form, const Stream* given, bint transposed, Sums* out
) noexcept nogil:
    cdef int group
    cdef Py_ssize_t stop, row = 0
    cdef Lines values, weights
    cdef bint in_strips = not transposed and given.in_strips
    # A copy, or the compiler would read each member again after every store.
    cdef Stream stream
    stream.transposed, stream.seeks_pivot = transposed, given.seeks_pivot
    stream.groups, stream.rows, stream.omits = given.groups, given.rows, given.omits
    while True:
        stop = stream.rows
        values, weights = given.values, given.weights
        if in_strips:
            stop = min(row + STREAM_STRIP, stop)
            go_to_strip(row, stream.rows, &values)
            go_to_strip(row, stream.rows, &weights)
        stream.values, stream.weights = values, weights
        for group in range(stream.groups):
            if in_strips:
                stream.values.ahead = ahead_in_strip(&values, group, stream.groups)
                stream.weights.ahead = ahead_in_strip(&weights, group, stream.groups)
            take_strip(kind, form, stream, row, stop, &out[group])
            stream.values.start += values.by_group
            stream.weights.start += weights.by_group
        if stop == stream.rows:
            return
        row = stop


cdef inline void run_form(
    const Streamed* kind, unsigned sums, Term term, const Stream* stream, Sums* out
) noexcept nogil:
    cdef StreamForm form = StreamForm(sums, term, stream.table)
    if stream.transposed:
        run_stream(kind, form, stream, True, out)
    else:
        run_stream(kind, form, stream, False, out)


cdef inline void stream_term(
    const Stream* stream, Term term, bint single, Sums* out
) noexcept nogil:
    """The loops for a family's own term, over float32 if `single`, alone or with logarithms."""
    if single and stream.form == PLAIN:
        run_form(<const float*>NULL, PLAIN, term, stream, out)
    elif single:
        run_form(<const float*>NULL, WITH_LOGS, term, stream, out)
    elif stream.form == PLAIN:
        run_form(<const double*>NULL, PLAIN, term, stream, out)
    else:
        run_form(<const double*>NULL, WITH_LOGS, term, stream, out)


cdef inline void stream_reals(
    const Streamed* kind, unsigned weighing, const Stream* stream, Sums* out
) noexcept nogil:
    cdef unsigned form = stream.form
    if form == PLAIN:
        run_form(kind, weighing, NULL, stream, out)
    elif form == WITH_SQUARES:
        run_form(kind, weighing | WITH_SQUARES, NULL, stream, out)
    elif form == WITH_FRACTIONS:
        run_form(kind, weighing | WITH_FRACTIONS, NULL, stream, out)
    elif form == WITH_LOGS:
        run_form(kind, weighing | WITH_LOGS, NULL, stream, out)
    elif form & WITH_MIRROR_LOGS:
        run_form(kind, weighing | WITH_LOGS | WITH_MIRROR_LOGS, NULL, stream, out)
    elif form & WITH_LOG_SQUARES:
        run_form(kind, weighing | WITH_LOGS | WITH_LOG_SQUARES, NULL, stream, out)
    else:
        run_form(kind, weighing | WITH_FRACTIONS | WITH_TABLE, NULL, stream, out)


cdef void stream_kept(const Stream* stream, Sums* out) noexcept nogil:
    stream_reals(<const double*>NULL, KEPT, stream, out)


cdef void stream_repeated(const Stream* stream, Sums* out) noexcept nogil:
    stream_reals(<const double*>NULL, REPEATED, stream, out)


cdef void stream_once(const Streamed* kind, const Stream* stream, Sums* out) noexcept nogil:
    """The loops without weights. Integers have three forms, and booleans only the plain one."""
    if Streamed is double or Streamed is float:
        stream_reals(kind, 0, stream, out)
    elif Streamed is uint8_t:
        run_form(kind, PLAIN, NULL, stream, out)
    elif stream.form == PLAIN:
        run_form(kind, PLAIN, NULL, stream, out)
    elif stream.form == WITH_SQUARES:
        run_form(kind, WITH_SQUARES, NULL, stream, out)
    else:
        run_form(kind, WITH_TABLE, NULL, stream, out)


cdef inline void stream_tile(
    const Tile* tile, unsigned form, OwnStream own, const double* table, Sums* out
) noexcept nogil:
    cdef Stream stream
    stream.values = Lines(tile.values.data, tile.values.step, 0, 0, tile.values.ahead)
    stream.weights = Lines(NULL, 0, 0, 0, 0)
    if tile.weighted:
        stream.weights = Lines(tile.weights.data, tile.weights.step, 0, 0, tile.weights.ahead)
    stream.transposed = stream.in_strips = stream.omits = stream.seeks_pivot = False
    stream.groups, stream.rows = 1, tile.rows
    stream.form, stream.table = form, table
    if own != NULL:
        own(&stream, False, out)
    elif not tile.weighted:
        stream_once(<const double*>NULL, &stream, out)
    elif tile.repeats:
        stream_repeated(&stream, out)
    else:
        stream_kept(&stream, out)
