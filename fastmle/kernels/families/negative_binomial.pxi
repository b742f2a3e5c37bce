cdef unsigned negative_binomial_needs(const Request* request) noexcept nogil:
    return SPREAD if both_free(request) else MEAN


cdef struct Counts:
    const Samples* samples
    vec mean
    vec log_p  # NaN if p is free


cdef void shape_score_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    # digamma(x + shape) - digamma(shape) - ln(1 + mean / shape), less a term that sums to zero.
    # What is left is of the order of the score, however close the data are to a Poisson's.
    cdef Digamma tail
    cdef vec shape = arguments[0], mean = arguments[1], inverse = arguments[2]
    tail.rest, tail.slope = arguments[3], arguments[4]
    cdef Digamma drop = digamma_drop(shape, point.x, tail)
    cdef vec excess = (point.x - mean) * inverse
    out[0] = drop.rest - near_one((point.x + shape) * inverse, excess).gap
    out[1] = shape / (point.x + shape) * excess * excess - drop.slope


cdef void sum_shape_score(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, shape_score_term, arguments.values, sums, 0, 2)


cdef Tangent shape_equation(vec shape, mask active, void* context) noexcept nogil:
    cdef Sums sums
    cdef Tangent score
    cdef vec[5] arguments
    cdef Counts* counts = <Counts*>context
    cdef Digamma tail = digamma_tail(shape)
    arguments[0], arguments[1], arguments[2] = shape, counts.mean, 1.0 / (shape + counts.mean)
    arguments[3], arguments[4] = tail.rest, tail.slope
    scan(counts.samples, sum_shape_score, arguments, 5, active, &sums)
    score.value = mean_at(counts.samples, &sums, 0)
    score.slope = mean_at(counts.samples, &sums, 1)
    if all_of(is_nan(counts.log_p)):
        # The score fades like 1 / shape^2; Newton does better on the score with that taken out.
        score.slope = score.slope + score.value * (1.0 + shape * arguments[2])
    else:
        score.value = score.value + (log1p(counts.mean / shape) + counts.log_p)
        score.slope = score.slope - counts.mean * arguments[2]
    return score


cdef vec overdispersion(const Summary* data, const Samples* samples) noexcept nogil:
    """variance / mean - 1. Its sign says if an estimate exists, so it is exact for counts."""
    cdef vec n = samples.count
    cdef vec total = sum_at(samples.survey, SUM_VALUES)
    cdef vec shifted = sum_at(samples.survey, SUM_SHIFTED)
    cdef vec squares = sum_at(samples.survey, SUM_SQUARES)
    cdef vec exact = wide_difference(
        exact_product(n, squares - total), exact_product(shifted, shifted)
    )
    cdef mask whole = (n == nearest(n)) & (total == nearest(total)) & (squares == nearest(squares))
    cdef vec unit = data.values.unit
    cdef vec rounded = data.values.variance * unit / data.values.mean.value * unit - 1.0
    return select(
        whole & (n + total + squares < TWO_TO_52),
        exact / (n * total),
        select(magnitude(rounded) < 1e-14, 0.0, rounded),
    )


cdef void mass_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef vec shape = arguments[0]
    out[0] = log_binomial(shape, point.x, arguments[1], arguments[2]) - log1p(point.x / shape)


cdef void sum_masses(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, mass_term, arguments.values, sums, 0, 1)


cdef void negative_binomial_loglik(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec[3] arguments
    cdef vec shape = fit.params[0], p = fit.params[1], mean = data.values.mean.value
    cdef mask poisson = fit.active & (shape == INFINITY)
    cdef mask regular = fit.active & (shape > 0.0) & (shape < INFINITY)
    fit.limit = mean
    arguments[0], arguments[1] = shape, p
    arguments[2] = mean / (shape + mean) if is_free(&fit.request, 1) else 1.0 - p
    if any_of(regular):
        fit.loglik = select(regular, scan_mean(fit.samples, sum_masses, arguments, 3, regular), 0.0)
    if any_of(poisson):
        fit.loglik = select(
            poisson, scan_mean(fit.samples, sum_poisson, &mean, 1, poisson), fit.loglik
        )


cdef void fit_negative_binomial_shape(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Counts counts
    cdef vec shape, excess, p = fit.params[1]
    cdef mask edge = data.high == 0.0
    cdef bint free_p = is_free(&fit.request, 1)
    counts.samples, counts.mean = fit.samples, data.values.mean.value
    if free_p:
        excess = overdispersion(data, fit.samples)
        edge = edge | (excess <= 0.0)
        shape, counts.log_p = counts.mean / excess, vec(NAN)
    else:
        shape, counts.log_p = counts.mean * p / (1.0 - p), log(p)
    if fit.request.method == MLE:
        shape = solve_for(fit, shape_equation, &counts, shape, ~edge)
    fit.params[0] = select(edge, INFINITY if free_p else 0.0, shape)
    mark(fit, edge, BOUNDARY)
    if free_p and fit.request.method == MOMENTS:
        mark(fit, excess < 0.0, NO_MLE)


cdef void solve_negative_binomial(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec shape
    if is_free(&fit.request, 0):
        fit_negative_binomial_shape(data, fit)
    if is_free(&fit.request, 1):
        shape = fit.params[0]
        fit.params[1] = select(shape == INFINITY, 1.0, shape / (shape + data.values.mean.value))
        mark(fit, data.high == 0.0, BOUNDARY)
    if fit.request.loglik:
        negative_binomial_loglik(data, fit)


register(
    "negative_binomial", ("mle", "moments"), negative_binomial_needs, solve_negative_binomial
)
