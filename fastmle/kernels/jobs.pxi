# The driver: runs a plan over a range of samples without the GIL, and writes flat result arrays.


cdef struct Column:
    double* data  # NULL for a column that is absent
    bint shared  # one value for all samples


cdef struct Outputs:
    Column[MAX_PARAMETERS] params  # known ones are read, the others written
    Column[MAX_PARAMETERS] lowest
    Column[MAX_PARAMETERS] highest
    Column n
    Column loglik
    Column limit
    Column rival
    int entries
    int[MAX_ENTRIES] places  # in `Fitting.information`
    Column[MAX_ENTRIES] information
    int8_t* status  # starts as zeros


cdef struct Report:
    Py_ssize_t[STATUS_COUNT] troubled  # samples by status
    Py_ssize_t first_invalid
    unsigned not_unique  # a bit for each parameter that has many maximizers in some sample


cdef void set_columns(Column* columns, arrays):
    for k, array in enumerate(arrays):
        if array is not None:
            columns[k].data = <double*>cnp.PyArray_DATA(array)
            columns[k].shared = cnp.PyArray_SIZE(array) == 1


cdef inline vec read_column(const Column* column, Py_ssize_t first, int lanes) noexcept nogil:
    cdef int lane
    cdef double[8] padded
    if column.shared:
        return vec(column.data[0])
    if lanes == LANES:
        return load(<const double*>column.data + first)
    for lane in range(<int>LANES):
        padded[lane] = column.data[first + min(lane, lanes - 1)]
    return load(&padded[0])


cdef inline void write_column(
    const Column* column, Py_ssize_t first, int lanes, vec values
) noexcept nogil:
    if lanes == LANES:
        store(column.data + first, values)
    else:
        write_lanes(column.data + first, lanes, values)


cdef void write_lanes(double* out, int lanes, vec values) noexcept nogil:
    memcpy(out, &values, lanes * sizeof(double))


cdef void read_summary(
    const Column* fields, Py_ssize_t first, int lanes, Summary* data
) noexcept nogil:
    cdef int field
    for field in range(FIELD_COUNT):
        (<vec*>data)[field] = vec(1.0)
        if fields[field].data != NULL:
            (<vec*>data)[field] = read_column(&fields[field], first, lanes)


cdef void write_summary(
    const Column* fields, Py_ssize_t first, int lanes, const Summary* data
) noexcept nogil:
    """Write a summary, all zeros where it is empty and all NaN where it is invalid."""
    cdef int field
    cdef vec values
    for field in range(FIELD_COUNT):
        if fields[field].data != NULL:
            values = select(data.count > 0.0, (<const vec*>data)[field], data.count)
            write_column(&fields[field], first, lanes, values)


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


