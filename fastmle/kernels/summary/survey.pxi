# The first pass over the data: the cheap sums, and the checks that ride along with them.

from libc.math cimport lgamma

cdef enum:
    # What a family can ask a summary for. Count, minimum and maximum are always there.
    MEAN = 1 << 0
    MEAN_ERROR = 1 << 1  # and what rounding it left out, which is exact for counts
    SPREAD = 1 << 2  # the variance, and a mean that is accurate in units of the spread
    LOG_MEAN = 1 << 3
    LOG_EXCESS = 1 << 4  # a mean of logarithms that stays accurate less that of the minimum
    LOG_SPREAD = 1 << 5
    LOG_GAP = 1 << 6
    MIRROR_LOGS = 1 << 7  # with LOG_GAP: the same of 1 - x
    CROSS = 1 << 8
    FAILURES = 1 << 9
    POISSON_PEAK = 1 << 10
    BINOMIAL_PEAK = 1 << 11
    WHOLE_CHECK = 1 << 12
    PIVOT = 1 << 23  # for a family's own statistic, whose number is in the bits above
    ANY_LOGS = LOG_MEAN | LOG_EXCESS | LOG_SPREAD | LOG_GAP

cdef enum:
    # The survey's slots. Shifted sums are about the pivot.
    SUM_WEIGHTS
    SUM_VALUES
    SUM_SHIFTED
    SUM_SQUARES
    SUM_LOGS
    SUM_SHIFTED_LOGS
    SUM_LOG_SQUARES
    SUM_MIRROR_LOGS
    SUM_CROSS
    SUM_FAILURES
    SUM_ABOVE_TRIALS
    SUM_FACTORIALS
    SUM_FRACTIONS
    SUM_NEGATIVE_WEIGHTS
    SUM_OWN  # and the next

cdef enum:
    TABULATED = 1024
    FACTORS = 8  # values in a product before it is renormalized

cdef extern from *:
    const double LARGEST_FACTOR "0x1p120"

cdef double[TABULATED] LOG_FACTORIALS
LOG_FACTORIALS[:] = [lgamma(x + 1.0) for x in range(TABULATED)]


cdef struct Support:
    double low  # both ends belong to it
    double high
    bint whole


cdef struct Bounds:
    vec low
    vec high
    vec total


cdef inline Bounds include_value(Bounds bounds, vec x) noexcept nogil:
    bounds.low = smaller(bounds.low, x)
    bounds.high = larger(bounds.high, x)
    bounds.total = bounds.total + x
    return bounds


cdef inline void sum_bounds(const Tile* tile, Sums* sums) noexcept nogil:
    cdef Py_ssize_t row
    cdef Bounds even, odd
    cdef vec x, weight
    cdef mask absent
    cdef vec count = vec(0.0)
    cdef vec lightest = vec(0.0)
    even.low, even.high, even.total = vec(INFINITY), vec(-INFINITY), vec(0.0)
    odd = even
    if tile.weighted:
        for row in range(tile.rows):
            x = stream_row(tile.values, row)
            weight = stream_row(tile.weights, row)
            absent = weight == 0.0
            even.low = select(absent, even.low, smaller(even.low, x))
            even.high = select(absent, even.high, larger(even.high, x))
            even.total = add_where(~absent, even.total, weight * x)
            count = count + weight
            lightest = smaller(lightest, weight)
    else:
        for row in range(tile.rows >> 1):
            even = include_value(even, stream_row(tile.values, 2 * row))
            odd = include_value(odd, stream_row(tile.values, 2 * row + 1))
        if tile.rows & 1:
            even = include_value(even, stream_row(tile.values, tile.rows - 1))
        count = vec(<double>tile.rows)
    sums.low = smaller(even.low, odd.low)
    sums.high = larger(even.high, odd.high)
    sums.used |= BOUNDS
    set_sum(sums, SUM_WEIGHTS, widen(count))
    set_sum(sums, SUM_VALUES, widen(even.total + odd.total))
    if tile.repeats:
        set_sum(sums, SUM_NEGATIVE_WEIGHTS, widen(lightest))


cdef inline vec product_of(
    const Tile* tile, Py_ssize_t start, Py_ssize_t count, bint mirrored, bint weighted
) noexcept nogil:
    cdef Py_ssize_t i
    cdef vec x, product = vec(1.0)
    for i in range(count):
        x = row_of(tile.values, start + i)
        if mirrored:
            x = 1.0 - x
        if weighted:
            x = select(row_of(tile.weights, start + i) == 0.0, 1.0, x)
        product = product * x
    return product


cdef inline void log_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_of_parts(split_normal(point.x))


cdef inline void mirror_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_of_parts(split_normal(1.0 - point.x))


cdef inline void sum_logs(const Tile* tile, bint mirrored, Sums* sums, int slot) noexcept nogil:
    """One logarithm a tile, of the product: for weights of 0 or 1, within LARGEST_FACTOR of 1."""
    cdef Py_ssize_t start = 0
    cdef vec product, exponent = vec(0.0)
    cdef Split running
    running.mantissa = vec(1.0)
    while start < tile.rows:
        if start + FACTORS > tile.rows:
            product = product_of(tile, start, tile.rows - start, mirrored, tile.weighted)
        elif tile.weighted:
            product = product_of(tile, start, FACTORS, mirrored, True)
        else:
            product = product_of(tile, start, FACTORS, mirrored, False)
        running = split_normal(running.mantissa * product)
        exponent = exponent + running.exponent
        start += FACTORS
    running.exponent = exponent
    set_sum(sums, slot, widen(log_of_parts(running)))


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


