cdef unsigned gev_needs(const Request* request) noexcept nogil:
    if request.method == MLE:
        return 0 if is_free(request, 0) else MEAN
    return SPREAD


cdef vec gev_mean(vec shape) noexcept nogil:
    """(Gamma(1 - shape) - 1) / shape. This and the next are of the standard distribution."""
    cdef LogGamma gamma = log_gamma_1p(-shape)
    return growth(gamma.value).ratio * (EULER + gamma.square * shape)


cdef vec gev_deviation(vec shape) noexcept nogil:
    cdef vec bend = log_gamma_bend(-shape)
    return exp(log_gamma_1p(-shape).value) * sqrt(bend * growth(bend * shape * shape).ratio)


cdef vec gev_lscale(vec shape) noexcept nogil:
    return exp(log_gamma_1p(-shape).value) * LN2 * growth(LN2 * shape).ratio


cdef vec gev_skewness(vec shape) noexcept nogil:
    # With g(k) = Gamma(1 - k shape), `second` and `third` are ln(g(k) / g(1)^k) / shape^2.
    cdef LogGamma once = log_gamma_1p(-shape)
    cdef LogGamma twice = log_gamma_1p(-2.0 * shape)
    cdef LogGamma thrice = log_gamma_1p(-3.0 * shape)
    cdef vec second = 4.0 * twice.square - 2.0 * once.square
    cdef vec third = 9.0 * thrice.square - 3.0 * once.square
    cdef Growth two = growth(second * shape * shape), three = growth(third * shape * shape)
    cdef vec variance = second * two.ratio
    cdef vec moment = (27.0 * thrice.cube - 24.0 * twice.cube + 3.0 * once.cube) + shape * (
        third * third * three.ratio * (1.0 - three.slope)
        - 3.0 * second * variance * (1.0 - two.slope)
    )
    return moment / (variance * sqrt(variance))


cdef vec made_positive(vec x) noexcept nogil:
    """exp(asinh(x)), which rises with x."""
    cdef vec size = magnitude(x) + hypot(x, vec(1.0))
    return select(x < 0.0, 1.0 / size, size)


# Functions for `invert`, of how far the shape is below the largest that has the moment.

cdef vec mean_below_one(vec deficit) noexcept nogil:
    return made_positive(gev_mean(1.0 - deficit))


cdef vec skewness_below_third(vec deficit) noexcept nogil:
    return made_positive(gev_skewness(1.0 / 3.0 - deficit))


cdef vec lskewness_below_one(vec deficit) noexcept nogil:
    """(1 + L-skewness) / 2, which is (3^shape - 2^shape) / (2^shape - 1)."""
    cdef vec shape = 1.0 - deficit
    cdef double log_ratio = 0.4054651081081644  # ln(3 / 2)
    return (log_ratio / LN2) * growth(log_ratio * shape).ratio / growth(-LN2 * shape).ratio


cdef inline void cube_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef vec z = multiply_add(point.x, arguments[0], arguments[1])
    out[0] = z * z * z


cdef void sum_cubes(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, cube_term, arguments.values, sums, 0, 1)


cdef vec sample_skewness(const Summary* data, const Fitting* fit) noexcept nogil:
    cdef vec[2] arguments
    cdef vec deviation = standard_deviation(&data.values)
    cdef vec shrink = 1.0 / unit_of(deviation)
    cdef vec size = sqrt(data.values.variance) * (data.values.unit * shrink)
    cdef vec miss = data.values.mean.error * shrink / size
    arguments[0], arguments[1] = shrink, -data.values.mean.value * shrink
    cdef vec cubes = scan_mean(fit.samples, sum_cubes, arguments, 2, fit.active)
    cubes = cubes / (size * size * size) - miss * (3.0 + miss * miss)
    return select(is_constant(data), NAN, cubes)


cdef vec match_shape(Fitting* fit, Falling moment, vec observed, double pole) noexcept nogil:
    # Beyond this cap the shape is its pole to 13 digits.
    cdef vec target = made_positive(clamp(observed, vec(-DBL_MAX), vec(1e13)))
    return pole - invert(fit, moment, target, 3.0 * pole / (2.0 + target), target > 0.0)


cdef vec match_lskewness(Fitting* fit, vec skewness) noexcept nogil:
    cdef vec target = 0.5 * (1.0 + skewness)
    cdef mask inside = magnitude(skewness) < 1.0 - 1e-14
    return 1.0 - invert(fit, lskewness_below_one, target, -1.8 * log(target), inside)


cdef void match_gev(const Summary* data, Fitting* fit, Tail* tail) noexcept nogil:
    """The shape from the skewness and the scale from the spread, but one unknown from the mean."""
    cdef LMoments lmoments
    cdef vec mean
    cdef bint by_moments = fit.request.method == MOMENTS
    cdef bint alone = fit.request.free in (1, 2, 4)
    if not (alone or by_moments):
        lmoments = find_lmoments(fit.samples, fit.active, True)
    if is_free(&fit.request, 0) and alone:
        mean = distance_in(tail.scale, data.values.mean, tail.loc)
        tail.shape = match_shape(fit, mean_below_one, mean, 1.0)
    elif is_free(&fit.request, 0) and by_moments:
        tail.shape = match_shape(fit, skewness_below_third, sample_skewness(data, fit), 1.0 / 3.0)
    elif is_free(&fit.request, 0):
        tail.shape = match_lskewness(fit, lmoments.skewness)
    else:
        mark(fit, tail.shape >= (0.5 if by_moments and not alone else 1.0), NO_MLE)
    if is_free(&fit.request, 2) and alone:
        tail.scale = distance_in(gev_mean(tail.shape), data.values.mean, tail.loc)
    elif is_free(&fit.request, 2) and by_moments:
        tail.scale = standard_deviation(&data.values) / gev_deviation(tail.shape)
    elif is_free(&fit.request, 2):
        tail.scale = lmoments.scale / gev_lscale(tail.shape)
    if is_free(&fit.request, 1):
        tail.loc = minus(data.values.mean, tail.scale * gev_mean(tail.shape))


cdef void solve_gev(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Tail tail = Tail(fit.params[0], fit.params[1], fit.params[2])
    if fit.request.free and fit.request.method != MLE and any_of(fit.active):
        match_gev(data, fit, &tail)
    fit_tail(&tail, True, data, fit)
    fit.params[0], fit.params[1], fit.params[2] = tail.shape, tail.loc, tail.scale


cdef vec apply_gev_mean(const vec* operands) noexcept nogil:
    return gev_mean(operands[0])


cdef vec apply_gev_deviation(const vec* operands) noexcept nogil:
    return gev_deviation(operands[0])


register_pointwise("gev_mean", apply_gev_mean, 1)
register_pointwise("gev_deviation", apply_gev_deviation, 1)
register("gev", ("mle", "moments", "lmoments"), gev_needs, solve_gev)
