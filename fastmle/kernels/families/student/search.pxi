# The best local maximum of Student's t. With df at least 1 and known, or df and loc known, there is
# only one. Otherwise the search starts from the quartiles, from the normal's end, and from every
# stretch of the data that is much denser than the best fit so far allows.

cdef enum:
    STRETCHES = 16
    DENSE_STARTS = 3 + 7 + 15  # halves, quarters and eighths of the data, each half on the next


cdef struct Search:
    Fitting* fit  # holds the best maximum so far, and NO_MLE while there is none
    vec[2] median  # the two middle values
    vec[STRETCHES + 1] cuts  # divide the weight equally; only the quartiles unless `restarts`
    bint restarts
    mask may_collapse
    mask lost  # a climb gave up


cdef inline Student student_of(const Fitting* fit) noexcept nogil:
    return Student(fit.params[DF], fit.params[LOC], fit.params[SCALE], fit.loglik)


cdef void accept(Fitting* fit, mask where, Student found, int status) noexcept nogil:
    cdef int k
    cdef const vec* params = <const vec*>&found
    for k in range(MAX_PARAMETERS):
        if is_free(&fit.request, k):
            fit.params[k] = select(where, params[k], fit.params[k])
        fit.lowest[k] = select(where, fit.params[k], fit.lowest[k])
        fit.highest[k] = select(where, fit.params[k], fit.highest[k])
    fit.loglik = select(where, found.loglik, fit.loglik)
    mark(fit, where, status)


cdef void offer(Fitting* fit, mask where, Student found) noexcept nogil:
    """Keep a local maximum if it is the best. Of mirror images, the larger stands for both."""
    cdef vec margin = 10.0 * tie_margin(found.loglik), lowest = fit.lowest[LOC]
    cdef mask better = where & (found.loglik - margin > fit.loglik)
    cdef mask tied = where & ~better & (found.loglik + margin >= fit.loglik)
    tied = tied & (magnitude(found.loc - fit.params[LOC]) > 0.01 * found.scale)
    accept(fit, better | (tied & (found.loc > fit.params[LOC])), found, OK)
    fit.lowest[LOC] = select(tied, smaller(lowest, found.loc), fit.lowest[LOC])
    mark(fit, tied, NOT_UNIQUE)