cdef inline vec log_factorial(vec x, bint small) noexcept nogil:
    """Right for whole numbers below TABULATED, or SHORT_TABLE if `small`; safe for anything."""
    cdef words index = to_words(x + TWO_TO_52) & words(TABULATED - 1)
    if small:
        return lookup_short(LOG_FACTORIALS, index)
    return lookup(LOG_FACTORIALS, index)


cdef inline vec log_choose(const Point* point, bint small) noexcept nogil:
    cdef vec ways = (
        log_factorial(point.trials, small) - log_factorial(point.trials - point.x, small)
    ) - log_factorial(point.x, small)
    return ways if small else select(point.trials < <double>TABULATED, ways, NAN)


cdef inline void factorial_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_factorial(point.x, False)


cdef inline void few_factorial_term(const Point* point, const vec* _, vec* out) noexcept nogil:
    out[0] = log_factorial(point.x, True)


cdef inline void choose_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = log_choose(point, False)


cdef inline void few_choose_term(const Point* point, const vec* _, vec* out) noexcept nogil:
    out[0] = log_choose(point, True)


cdef void sum_factorials(const Tile* tile, bint binomial, Sums* sums) noexcept nogil:
    if not binomial:
        if all_of(sums.high < <double>SHORT_TABLE):
            fold(tile, few_factorial_term, NULL, sums, SUM_FACTORIALS, 1)
        else:
            fold(tile, factorial_term, NULL, sums, SUM_FACTORIALS, 1)
    elif tile.trials.step == 0 and all_of(row_of(tile.trials, 0) < <double>SHORT_TABLE):
        fold(tile, few_choose_term, NULL, sums, SUM_FACTORIALS, 1)
    else:
        fold(tile, choose_term, NULL, sums, SUM_FACTORIALS, 1)


cdef inline void sum_failures(const Tile* tile, Sums* sums) noexcept nogil:
    cdef vec trials = row_of(tile.trials, 0)
    cdef vec total = trials * sums.slots[SUM_WEIGHTS].value
    # Whole numbers this small add up exactly, so the short cut gives the same bits.
    if tile.trials.step == 0 and not tile.repeats and all_of(total < TWO_TO_52):
        set_sum(sums, SUM_FAILURES, widen(total - sums.slots[SUM_VALUES].value))
        set_sum(sums, SUM_ABOVE_TRIALS, widen(smaller(trials - sums.high, 0.0)))
    else:
        fold(tile, failures_term, NULL, sums, SUM_FAILURES, 2)


cdef void survey_tile(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef unsigned needs = arguments.options
    cdef vec pivot = arguments.values[0]
    cdef vec log_pivot
    # The slowest loop goes first, so that the next tile arrives from memory while it runs.
    if needs & LOG_SPREAD:
        log_pivot = log_of_parts(split_normal(pivot))
        fold(tile, log_spread_term, &log_pivot, sums, SUM_LOGS, 3)
    elif needs & ANY_LOGS and tile.repeats:
        fold(tile, log_term, NULL, sums, SUM_LOGS, 1)
    sum_bounds(tile, sums)
    if needs >> OWN_SHIFT:
        OWN_STATISTICS[needs >> OWN_SHIFT].survey(tile, arguments, sums)
    if needs & WHOLE_CHECK:
        fold(tile, fraction_term, NULL, sums, SUM_FRACTIONS, 1)
    if needs & SPREAD:
        fold(tile, spread_term, &pivot, sums, SUM_SHIFTED, 2)
    if needs & ANY_LOGS and not needs & LOG_SPREAD and not tile.repeats:
        sum_logs(tile, False, sums, SUM_LOGS)
    if needs & MIRROR_LOGS and tile.repeats:
        fold(tile, mirror_term, NULL, sums, SUM_MIRROR_LOGS, 1)
    elif needs & MIRROR_LOGS:
        sum_logs(tile, True, sums, SUM_MIRROR_LOGS)
    if needs & CROSS:
        fold(tile, cross_term, NULL, sums, SUM_CROSS, 1)
    if needs & FAILURES:
        sum_failures(tile, sums)
    if needs & (POISSON_PEAK | BINOMIAL_PEAK):
        sum_factorials(tile, needs & BINOMIAL_PEAK, sums)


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
    cdef bint counted = needs & ~<unsigned>MEAN_ERROR == MEAN and can_count(source)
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
        samples[group].tile = &tiles[group] if resident else NULL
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
        if pivoted:
            samples[group].pivot = first_value(&tiles[group])
        arguments[group].values[0] = samples[group].pivot
        arguments[group].options = needs
        if not resident:
            arguments[group].count = 1
            arguments[group].weight_unit = samples[group].weight_unit
            arguments[group].wanted = first_lanes(window.lanes)
    if resident:
        for group in range(groups):
            add_tile(survey_tile, &tiles[group], &arguments[group], True, &sums[group])
    else:
        sweep = Sweep(source, first, groups, survey_tile, &arguments[0])
        if counted:
            sweep.statistic = NULL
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
