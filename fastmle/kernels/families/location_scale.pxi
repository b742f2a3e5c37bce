# What families share whose values, or minus their logarithms, are loc + scale * z for a standard z.
# A family solves on a view u of the data, for z = rate * u - shift.


cdef struct Bends:
    # The information at a maximum, in the location over the scale and in ln(rate).
    vec location
    vec both
    vec rate


cdef struct Line:
    bint free_shift  # otherwise the view is about the location, and the shift is 0
    bint free_rate
    vec low  # the least value of the view
    vec mean  # of the view; this and the next two are set if the rate is free
    vec mean_size
    vec mean_square
    vec rate
    vec shift
    vec loglik  # the mean log-density of the view; set if the rate is free
    Bends bends


ctypedef void (*LineSolver)(const View* view, mask where, Fitting* fit, Line* line) noexcept nogil
ctypedef vec (*Anchor)(const Summary* data, const Fitting* fit, bint of_logs) noexcept nogil


cdef struct Standard:
    LineSolver solve
    Anchor anchor  # the point to view the data from when the location is unknown
    Statistic sum_log_density  # of its argument times the values


cdef Bends bends_at(const Peak* peak, vec share) noexcept nogil:
    """From a peak in (shift, rate), whose curvature counts `share` times."""
    cdef Bends bends
    cdef vec shift = peak.point[0], rate = peak.point[1]
    cdef vec cross = peak.curvature[1][0] * rate * share
    bends.location = peak.curvature[0][0] * share
    bends.both = bends.location * shift + cross
    bends.rate = (bends.both + cross) * shift + peak.curvature[1][1] * rate * rate * share
    return bends


cdef void inform_location_scale(Fitting* fit, const Bends* bends) noexcept nogil:
    inform(fit, 0, 0, bends.location)
    inform(fit, 1, 0, -bends.both)
    inform(fit, 1, 1, bends.rate)


cdef void inform_shape_scale(Fitting* fit, const Bends* bends, double sign) noexcept nogil:
    """For a view of sign * ln(x)."""
    cdef vec shape = fit.params[0]
    inform(fit, 0, 0, bends.rate)
    inform(fit, 1, 0, sign * shape * bends.both)
    inform(fit, 1, 1, shape * shape * bends.location)


cdef inline void size_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0], out[1], out[2] = point.x, magnitude(point.x), point.x * point.x