cdef void cut_samples(Search* search, mask where) noexcept nogil:
    cdef int i, count = 2, step = 1 if search.restarts else STRETCHES // 4
    cdef vec[STRETCHES + 2] slots
    cdef const Samples* samples = search.fit.samples
    straddle(samples, 0.5 * samples.count, slots)
    for i in range(1, STRETCHES // step):
        slots[count] = samples.count * (<double>(i * step) / <int>STRETCHES)
        count += 1
    select_at(samples, where, slots, count)
    search.median[0], search.median[1] = slots[0], slots[1]
    search.cuts[0], search.cuts[STRETCHES] = samples.survey.low, samples.survey.high
    for i in range(1, STRETCHES // step):
        search.cuts[i * step] = slots[i + 1]


cdef inline Student with_known(const Fitting* fit, Student start) noexcept nogil:
    cdef int k
    for k in range(MAX_PARAMETERS):
        if not is_free(&fit.request, k):
            (<vec*>&start)[k] = fit.params[k]
    return start


cdef void try_start(
    Search* search, Student start, mask where, double largest_df, double longest_step=4.0
) noexcept nogil:
    cdef StudentClimb ascent
    cdef Peak peak
    cdef Fitting* fit = search.fit
    if not any_of(where):
        return
    begin_climb(&ascent, fit.samples, with_known(fit, start), fit.request.free)
    ascent.may_collapse = search.may_collapse
    if is_free(&fit.request, DF):
        ascent.largest_df = vec(largest_df)
    cdef Student top = climb_student(&ascent, where, longest_step, &peak)
    offer(fit, peak.found, top)
    search.lost = search.lost | (where & ~peak.found & ~peak.escaped)


cdef inline vec half_span(const Fitting* fit, vec low, vec high) noexcept nogil:
    """The distance from the location to the ends of an interval; a free one is in the middle."""
    if is_free(&fit.request, LOC):
        return 0.5 * high - 0.5 * low
    return smaller(larger(high - fit.params[LOC], fit.params[LOC] - low), DBL_MAX)


cdef Student quartile_start(Search* search, vec df) noexcept nogil:
    cdef const Fitting* fit = search.fit
    cdef vec low = search.cuts[STRETCHES // 4], high = search.cuts[3 * STRETCHES // 4]
    cdef Student start
    start.df, start.loc = df, midpoint(search.median[0], search.median[1])
    start = with_known(fit, start)
    cdef vec scale = half_span(fit, low, high)
    cdef vec nearer = smaller(magnitude(start.loc - low), magnitude(high - start.loc))
    if is_free(&fit.request, LOC):
        scale = select(nearer > 0.0, smaller(scale, 1e3 * nearer), scale)
    scale = select(scale > 0.0, scale, half_span(fit, search.cuts[0], search.cuts[STRETCHES]))
    # Roughly the scale over the upper quartile: exact for the Cauchy and the normal.
    start.scale = clamp(scale * larger(1.48 - 0.48 / start.df, 0.1), vec(1e-320), vec(DBL_MAX))
    return start


cdef vec most_mass(Student fitted, vec middle, vec half) noexcept nogil:
    """About the logarithm of a stretch's length times a fit's highest density in it."""
    cdef vec df = smaller(fitted.df, 100.0)
    cdef vec z = larger(magnitude(middle - fitted.loc) - half, 0.0) / fitted.scale
    cdef vec peak = 0.4 / (sqrt(1.0 + 0.6 / df) * fitted.scale)
    return log(2.0 * half * peak) - 0.5 * (df + 1.0) * log(1.0 + z * z / df)


cdef void list_dense_starts(const Search* search, Student* starts, vec* log_shares) noexcept nogil:
    """A start for each stretch, the longest first, with twice its share of the data as the df."""
    cdef int first, k = 0, span = STRETCHES // 2
    cdef const Fitting* fit = search.fit
    cdef vec share, log_share, low, high
    cdef vec n = larger(fit.samples.count / fit.samples.weight_unit, 4.0)
    while span > 1:
        share = 1.0 / n + <double>span / <int>STRETCHES
        log_share, first = log(share), 0
        while first + span <= STRETCHES:
            low, high = search.cuts[first], search.cuts[first + span]
            starts[k].df, starts[k].loc = 2.0 * share, midpoint(low, high)
            starts[k].scale, starts[k].loglik = half_span(fit, low, high), vec(NAN)
            log_shares[k] = log_share
            k += 1
            first += span // 2
        span //= 2


cdef inline mask is_explained(const Fitting* fit, Student start, vec log_share) noexcept nogil:
    """Whether the mean log-likelihood could gain little by fitting a stretch alone."""
    cdef vec mass = most_mass(student_of(fit), with_known(fit, start).loc, start.scale)
    return (0.5 * start.df * (log_share - mass) < 0.12) & (fit.status < <double>NO_MLE)


cdef void try_dense_stretches(Search* search, mask where) noexcept nogil:
    """Each lane goes through the starts in order, and all climb from their next one at once."""
    cdef int k
    cdef Fitting* fit = search.fit
    cdef Student[DENSE_STARTS] starts
    cdef vec[DENSE_STARTS] log_shares
    cdef mask[DENSE_STARTS] ahead, explained
    cdef mask chosen, taken, changed = where
    cdef Student start, best
    list_dense_starts(search, starts, log_shares)
    for k in range(DENSE_STARTS):
        ahead[k], explained[k] = where & (starts[k].scale > 0.0), no_lane()
    while True:
        start, chosen = starts[0], no_lane()
        for k in range(DENSE_STARTS):
            if any_of(ahead[k] & changed):
                explained[k] = is_explained(fit, starts[k], log_shares[k])
            taken = ahead[k] & ~explained[k] & ~chosen
            ahead[k] = ahead[k] & chosen
            if any_of(taken):
                blend_vectors(taken, &starts[k], &start, sizeof(Student))
                chosen = chosen | taken
        if not any_of(chosen):
            return
        best = student_of(fit)
        try_start(search, start, chosen, 12.0)
        changed = chosen & ((fit.loglik > best.loglik) | (fit.params[LOC] > best.loc))


cdef void try_along_ridge(Search* search, mask where) noexcept nogil:
    """With few values, the ridge on which df and scale rise together can have a second summit."""
    cdef int i
    cdef double[2] factors = [0.6, 2.2]
    cdef Fitting* fit = search.fit
    cdef Student start, best = student_of(fit)
    where = where & (best.df < 4.0) & (fit.samples.count <= 20.0 * fit.samples.weight_unit)
    for i in range(2):
        start = best
        start.df, start.scale = best.df * factors[i], best.scale * (factors[i] * factors[i])
        # Short steps, so as not to leap over the nearer summit.
        try_start(search, start, where, 30.0, 0.15)
