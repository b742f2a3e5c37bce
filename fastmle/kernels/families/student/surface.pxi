# The likelihood of Student's t, and the climb from one start to a local maximum.
#
# With the width w = scale sqrt(df) and u = (x - loc) / w, the log-density is
# constant(df) - ln w - (df + 1) ln(1 + u^2) / 2. Its derivatives are means of products of u,
# p = 1 / (1 + u^2) and q = 1 - p. The unknowns are ln df, loc and ln scale.

cdef extern from *:
    # A larger |u| changes nothing but the logarithm, and four squares of it can be multiplied.
    const double FARTHEST_WIDTHS "0x1p100"

cdef enum:
    DF
    LOC
    SCALE


cdef struct Student:
    vec df
    vec loc
    vec scale
    vec loglik


cdef struct StudentClimb:
    const Samples* samples
    View view
    vec origin
    vec unit
    Student start  # in the view's units
    unsigned free
    vec constant  # of a known df
    vec largest_df  # beyond it the climb is taken to be heading for the normal
    mask may_collapse  # whether the likelihood can rise without end as the scale goes to 0


cdef inline vec within_reach(vec u) noexcept nogil:
    return larger(smaller(u, FARTHEST_WIDTHS), -FARTHEST_WIDTHS)


cdef inline void student_term(const Point* point, const vec* line, vec* out) noexcept nogil:
    cdef vec u = within_reach((point.x - line[0]) * line[1])
    out[0] = multiply_add(u, u, 1.0)
    cdef vec p = 1.0 / out[0]
    out[1] = u * p
    out[2] = u * out[1]
    out[3] = out[1] * out[1]
    out[4] = out[1] * out[2]
    out[5] = out[2] * out[2]


