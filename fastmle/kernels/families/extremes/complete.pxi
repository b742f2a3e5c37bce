# From the search to the parameters of a GEV or generalized Pareto fit, and its log-likelihood.


cdef struct Tail:
    # The parameters of either family.
    vec shape
    vec loc
    vec scale


cdef inline vec reduced(vec z, vec shape) noexcept nogil:
    """ln(1 + shape z) / shape, for a shape that is `away_from_zero`."""
    return near_one(fused(shape, z, vec(1.0)), shape * z).log / shape


cdef void tail_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef vec shape = arguments[0]
    cdef vec y = reduced(point.x / arguments[1], shape)
    out[0] = select(shape == -1.0, 0.0, -(1.0 + shape) * y)
    out[1] = gumbel_curve(y).bend


cdef void sum_tails(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, tail_term, arguments.values, sums, 0, 2)


cdef vec room_in(const Tail* tail, const Summary* data) noexcept nogil:
    """The least 1 + shape z of a sample, which is negative if a value is outside the support."""
    cdef vec edge = select(tail.shape < 0.0, data.high, data.low)
    cdef vec z = distance_in(tail.scale, widen(edge), tail.loc)
    return select(tail.shape == 0.0, 1.0, fused(tail.shape, z, vec(1.0)))


cdef vec tail_loglik(
    const Tail* tail, bint maxima, const Summary* data, const Fitting* fit
) noexcept nogil:
    cdef View view
    cdef Sums sums
    cdef vec[2] arguments
    cdef vec unit = unit_about(data, tail.loc, tail.scale)
    view_standardized(&view, fit.samples, tail.loc, unit)
    arguments[0], arguments[1] = away_from_zero(tail.shape), tail.scale / unit
    scan_view(&view, sum_tails, arguments, 2, fit.active, &sums)
    cdef vec loglik = mean_at(fit.samples, &sums, 0) - log(tail.scale)
    if maxima:
        loglik = loglik - mean_at(fit.samples, &sums, 1)
    return select((room_in(tail, data) < 0.0) | is_nan(loglik), -INFINITY, loglik)


cdef void cover(Tail* tail, const Extremes* model, const Summary* data, mask where) noexcept nogil:
    """Undo any rounding that has left a value at or beyond the end of the support."""
    cdef int _attempt
    cdef vec nudge = vec(DBL_EPSILON)
    cdef vec room
    for _attempt in range(8):
        room = room_in(tail, data)
        where = where & ((room < 0.0) | ((room == 0.0) & (tail.shape != -1.0)))
        if not any_of(where):
            return
        if model.free_loc:
            room = nudge * larger(magnitude(tail.loc), tail.scale)
            tail.loc = select(where, tail.loc + select(tail.shape < 0.0, room, -room), tail.loc)
        elif model.free_scale:
            tail.scale = select(where, tail.scale * (1.0 + nudge), tail.scale)
        else:
            tail.shape = select(where, tail.shape * (1.0 - nudge), tail.shape)
        nudge = 2.0 * nudge


cdef mask solve_by_hand(
    Tail* tail, const Extremes* model, const Summary* data, Fitting* fit
) noexcept nogil:
    """Fit where the maximum has a closed form, or none, and return those lanes."""
    cdef mask point = is_constant(data)
    if not model.free_loc:
        point = point & (data.low == tail.loc)
    if model.free_shape:
        mark(fit, point, NO_MLE)
        return point
    # At a shape of -1 the maximum puts the end of the support as low as it can be.
    cdef mask flat = tail.shape == -1.0
    cdef mask rising = tail.shape < -1.0 if model.free_loc or not model.maxima else no_lane()
    cdef Wide mean = data.values.mean if model.maxima else widen(data.high)
    cdef vec shape = away_from_zero(tail.shape)
    cdef vec mode = expm1(-shape * log1p(shape)) / shape
    if model.free_loc and model.free_scale:
        tail.loc, tail.scale = mean.value, -minus(mean, data.high)
    elif model.free_loc:
        tail.loc = data.high - tail.scale * select(flat, 1.0, mode)
    else:
        tail.scale = larger(data.high - tail.loc, -minus(mean, tail.loc))
    mark(fit, rising, NO_MLE)
    if model.free_scale:
        mark(fit, point, BOUNDARY)
    return point | flat | rising


