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
    const double* table  # see `Surveyor`
    const double* choices  # every combination, in rising order, a row of all parameters each


cdef inline void survey_for(
    Surveyor* surveyor, const Source* source, const Recipe* recipe
) noexcept nogil:
    cdef bint checks_whole = recipe.support.whole and source.data.kind == b"f"
    plan_survey(surveyor, source, recipe.needs | (WHOLE_CHECK if checks_whole else 0), recipe.table)


cdef inline mask checked_summary(
    const Samples* samples, const Recipe* recipe, Summary* data
) noexcept nogil:
    """Summarize surveyed samples, and say which are valid and not empty.

    The count is NaN for invalid ones and for spare lanes.
    """
    cdef Py_ssize_t left = samples.source.count - samples.first
    cdef mask valid = every_lane()
    if left < LANES or rarely(~seems_valid(samples, &recipe.support) | may_hold_nan(samples)):
        valid = is_valid(samples, &recipe.support, first_lanes(left))
    cdef mask active = valid & (samples.count > 0.0) if samples.source.weighted else valid
    summarize(samples, recipe.needs, active, data)
    data.count = select(valid, data.count, NAN)
    return active


cdef inline mask is_in_range(const Fitting* fit, const Recipe* recipe) noexcept nogil:
    cdef int k
    cdef mask fits = every_lane()
    for k in range(recipe.parameters):
        if recipe.estimates and is_free(&recipe.request, k):
            fits = fits & (fit.params[k] >= recipe.domains[k].low)
            fits = fits & (fit.params[k] <= max(recipe.domains[k].high, <double>DBL_MAX))
    return fits


cdef inline void solve_once(const Summary* data, Solver solve, Fitting* fit) noexcept nogil:
    fit.status = vec(<double>OK)
    fit.loglik = fit.limit = vec(0.0)
    solve(data, fit)


cdef inline void mark_out_of_range(Fitting* fit, const Recipe* recipe) noexcept nogil:
    """An estimate that overflows, or underflows to the edge, is not the answer."""
    mark(fit, ~is_in_range(fit, recipe) & (fit.status < <double>BOUNDARY), NO_MLE)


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
        solve_once(data, recipe.solve, &trial)
        mark_out_of_range(&trial, recipe)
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


cdef inline bint finish(
    const Summary* data, const Recipe* recipe, Solver solve, Fitting* fit
) noexcept nogil:
    """Estimate from a checked summary, and say whether every status is OK.

    `fit` already has its `samples`, its `active` lanes and the known parameters.
    """
    cdef int k
    fit.request = recipe.request
    if recipe.choice_count:
        choose(data, recipe, fit)
    else:
        solve_once(data, solve, fit)
    fit.loglik = fit.loglik * data.count
    if not rarely(~(fit.active & (fit.status == <double>OK) & is_in_range(fit, recipe))):
        return True
    if not recipe.choice_count:
        mark_out_of_range(fit, recipe)
    cdef mask failed = ~fit.active | (fit.status >= <double>NO_MLE)
    mark(fit, is_nan(data.count), INVALID)
    mark(fit, data.count == 0.0, EMPTY)
    fit.loglik = select(failed, NAN, fit.loglik)
    for k in range(recipe.parameters):
        if (recipe.request.free | recipe.chosen) >> k & 1:
            fit.params[k] = select(failed, NAN, fit.params[k])
    return False


cdef void fit_group(
    const Source* source, const Recipe* recipe, Fitting* fit, vec* n
) noexcept nogil:
    """Fit a source of at most LANES samples, with the known parameters already in `fit.params`."""
    cdef Workspace work
    cdef Summary data
    cdef Surveyor surveyor
    survey_for(&surveyor, source, recipe)
    survey(&surveyor, 0, 1, &work)
    fit.samples = work.samples
    fit.active = checked_summary(work.samples, recipe, &data)
    finish(&data, recipe, recipe.solve, fit)
    n[0] = data.count


cdef inline mask is_troubled(const Fitting* fit, const Recipe* recipe) noexcept nogil:
    """Which samples the caller has to hear of: invalid, not finite, or with no bound."""
    cdef int k
    cdef mask trouble = fit.loglik == INFINITY
    for k in range(recipe.parameters):
        trouble = trouble | ~is_finite(fit.params[k])
    return trouble & (fit.status != <double>OK) & (fit.status != <double>EMPTY)
