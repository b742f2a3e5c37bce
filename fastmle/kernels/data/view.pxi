# Samples as a solver wants to read them: standardized, or as logarithms of ratios.
# A resident group is transformed once. Longer samples are transformed tile by tile in every scan,
# which needs no memory and leaves blocks and threads as they are.

cdef enum:
    FRAME = 3  # the vectors that define a transform; they travel after a statistic's arguments


ctypedef void (*Transform)(const Tile* tile, const vec* frame, vec* out) noexcept nogil


cdef struct View:
    const Samples* samples
    Transform transform
    vec[FRAME] frame
    Tile tile  # for resident samples: `values`, with their weights
    vec[TILE_ROWS] values


cdef struct Relay:
    Transform transform
    Statistic statistic


cdef inline void transform_tile(
    Transform transform, const Tile* tile, const vec* frame, vec* values, Tile* out
) noexcept nogil:
    transform(tile, frame, values)
    out[0] = tile[0]
    out.values = buffered(values)


cdef void open_view(View* view, const Samples* samples, Transform transform) noexcept nogil:
    """Start a view whose frame is set. There is nothing to close."""
    view.samples = samples
    view.transform = transform
    if samples.tile != NULL:
        transform_tile(transform, samples.tile, view.frame, view.values, &view.tile)


cdef void relay_tile(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef Tile seen
    cdef vec[TILE_ROWS] values
    cdef const Relay* relay = <const Relay*>arguments.context
    transform_tile(relay.transform, tile, &arguments.values[arguments.count - FRAME], values, &seen)
    relay.statistic(&seen, arguments, sums)


cdef void scan_view(
    const View* view,
    Statistic statistic,
    const vec* values,
    int count,
    mask wanted,
    Sums* sums,
    unsigned options=0,
) noexcept nogil:
    """As `scan`, with at most MAX_ARGUMENTS - FRAME arguments."""
    cdef int k
    cdef Arguments arguments
    cdef Relay relay = Relay(view.transform, statistic)
    for k in range(count):
        arguments.values[k] = values[k]
    if view.samples.tile != NULL:
        arguments.options = options
        sums.used = 0
        statistic(&view.tile, &arguments, sums)
        return
    for k in range(FRAME):
        arguments.values[count + k] = view.frame[k]
    scan(view.samples, relay_tile, arguments.values, count + FRAME, wanted, sums, options, &relay)


cdef void standardize(const Tile* tile, const vec* frame, vec* out) noexcept nogil:
    cdef Py_ssize_t row
    cdef Rows values = tile.values
    cdef vec shrink = frame[0], shift = frame[1]
    for row in range(tile.rows):
        out[row] = multiply_add(stream_row(values, row), shrink, shift)


cdef void view_standardized(
    View* view, const Samples* samples, vec origin, vec unit
) noexcept nogil:
    """See (x - origin) / unit, rounded once; `unit` is plus or minus a power from `unit_of`."""
    view.frame[0] = view.frame[2] = 1.0 / unit
    view.frame[1] = -origin * view.frame[0]
    open_view(view, samples, standardize)


cdef void take_shares(const Tile* tile, const vec* frame, vec* out) noexcept nogil:
    cdef Py_ssize_t row
    cdef Rows values = tile.values
    cdef vec shrink = frame[0], shift = frame[1], width = frame[2]
    for row in range(tile.rows):
        out[row] = multiply_add(stream_row(values, row), shrink, shift) / width


cdef void view_between(View* view, const Samples* samples, vec low, vec high) noexcept nogil:
    """See (x - low) / (high - low), which is exactly 0 and 1 at the two ends."""
    view.frame[0] = 1.0 / unit_of(high - low)
    view.frame[1] = -low * view.frame[0]
    view.frame[2] = multiply_add(high, view.frame[0], view.frame[1])
    open_view(view, samples, take_shares)


cdef void take_log_ratios(const Tile* tile, const vec* frame, vec* out) noexcept nogil:
    cdef Py_ssize_t row
    cdef Rows values = tile.values
    cdef Split origin = Split(frame[0], frame[1])
    cdef vec sign = frame[2]
    for row in range(tile.rows):
        out[row] = sign * log_over(stream_row(values, row), origin)


cdef void view_logs(View* view, const Samples* samples, vec origin, double sign) noexcept nogil:
    """See sign * ln(x / origin), with all its digits however close x is to the origin."""
    cdef Split parts = split(origin)
    view.frame[0], view.frame[1], view.frame[2] = parts.mantissa, parts.exponent, vec(sign)
    open_view(view, samples, take_log_ratios)