cdef void maximize_tail(
    Tail* tail, Extremes* model, const Summary* data, Fitting* fit
) noexcept nogil:
    cdef View view
    cdef Solution found
    cdef vec unit, width, w
    cdef vec low = data.low if model.free_loc else smaller(data.low, tail.loc)
    cdef vec high = data.high if model.free_loc else larger(data.high, tail.loc)
    cdef mask by_hand = fit.active & solve_by_hand(tail, model, data, fit)
    cdef mask where = fit.active & ~by_hand
    if any_of(where):
        view_between(&view, fit.samples, low, high)
        unit, width = 1.0 / view.frame[0], view.frame[2]
        model.view, model.shape = &view, tail.shape
        model.loc = multiply_add(tail.loc, view.frame[0], view.frame[1]) / width
        if not model.free_scale:
            model.log_rate = log_ratio(unit, tail.scale) + log(width)
        found = maximize_extremes(model, where, fit)
        fit.loglik = fit.loglik - (log(unit) + log(width))
        if model.free_shape:
            tail.shape = found.t / found.span
        if model.free_loc:
            w = multiply_add(share_at(&found, 0.0), width, -view.frame[1])
            tail.loc = select(where, w * unit, tail.loc)
        if model.free_scale:
            w = exp(-found.t * found.base / found.span) / (found.span * (found.excess / found.t))
            tail.scale = select(where, w * width * unit, tail.scale)
    cover(tail, model, data, fit.active & (fit.status == <double>OK))
    if fit.request.loglik and any_of(by_hand):
        fit.loglik = select(by_hand, tail_loglik(tail, model.maxima, data, fit), fit.loglik)
    cdef mask collapsed = fit.status == <double>BOUNDARY
    if model.free_scale:
        tail.scale = select(collapsed, 0.0, tail.scale)
        mark(fit, (tail.scale == 0.0) & (fit.status == <double>OK), NO_MLE)
    if model.free_loc:
        tail.loc = select(collapsed, low, tail.loc)
    mark_unbounded(fit, collapsed)


cdef void fit_tail(Tail* tail, bint maxima, const Summary* data, Fitting* fit) noexcept nogil:
    """Maximize unless another method has set the parameters, and complete the fit."""
    cdef Extremes model
    model.maxima = maxima
    model.free_shape = is_free(&fit.request, 0)
    model.free_loc = maxima and is_free(&fit.request, 1)
    model.free_scale = is_free(&fit.request, 2 if maxima else 1)
    if fit.request.free and fit.request.method == MLE:
        maximize_tail(tail, &model, data, fit)
        if fit.request.loglik and any_of(fit.active):
            inform_tail(tail, maxima, data, fit)
        return
    if fit.request.loglik and any_of(fit.active):
        fit.loglik = tail_loglik(tail, maxima, data, fit)
    if not fit.request.free:
        mark(fit, room_in(tail, data) < 0.0, INVALID)
    if model.free_scale:
        mark(fit, tail.scale < 0.0, NO_MLE)
        mark(fit, (tail.scale == 0.0) & (fit.status == <double>OK), BOUNDARY)
        mark_unbounded(fit, (fit.status == <double>BOUNDARY) & is_constant(data))


cdef vec apply_reduced(const vec* operands) noexcept nogil:
    cdef vec z = operands[0], shape = away_from_zero(operands[1])
    cdef vec y = select(magnitude(shape * z) < 1e-30, z, reduced(z, shape))
    y = select(shape * z == INFINITY, (log(magnitude(shape)) + log(magnitude(z))) / shape, y)
    # Rounding can put the end of the support a little outside it.
    y = select(fused(shape, z, vec(1.0)) < 0.0, -INFINITY / shape, y)
    return select(operands[1] == 0.0, z, y)


register_pointwise("reduced", apply_reduced, 2)
