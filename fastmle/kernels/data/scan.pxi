# One pass of a statistic over samples of any length, in blocks that merge in a fixed order.

import numpy as np

cdef enum:
    # Bounds the memory for the sums of blocks that threads have finished but nobody has merged.
    WAVE_SUMS = 2048
    # Vectors of a long sample that are added up plainly, before a compensated merge.
    IN_PLACE_ROWS = 1024


# A statistic that reads the source itself, for the same window of several groups. It says for how
# many of them, from the first on, it could.
ctypedef int (*InPlace)(const Window*, int groups, const Arguments*, Sums*) noexcept nogil


cdef struct Sweep:
    const Source* source
    Py_ssize_t first  # sample
    int groups
    Statistic statistic  # NULL to count booleans
    const Arguments* arguments  # one a group
    InPlace in_place  # tried before the statistic, or NULL


cdef struct Samples:
    # One group of samples, a lane each, that can be scanned as often as needed.
    const Source* source
    Py_ssize_t first
    const Tile* tile  # all of their values, if the source is resident
    vec weight_unit  # a power of two that multiplies the weights, to keep sums in range
    vec count  # the sum of those weights
    vec pivot  # a value of each sample, for sums about a point near the data
    const Sums* survey


cdef inline int lanes_at(const Source* source, Py_ssize_t first) noexcept nogil:
    return <int>min(source.count - first, <Py_ssize_t>LANES)


cdef void sum_window(
    const Sweep* sweep, const Window* window, const Arguments* arguments, Sums* sums
) noexcept nogil:
    cdef Buffers buffers
    cdef Tile tile
    sums.used = 0
    load_tile(sweep.source, window, arguments.weight_unit, &buffers, &tile)
    sweep.statistic(&tile, arguments, sums)


cdef inline void add_window(
    const Sweep* sweep, Window* window, const Arguments* arguments, bint is_first, Sums* total
) noexcept nogil:
    """Add a window; or as much of it as makes a tile, if it cannot be read where it lies."""
    cdef Sums part
    cdef Sums* target = total if is_first else &part
    if sweep.in_place == NULL or not sweep.in_place(window, 1, arguments, target):
        window.length = min(window.length, <Py_ssize_t>STREAM_ROWS * LANES)
        sum_window(sweep, window, arguments, target)
    if not is_first:
        merge(total, &part)


cdef void sum_across(
    const Sweep* sweep, Py_ssize_t start, Py_ssize_t stop, Sums* totals
) noexcept nogil:
    cdef int group, streamed = 0
    cdef Window window
    cdef Sums[PANEL_GROUPS] parts
    cdef Sums* targets = totals
    cdef Py_ssize_t strip = STRIP_ROWS if is_wide(sweep.source) else STREAM_ROWS
    # A resident sample is one strip, so that it has the same bits with or without its tile.
    if sweep.in_place != NULL or sweep.source.resident:
        strip = TILE_ROWS
    # Strips of one length, as a short last one would cost as much as the others.
    cdef Py_ssize_t strips = (stop - start + strip - 1) // strip
    strip = (stop - start + strips - 1) // strips
    window.start = start
    while window.start < stop:
        window.length = min(stop - window.start, strip)
        if sweep.in_place != NULL:
            window.first, window.lanes = sweep.first, LANES
            streamed = sweep.in_place(&window, sweep.groups, sweep.arguments, targets)
        for group in range(sweep.groups):
            if group >= streamed:
                window.first = sweep.first + group * LANES
                window.lanes = lanes_at(sweep.source, window.first)
                sum_window(sweep, &window, &sweep.arguments[group], &targets[group])
            if targets != totals:
                merge(&totals[group], &parts[group])
        window.start += window.length
        targets = parts


cdef void sum_along(
    const Sweep* sweep, Py_ssize_t start, Py_ssize_t stop, Sums* total
) noexcept nogil:
    cdef int k, lane
    cdef Window window
    cdef Arguments own
    cdef Sums[8] sums
    cdef const Sums* by_lane[8]
    cdef unsigned wanted = lane_bits(sweep.arguments.wanted)
    # The few values that fill no row are read for all samples at once, rather than padded for each.
    cdef Py_ssize_t odd = (stop - start) % LANES
    if sweep.source.count <= 2 or stop - start < LANES:
        odd = 0
    stop -= odd
    own.count = sweep.arguments.count
    own.options = sweep.arguments.options
    own.context = sweep.arguments.context
    own.wanted = every_lane()
    for lane in range(<int>LANES):
        if not wanted >> lane & 1:
            by_lane[lane] = &sums[lowest_bit(wanted)]
            continue
        by_lane[lane] = &sums[lane]
        own.weight_unit = vec(sweep.arguments.weight_unit.get(lane))
        for k in range(sweep.arguments.count):
            own.values[k] = vec(sweep.arguments.values[k].get(lane))
        window = Window(sweep.first + lane, 0, start, 0)
        while window.start < stop:
            window.length = length_along(stop - window.start, IN_PLACE_ROWS)
            add_window(sweep, &window, &own, window.start == start, &sums[lane])
            window.start += window.length
    if wanted & wanted - 1:
        merge_lanes(by_lane, False, total)
    else:
        merge_lanes(by_lane, True, total)
    if odd:
        window = Window(sweep.first, lanes_at(sweep.source, sweep.first), stop, odd)
        add_window(sweep, &window, sweep.arguments, False, total)


