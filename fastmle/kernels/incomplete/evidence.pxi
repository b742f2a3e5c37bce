# Censored and truncated samples as their solvers read them: for each observation the span that it
# lies in, and the limits within which it could be seen.
# As with a view, a resident group is prepared once and longer samples tile by tile in every scan.

cdef extern from *:
    # In a frame, a bound beyond this says no more than one at it, and squares stay finite.
    const double FARTHEST "1e100"

cdef enum Axis:
    WHOLE_AXIS
    HALF_AXIS  # values from 0 on
    LOG_AXIS  # logarithms of positive values; a bound at 0 is an open end


cdef struct Spans:
    vec[BUFFER_ROWS] lower  # infinite at an open end
    vec[BUFFER_ROWS] upper
    vec[BUFFER_ROWS] width  # once framed: 0 if exact, and accurate however close the ends are


cdef struct Span:
    vec lower
    vec upper
    vec width


cdef struct Evidence:
    Py_ssize_t rows
    bint limited  # otherwise `limits` is not set, and there are none
    bint closed  # once framed: whether any span or limits have two finite ends that differ
    mask flawed  # lanes with an impossible observation
    vec[BUFFER_ROWS] weights  # also 0 for a span that fills its limits, which says nothing
    Spans seen
    Spans limits


ctypedef void (*Tally)(const Evidence* evidence, const Arguments* given, Sums* sums) noexcept nogil


cdef struct Reader:
    const Samples* samples
    Axis axis
    bint framed
    vec[FRAME] frame
    Evidence evidence  # of resident samples


cdef struct Errand:
    const Reader* reader
    Tally tally
    const void* context


cdef inline Span span_at(const Spans* spans, Py_ssize_t row) noexcept nogil:
    return Span(spans.lower[row], spans.upper[row], spans.width[row])


cdef inline Span limits_at(const Evidence* evidence, Py_ssize_t row) noexcept nogil:
    if evidence.limited:
        return span_at(&evidence.limits, row)
    return Span(vec(-INFINITY), vec(INFINITY), vec(INFINITY))


cdef inline bint is_truncated(const Source* source) noexcept nogil:
    return source.bounds[<int>LOW].data != NULL or source.bounds[<int>HIGH].data != NULL


cdef inline bint limits_differ(const Source* source) noexcept nogil:
    cdef const Operand* low = &source.bounds[<int>LOW]
    cdef const Operand* high = &source.bounds[<int>HIGH]
    return (low.data != NULL and not low.same_along) or (high.data != NULL and not high.same_along)


cdef Rows read_bound(
    const Source* source, int bound, const Tile* tile, double absent, vec* buffer
) noexcept nogil:
    if source.bounds[bound].data != NULL:
        return read(&source.bounds[bound], source, &tile.window, buffer)
    buffer[0] = vec(absent)
    return Rows(<const char*>buffer, 0, 0)


cdef void read_evidence(const Reader* reader, const Tile* tile, Evidence* out) noexcept nogil:
    """Cut each span to its limits and those to the support, and check what is left."""
    cdef Py_ssize_t row
    cdef vec[BUFFER_ROWS] spare
    cdef vec x, partner, lower, upper, low, high, weight = vec(1.0)
    cdef mask exact, possible, says, flawed = no_lane()
    cdef const Source* source = reader.samples.source
    cdef double open_end = source.open_end
    cdef bint paired = source.bounds[<int>PARTNER].data != NULL and open_end == 0.0
    cdef bint logs = reader.axis == LOG_AXIS
    cdef bint limited = is_truncated(source) or reader.axis == HALF_AXIS
    cdef vec edge = vec(-INFINITY if reader.axis == WHOLE_AXIS else 0.0)
    cdef vec least = vec(-1.0 * DBL_MAX) if reader.axis == WHOLE_AXIS else edge
    cdef Rows partners = read_bound(source, PARTNER, tile, 0.0, out.seen.width)
    cdef Rows lows = read_bound(source, LOW, tile, -INFINITY, out.limits.width)
    cdef Rows highs = read_bound(source, HIGH, tile, INFINITY, spare)
    if logs:
        least = next_up(edge)
    for row in range(tile.rows):
        x, partner = row_of(tile.values, row), stream_row(partners, row)
        low, high = stream_row(lows, row), stream_row(highs, row)
        if tile.weighted:
            weight = row_of(tile.weights, row)
        possible = (x == x) & (partner == partner) & (low == low)
        lower = upper = x
        if paired:
            upper = partner
        elif open_end > 0.0:
            upper = select(partner == 0.0, x, INFINITY)
        else:
            lower = select(partner == 0.0, x, -INFINITY)
        exact = (lower == upper) & (x >= least) & (x < INFINITY)
        low = larger(low, edge)
        lower, upper = larger(lower, low), smaller(upper, high)
        possible = possible & (low < high) & ((lower < upper) | (exact & (lower == upper)))
        flawed = flawed | (~possible & (weight != 0.0))
        says = possible & (weight != 0.0) & ((lower > low) | (upper < high))
        if logs:
            lower, low = select(lower > 0.0, lower, -INFINITY), select(low > 0.0, low, -INFINITY)
        out.weights[row] = select(says, weight, 0.0)
        out.seen.lower[row] = select(says, lower, 1.0)
        out.seen.upper[row] = select(says, upper, 1.0)
        if limited:
            out.limits.lower[row] = select(says, low, -INFINITY)
            out.limits.upper[row] = select(says, high, INFINITY)
    out.rows, out.limited, out.flawed = tile.rows, limited, flawed


