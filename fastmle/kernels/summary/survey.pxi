# The first pass over the data: the cheap sums, and the checks that ride along with them.


cdef struct Support:
    double low  # both ends belong to it
    double high
    bint whole


cdef inline void weigh_bounds(const Tile* tile, Sums* sums) noexcept nogil:
    cdef Py_ssize_t row
    cdef vec x, weight
    cdef mask present
    cdef vec low = vec(INFINITY), high = vec(-INFINITY)
    cdef vec count = vec(0.0), total = vec(0.0), lightest = vec(0.0)
    for row in range(tile.rows):
        x = stream_row(tile.values, row)
        weight = stream_row(tile.weights, row)
        present = weight != 0.0
        low = smaller(low, select(present, x, INFINITY))
        high = larger(high, select(present, x, -INFINITY))
        total = add_where(present, total, weight * x)
        count = count + weight
        lightest = smaller(lightest, weight)
    sums.low, sums.high = low, high
    sums.used |= BOUNDS
    set_sum(sums, SUM_WEIGHTS, widen(count))
    set_sum(sums, SUM_VALUES, widen(total))
    if tile.repeats:
        set_sum(sums, SUM_NEGATIVE_WEIGHTS, widen(lightest))


cdef inline void log_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_normal(point.x)


cdef inline void mirror_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_normal(1.0 - point.x)


cdef inline void weigh_logs(const Tile* tile, bint mirrored, Sums* sums) noexcept nogil:
    cdef Py_ssize_t row
    cdef vec x, factor = vec(1.0)
    cdef Split product
    cdef int slot = SUM_MIRROR_LOGS if mirrored else SUM_LOGS
    if tile.repeats:
        fold(tile, mirror_term if mirrored else log_term, NULL, sums, slot, 1)
        return
    product.mantissa, product.exponent = vec(1.0), vec(0.0)
    for row in range(tile.rows):
        x = row_of(tile.values, row)
        factor = factor * select(row_of(tile.weights, row) == 0.0, 1.0, 1.0 - x if mirrored else x)
        if row % FACTORS == FACTORS - 1:
            multiply_in(&product, factor)
            factor = vec(1.0)
    multiply_in(&product, factor)
    set_sum(sums, slot, widen(log_of_parts(product)))


cdef inline void spread_term(const Point* point, const vec* pivot, vec* out) noexcept nogil:
    out[0] = point.x - pivot[0]
    out[1] = out[0] * out[0]


cdef inline void log_spread_term(const Point* point, const vec* pivot, vec* out) noexcept nogil:
    log_term(point, NULL, out)
    out[1] = out[0] - pivot[0]
    out[2] = out[1] * out[1]


cdef inline void fraction_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = select(point.x == nearest(point.x), 0.0, 1.0)


cdef inline void cross_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = point.x * (1.0 - point.x)


cdef inline void failures_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = point.trials - point.x
    out[1] = smaller(out[0], 0.0)


cdef inline bint subtract_from_trials(vec trials, Sums* sums) noexcept nogil:
    """Set the failures from the total, if that is exact and so gives the bits that a sum would."""
    cdef vec total = trials * sums.slots[SUM_WEIGHTS].value
    set_sum(sums, SUM_FAILURES, widen(total - sums.slots[SUM_VALUES].value))
    set_sum(sums, SUM_ABOVE_TRIALS, widen(smaller(trials - sums.high, 0.0)))
    return all_of(total < TWO_TO_52)


cdef inline int extra_for(unsigned needs) noexcept nogil:
    """The most that one stream can do of these needs."""
    if needs & MIRROR_LOGS:
        return WITH_PRODUCTS
    if needs & ANY_LOGS and not needs & LOG_SPREAD:
        return WITH_PRODUCT
    return WITH_SQUARES if needs & SPREAD else WITH_FRACTIONS if needs & WHOLE_CHECK else PLAIN