cdef void sum_sizes(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    fold(tile, size_term, NULL, sums, 0, 3)


cdef void find_least_positive(const Tile* tile, Sums* sums) noexcept nogil:
    """Set `sums.low` to the least value above 0, or to infinity."""
    cdef Py_ssize_t row
    cdef vec u, least = vec(INFINITY)
    for row in range(tile.rows):
        u = row_of(tile.values, row)
        if tile.weighted:
            u = select(row_of(tile.weights, row) == 0.0, 0.0, u)
        least = smaller(least, select(u > 0.0, u, INFINITY))
    sums.low = sums.high = least
    sums.used |= BOUNDS


cdef void solve_line(
    const Standard* standard, const View* view, mask where, Fitting* fit, Line* line
) noexcept nogil:
    cdef Sums sums
    where = where & fit.active
    line.shift = line.loglik = line.mean = vec(0.0)
    line.bends = Bends(vec(1.0), vec(0.0), vec(0.0))
    if not any_of(where):
        return
    if line.free_rate:
        scan_view(view, sum_sizes, NULL, 0, where, &sums)
        line.mean = mean_at(view.samples, &sums, 0)
        line.mean_size = mean_at(view.samples, &sums, 1)
        line.mean_square = mean_at(view.samples, &sums, 2)
    standard.solve(view, where, fit, line)


cdef vec mean_log_density(
    const Standard* standard, const View* view, vec rate, mask where
) noexcept nogil:
    cdef Sums sums
    scan_view(view, standard.sum_log_density, &rate, 1, where, &sums)
    return mean_at(view.samples, &sums, 0)


cdef vec unit_about(const Summary* data, vec origin, vec least) noexcept nogil:
    """A power of two near the data's reach from the origin, and not far below `least`."""
    cdef vec reach = larger(data.high - origin, origin - data.low)
    return unit_of(larger(larger(reach, least), DBL_EPSILON * magnitude(origin)))


cdef inline mask is_one_point(const Summary* data, const Fitting* fit, int loc) noexcept nogil:
    """Where the data lie at one point that the location, the parameter `loc`, is or can be at."""
    if is_free(&fit.request, loc):
        return is_constant(data)
    return is_constant(data) & (data.low == fit.params[loc])


cdef void fit_location_scale(
    const Standard* standard, const Summary* data, Fitting* fit
) noexcept nogil:
    """Maximize in (loc, scale) unless another method has set them, and complete the fit."""
    cdef View view
    cdef Line line
    cdef vec origin, unit
    cdef bint solves = fit.request.method == MLE and fit.request.free
    line.free_shift, line.free_rate = is_free(&fit.request, 0), is_free(&fit.request, 1)
    cdef mask point = is_one_point(data, fit, 0) if line.free_rate else no_lane()
    if solves:
        origin = standard.anchor(data, fit, False) if line.free_shift else fit.params[0]
        unit = unit_about(data, origin, vec(0.0) if line.free_rate else fit.params[1])
        view_standardized(&view, fit.samples, origin, unit)
        line.low = data.low / unit - origin / unit
        line.rate = vec(1.0) if line.free_rate else smaller(unit / fit.params[1], 1e300)
        solve_line(standard, &view, ~point, fit, &line)
        if line.free_shift:
            fit.params[0] = select(point, data.low, (origin / unit + line.shift / line.rate) * unit)
        if line.free_rate:
            fit.params[1] = select(point, 0.0, unit / line.rate)
        inform_location_scale(fit, &line.bends)
    if fit.request.loglik and solves and line.free_rate:
        fit.loglik = line.loglik - log(unit)
    elif fit.request.loglik and any_of(fit.active):
        unit = unit_about(data, fit.params[0], fit.params[1])
        view_standardized(&view, fit.samples, fit.params[0], unit)
        fit.loglik = mean_log_density(
            standard, &view, smaller(unit / fit.params[1], DBL_MAX), fit.active
        )
        fit.loglik = select(fit.params[1] > 0.0, fit.loglik - log(fit.params[1]), -INFINITY)
    if line.free_rate:
        mark(fit, fit.params[1] == 0.0, BOUNDARY)
        mark(fit, fit.params[1] < 0.0, NO_MLE)
        mark_unbounded(fit, point)


cdef inline vec times_exp(vec factor, vec x) noexcept nogil:
    """factor * exp(x), also where exp(x) alone is out of range."""
    cdef vec half = exp(0.5 * x)
    return factor * half * half


cdef void fit_shape_scale(
    const Standard* standard, const Summary* data, Fitting* fit
) noexcept nogil:
    """As `fit_location_scale`, where -shape * ln(x / scale) is standard."""
    cdef View view
    cdef Line line
    cdef vec origin, scale
    cdef bint solves = fit.request.method == MLE and fit.request.free
    line.free_rate, line.free_shift = is_free(&fit.request, 0), is_free(&fit.request, 1)
    cdef mask point = is_one_point(data, fit, 1) if line.free_rate else no_lane()
    if solves:
        origin = standard.anchor(data, fit, True) if line.free_shift else fit.params[1]
        view_logs(&view, fit.samples, origin, -1.0)
        line.low = -log_over(data.high, split(origin))
        line.rate = vec(1.0) if line.free_rate else fit.params[0]
        solve_line(standard, &view, ~point, fit, &line)
        if line.free_shift:
            scale = clamp(times_exp(origin, -line.shift / line.rate), data.low, data.high)
            fit.params[1] = select(point, data.low, scale)
        if line.free_rate:
            fit.params[0] = select(point, INFINITY, line.rate)
        inform_shape_scale(fit, &line.bends, -1.0)
    if fit.request.loglik and solves and line.free_rate:
        fit.loglik = line.loglik + (line.mean - log(origin))
    elif fit.request.loglik and any_of(fit.active):
        view_logs(&view, fit.samples, fit.params[1], -1.0)
        fit.loglik = mean_log_density(standard, &view, fit.params[0], fit.active)
        fit.loglik = select(
            fit.params[0] < INFINITY,
            fit.loglik + log(fit.params[0]) - data.logs.mean.value,
            -INFINITY,
        )
    if line.free_rate:
        mark(fit, fit.params[0] == INFINITY, BOUNDARY)
        mark_unbounded(fit, point)
    if line.free_shift:
        mark(fit, fit.params[1] == 0.0, NO_MLE)


cdef unsigned shape_scale_needs(const Request* request) noexcept nogil:
    cdef bint solves_shape = request.method == MLE and is_free(request, 0)
    cdef unsigned needs = SPREAD if request.method == MOMENTS else 0
    return needs | (LOG_MEAN if request.loglik and not solves_shape else 0)


cdef vec log_variation(const Summary* data) noexcept nogil:
    """ln(mean square / squared mean)."""
    cdef vec variation = standard_deviation(&data.values) / data.values.mean.value
    return log1p(variation * variation)


cdef vec log_mean_over(const Summary* data, vec scale) noexcept nogil:
    return compare(data.values.mean.value, scale, minus(data.values.mean, scale)).log
