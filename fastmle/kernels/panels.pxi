# From surveyed samples to their results, and to a report of those that went wrong.


cdef struct Outputs:
    Column[MAX_PARAMETERS] params  # known ones are read, the others written
    Column[MAX_PARAMETERS] lowest
    Column[MAX_PARAMETERS] highest
    Column n
    Column loglik
    Column limit
    Column rival
    Column[MAX_ENTRIES] information  # as in `Fitting`
    int8_t* status  # starts as zeros


cdef struct Report:
    Py_ssize_t[STATUS_COUNT] troubled  # samples by status
    Py_ssize_t first_invalid
    unsigned not_unique  # a bit for each parameter that has many maximizers in some sample


cdef void report_trouble(
    Report* report, Py_ssize_t first, mask trouble, vec status
) noexcept nogil:
    cdef int lane, code
    cdef unsigned rest = lane_bits(trouble)
    while rest:
        lane = lowest_bit(rest)
        code = <int>status.get(lane)
        if code == INVALID and not report.troubled[INVALID]:
            report.first_invalid = first + lane
        report.troubled[code] += 1
        rest &= rest - 1


cdef inline void write_likelihood(
    const Fitting* fit,
    vec count,
    const Recipe* recipe,
    const Outputs* out,
    Py_ssize_t first,
    int lanes,
    Report* report,
) noexcept nogil:
    """Write what `fit` gives beyond `estimate`."""
    cdef int k
    write_column(&out.loglik, first, lanes, fit.loglik)
    if out.limit.data != NULL:
        write_column(&out.limit, first, lanes, fit.limit)
    if recipe.choice_count and out.rival.data != NULL:
        write_column(&out.rival, first, lanes, fit.rival * count)
    for k in range(recipe.parameters * (recipe.parameters + 1) // 2):
        if out.information[k].data != NULL:
            write_column(&out.information[k], first, lanes, fit.information[k])
    for k in range(recipe.parameters):
        if out.lowest[k].data != NULL:
            write_column(&out.lowest[k], first, lanes, lowest_of(fit, k))
            write_column(&out.highest[k], first, lanes, highest_of(fit, k))
            if any_of((fit.status == <double>NOT_UNIQUE) & (fit.lowest[k] != fit.highest[k])):
                report.not_unique |= 1 << k


cdef inline void write_fit(
    const Summary* data,
    const Samples* samples,
    mask active,
    const Recipe* recipe,
    Solver solve,
    const Outputs* out,
    Py_ssize_t first,
    int lanes,
    Report* report,
) noexcept nogil:
    cdef int k
    cdef Fitting fit
    cdef unsigned estimated = recipe.request.free | recipe.chosen
    for k in range(recipe.parameters):
        if not estimated >> k & 1:
            fit.params[k] = read_column(&out.params[k], first, lanes)
    fit.samples, fit.active = samples, active
    cdef bint all_ok = finish(data, recipe, solve, &fit)
    for k in range(recipe.parameters):
        if estimated >> k & 1:
            write_column(&out.params[k], first, lanes, fit.params[k])
    if out.n.data != NULL:
        write_column(&out.n, first, lanes, select(fit.status == <double>INVALID, NAN, data.count))
    if recipe.request.loglik and out.loglik.data != NULL:
        write_likelihood(&fit, data.count, recipe, out, first, lanes, report)
    if all_ok:
        return
    if out.status != NULL:
        write_bytes(out.status + first, lanes, fit.status)
    cdef mask trouble = is_troubled(&fit, recipe) | (fit.status == <double>INVALID)
    trouble = trouble & first_lanes(lanes)
    if rarely(trouble):
        report_trouble(report, first, trouble, fit.status)


cdef struct Panel:
    # Surveyed groups of samples, and where their fits go.
    const Samples* samples
    int groups
    const Recipe* recipe
    const Outputs* outputs
    Report* report


cdef inline void fit_panel(const Panel* panel, const Recipe* recipe, Solver solve) noexcept nogil:
    # The solver is an argument of its own, so that the compiler can inline one that it knows.
    cdef int group, lanes
    cdef mask active
    cdef Summary data
    cdef const Samples* samples
    for group in range(panel.groups):
        samples = &panel.samples[group]
        lanes = lanes_at(samples.source, samples.first)
        active = checked_summary(samples, recipe, &data)
        write_fit(
            &data, samples, active, recipe, solve, panel.outputs, samples.first, lanes, panel.report
        )


cdef inline void fit_fixed(
    const Panel* panel, Needs needs, Solver solve, int parameters, unsigned free, bint loglik
) noexcept nogil:
    cdef int k
    cdef Recipe recipe
    # Member by member: reading them back from one wide copy would stall the processor.
    recipe.support.low, recipe.support.high = panel.recipe.support.low, panel.recipe.support.high
    for k in range(parameters):
        recipe.domains[k].low = panel.recipe.domains[k].low
        recipe.domains[k].high = panel.recipe.domains[k].high
    recipe.estimates = panel.recipe.estimates
    recipe.request.method, recipe.request.free, recipe.request.loglik = MLE, free, loglik
    recipe.needs, recipe.parameters = needs(&recipe.request), parameters
    recipe.chosen = recipe.choice_count = 0
    fit_panel(panel, &recipe, solve)


cdef inline bint fit_expressly(
    const Panel* panel, Needs needs, Solver solve, int parameters, unsigned free
) noexcept nogil:
    """`fit_panel` for the MLE of the parameters in `free`; say if that is what was asked for.

    With constants for arguments it compiles to a loop with no decisions left in it. For a closed
    form on short samples, those would take longer than the arithmetic.
    """
    cdef const Recipe* asked = panel.recipe
    if asked.request.method != MLE or asked.request.free != free or asked.choice_count:
        return False
    if asked.request.loglik:
        fit_fixed(panel, needs, solve, parameters, free, True)
    else:
        fit_fixed(panel, needs, solve, parameters, free, False)
    return True