cdef inline void write_fit(
    const Summary* data,
    const Samples* samples,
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
    finish(data, samples, recipe, solve, &fit)
    for k in range(recipe.parameters):
        if estimated >> k & 1:
            write_column(&out.params[k], first, lanes, fit.params[k])
    if out.loglik.data != NULL:
        write_column(&out.loglik, first, lanes, fit.loglik)
    if out.limit.data != NULL:
        write_column(&out.limit, first, lanes, fit.limit)
    if out.n.data != NULL:
        write_column(&out.n, first, lanes, data.count)
    if recipe.choice_count and out.rival.data != NULL:
        write_column(&out.rival, first, lanes, fit.rival * data.count)
    if recipe.request.loglik:
        for k in range(out.entries):
            write_column(&out.information[k], first, lanes, fit.information[out.places[k]])
    if out.status != NULL:
        for k in range(recipe.parameters):
            if out.lowest[k].data != NULL:
                write_column(&out.lowest[k], first, lanes, lowest_of(&fit, k))
                write_column(&out.highest[k], first, lanes, highest_of(&fit, k))
                if any_of(fit.active & (lowest_of(&fit, k) < highest_of(&fit, k))):
                    report.not_unique |= 1 << k
    if all_of(fit.status == <double>OK):
        return
    if out.n.data != NULL:
        write_column(&out.n, first, lanes, select(fit.status == <double>INVALID, NAN, data.count))
    if out.status != NULL:
        for k in range(lanes):
            out.status[first + k] = <int8_t>(<double*>&fit.status)[k]
    cdef mask trouble = is_troubled(&fit, recipe) | (fit.status == <double>INVALID)
    trouble = trouble & first_lanes(lanes)
    if any_of(trouble):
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
    cdef Summary data
    cdef const Samples* samples
    for group in range(panel.groups):
        samples = &panel.samples[group]
        lanes = lanes_at(samples.source, samples.first)
        checked_summary(samples, recipe, &data)
        write_fit(&data, samples, recipe, solve, panel.outputs, samples.first, lanes, panel.report)


cdef inline void fit_fixed(
    const Panel* panel, Needs needs, Solver solve, int parameters, unsigned free, bint loglik
) noexcept nogil:
    cdef Recipe recipe = panel.recipe[0]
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


cdef class Job:
    """A task for threads: `job(start, stop)` takes those samples from input to output.

    The input is `Data` or the fields of a summary. The output is a fit after `fit_into`, or the
    fields of a summary after `summarize_into`. Every array is float64 and flat in sample order.
    """

    cdef Plan plan
    cdef Data data
    cdef list arrays
    cdef Column[FIELD_COUNT] fields
    cdef bint fits
    cdef Outputs outputs
    cdef Report report

    def __init__(self, Plan plan, data):
        self.plan = plan
        self.arrays = [data]
        if isinstance(data, Data):
            self.data = data
        else:
            set_columns(self.fields, data)

    def fit_into(self, params, n, loglik, limit, status, lowest, highest):
        self.arrays += [params, n, loglik, limit, status, lowest, highest]
        self.fits = True
        set_columns(self.outputs.params, params)
        set_columns(self.outputs.lowest, lowest)
        set_columns(self.outputs.highest, highest)
        set_columns(&self.outputs.n, [n])
        set_columns(&self.outputs.loglik, [loglik])
        set_columns(&self.outputs.limit, [limit])
        if status is not None:
            self.outputs.status = <int8_t*>cnp.PyArray_DATA(status)

    def inform_into(self, dict information, rival):
        self.arrays += [information, rival]
        set_columns(self.outputs.information, information.values())
        set_columns(&self.outputs.rival, [rival])
        self.outputs.entries = len(information)
        for k, (row, column) in enumerate(information):
            self.outputs.places[k] = entry_of(row, column)

    def summarize_into(self, fields):
        self.arrays.append(fields)
        set_columns(self.fields, fields)

    @property
    def troubled(self):
        """By status, the samples that are invalid, not finite or have no bound."""
        return self.report.troubled

    @property
    def first_invalid(self):
        return self.report.first_invalid

    @property
    def not_unique(self):
        """A bit for each parameter that has many maximizers in some sample."""
        return self.report.not_unique

    def __call__(self, Py_ssize_t start, Py_ssize_t stop):
        cdef int status
        cdef Report report
        memset(&report, 0, sizeof(report))
        if self.data is None:
            with nogil:
                self.from_summaries(start, stop, &report)
        else:
            with nogil:
                self.from_data(start, stop, &report)
            if self.data.interruption is not None:
                raise self.data.interruption
        if report.troubled[INVALID] and (
            not self.report.troubled[INVALID] or report.first_invalid < self.report.first_invalid
        ):
            self.report.first_invalid = report.first_invalid
        for status in range(STATUS_COUNT):
            self.report.troubled[status] += report.troubled[status]
        self.report.not_unique |= report.not_unique

    cdef void from_data(self, Py_ssize_t first, Py_ssize_t stop, Report* report) noexcept nogil:
        cdef Source room
        cdef const Source* source
        while first < stop:
            source = self.data.source_at(first, &room)
            self.from_source(source, first, min(stop, source.count), report)
            first = source.count

    cdef void from_source(
        self, const Source* source, Py_ssize_t first, Py_ssize_t stop, Report* report
    ) noexcept nogil:
        cdef Workspace work
        cdef const Recipe* recipe = &self.plan.recipe
        cdef unsigned needs = survey_needs(source, recipe)
        cdef Panel panel = Panel(&work.samples[0], 0, recipe, &self.outputs, report)
        while first < stop:
            panel.groups = <int>((min(source.panel, stop - first) + LANES - 1) // LANES)
            survey(source, needs, first, panel.groups, &work)
            if not self.fits:
                self.summarize_panel(&panel)
            elif recipe.express == NULL or not recipe.express(&panel):
                fit_panel(&panel, recipe, recipe.solve)
            first += panel.groups * LANES

    cdef void summarize_panel(self, const Panel* panel) noexcept nogil:
        cdef int group, lanes
        cdef Summary data
        cdef mask invalid
        cdef const Samples* samples
        for group in range(panel.groups):
            samples = &panel.samples[group]
            lanes = lanes_at(samples.source, samples.first)
            checked_summary(samples, panel.recipe, &data)
            write_summary(self.fields, samples.first, lanes, &data)
            invalid = is_nan(data.count) & first_lanes(lanes)
            report_trouble(panel.report, samples.first, invalid, vec(<double>INVALID))

    cdef void from_summaries(
        self, Py_ssize_t first, Py_ssize_t stop, Report* report
    ) noexcept nogil:
        cdef int lanes
        cdef Summary data
        cdef const Recipe* recipe = &self.plan.recipe
        while first < stop:
            lanes = <int>min(stop - first, <Py_ssize_t>LANES)
            read_summary(self.fields, first, lanes, &data)
            write_fit(&data, NULL, recipe, recipe.solve, &self.outputs, first, lanes, report)
            first += LANES


cdef class Merge:
    """A task for threads that pools the fields of two summaries into those of a third."""

    cdef tuple arrays
    cdef Column[FIELD_COUNT] left, right, pooled
    cdef unsigned needs

    def __init__(self, unsigned needs, left, right, pooled):
        self.needs = needs
        self.arrays = (left, right, pooled)
        set_columns(self.left, left)
        set_columns(self.right, right)
        set_columns(self.pooled, pooled)

    def __call__(self, Py_ssize_t first, Py_ssize_t stop):
        cdef int lanes
        cdef Summary left, right, pooled
        with nogil:
            while first < stop:
                lanes = <int>min(stop - first, <Py_ssize_t>LANES)
                read_summary(self.left, first, lanes, &left)
                read_summary(self.right, first, lanes, &right)
                pool(&left, &right, self.needs, &pooled)
                write_summary(self.pooled, first, lanes, &pooled)
                first += LANES
