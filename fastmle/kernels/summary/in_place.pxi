# Which sources a stream can survey where they lie, and how it is aimed at their windows.


cdef struct Surveyor:
    # How one source is surveyed.
    const Source* source
    unsigned needs
    const double* table  # of what each small count adds to SUM_FACTORIALS, or NULL
    unsigned form
    OwnStream own
    double trials  # if they are the same for all values
    bint in_place  # one stream over the source itself is the whole survey


cdef inline unsigned form_for(unsigned needs, bint tabled) noexcept nogil:
    """The most that one stream can do of these needs."""
    if needs & MIRROR_LOGS:
        return WITH_LOGS | WITH_MIRROR_LOGS
    if needs & ANY_LOGS:
        return WITH_LOGS | (WITH_LOG_SQUARES if needs & LOG_SPREAD else 0)
    if needs & SPREAD:
        return WITH_SQUARES
    if tabled:
        return WITH_FRACTIONS | WITH_TABLE
    return WITH_FRACTIONS if needs & WHOLE_CHECK else PLAIN


cdef inline unsigned met_by(unsigned form) noexcept nogil:
    """The needs that a form meets."""
    return (
        MEAN
        | MEAN_ERROR
        | (WHOLE_CHECK if form & WITH_FRACTIONS else 0)
        | (SPREAD if form & WITH_SQUARES else 0)
        | (ANY_LOGS ^ LOG_SPREAD if form & WITH_LOGS else 0)
        | (LOG_SPREAD if form & WITH_LOG_SQUARES else 0)
        | (MIRROR_LOGS if form & WITH_MIRROR_LOGS else 0)
        | (POISSON_PEAK | BINOMIAL_PEAK if form & WITH_TABLE else 0)
    )


cdef inline bint has_loop(const Operand* data, unsigned form) noexcept nogil:
    if data.kind == b"b":
        return form == PLAIN
    if not data.vectors or data.itemsize < 4:
        return False
    return data.kind == b"f" or data.kind == b"i" and not form & WITH_LOGS


cdef inline bint has_bounds(const Source* source) noexcept nogil:
    return (
        source.bounds[PARTNER].data != NULL
        or source.bounds[LOW].data != NULL
        or source.bounds[HIGH].data != NULL
    )


cdef void plan_survey(
    Surveyor* surveyor, const Source* source, unsigned needs, const double* table
) noexcept nogil:
    cdef const Operand* data = &source.data
    cdef vec buffer
    cdef Window first = Window(0, 1, 0, 1)
    cdef bint repeats = source.weights.data != NULL
    if needs & POISSON_PEAK:
        table = LOG_FACTORIALS
    cdef unsigned form = form_for(needs, table != NULL)
    cdef unsigned met = met_by(form)
    surveyor[0] = Surveyor(source, needs, table, form, NULL, NAN, False)
    if not form & ~<unsigned>WITH_LOGS:
        surveyor.own = OWN_STATISTICS[needs >> OWN_SHIFT].stream
    if source.masks[0].data != NULL or source.values.count > 1:
        return
    if source.weighted and not is_float64(data):
        return
    if repeats and not is_float64(&source.weights):
        return
    if source.omit_nan and (repeats or has_bounds(source)):
        return
    if not source.weighted and source.trials.data != NULL and source.trials.same_along:
        met |= FAILURES
        if source.trials.constant:
            surveyor.trials = row_of(read(&source.trials, source, &first, &buffer), 0).get(0)
    if not source.weighted and data.kind == b"f" and surveyor.own != NULL:
        met |= PIVOT | ~0u << OWN_SHIFT
    if table != NULL and not form & WITH_TABLE:
        return
    surveyor.in_place = not needs & ~met and has_loop(data, form)