cdef inline vec in_frame(vec x, const vec* frame, bint logs) noexcept nogil:
    cdef vec u
    cdef mask finite = is_finite(x)
    if logs:
        u = log_over(select(finite, x, 1.0), Split(frame[0], frame[1])) + frame[2]
    else:
        u = smaller(larger(multiply_add(x, frame[0], frame[1]), -FARTHEST), FARTHEST)
    return select(finite, u, x)


cdef bint frame_spans(Spans* spans, Py_ssize_t rows, const vec* frame, bint logs) noexcept nogil:
    """Move spans into a frame, and say if any is closed."""
    cdef bint some_closed = False
    cdef Py_ssize_t row
    cdef vec lower, upper, first, second, width
    cdef mask exact, closed, from_below
    for row in range(rows):
        lower, upper = spans.lower[row], spans.upper[row]
        exact, from_below = lower == upper, lower > -INFINITY
        closed = from_below & (upper < INFINITY) & ~exact
        first = second = in_frame(select(from_below, lower, upper), frame, logs)
        width = select(exact, 0.0, INFINITY)
        if any_of(closed):
            some_closed = True
            second = in_frame(upper, frame, logs)
            if logs:
                width = log_over(select(closed, upper, 1.0), split(select(closed, lower, 1.0)))
            else:
                width = smaller(2.0 * ((0.5 * upper - 0.5 * lower) * frame[0]), 2.0 * FARTHEST)
            width = select(closed, larger(width, DBL_MIN), select(exact, 0.0, INFINITY))
        spans.lower[row] = select(from_below, first, lower)
        spans.upper[row] = select(upper < INFINITY, second, upper)
        spans.width[row] = width
    return some_closed


cdef void frame_evidence(Evidence* evidence, const vec* frame, bint logs) noexcept nogil:
    evidence.closed = frame_spans(&evidence.seen, evidence.rows, frame, logs)
    if evidence.limited:
        evidence.closed |= frame_spans(&evidence.limits, evidence.rows, frame, logs)


cdef void open_reader(Reader* reader, const Samples* samples, Axis axis) noexcept nogil:
    """Start to read in the units of the data. There is nothing to close."""
    cdef int k
    reader.samples, reader.axis, reader.framed = samples, axis, False
    for k in range(FRAME):
        reader.frame[k] = vec(1.0)
    if samples.tile != NULL:
        read_evidence(reader, samples.tile, &reader.evidence)


cdef void set_frame(Reader* reader, vec origin, vec unit, vec offset) noexcept nogil:
    """From now on see (x - origin) / unit, or on a log axis ln(x / origin) + offset. Only once."""
    cdef Split parts
    if reader.axis == LOG_AXIS:
        parts = split(origin)
        reader.frame[0], reader.frame[1], reader.frame[2] = parts.mantissa, parts.exponent, offset
    else:
        reader.frame[0] = 1.0 / unit
        reader.frame[1] = -origin * reader.frame[0]
    reader.framed = True
    if reader.samples.tile != NULL:
        frame_evidence(&reader.evidence, reader.frame, reader.axis == LOG_AXIS)


cdef vec framed(const Reader* reader, vec x) noexcept nogil:
    return in_frame(x, reader.frame, reader.axis == LOG_AXIS)


cdef void run_errand(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef Evidence evidence
    cdef Arguments own = arguments[0]
    cdef const Errand* errand = <const Errand*>arguments.context
    read_evidence(errand.reader, tile, &evidence)
    if errand.reader.framed:
        frame_evidence(&evidence, &own.values[own.count - FRAME], errand.reader.axis == LOG_AXIS)
    own.context = errand.context
    errand.tally(&evidence, &own, sums)


cdef void scan_evidence(
    const Reader* reader,
    Tally tally,
    const vec* values,
    int count,
    mask wanted,
    Sums* sums,
    const void* context=NULL,
) noexcept nogil:
    """As `scan_view`."""
    cdef int k
    cdef Arguments arguments
    cdef Errand errand = Errand(reader, tally, context)
    for k in range(count):
        arguments.values[k] = values[k]
    if reader.samples.tile != NULL:
        arguments.context = context
        sums.used = 0
        tally(&reader.evidence, &arguments, sums)
        return
    for k in range(FRAME):
        arguments.values[count + k] = reader.frame[k]
    scan(reader.samples, run_errand, arguments.values, count + FRAME, wanted, sums, 0, &errand)


cdef inline void set_sums(Sums* sums, const vec* totals, int count) noexcept nogil:
    cdef int k
    for k in range(count):
        set_sum(sums, k, widen(totals[k]))
