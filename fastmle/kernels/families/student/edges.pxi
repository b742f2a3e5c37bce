# The edges of Student's t: the normal at df = inf, and ties that draw the scale to 0.


cdef inline void fourth_power_term(const Point* point, const vec* line, vec* out) noexcept nogil:
    cdef vec z = (point.x - line[0]) * line[1]
    out[0] = z * z
    out[1] = out[0] * out[0]


cdef void sum_fourth_powers(
    const Tile* tile, const Arguments* arguments, Sums* sums
) noexcept nogil:
    fold(tile, fourth_power_term, arguments.values, sums, 0, 2)


cdef Student normal_limit(const Summary* data, const Fitting* fit) noexcept nogil:
    cdef Student limit = student_of(fit)
    limit.df = vec(INFINITY)
    if is_free(&fit.request, LOC):
        limit.loc = data.values.mean.value
    if is_free(&fit.request, SCALE):
        limit.scale = spread_about_loc(data, is_free(&fit.request, LOC), limit.loc)
    limit.loglik = select(
        limit.scale == 0.0, INFINITY, normal_loglik(&data.values, limit.loc, limit.scale)
    )
    return limit


cdef vec tail_excess(
    const Summary* data, const Fitting* fit, Student limit, mask where
) noexcept nogil:
    """Four times the slope in 1 / df at the normal limit; for a free scale, the excess kurtosis."""
    cdef View view
    cdef Sums sums
    cdef vec[2] line
    cdef vec unit = unit_of(larger(limit.scale, magnitude(limit.loc) * 1e-290))
    view_standardized(&view, fit.samples, limit.loc, unit)
    line[0] = data.values.mean.error / unit if is_free(&fit.request, LOC) else vec(0.0)
    line[1] = unit / limit.scale
    scan_view(&view, sum_fourth_powers, line, 2, where, &sums)
    cdef vec fourth = mean_at(fit.samples, &sums, 1)
    return select(fourth < INFINITY, fourth - 2.0 * mean_at(fit.samples, &sums, 0) - 1.0, DBL_MAX)


cdef inline void tie_term(const Point* point, const vec* values, vec* out) noexcept nogil:
    out[0] = select(point.x == values[0], 1.0, 0.0)
    out[1] = select(point.x == values[1], 1.0, 0.0)


cdef void sum_ties(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, tie_term, arguments.values, sums, 0, 2)


cdef void log_distance_term(const Point* point, const vec* loc, vec* out) noexcept nogil:
    cdef vec distance = magnitude(point.x - loc[0])
    cdef mask fits = is_finite(distance)
    distance = select(fits, distance, magnitude(0.5 * point.x - 0.5 * loc[0]))
    out[0] = select(distance == 0.0, 0.0, log(distance) + select(fits, 0.0, LN2))


cdef void sum_log_distances(
    const Tile* tile, const Arguments* arguments, Sums* sums
) noexcept nogil:
    fold(tile, log_distance_term, arguments.values, sums, 0, 1)


cdef mask settle_ties(Search* search, mask where) noexcept nogil:
    """For a known df, find where the ties at one value are enough to draw the scale to 0.

    That takes a share of df / (df + 1). Return the samples that are left to search.
    """
    cdef Sums sums
    cdef vec[2] values
    cdef Fitting* fit = search.fit
    cdef Student edge = student_of(fit)
    cdef bint free_loc = is_free(&fit.request, LOC)
    values[0] = search.median[0] if free_loc else edge.loc
    values[1] = search.median[1] if free_loc else edge.loc
    scan(fit.samples, sum_ties, values, 2, where, &sums)
    cdef vec lower = mean_at(fit.samples, &sums, 0), upper = mean_at(fit.samples, &sums, 1)
    cdef vec surplus = larger(lower, upper) * (1.0 + 1.0 / edge.df) - 1.0
    cdef mask collapses = where & (surplus >= -WEIGHT_SLACK)
    if free_loc:
        # Below df = 1 other maxima can stand beside the collapse, which then needs a majority.
        collapses = collapses & ((edge.df >= 1.0) | (larger(lower, upper) > 0.5))
    if not any_of(collapses):
        return where
    edge.loc, edge.scale = select(lower > upper, values[0], values[1]), vec(0.0)
    edge.loglik = student_constant(edge.df) - (edge.df + 1.0) * scan_mean(
        fit.samples, sum_log_distances, &edge.loc, 1, collapses
    )
    edge.loglik = select(surplus > WEIGHT_SLACK, INFINITY, edge.loglik)
    accept(fit, collapses, edge, BOUNDARY)

    # A Cauchy of two equal ties is as likely anywhere on the half circle between them.
    cdef mask ridge = collapses & (values[0] < values[1]) & (lower + upper > 1.0 - WEIGHT_SLACK)
    edge.loc, edge.scale = midpoint(values[0], values[1]), 0.5 * values[1] - 0.5 * values[0]
    accept(fit, ridge, edge, NOT_UNIQUE)
    fit.lowest[LOC] = select(ridge, values[0], fit.lowest[LOC])
    fit.highest[LOC] = select(ridge, values[1], fit.highest[LOC])
    fit.lowest[SCALE] = select(ridge, 0.0, fit.lowest[SCALE])
    return where & (~collapses | (search.may_collapse & (lower < 1.0)))