cdef void sum_student(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold_with_large_logs(tile, student_term, arguments.values, sums, 6, 1)


cdef inline void log_gap_term(const Point* point, const vec* frame, vec* out) noexcept nogil:
    """ln(1 + u^2) - q, from the data as it is, with all its digits for tiny and for huge u."""
    cdef vec u = (multiply_add(point.x, frame[0], frame[1]) - frame[2]) * frame[3]
    cdef mask far = magnitude(u) > FARTHEST_WIDTHS
    u = within_reach(u)
    cdef vec p = 1.0 / multiply_add(u, u, 1.0)
    out[0] = near_one(p, -u * u * p).gap
    if any_of(far):
        u = log(magnitude(0.5 * point.x - frame[4])) - frame[5]
        out[0] = select(far, 2.0 * u - 1.0, out[0])


cdef void sum_log_gaps(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, log_gap_term, arguments.values, sums, 0, 1)


cdef vec mean_log_gap(const StudentClimb* ascent, const vec* line, mask wanted) noexcept nogil:
    cdef vec[6] frame
    frame[0], frame[1] = ascent.view.frame[0], ascent.view.frame[1]
    frame[2], frame[3] = line[0], line[1]
    frame[4] = multiply_add(0.5 * line[0], ascent.unit, 0.5 * ascent.origin)
    frame[5] = log(0.5 * ascent.unit) - log(line[1])
    return scan_mean(ascent.samples, sum_log_gaps, frame, 6, wanted)


cdef void bound_neighbours(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef Py_ssize_t row
    cdef vec x
    cdef mask near
    sums.low, sums.high = vec(INFINITY), vec(-INFINITY)
    sums.used |= BOUNDS
    for row in range(tile.rows):
        x = row_of(tile.values, row)
        near = magnitude(x - arguments.values[0]) * arguments.values[1] < 1e3
        if tile.weighted:
            near = near & (row_of(tile.weights, row) > 0.0)
        sums.low = select(near, smaller(sums.low, x), sums.low)
        sums.high = select(near, larger(sums.high, x), sums.high)


cdef mask is_isolated(const StudentClimb* ascent, const vec* line, mask wanted) noexcept nogil:
    """Whether all values within 1,000 widths are tied at a location that can be reached."""
    cdef Sums sums
    scan_view(&ascent.view, bound_neighbours, line, 2, wanted, &sums)
    if ascent.free >> LOC & 1:
        return sums.low == sums.high
    return (sums.low == line[0]) & (sums.high == line[0])


cdef inline vec seen(const StudentClimb* ascent, vec x) noexcept nogil:
    return multiply_add(x, ascent.view.frame[0], ascent.view.frame[1])


cdef inline Student student_at(const StudentClimb* ascent, const vec* point) noexcept nogil:
    """The parameters in the view's units. The logarithms among the unknowns start at 0."""
    cdef Student here = ascent.start
    here.loc = point[LOC]
    if ascent.free >> DF & 1:
        here.df = here.df * exp(point[DF])
    if ascent.free >> SCALE & 1:
        here.scale = here.scale * exp(point[SCALE])
    return here


cdef void add_df_slopes(vec df, const vec* means, vec gap, vec rate, Surface* out) noexcept nogil:
    """Both parts of each derivative fade like 1 / df, so neither is a difference of larger ones."""
    cdef Tangent constant = student_constant_slopes(df)
    cdef vec q = means[2], pq = means[3], upq = means[4], qq = means[5]
    out.gradient[DF] = constant.value + 0.5 * (q - df * gap)
    out.curvature[DF][DF] = 0.5 * (pq - df * (qq - gap)) - constant.slope
    out.curvature[LOC][DF] = (means[1] - (df + 1.0) * upq) * rate
    out.curvature[SCALE][DF] = pq - df * qq
    out.units[DF] = vec(1.0)


cdef void student_surface(
    const vec* point, mask active, void* context, Surface* out
) noexcept nogil:
    cdef int k
    cdef Sums sums
    cdef vec[6] means
    cdef vec[2] line
    cdef const StudentClimb* ascent = <const StudentClimb*>context
    cdef const Sums* survey = ascent.samples.survey
    cdef Student here = student_at(ascent, point)
    cdef vec rate = 1.0 / (here.scale * sqrt(here.df)), power = here.df + 1.0
    cdef vec share = 1.0 / ascent.samples.count
    line[0], line[1] = here.loc, rate
    scan_view(&ascent.view, sum_student, line, 2, active, &sums)
    for k in range(6):
        means[k] = sum_at(&sums, k) * share
    cdef vec up = means[1], q = means[2], pq = means[3], gap = means[0] - q
    cdef vec reach = larger(
        seen(ascent, survey.high) - here.loc, here.loc - seen(ascent, survey.low)
    )
    cdef mask careful = active & ((here.df > 64.0) | (reach * rate > FARTHEST_WIDTHS))
    if any_of(careful):
        gap = select(careful, mean_log_gap(ascent, line, careful), gap)

    cdef vec constant = ascent.constant
    if ascent.free >> DF & 1:
        constant = student_constant(here.df)
        add_df_slopes(here.df, means, gap, rate, out)
    out.value = constant + log(rate) - 0.5 * power * (gap + q)
    out.gradient[LOC] = power * up * rate
    out.gradient[SCALE] = power * q - 1.0
    out.curvature[LOC][LOC] = power * (1.0 - q - 2.0 * pq) * rate * rate
    out.curvature[SCALE][LOC] = 2.0 * power * (up - means[4]) * rate
    out.curvature[SCALE][SCALE] = 2.0 * power * pq
    out.units[LOC], out.units[SCALE] = smaller(here.scale, 1.0 / rate), vec(1.0)
    cdef mask falling = active & ascent.may_collapse & (out.gradient[SCALE] < 0.0)
    falling = falling & (here.scale < 0.01 * ascent.start.scale)
    if any_of(falling):
        falling = falling & (
            is_isolated(ascent, line, falling) | (here.scale < 1e-10 * magnitude(here.loc))
        )
    out.escaped = falling | (here.df > ascent.largest_df)


cdef void begin_climb(
    StudentClimb* ascent, const Samples* samples, Student start, unsigned free
) noexcept nogil:
    """See the samples from a start, so that the location has digits to spare near it."""
    ascent.samples, ascent.free, ascent.origin = samples, free, start.loc
    ascent.unit = unit_of(larger(start.scale, magnitude(start.loc) * 1e-290))
    view_standardized(&ascent.view, samples, start.loc, ascent.unit)
    ascent.start = start
    ascent.start.scale = start.scale / ascent.unit
    ascent.largest_df, ascent.may_collapse = vec(INFINITY), no_lane()
    if not free >> DF & 1:
        ascent.constant = student_constant(start.df)


cdef Student climb_student(
    StudentClimb* ascent, mask where, double longest_step, Peak* peak
) noexcept nogil:
    """Climb from the start; `peak` says how that ended."""
    cdef Problem problem = Problem(student_surface, NULL, ascent, ascent.free, longest_step, 1e-6)
    peak.point[DF] = peak.point[LOC] = peak.point[SCALE] = vec(0.0)
    maximize(&problem, where, peak)
    cdef Student top = student_at(ascent, peak.point)
    top.loc = multiply_add(top.loc, ascent.unit, ascent.origin)
    top.scale = top.scale * ascent.unit
    top.loglik = peak.value - log(ascent.unit)
    return top


cdef vec student_loglik(const Samples* samples, Student at, mask where) noexcept nogil:
    """The mean log-density for a finite df and a positive scale."""
    cdef StudentClimb ascent
    cdef Surface surface
    cdef vec[MAX_UNKNOWNS] point
    point[LOC] = vec(0.0)
    begin_climb(&ascent, samples, at, 0)
    student_surface(point, where, &ascent, &surface)
    return surface.value - log(ascent.unit)


cdef void inform_student(Fitting* fit, Student at, mask where) noexcept nogil:
    cdef int i, j
    cdef StudentClimb ascent
    cdef Surface surface
    cdef vec[MAX_UNKNOWNS] point, units
    point[DF] = point[LOC] = point[SCALE] = vec(0.0)
    begin_climb(&ascent, fit.samples, at, fit.request.free)
    student_surface(point, where, &ascent, &surface)
    units[DF], units[LOC], units[SCALE] = vec(1.0), ascent.start.scale, vec(1.0)
    for i in range(MAX_UNKNOWNS):
        for j in range(not is_free(&fit.request, DF), i + 1):
            inform(fit, i, j, surface.curvature[i][j] * units[i] * units[j])