cdef void sum_booleans(
    const Sweep* sweep, Py_ssize_t start, Py_ssize_t stop, Sums* totals
) noexcept nogil:
    """Set the bounds, the count in slot 0 and the total in slot 1."""
    cdef int group
    cdef vec ones, length = vec(<double>(stop - start))
    cdef int32_t[8 * PANEL_GROUPS] counts
    cdef Py_ssize_t samples = min(sweep.groups * LANES, sweep.source.count - sweep.first)
    memset(&counts[(sweep.groups - 1) * LANES], 0, LANES * sizeof(int32_t))
    count_true(sweep.source, sweep.first, samples, start, stop, counts)
    for group in range(sweep.groups):
        ones = load(<const int32_t*>&counts[group * LANES])
        totals[group].used = BOUNDS
        totals[group].low = select(ones == length, 1.0, 0.0)
        totals[group].high = smaller(ones, 1.0)
        set_sum(&totals[group], 0, widen(length))
        set_sum(&totals[group], 1, widen(ones))


cdef void sum_block(const Sweep* sweep, Py_ssize_t block, Sums* totals) noexcept nogil:
    cdef Py_ssize_t start = block * sweep.source.block
    cdef Py_ssize_t stop = min(start + sweep.source.block, sweep.source.length)
    if sweep.statistic == NULL:
        sum_booleans(sweep, start, stop, totals)
    elif sweep.source.along:
        sum_along(sweep, start, stop, totals)
    else:
        sum_across(sweep, start, stop, totals)


cdef void add_block(
    const Sweep* sweep, Py_ssize_t block, const Sums* parts, Sums* totals
) noexcept nogil:
    cdef int group
    for group in range(sweep.groups):
        if block:
            merge(&totals[group], &parts[group])
        else:
            totals[group] = parts[group]


cdef struct Wave:
    const Sweep* sweep
    Py_ssize_t first  # block
    Sums* parts


cdef void sum_wave_block(void* context, Py_ssize_t i) noexcept nogil:
    cdef Wave* wave = <Wave*>context
    sum_block(wave.sweep, wave.first + i, wave.parts + i * wave.sweep.groups)


cdef void give_up(int groups, Sums* totals) noexcept nogil:
    """NaN ends every solver at once, and the `Watch` then raises what stopped it."""
    cdef int group, i
    for group in range(groups):
        totals[group].low = totals[group].high = vec(NAN)
        for i in range(MAX_SUMS):
            totals[group].slots[i] = widen(vec(NAN))


cdef void sweep_on_threads(const Sweep* sweep, Py_ssize_t blocks, Sums* totals) noexcept nogil:
    cdef Py_ssize_t i, count, most = min(blocks, WAVE_SUMS // sweep.groups)
    cdef size_t size = most * sweep.groups * sizeof(Sums)
    cdef Wave wave = Wave(sweep, 0, <Sums*>allocate(size))
    while wave.parts != NULL and wave.first < blocks:
        count = min(most, blocks - wave.first)
        if not share_work(sweep.source, sum_wave_block, &wave, count):
            break
        for i in range(count):
            add_block(sweep, wave.first + i, wave.parts + i * sweep.groups, totals)
        wave.first += count
    free(wave.parts)
    if wave.first < blocks:
        give_up(sweep.groups, totals)


cdef void run_sweep(const Sweep* sweep, Sums* totals) noexcept nogil:
    cdef Sums[PANEL_GROUPS] parts
    cdef Py_ssize_t block, blocks = 1
    if sweep.source.length > sweep.source.block:
        blocks = (sweep.source.length - 1) // sweep.source.block + 1
    if blocks > 1 and sweep.source.threads != NULL:
        sweep_on_threads(sweep, blocks, totals)
        return
    sum_block(sweep, 0, totals)
    for block in range(1, blocks):
        sum_block(sweep, block, parts)
        add_block(sweep, block, parts, totals)


cdef void scan(
    const Samples* samples,
    Statistic statistic,
    const vec* values,
    int count,
    mask wanted,
    Sums* sums,
    unsigned options=0,
    const void* context=NULL,
) noexcept nogil:
    """Sum a statistic with `count` arguments over the samples; `wanted` needs at least one lane."""
    cdef int k
    cdef Sweep sweep
    cdef Arguments arguments
    for k in range(count):
        arguments.values[k] = values[k]
    arguments.count = count
    arguments.options = options
    arguments.context = context
    arguments.weight_unit = samples.weight_unit
    arguments.wanted = wanted
    if samples.tile != NULL:
        sums.used = 0
        statistic(samples.tile, &arguments, sums)
    elif should_stop(samples.source.length * LANES):
        give_up(1, sums)
    else:
        sweep = Sweep(samples.source, samples.first, 1, statistic, &arguments, NULL)
        run_sweep(&sweep, sums)


cdef inline vec mean_at(const Samples* samples, const Sums* sums, int slot) noexcept nogil:
    return sum_at(sums, slot) / samples.count
