# A panel of samples, surveyed and ready to be summarized.


cdef struct Workspace:
    Buffers buffers
    Tile[PANEL_GROUPS] tiles
    Samples[PANEL_GROUPS] samples
    Sums[PANEL_GROUPS] sums


cdef inline mask has_extreme_weight(vec count) noexcept nogil:
    return ((count > 0.0) & (count < 1e-60)) | ((count > 1e60) & (count < INFINITY))


cdef inline bint is_read_at_once(const Surveyor* surveyor) noexcept nogil:
    cdef Py_ssize_t longest = UNCOUNTED if is_counted(surveyor) else TILE_ROWS
    return surveyor.in_place and not surveyor.source.along and surveyor.source.length <= longest


cdef inline int survey_at_once(
    const Surveyor* surveyor, Py_ssize_t first, int groups, Workspace* work
) noexcept nogil:
    """Survey short samples where they lie, keeping no tile; say of how many groups that worked."""
    cdef int group
    cdef Samples* samples
    cdef const Source* source = surveyor.source
    cdef Window window = Window(first, LANES, 0, source.length)
    groups = stream_groups(surveyor, &window, groups, True, work.sums)
    for group in range(groups):
        samples = &work.samples[group]
        samples.source, samples.first = source, first + group * LANES
        samples.tile = NULL
        samples.survey, samples.pivot = &work.sums[group], work.sums[group].pivot
        samples.weight_unit, samples.count = vec(1.0), work.sums[group].slots[SUM_WEIGHTS].value
        if source.weighted and any_of(has_extreme_weight(samples.count)):
            return group
    return groups


cdef void survey(
    const Surveyor* surveyor, Py_ssize_t first, int groups, Workspace* work
) noexcept nogil:
    """Survey one panel into the workspace."""
    cdef int group
    cdef vec count
    cdef mask extreme
    cdef bint again = True
    for group in range(groups):
        work.samples[group].weight_unit = vec(1.0)
    while again:
        survey_panel(surveyor, first, groups, work.samples, work.sums, &work.buffers, work.tiles)
        again = False
        if surveyor.source.weights.data == NULL:
            return
        for group in range(groups):
            count = work.samples[group].count
            extreme = has_extreme_weight(count) & (work.samples[group].weight_unit == 1.0)
            if any_of(extreme):
                again = True
                # No further down than need be, which would lose the lightest weights.
                work.samples[group].weight_unit = select(
                    extreme,
                    1.0 / unit_of(select(count > 1.0, count * 1e-58, count)),
                    work.samples[group].weight_unit,
                )