cdef inline int point_at(
    const Operand* operand,
    const Source* source,
    const Window* window,
    bint transposed,
    int groups,
    Lines* lines,
) noexcept nogil:
    """Point at a window, and say how many of the groups from there on can be read that way."""
    cdef Py_ssize_t room, size = operand.itemsize, stride = operand.value_strides[0]
    cdef Py_ssize_t spacing = operand.sample_strides[source.samples.count - 1]
    lines.start = operand.data + window.start * stride
    lines.start += offset_of(&source.samples, operand.sample_strides, window.first)
    lines.by_row, lines.by_lane, lines.by_group = stride, spacing, spacing * LANES
    lines.ahead = PREFETCH_BYTES
    if not window.lanes:
        lines.by_row *= LANES
        return stride == size and window.length >= LANES
    if not transposed:
        if source.length <= STRIP_ROWS or labs(stride) <= WIDE_BYTES:
            lines.ahead = look_ahead(source, window, spacing, stride)
        elif window.start + window.length < source.length:
            lines.ahead = window.length * stride
        else:
            lines.ahead = groups * lines.by_group - window.start * stride
        return groups if spacing == size else 0
    if stride != size or spacing < 0:
        return 0
    lines.ahead = max(lines.ahead, lines.by_group)
    # A last square reads on past the window, which must not leave the array.
    room = operand.end - lines.start - (window.length + LANES - 1 & -<int>LANES) * size
    while groups and (groups * LANES - 1) * spacing > room:
        groups -= 1
    return groups


cdef inline bint subtract_from_trials(vec trials, Sums* sums) noexcept nogil:
    """Set the failures from the total, if that is exact and so gives the bits that a sum would."""
    cdef vec total = trials * sums.slots[SUM_WEIGHTS].value
    set_sum(sums, SUM_FAILURES, widen(total - sums.slots[SUM_VALUES].value))
    set_sum(sums, SUM_ABOVE_TRIALS, widen(smaller(trials - sums.high, 0.0)))
    return all_of(total < TWO_TO_52)


cdef inline int count_failures(
    const Surveyor* surveyor, Window window, int groups, Sums* sums
) noexcept nogil:
    """Subtract streamed groups from their trials, and say for how many that was exact."""
    cdef int group
    cdef const Source* source = surveyor.source
    cdef vec buffer, trials = vec(surveyor.trials)
    for group in range(groups):
        if not source.trials.constant:
            trials = row_of(read(&source.trials, source, &window, &buffer), 0)
        if not subtract_from_trials(trials, &sums[group]):
            return group
        window.first += LANES
    return groups


cdef inline int stream_groups(
    const Surveyor* surveyor, const Window* window, int groups, bint seeks_pivot, Sums* sums
) noexcept nogil:
    """Survey a window of up to `groups` whole groups where they lie, and say of how many."""
    cdef Stream stream
    cdef const Source* source = surveyor.source
    cdef const Operand* data = &source.data
    cdef Py_ssize_t size = data.itemsize
    if window.lanes:
        groups = <int>min(<Py_ssize_t>groups, evenly_spaced(source, window.first) // LANES)
    stream.transposed = window.lanes and data.sample_strides[source.samples.count - 1] != size
    groups = point_at(data, source, window, stream.transposed, groups, &stream.values)
    stream.weights = Lines(NULL, 0, 0, 0, 0)
    if source.weights.data != NULL and groups:
        groups = point_at(
            &source.weights, source, window, stream.transposed, groups, &stream.weights
        )
    if not groups:
        return 0
    stream.groups, stream.seeks_pivot, stream.omits = groups, seeks_pivot, source.omit_nan
    stream.rows = window.length if window.lanes else window.length // LANES
    stream.in_strips = window.lanes and source.length > STRIP_ROWS and is_wide(source)
    stream.form, stream.table = surveyor.form, surveyor.table
    if surveyor.own != NULL:
        surveyor.own(&stream, size == 4, sums)
    elif source.omit_nan:
        stream_kept(&stream, sums)
    elif source.weighted:
        stream_repeated(&stream, sums)
    elif data.kind == b"f" and size == 8:
        stream_once(<const double*>NULL, &stream, sums)
    elif data.kind == b"f":
        stream_once(<const float*>NULL, &stream, sums)
    elif size == 8:
        stream_once(<const int64_t*>NULL, &stream, sums)
    elif size == 4:
        stream_once(<const int32_t*>NULL, &stream, sums)
    else:
        stream_once(<const uint8_t*>NULL, &stream, sums)
    if surveyor.needs & FAILURES:
        return count_failures(surveyor, window[0], groups, sums)
    return groups


cdef int survey_in_place(
    const Window* window, int groups, const Arguments* arguments, Sums* sums
) noexcept nogil:
    cdef int group
    cdef const Surveyor* surveyor = <const Surveyor*>arguments.context
    for group in range(groups):
        sums[group].pivot = arguments[group].values[0]
        if surveyor.source.weighted and any_of(arguments[group].weight_unit != 1.0):
            return 0
    return stream_groups(surveyor, window, groups, False, sums)
