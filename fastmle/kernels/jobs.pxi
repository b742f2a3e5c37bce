# The driver: runs a plan over a range of samples without the GIL, and writes flat result arrays.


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
        set_columns(&self.outputs.rival, [rival])
        for (row, column), entry in information.items():
            set_columns(&self.outputs.information[entry_of(row, column)], [entry])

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
        cdef Surveyor surveyor
        cdef int groups
        cdef Panel panel = Panel(&work.samples[0], 0, recipe, &self.outputs, report)
        survey_for(&surveyor, source, recipe)
        # A closed form rarely reads its samples again, so it needs no tile.
        cdef bint at_once = recipe.express != NULL and is_read_at_once(&surveyor)
        while first < stop:
            groups = <int>((min(source.panel, stop - first) + LANES - 1) // LANES)
            panel.groups = survey_at_once(&surveyor, first, groups, &work) if at_once else 0
            if not panel.groups:
                panel.groups = groups
                survey(&surveyor, first, groups, &work)
            if not self.fits:
                self.summarize_panel(&panel)
            elif recipe.express == NULL or not recipe.express(&panel):
                if should_stop(source.length * source.panel):
                    return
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
        cdef const Outputs* out = &self.outputs
        while first < stop:
            lanes = <int>min(stop - first, <Py_ssize_t>LANES)
            read_summary(self.fields, first, lanes, &data)
            write_fit(
                &data, NULL, data.count > 0.0, recipe, recipe.solve, out, first, lanes, report
            )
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
