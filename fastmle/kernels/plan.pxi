# One way to fit a family, and the steps from a group of samples to its estimates.


cdef struct Recipe:
    Request request
    unsigned needs
    Solver solve
    Express express
    bint estimates
    int parameters
    int per_value  # the parameter that is read beside each value, or -1
    Support support
    Support[MAX_PARAMETERS] domains
    unsigned chosen  # a bit for each parameter that is one of a finite set
    Py_ssize_t choice_count
    const double* choices  # every combination, in rising order, a row of all parameters each


cdef struct Workspace:
    Buffers buffers
    Tile[PANEL_GROUPS] tiles
    Samples[PANEL_GROUPS] samples
    Sums[PANEL_GROUPS] sums


cdef inline unsigned survey_needs(const Source* source, const Recipe* recipe) noexcept nogil:
    cdef unsigned needs = recipe.needs | (CLOSED_FORM if recipe.express != NULL else 0)
    return needs | (WHOLE_CHECK if recipe.support.whole and source.data.kind == b"f" else 0)


cdef void survey(
    const Source* source, unsigned needs, Py_ssize_t first, int groups, Workspace* work
) noexcept nogil:
    """Survey one panel into the workspace."""
    cdef int group
    cdef vec count
    cdef mask extreme
    cdef bint again = True
    for group in range(groups):
        work.samples[group].weight_unit = vec(1.0)
    while again:
        survey_panel(
            source, first, groups, needs, work.samples, work.sums, &work.buffers, work.tiles
        )
        again = False
        if source.weights.data == NULL:
            return
        for group in range(groups):
            count = work.samples[group].count
            extreme = ((count > 0.0) & (count < 1e-60)) | ((count > 1e60) & (count < INFINITY))
            extreme = extreme & (work.samples[group].weight_unit == 1.0)
            if any_of(extreme):
                again = True
                # No further down than need be, which would lose the lightest weights.
                work.samples[group].weight_unit = select(
                    extreme,
                    1.0 / unit_of(select(count > 1.0, count * 1e-58, count)),
                    work.samples[group].weight_unit,
                )


cdef inline void checked_summary(
    const Samples* samples, const Recipe* recipe, Summary* data
) noexcept nogil:
    """Summarize surveyed samples. The count is NaN for invalid ones and for spare lanes."""
    cdef mask lanes = first_lanes(samples.source.count - samples.first)
    cdef mask valid = is_valid(samples, &recipe.support, lanes)
    summarize(samples, recipe.needs, valid & (samples.count > 0.0), data)
    data.count = select(valid, data.count, NAN)


cdef inline void solve_once(
    const Summary* data, const Recipe* recipe, Solver solve, Fitting* fit
) noexcept nogil:
    cdef int k
    cdef mask fits = every_lane()
    fit.status = vec(<double>OK)
    fit.loglik = fit.limit = vec(0.0)
    solve(data, fit)
    if recipe.estimates:
        # An estimate that overflows, or underflows to the edge, is not the answer.
        for k in range(recipe.parameters):
            fits = fits & (fit.params[k] >= recipe.domains[k].low)
            fits = fits & (fit.params[k] <= max(recipe.domains[k].high, <double>DBL_MAX))
        mark(fit, ~fits & (fit.status < <double>BOUNDARY), NO_MLE)


cdef inline vec lowest_of(const Fitting* fit, int k) noexcept nogil:
    return select(fit.status == <double>NOT_UNIQUE, fit.lowest[k], fit.params[k])


cdef inline vec highest_of(const Fitting* fit, int k) noexcept nogil:
    return select(fit.status == <double>NOT_UNIQUE, fit.highest[k], fit.params[k])


cdef void choose(const Summary* data, const Recipe* recipe, Fitting* best) noexcept nogil:
    """Solve for every combination of the finite sets, and keep the most likely."""
    cdef int k
    cdef Py_ssize_t choice
    cdef Fitting trial, start = best[0]
    cdef mask better, tied, usable
    cdef mask lost = no_lane()
    cdef vec unreached = vec(-INFINITY)
    start.unreached = unreached
    best.status = vec(<double>INVALID)
    best.loglik = best.rival = vec(-INFINITY)
    for choice in range(recipe.choice_count):
        if should_stop(TILE_ROWS):
            break
        trial = start
        for k in range(recipe.parameters):
            if recipe.chosen >> k & 1:
                trial.params[k] = vec(recipe.choices[choice * recipe.parameters + k])
        solve_once(data, recipe, recipe.solve, &trial)
        usable = (trial.status < <double>NO_MLE) & (trial.loglik > -INFINITY)
        tied = usable & (
            (trial.loglik == best.loglik)
            | (magnitude(trial.loglik - best.loglik) < 8 * DBL_EPSILON * magnitude(trial.loglik))
        )
        better = usable & ~tied & (trial.loglik > best.loglik)
        for k in range(recipe.parameters):
            best.lowest[k] = select(
                tied,
                smaller(best.lowest[k], lowest_of(&trial, k)),
                select(better, lowest_of(&trial, k), best.lowest[k]),
            )
            best.highest[k] = select(
                tied,
                larger(best.highest[k], highest_of(&trial, k)),
                select(better, highest_of(&trial, k), best.highest[k]),
            )
            best.params[k] = select(better | tied, trial.params[k], best.params[k])
        for k in range(MAX_ENTRIES):
            best.information[k] = select(better, trial.information[k], best.information[k])
        best.rival = larger(
            best.rival, smaller(best.loglik, select(usable, trial.loglik, trial.unreached))
        )
        best.loglik = select(better | tied, trial.loglik, best.loglik)
        best.limit = select(better | tied, trial.limit, best.limit)
        mark(best, (best.status == <double>INVALID) & (trial.status != <double>INVALID), NO_MLE)
        best.status = select(better, trial.status, best.status)
        mark(best, tied, NOT_UNIQUE)
        lost = lost | (trial.status == <double>NOT_CONVERGED)
        unreached = larger(unreached, trial.unreached)
    mark(best, unreached > best.loglik, NO_MLE)
    mark(best, lost, NOT_CONVERGED)


