cdef enum:
    # The root of mean(1 / x) - 1 / mean(x), which unlike its square stays in range.
    INVERSE_SPREAD

cdef enum:
    # Values that share one division.
    FRACTIONS = 4


cdef inline void add_fractions(
    const Tile* tile, Py_ssize_t start, Py_ssize_t count, bint weighted, vec pivot, vec* totals
) noexcept nogil:
    cdef Py_ssize_t i
    cdef vec x, shift, weight, shifts = vec(0.0), top = vec(0.0), bottom = vec(1.0)
    for i in range(count):
        x = row_of(tile.values, start + i)
        shift = x - pivot
        if weighted:
            weight = row_of(tile.weights, start + i)
            x = select(weight == 0.0, pivot, x)
            shift = weight * (x - pivot)
        shifts = shifts + shift if i else shift
        top = multiply_add(top, x, shift * bottom) if i else shift
        bottom = bottom * x if i else x
    totals[0] = totals[0] + shifts
    totals[1] = totals[1] + top / bottom


cdef void sum_reciprocals(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    """Sum x - pivot and (x - pivot) / x. Right only for values within LARGEST_FACTOR of 1."""
    cdef Py_ssize_t run, runs = tile.rows // FRACTIONS
    cdef vec pivot = arguments.values[0]
    cdef vec[2] totals
    totals[0] = totals[1] = vec(0.0)
    if tile.weighted:
        for run in range(runs):
            add_fractions(tile, run * FRACTIONS, FRACTIONS, True, pivot, totals)
    else:
        for run in range(runs):
            add_fractions(tile, run * FRACTIONS, FRACTIONS, False, pivot, totals)
    if tile.rows % FRACTIONS:
        add_fractions(tile, runs * FRACTIONS, tile.rows % FRACTIONS, tile.weighted, pivot, totals)
    set_sum(sums, SUM_OWN, widen(totals[0]))
    set_sum(sums, SUM_OWN + 1, widen(totals[1]))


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
    cdef vec shift = sum_at(samples.survey, SUM_OWN) / data.values.mean.value
    cdef vec gap = shift - sum_at(samples.survey, SUM_OWN + 1)
    cdef vec spread = select(is_constant(data), 0.0, sqrt(gap / (samples.count * samples.pivot)))
    cdef vec least = larger(0.015 * magnitude(shift), 2.5e-4 * samples.count)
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


cdef unsigned RECIPROCALS = MEAN | PIVOT | register_statistic(
    ("inverse_spread",), OwnStatistic(sum_reciprocals, finish_reciprocals, pool_reciprocals)
)


cdef unsigned inverse_gaussian_needs(const Request* request) noexcept nogil:
    cdef unsigned needs = MEAN
    if is_free(request, 1):
        needs = SPREAD if request.method == MOMENTS else RECIPROCALS
    return needs | (RECIPROCALS | LOG_MEAN if request.loglik else 0)


cdef vec match_inverse_gaussian(const Summary* data, const Fitting* fit) noexcept nogil:
    """The shape at which the variance, mean^3 / shape, is the mean square about the mean."""
    cdef vec mean = fit.params[0], spread = standard_deviation(&data.values)
    if not is_free(&fit.request, 0):
        spread = hypot(spread, minus(data.values.mean, mean))
    return mean * (mean / spread) * (mean / spread)


cdef void solve_inverse_gaussian(const Summary* data, Fitting* fit) noexcept nogil:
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
        mark(fit, fit.params[1] == 0.0, NO_MLE)
        mark_unbounded(fit, is_constant(data) & (data.low == fit.params[0]))


register("inverse_gaussian", ("mle", "moments"), inverse_gaussian_needs, solve_inverse_gaussian)
