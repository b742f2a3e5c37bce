# The best interior maximum of a GEV or generalized Pareto likelihood. One climb serves samples
# that look like their fit; the others, where several maxima occur, are searched along t.

cdef enum:
    FEW_VALUES = 40


cdef struct Outline:
    vec mean
    vec deviation
    vec skewness
    vec share_at_zero
    vec least_positive


cdef inline void outline_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0], out[1], out[2] = point.x, point.x * point.x, select(point.x == 0.0, 1.0, 0.0)
    out[3] = out[1] * point.x


cdef void sum_outline(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    fold(tile, outline_term, NULL, sums, 0, 4)
    find_least_positive(tile, sums)


cdef Outline outline_of(const View* view, mask wanted) noexcept nogil:
    cdef Sums sums
    scan_view(view, sum_outline, NULL, 0, wanted, &sums)
    cdef vec mean = mean_at(view.samples, &sums, 0)
    cdef vec variance = larger(variance_at(view.samples, &sums, 0), 1e-6 * mean * mean)
    cdef vec third = mean_at(view.samples, &sums, 3) - mean * (mean * mean + 3.0 * variance)
    cdef vec deviation = sqrt(variance)
    return Outline(
        mean, deviation, third / variance / deviation, mean_at(view.samples, &sums, 2), sums.low
    )


cdef mask extremes_region(const vec* point, void* context) noexcept nogil:
    cdef Placed at
    cdef const Extremes* model = <const Extremes*>context
    cdef vec t = point[0]
    if not model.free_shape:
        place_at(model, point, &at)
        t = at.t.value
    return magnitude(t) <= HIGHEST_WARP


cdef void extremes_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    cdef Placed at
    cdef Extremes* model = <Extremes*>context
    set_surface(surface, extremes_loglik(model, point, active, &at))
    cdef Visit visit = Visit(point[0], point[1], at.t, at.log_span, at.base)
    blend_vectors(active, &visit, &model.latest, sizeof(Visit))
    cdef vec t = at.t.value, span = at.span.value
    # Once the support ends next to the largest value, t changes little, and is noisy.
    cdef vec slack = 1.0 + 1e-9 / larger(at.warp.factor, 1e-12)
    surface.units[0] = slack
    surface.units[1] = vec(1.0) if model.free_shape else slack
    if not model.free_shape:
        surface.escaped = (t < LOWEST_WARP) & (surface.gradient[1] * at.t.d1 < 1e-12)
        return
    if not model.free_scale:
        surface.units[1] = 1.0 / (span + magnitude(t))
    surface.escaped = (t < LOWEST_WARP) | (t > model.highest)
    # Below a shape of -1 the density rises without bound towards the end of the support, and
    # only a known location can hold a maximum there.
    surface.escaped = surface.escaped | ((t <= LOWEST_WARP) & (t <= -span))
    if model.free_loc or not model.maxima:
        surface.escaped = surface.escaped | (t < -1.1 * span)


cdef void start_by_moments(bint maxima, const Outline* outline, vec* point) noexcept nogil:
    """With nothing known, from rough forms of the moment estimates, widened to cover the data."""
    cdef vec skewness, shape, rate, ratio, lowest = vec(0.0)
    if maxima:
        skewness = smaller(larger(outline.skewness, -0.5), 1e6)
        shape = away_from_zero(0.37 * (skewness - 1.14) / (skewness + 1.45))
        rate = 1.28 / ((1.0 - shape * (1.25 + shape)) * outline.deviation)
        lowest = EULER + shape - rate * outline.mean
    else:
        ratio = outline.mean / outline.deviation
        shape = away_from_zero(larger(0.5 * (1.0 - ratio * ratio), -0.6))
        rate = 1.0 / (outline.mean * (1.0 - shape))
    ratio = larger(shape * smaller(rate, 1e290) / larger(1.0 + shape * lowest, 0.1), -0.95)
    point[0] = log1p(ratio)
    point[1] = log(point[0] / shape)


cdef void start_extremes(const Extremes* model, const Outline* outline, vec* point) noexcept nogil:
    """Near the Gumbel or exponential fit, with a shape that is a little positive."""
    cdef vec size = magnitude(away_from_zero(model.shape))
    cdef vec rate = 1.28 / outline.deviation if model.maxima else 1.0 / outline.mean
    if not model.free_scale:
        rate = exp(model.log_rate)
    elif model.maxima and not model.free_loc:
        rate = 1.4 / hypot(outline.deviation, outline.mean - model.loc)
        rate = smaller(rate, 8.0 / model.loc)
    point[0] = log1p(0.05 * smaller(rate, 1e290))
    point[1] = point[2] = vec(0.0)
    if model.free_scale:
        point[1] = log(point[0] / 0.05 if model.free_shape else log1p(size * rate) / size)
    elif not model.free_shape:
        point[1] = select(model.shape < 0.0, -log1p(-smaller(size * rate, 0.9)) / size, 0.0)


cdef vec highest_warp(const Extremes* model, vec depth) noexcept nogil:
    """Past the t that resolves the smallest gap, exp(-depth), the profile has no more turns."""
    cdef vec highest = 1.5 * (depth if model.free_scale else larger(depth, model.log_rate)) + 8.0
    # But a known parameter can hold a GEV's maximum as close to the least value as float64 tells.
    if model.maxima and not model.free_loc:
        highest = larger(highest, select(model.loc > 0.0, 34.0 - log(model.loc), 0.0))
    elif model.maxima and not model.free_scale:
        highest = larger(highest, 36.0 + model.log_rate)
    return smaller(highest, HIGHEST_WARP)


cdef Solution maximize_extremes(Extremes* model, mask where, Fitting* fit) noexcept nogil:
    """Set the status and the mean log-density of u; BOUNDARY means a scale of 0."""
    cdef Peak peak
    cdef Solution solution
    cdef vec[MAX_UNKNOWNS] start
    cdef Surface surface
    cdef vec crowding, spacing
    cdef mask doubted, lost
    cdef Outline outline = outline_of(model.view, where)
    cdef vec depth = -log(smaller(outline.least_positive, 1.0))
    cdef bint has_second = not model.free_shape or (
        model.maxima and (model.free_loc or model.free_scale)
    )
    cdef Problem problem = Problem(
        extremes_surface, extremes_region, model, model.free_shape | has_second << 1, 4.0, 1e-6
    )
    model.highest = highest_warp(model, depth)
    start_extremes(model, &outline, start)
    peak.point = start
    if model.free_shape and model.free_scale and model.free_loc == model.maxima:
        start_by_moments(model.maxima, &outline, peak.point)
    memset(&model.latest, 0, sizeof(Visit))
    if not model.free_shape:
        # Enough ties at the location make the likelihood grow as the scale shrinks.
        crowding = outline.share_at_zero * (1.0 + model.shape)
        if not model.free_loc:
            crowding = select(model.loc == 0.0, crowding, 0.0)
        if model.free_scale:
            mark(fit, where & (crowding >= 1.0), NO_MLE)
            mark(fit, where & (crowding > 1.0), BOUNDARY)
            where = where & (crowding < 1.0)
        climb(fit, &problem, where, &peak)
        mark(fit, peak.escaped & (model.shape < -1.0), NO_MLE)
        fit.loglik = peak.value
        return solution_near(model, peak.point)

    maximize(&problem, where, &peak)
    doubted = where
    if model.view.samples.source.length > FEW_VALUES:
        solution = solution_near(model, peak.point)
        # A gap far too small for the fit can hold a spike that is higher still.
        spacing = larger(solution.t, 0.0) + log(vec(<double>model.view.samples.source.length))
        doubted = ~peak.found | (depth > spacing + 12.0) | ~fits_well(model, &solution, where)
        doubted = doubted & where
    if any_of(doubted):
        lost = search_ridge(&problem, start, vec(LOWEST_WARP), model.highest, doubted, &peak)
        mark(fit, where & ~peak.found, NO_MLE)
        # Data that span more than float64's range can have a maximum beyond the walk.
        lost = lost | (where & ~peak.found & (depth > HIGHEST_WARP - 60.0))
        mark(fit, lost, NOT_CONVERGED)
        extremes_surface(peak.point, doubted, model, &surface)
    fit.loglik = peak.value
    return solution_near(model, peak.point)