cdef inline void finish(
    const Summary* data, const Samples* samples, const Recipe* recipe, Solver solve, Fitting* fit
) noexcept nogil:
    """Estimate from a checked summary, with the known parameters already in `fit.params`."""
    cdef int k
    fit.request = recipe.request
    fit.samples = samples
    fit.active = data.count > 0.0
    if recipe.choice_count:
        choose(data, recipe, fit)
    else:
        solve_once(data, recipe, solve, fit)
    fit.loglik = fit.loglik * data.count
    cdef mask failed = ~fit.active | (fit.status >= <double>NO_MLE)
    if any_of(failed):
        mark(fit, is_nan(data.count), INVALID)
        mark(fit, data.count == 0.0, EMPTY)
        fit.loglik = select(failed, NAN, fit.loglik)
        for k in range(recipe.parameters):
            if (recipe.request.free | recipe.chosen) >> k & 1:
                fit.params[k] = select(failed, NAN, fit.params[k])


cdef void fit_group(
    const Source* source, const Recipe* recipe, Fitting* fit, vec* n
) noexcept nogil:
    """Fit a source of at most LANES samples, with the known parameters already in `fit.params`."""
    cdef Workspace work
    cdef Summary data
    survey(source, survey_needs(source, recipe), 0, 1, &work)
    checked_summary(work.samples, recipe, &data)
    finish(&data, work.samples, recipe, recipe.solve, fit)
    n[0] = data.count


cdef inline mask is_troubled(const Fitting* fit, const Recipe* recipe) noexcept nogil:
    """Which samples the caller has to hear of: invalid, not finite, or with no bound."""
    cdef int k
    cdef mask trouble = fit.loglik == INFINITY
    for k in range(recipe.parameters):
        trouble = trouble | ~is_finite(fit.params[k])
    return trouble & (fit.status != <double>OK) & (fit.status != <double>EMPTY)


cdef Support support_of(domain) except *:
    return Support(domain.least, domain.greatest, domain.whole)


cdef class Plan:
    """A family's kernel with the method, the free parameters and the outputs decided."""

    cdef Recipe recipe
    cdef tuple names
    cdef object result_type
    cdef object choices
    cdef readonly unsigned needs
    cdef public tuple entries  # the (row, column) of each entry of the information to report

    def __init__(
        self,
        Kernel kernel,
        support,
        dict domains,
        result_type,
        int method,
        free,
        bint loglik,
        per_value=None,
        unsigned more_needs=0,
    ):
        self.names = tuple(domains)
        self.result_type = result_type
        self.recipe.per_value = self.names.index(per_value) if per_value else -1
        self.entries = ()
        self.recipe.request = Request(method, 0, loglik)
        for k, name in enumerate(self.names):
            self.recipe.domains[k] = support_of(domains[name])
            self.recipe.request.free |= (name in free) << k
        self.needs = self.recipe.needs = kernel.needs(&self.recipe.request) | more_needs
        self.recipe.solve = kernel.solve
        self.recipe.express = kernel.express
        self.recipe.estimates = kernel.estimates
        self.recipe.parameters = len(domains)
        self.recipe.support = support_of(support)

    def choosing(self, names, cnp.ndarray choices):
        """Return a plan that picks `names` from the rows of a C-ordered float64 matrix."""
        cdef Plan plan = Plan.__new__(Plan)
        plan.recipe = self.recipe
        plan.entries = self.entries
        plan.choices = choices
        plan.recipe.choices = <const double*>cnp.PyArray_DATA(choices)
        plan.recipe.choice_count = len(choices)
        for name in names:
            plan.recipe.chosen |= 1 << self.names.index(name)
        return plan

    def quick(self, x, dict known):
        """Fit one short sample at the least cost, or return None if anything is out of the way.

        The result is the parameters, or (parameters, n, loglik, status, limit, information).
        """
        return fit_quickly(self, x, known)
