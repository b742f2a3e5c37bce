include "student/constant.pxi"
include "student/surface.pxi"
include "student/location.pxi"
include "student/search.pxi"
include "student/edges.pxi"

cdef extern from *:
    # A smaller excess puts the maximum at a df above 1e9, within rounding of the normal's.
    const double LEAST_EXCESS "1e-9"
    # The t of a larger df is the normal in float64.
    const double NORMAL_DF "1e30"


cdef void fit_student_location(Search* search, Student start, mask where) noexcept nogil:
    """With the other two as in `start`, accept the global maximum in the location."""
    cdef Fitting* fit = search.fit
    cdef Summits best = best_locations(fit.samples, start, search.median, where)
    start.loc = best.highest
    if fit.request.loglik or is_free(&fit.request, DF):
        start.loglik = student_loglik(fit.samples, start, where)
    accept(fit, where, start, OK)
    fit.lowest[LOC] = select(where, best.lowest, fit.lowest[LOC])
    mark(fit, where & (best.lowest < best.highest), NOT_UNIQUE)
    mark(fit, where & best.lost, NOT_CONVERGED)


cdef void search_with_df(Search* search, mask where) noexcept nogil:
    cdef Fitting* fit = search.fit
    cdef Student start, edge
    cdef mask heavy = no_lane(), collapsed
    if is_free(&fit.request, LOC) and is_free(&fit.request, SCALE):
        heavy = where & (fit.params[DF] < 1.0)
    search.restarts, search.may_collapse = any_of(heavy), heavy
    cut_samples(search, where)
    start = quartile_start(search, fit.params[DF])
    if not is_free(&fit.request, SCALE):
        fit_student_location(search, with_known(fit, start), where)
        return
    where = settle_ties(search, where)
    # A collapse is the answer only if there is no maximum inside.
    edge, collapsed = student_of(fit), where & (fit.status == <double>BOUNDARY)
    fit.loglik = select(collapsed, -INFINITY, fit.loglik)
    mark(fit, collapsed, NO_MLE)
    try_start(search, start, where, INFINITY)
    if search.restarts:
        try_dense_stretches(search, where & heavy)
    accept(fit, collapsed & (fit.status == <double>NO_MLE), edge, BOUNDARY)


cdef void search_all_df(Search* search, const Summary* data, mask where) noexcept nogil:
    cdef Fitting* fit = search.fit
    cdef Student limit = normal_limit(data, fit), start = limit
    cdef vec excess = tail_excess(data, fit, limit, where)
    accept(fit, where & ((excess <= LEAST_EXCESS) | (limit.scale == 0.0)), limit, BOUNDARY)
    where = where & (limit.scale > 0.0)
    search.restarts = True
    search.may_collapse = where if is_free(&fit.request, SCALE) else no_lane()
    cut_samples(search, where)
    # Also where the normal is a local maximum: a higher one can lie at a df of 3 or so.
    cdef vec df = select(excess > 0.5, 2.5 + 5.0 / excess, 3.0)
    try_start(search, quartile_start(search, df), where, 30.0)
    start.df = 4.0 + 6.0 / excess
    start.scale = limit.scale * sqrt(1.0 - 2.0 / start.df)
    cdef mask missed = (fit.status == <double>NO_MLE) | ((fit.params[DF] < 2.0) & (excess < 6.0))
    try_start(search, start, where & (excess > LEAST_EXCESS) & missed, INFINITY)
    try_dense_stretches(search, where)
    try_along_ridge(search, where)
    if fit.request.free == 1 << DF | 1 << LOC:
        start.df, start.loc = vec(0.5), search.median[1]
        try_start(search, start, where, 12.0)
        refine_location(search, where & (fit.status == <double>OK))


cdef void refine_location(Search* search, mask where) noexcept nogil:
    """For a known scale, climb again from any location that beats the best fit's own."""
    cdef int _round
    cdef Student start
    cdef Summits best
    cdef vec rival
    for _round in range(MAX_ITERATIONS):
        if not any_of(where):
            return
        start = student_of(search.fit)
        best = best_locations(search.fit.samples, start, search.median, where)
        mark(search.fit, where & best.lost, NOT_CONVERGED)
        rival = select(midpoint(best.lowest, best.highest) > start.loc, best.highest, best.lowest)
        where = where & ~best.lost & (magnitude(rival - start.loc) > 0.01 * start.scale)
        start.loc = rival
        try_start(search, start, where, INFINITY)
        where = where & (search.fit.loglik > start.loglik + tie_margin(start.loglik))


cdef void match_student(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Student limit = normal_limit(data, fit), found = limit
    cdef vec excess, spread
    cdef mask impossible
    if not is_free(&fit.request, DF):
        found.df = fit.params[DF]
        impossible = found.df <= (2.0 if is_free(&fit.request, SCALE) else 1.0)
    else:
        if is_free(&fit.request, SCALE):
            excess = select(limit.scale == 0.0, 0.0, tail_excess(data, fit, limit, fit.active))
            found.df = 4.0 + 6.0 / excess
        else:
            spread = spread_about_loc(data, is_free(&fit.request, LOC), limit.loc) / limit.scale
            excess = (spread - 1.0) * (spread + 1.0)
            found.df = 2.0 + 2.0 / excess
        found.df = select(magnitude(excess) < 1e-14, INFINITY, found.df)
        impossible = excess <= -1e-14
    found.scale = limit.scale * sqrt(1.0 - 2.0 / found.df)
    accept(fit, ~impossible, found, OK)
    if is_free(&fit.request, DF):
        mark(fit, found.df == INFINITY, BOUNDARY)


cdef void find_student_loglik(const Summary* data, Fitting* fit, mask where) noexcept nogil:
    cdef Student at = student_of(fit)
    cdef mask normal = where & (at.df > NORMAL_DF)
    if any_of(normal):
        fit.loglik = select(normal, normal_loglik(&data.values, at.loc, at.scale), fit.loglik)
    where = where & ~normal
    if any_of(where):
        fit.loglik = select(where, student_loglik(fit.samples, at, where), fit.loglik)


cdef void solve_student(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Search search
    cdef Student top
    cdef mask normal, regular
    cdef int k
    if not any_of(fit.active):
        return
    if fit.request.free:
        fit.loglik = vec(-INFINITY)
        mark(fit, fit.active, NO_MLE)
    for k in range(MAX_PARAMETERS):
        if is_free(&fit.request, k):
            fit.params[k] = fit.lowest[k] = fit.highest[k] = vec(NAN)
    if fit.request.method == MOMENTS or not fit.request.free:
        if fit.request.free:
            match_student(data, fit)
        if fit.request.loglik:
            find_student_loglik(data, fit, fit.active & (fit.params[SCALE] > 0.0))
    else:
        search.fit, search.lost = fit, no_lane()
        if is_free(&fit.request, DF):
            search_all_df(&search, data, fit.active)
        else:
            normal = fit.active & (fit.params[DF] > NORMAL_DF)
            if any_of(normal):
                accept(fit, normal, normal_limit(data, fit), OK)
            if any_of(fit.active & ~normal):
                search_with_df(&search, fit.active & ~normal)
        mark(fit, search.lost & (fit.status == <double>NO_MLE), NOT_CONVERGED)
    mark(fit, (fit.params[SCALE] == 0.0) & (fit.status == <double>OK), BOUNDARY)
    regular = fit.active & (fit.status == <double>OK)
    if is_informing(&fit.request) and any_of(regular):
        top = student_of(fit)
        top.df = smaller(top.df, NORMAL_DF)
        inform_student(fit, top, regular)


register("student_t", ("mle", "moments"), spread_needs, solve_student)
