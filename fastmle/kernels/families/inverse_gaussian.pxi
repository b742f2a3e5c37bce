cdef enum:
    # The root of mean(1 / x) - 1 / mean(x), which unlike its square stays in range.
    INVERSE_SPREAD


cdef inline void reciprocal_term(const Point* point, const vec* pivot, vec* out) noexcept nogil:
    out[0] = point.x - pivot[0]
    out[1] = out[0] / point.x


cdef void sum_reciprocals(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, reciprocal_term, arguments.values, sums, SUM_OWN, 2)


cdef void stream_reciprocals(const Stream* stream, bint single, Sums* out) noexcept nogil:
    stream_term(stream, reciprocal_term, single, out)


cdef void inverse_gap_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef vec centre = arguments[0], unit = arguments[1]
    cdef vec root = (point.x - centre) / centre * (unit / sqrt(point.x))
    out[0] = root * root


cdef void sum_inverse_gaps(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, inverse_gap_term, arguments.values, sums, 0, 1)


cdef vec careful_inverse_spread(const Samples* samples, mask wanted, Summary* data) noexcept nogil:
    """From the terms (x - mean)^2 / (x mean^2), which are all positive."""
    cdef vec[2] arguments
    careful_moments(samples, wanted, no_lane(), &data.values)
    cdef Wide mean = data.values.mean
    cdef vec unit = unit_of(sqrt(data.low))
    cdef vec miss = mean.error / mean.value * (unit / sqrt(mean.value))
    arguments[0], arguments[1] = mean.value, unit
    return sqrt(scan_mean(samples, sum_inverse_gaps, arguments, 2, wanted) - miss * miss) / unit


cdef void finish_reciprocals(const Samples* samples, mask active, Summary* data) noexcept nogil:
    # About the pivot, two terms as large as the coefficient of variation leave its square.
    cdef vec total = sum_at(samples.survey, SUM_VALUES), shift = sum_at(samples.survey, SUM_OWN)
    cdef vec gap = shift - data.values.mean.value * sum_at(samples.survey, SUM_OWN + 1)
    cdef vec spread = select(is_constant(data), 0.0, sqrt(gap * (1.0 / (total * samples.pivot))))
    cdef vec least = larger(0.015 * magnitude(shift), 2.5e-4 * total)
    cdef mask wanted = active & ~is_constant(data) & ~(fits_product(data) & (gap > least))
    if any_of(wanted):
        spread = select(wanted, careful_inverse_spread(samples, wanted, data), spread)
    data.own[INVERSE_SPREAD] = spread


cdef vec inverse_spread_about(const Summary* data, Wide centre) noexcept nogil:
    """The root of the mean of (x - centre)^2 / (x centre^2)."""
    cdef Wide mean = data.values.mean
    return hypot(
        data.own[INVERSE_SPREAD], wide_difference(mean, centre) / sqrt(mean.value) / centre.value
    )


cdef void pool_reciprocals(
    const Summary* a, const Summary* b, const vec* shares, Summary* whole
) noexcept nogil:
    whole.own[INVERSE_SPREAD] = blend_roots(
        shares,
        inverse_spread_about(a, whole.values.mean),
        inverse_spread_about(b, whole.values.mean),
    )


cdef unsigned RECIPROCALS = register_statistic(
    ("inverse_spread",),
    OwnStatistic(sum_reciprocals, stream_reciprocals, finish_reciprocals, pool_reciprocals),
)


cdef inline unsigned inverse_gaussian_needs(const Request* request) noexcept nogil:
    cdef unsigned needs = MEAN, reciprocals = MEAN | PIVOT | RECIPROCALS << OWN_SHIFT
    if is_free(request, 1):
        needs = SPREAD if request.method == MOMENTS else reciprocals
    return needs | (reciprocals | LOG_MEAN if request.loglik else 0)


cdef vec match_inverse_gaussian(const Summary* data, const Fitting* fit) noexcept nogil:
    """The shape at which the variance, mean^3 / shape, is the mean square about the mean."""
    cdef vec mean = fit.params[0], spread = standard_deviation(&data.values)
    if not is_free(&fit.request, 0):
        spread = hypot(spread, minus(data.values.mean, mean))
    return mean * (mean / spread) * (mean / spread)


cdef inline void solve_inverse_gaussian(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec root, spread = data.own[INVERSE_SPREAD]
    cdef bint by_mle = is_free(&fit.request, 1) and fit.request.method == MLE
    if is_free(&fit.request, 0):
        fit.params[0] = data.values.mean.value
    elif by_mle or fit.request.loglik:
        spread = inverse_spread_about(data, widen(fit.params[0]))
    if by_mle:
        root = 1.0 / spread
        fit.params[1] = root * root
    elif is_free(&fit.request, 1):
        fit.params[1] = match_inverse_gaussian(data, fit)
    if fit.request.loglik:
        if not by_mle:
            root = sqrt(fit.params[1])
        spread = spread * root
        fit.loglik = log(root) - 0.5 * (LN_2PI + spread * spread) - 1.5 * data.logs.mean.value
    if is_free(&fit.request, 1):
        mark_unbounded(fit, is_constant(data) & (data.low == fit.params[0]))


cdef bint express_inverse_gaussian(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, inverse_gaussian_needs, solve_inverse_gaussian, 2, 0b11)


register(
    "inverse_gaussian",
    ("mle", "moments"),
    inverse_gaussian_needs,
    solve_inverse_gaussian,
    express_inverse_gaussian,
)
