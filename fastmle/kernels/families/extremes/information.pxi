# The observed information of a GEV or generalized Pareto fit. The search's own curvature is in
# other coordinates, with some of them maximized out, so this takes a pass of its own.


cdef inline void bends_term(vec x, const vec* arguments, bint maxima, vec* out) noexcept nogil:
    """The second derivatives of the log-density, as a lower triangle in (shape, loc, scale)."""
    cdef vec shape = arguments[0], over_shape = arguments[1], z = x * arguments[2]
    cdef vec u = shape * z, ratio = fused(shape, z, vec(1.0))
    cdef vec inverse = 1.0 / ratio, y = near_one(ratio, u).log * over_shape
    cdef vec w = z * inverse
    # The derivatives of y in the shape, by their series where they cancel.
    cdef mask near = magnitude(u) < 1e-3
    cdef vec first = (w - y) * over_shape
    cdef vec second = select(
        near,
        z * z * z * multiply_add(u, multiply_add(u, 2.4, -1.5), 2.0 / 3.0),
        -(w * w + 2.0 * first) * over_shape,
    )
    first = select(near, -0.5 * (shape * second + w * w), first)
    cdef vec tail = raised_exp(larger(-y, -600.0), 0.0) if maxima else vec(0.0)
    cdef vec net = tail - (1.0 + shape)
    cdef vec by_z = -(tail + shape * net), by_shape = tail * first + 1.0 + net * w
    out[0] = (tail - 1.0) * second - tail * first * first + w * w
    out[1] = by_shape * inverse
    out[2] = by_z * inverse * inverse
    out[3] = by_shape * w
    out[4] = (by_z * w + net) * inverse
    out[5] = (by_z * w + 2.0 * net) * w + 1.0


cdef inline void maximum_bends_term(const Point* point, const vec* given, vec* out) noexcept nogil:
    bends_term(point.x, given, True, out)


cdef inline void excess_bends_term(const Point* point, const vec* given, vec* out) noexcept nogil:
    bends_term(point.x, given, False, out)


cdef void sum_maximum_bends(const Tile* tile, const Arguments* given, Sums* sums) noexcept nogil:
    fold(tile, maximum_bends_term, given.values, sums, 0, MAX_ENTRIES)


cdef void sum_excess_bends(const Tile* tile, const Arguments* given, Sums* sums) noexcept nogil:
    fold(tile, excess_bends_term, given.values, sums, 0, MAX_ENTRIES)


cdef void inform_tail(
    const Tail* tail, bint maxima, const Summary* data, Fitting* fit
) noexcept nogil:
    cdef int k
    cdef View view
    cdef Sums sums
    cdef vec[3] arguments
    cdef vec unit = unit_about(data, tail.loc, tail.scale)
    view_standardized(&view, fit.samples, tail.loc, unit)
    arguments[0] = away_from_zero(tail.shape)
    arguments[1], arguments[2] = 1.0 / arguments[0], unit / tail.scale
    scan_view(
        &view, sum_maximum_bends if maxima else sum_excess_bends, arguments, 3, fit.active, &sums
    )
    for k in range(MAX_ENTRIES):
        fit.information[k] = -mean_at(fit.samples, &sums, k)
    if not maxima:
        inform(fit, 1, 0, fit.information[entry_of(2, 0)])
        inform(fit, 1, 1, fit.information[entry_of(2, 2)])
