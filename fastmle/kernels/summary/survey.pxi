# The first pass over the data: the cheap sums, and the checks that ride along with them.


cdef struct Support:
    double low  # both ends belong to it
    double high
    bint whole


cdef inline void cross_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = point.x * (1.0 - point.x)


cdef inline void failures_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = point.trials - point.x
    out[1] = smaller(out[0], 0.0)


cdef void survey_tile(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef const Surveyor* surveyor = <const Surveyor*>arguments.context
    cdef unsigned used = 0, form = surveyor.form, needs = surveyor.needs
    cdef bint tabled = surveyor.table != NULL
    cdef OwnStream own = surveyor.own
    if tile.weighted:
        own = NULL
    sums.pivot = arguments.values[0]
    stream_tile(tile, form, own, surveyor.table, sums)
    while True:
        used |= sums.used
        needs &= ~met_by(form)
        tabled = tabled and not form & WITH_TABLE
        form = form_for(needs, tabled)
        if form == PLAIN:
            break
        stream_tile(tile, form, NULL, surveyor.table, sums)
    sums.used = used
    if needs >> OWN_SHIFT and own == NULL:
        OWN_STATISTICS[needs >> OWN_SHIFT].survey(tile, arguments, sums)
    if needs & CROSS:
        fold(tile, cross_term, NULL, sums, SUM_CROSS, 1)
    if needs & FAILURES and (
        tile.trials.step or tile.repeats or not subtract_from_trials(row_of(tile.trials, 0), sums)
    ):
        fold(tile, failures_term, NULL, sums, SUM_FAILURES, 2)
    if needs & BINOMIAL_PEAK:
        fold(tile, choose_term, NULL, sums, SUM_FACTORIALS, 1)


cdef inline bint find_pivot(const Tile* tile, vec* pivot) noexcept nogil:
    """Take the first value that counts in each lane that has one, and say whether all do."""
    cdef Py_ssize_t row
    cdef mask missing = every_lane()
    cdef mask absent
    if not tile.weighted:
        pivot[0] = row_of(tile.values, 0)
        return True
    for row in range(tile.rows):
        absent = row_of(tile.weights, row) == 0.0
        pivot[0] = select(missing & ~absent, row_of(tile.values, row), pivot[0])
        missing = missing & absent
        if not any_of(missing):
            return True
    return False


cdef void find_late_pivot(Samples* samples, Window window, Buffers* buffers) noexcept nogil:
    """Look as far as `survey_at_once` does, since a sample may be surveyed either way."""
    cdef Tile tile
    if window.length < samples.source.length <= TILE_ROWS:
        window.length = samples.source.length
        load_tile(samples.source, &window, samples.weight_unit, buffers, &tile)
        find_pivot(&tile, &samples.pivot)


cdef inline bint is_counted(const Surveyor* surveyor) noexcept nogil:
    return (
        surveyor.needs & ~<unsigned>MEAN_ERROR == MEAN
        and surveyor.table == NULL
        and can_count(surveyor.source)
    )


cdef inline void survey_panel(
    const Surveyor* surveyor,
    Py_ssize_t first,
    int groups,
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
    cdef const Source* source = surveyor.source
    cdef unsigned needs = surveyor.needs
    cdef bint counted = is_counted(surveyor)
    cdef bint resident = source.resident and not counted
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
        if resident or pivoted:
            load_tile(
                source,
                &window,
                samples[group].weight_unit,
                from_row(buffers, group * room),
                &tiles[group],
            )
        if pivoted and not find_pivot(&tiles[group], &samples[group].pivot):
            find_late_pivot(&samples[group], window, buffers)
        arguments[group].values[0] = samples[group].pivot
        arguments[group].context = surveyor
        if resident:
            samples[group].tile = &tiles[group]
        else:
            arguments[group].count = 1
            arguments[group].weight_unit = samples[group].weight_unit
            arguments[group].wanted = first_lanes(window.lanes)
    if resident:
        for group in range(groups):
            survey_tile(&tiles[group], &arguments[group], &sums[group])
    else:
        sweep = Sweep(source, first, groups, survey_tile, &arguments[0], NULL)
        if counted:
            sweep.statistic = NULL
        elif surveyor.in_place:
            sweep.in_place = survey_in_place
        run_sweep(&sweep, sums)
    for group in range(groups):
        samples[group].count = sum_at(&sums[group], SUM_WEIGHTS)


cdef inline void nan_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = select(is_nan(point.x), 1.0, 0.0)


cdef void count_nan(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    fold(tile, nan_term, NULL, sums, 0, 1)


cdef inline mask is_flawless(const Sums* survey, int slot) noexcept nogil:
    return survey.slots[slot].value == 0.0 if survey.used >> slot & 1 else every_lane()


cdef inline mask seems_valid(const Samples* samples, const Support* support) noexcept nogil:
    """Which of the surveyed samples have nothing wrong with them, unless it is a NaN."""
    cdef const Sums* survey = samples.survey
    cdef mask valid = (survey.low >= support.low) & (survey.high <= support.high)
    if survey.used & (1 << SUM_ABOVE_TRIALS | 1 << SUM_FRACTIONS | 1 << SUM_NEGATIVE_WEIGHTS):
        valid = valid & is_flawless(survey, SUM_ABOVE_TRIALS) & is_flawless(survey, SUM_FRACTIONS)
        valid = valid & is_flawless(survey, SUM_NEGATIVE_WEIGHTS) & (samples.count < INFINITY)
    return valid


cdef inline mask may_hold_nan(const Samples* samples) noexcept nogil:
    """The bounds can miss a NaN. The total cannot, but overflow turns it into NaN as well."""
    return is_nan(samples.survey.slots[SUM_VALUES].value)


cdef mask without_nan(const Samples* samples, mask wanted) noexcept nogil:
    cdef Sums nans
    cdef mask suspect = wanted & may_hold_nan(samples)
    if not any_of(suspect):
        return wanted
    scan(samples, count_nan, NULL, 0, suspect, &nans)
    return wanted & (~suspect | (sum_at(&nans, 0) == 0.0))


cdef inline mask is_valid(
    const Samples* samples, const Support* support, mask lanes
) noexcept nogil:
    return without_nan(samples, lanes & seems_valid(samples, support))