cdef void survey_tile(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef unsigned needs = arguments.options
    cdef int extra = extra_for(needs)
    cdef vec log_pivot, pivot = arguments.values[0]
    # The slowest loop goes first, so that the next tile arrives from memory while it runs.
    if needs & LOG_SPREAD:
        log_pivot = log_normal(pivot)
        fold(tile, log_spread_term, &log_pivot, sums, SUM_LOGS, 3)
    if tile.weighted:
        if extra >= WITH_PRODUCT:
            weigh_logs(tile, False, sums)
        if extra == WITH_PRODUCTS:
            weigh_logs(tile, True, sums)
        weigh_bounds(tile, sums)
        extra = PLAIN
    else:
        stream_tile(tile, extra, pivot, sums)
    if needs >> OWN_SHIFT:
        OWN_STATISTICS[needs >> OWN_SHIFT].survey(tile, arguments, sums)
    if needs & WHOLE_CHECK and extra != WITH_FRACTIONS:
        fold(tile, fraction_term, NULL, sums, SUM_FRACTIONS, 1)
    if needs & SPREAD and extra != WITH_SQUARES:
        fold(tile, spread_term, &pivot, sums, SUM_SHIFTED, 2)
    if needs & CROSS:
        fold(tile, cross_term, NULL, sums, SUM_CROSS, 1)
    if needs & FAILURES and (
        tile.trials.step or tile.repeats or not subtract_from_trials(row_of(tile.trials, 0), sums)
    ):
        fold(tile, failures_term, NULL, sums, SUM_FAILURES, 2)
    if needs & (POISSON_PEAK | BINOMIAL_PEAK):
        sum_factorials(tile, needs & BINOMIAL_PEAK, sums)


cdef inline bint streams_all(const Source* source, unsigned needs) noexcept nogil:
    """Whether one stream over the source itself is the whole survey."""
    cdef int extra = extra_for(needs)
    cdef unsigned covered = MEAN | MEAN_ERROR | CLOSED_FORM
    if extra >= WITH_PRODUCT:
        covered |= LOG_MEAN | LOG_EXCESS | LOG_GAP | MIRROR_LOGS
    else:
        covered |= SPREAD if extra == WITH_SQUARES else WHOLE_CHECK
    if source.trials.data != NULL and source.trials.same_along:
        covered |= FAILURES
    if OWN_STATISTICS[needs >> OWN_SHIFT].stream != NULL and source.data.kind == b"f":
        if extra == PLAIN or extra == WITH_PRODUCT:
            covered |= PIVOT | ~0u << OWN_SHIFT
    return not needs & ~covered and can_stream(source, extra)


cdef inline bint stream_survey(
    const Source* source, const Window* window, unsigned needs, vec* pivot, Sums* sums
) noexcept nogil:
    cdef vec trials
    cdef Rows rows
    cdef OwnStream own = OWN_STATISTICS[needs >> OWN_SHIFT].stream
    if not stream_window(source, window, extra_for(needs), own, source.resident, pivot, sums):
        return False
    if not needs & FAILURES:
        return True
    rows = read(&source.trials, source, window, &trials)
    return subtract_from_trials(row_of(rows, 0), sums)


cdef bint survey_in_place(
    const Source* source, const Window* window, const Arguments* arguments, Sums* sums
) noexcept nogil:
    cdef vec pivot = arguments.values[0]
    return stream_survey(source, window, arguments.options, &pivot, sums)


cdef inline vec first_value(const Tile* tile) noexcept nogil:
    """The first value that counts in each lane, or 1 if the tile has none."""
    cdef Py_ssize_t row
    cdef vec first = vec(1.0)
    cdef mask missing = every_lane()
    cdef mask absent
    if not tile.weighted:
        return row_of(tile.values, 0)
    for row in range(tile.rows):
        absent = row_of(tile.weights, row) == 0.0
        first = select(missing & ~absent, row_of(tile.values, row), first)
        missing = missing & absent
        if not any_of(missing):
            break
    return first


cdef inline void survey_panel(
    const Source* source,
    Py_ssize_t first,
    int groups,
    unsigned needs,
    Samples* samples,
    Sums* sums,
    Buffers* buffers,
    Tile* tiles,
) noexcept nogil:
    """Survey `groups` groups from sample `first` on, with the weight units in `samples`."""
    cdef int group
    cdef Sweep sweep
    cdef Window window
    cdef Arguments[PANEL_GROUPS] arguments
    cdef bint counted = needs & ~<unsigned>(MEAN_ERROR | CLOSED_FORM) == MEAN and can_count(source)
    cdef bint resident = source.resident and not counted
    cdef bint streamed = streams_all(source, needs) and (needs & CLOSED_FORM or not resident)
    cdef bint pivoted = needs & (SPREAD | LOG_SPREAD | PIVOT)
    cdef Py_ssize_t room = source.length + LANES if resident else 0
    window.start = 0
    window.length = source.length if resident else 16 if source.weighted else 1
    for group in range(groups):
        window.first = first + group * LANES
        window.lanes = lanes_at(source, window.first)
        samples[group].source = source
        samples[group].first = window.first
        samples[group].tile = NULL
        samples[group].survey = &sums[group]
        samples[group].pivot = vec(1.0)
        sums[group].used = 0
        if resident and streamed:
            if stream_survey(source, &window, needs, &samples[group].pivot, &sums[group]):
                continue
        if resident or pivoted:
            load_tile(
                source,
                &window,
                samples[group].weight_unit,
                from_row(buffers, group * room),
                &tiles[group],
            )
        if pivoted:
            samples[group].pivot = first_value(&tiles[group])
        arguments[group].values[0] = samples[group].pivot
        arguments[group].options = needs
        if resident:
            samples[group].tile = &tiles[group]
        else:
            arguments[group].count = 1
            arguments[group].weight_unit = samples[group].weight_unit
            arguments[group].wanted = first_lanes(window.lanes)
    if resident:
        for group in range(groups):
            if samples[group].tile != NULL:
                survey_tile(&tiles[group], &arguments[group], &sums[group])
    else:
        sweep = Sweep(source, first, groups, survey_tile, &arguments[0], NULL)
        if counted:
            sweep.statistic = NULL
        elif streamed:
            sweep.in_place = survey_in_place
        run_sweep(&sweep, sums)
    for group in range(groups):
        samples[group].count = sum_at(&sums[group], SUM_WEIGHTS)


cdef inline void nan_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = select(is_nan(point.x), 1.0, 0.0)


cdef void count_nan(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    fold(tile, nan_term, NULL, sums, 0, 1)


cdef inline mask is_valid(
    const Samples* samples, const Support* support, mask lanes
) noexcept nogil:
    """Which of the surveyed samples have nothing wrong with their values and weights."""
    cdef int slot
    cdef Sums nans
    cdef const Sums* survey = samples.survey
    cdef mask valid = lanes & (survey.low >= support.low) & (survey.high <= support.high)
    cdef unsigned flaws = survey.used & (
        1 << SUM_ABOVE_TRIALS | 1 << SUM_FRACTIONS | 1 << SUM_NEGATIVE_WEIGHTS
    )
    valid = valid & (samples.count < INFINITY)
    while flaws:
        slot = lowest_bit(flaws)
        valid = valid & (survey.slots[slot].value == 0.0)
        flaws &= flaws - 1
    # The bounds can miss a NaN. The total cannot, but overflow turns it into NaN as well.
    cdef mask suspect = valid & is_nan(survey.slots[SUM_VALUES].value)
    if any_of(suspect):
        scan(samples, count_nan, NULL, 0, suspect, &nans)
        valid = valid & ~(suspect & ~(sum_at(&nans, 0) == 0.0))
    return valid
