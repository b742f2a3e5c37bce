cdef inline unsigned negative_binomial_needs(const Request* request) noexcept nogil:
    return SPREAD if both_free(request) else MEAN


cdef struct Counts:
    const Samples* samples
    vec mean
    bint free_p
    vec log_p  # if it is known
    Tails tails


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


cdef void rise_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    # digamma(x + shape) - digamma(shape) whole, which a known p has to be weighed against.
    cdef vec shape = arguments[0]
    cdef Digamma drop = digamma_drop(shape, point.x, Digamma(arguments[3], arguments[4]))
    out[0] = drop.rest + log1p(point.x / shape)
    out[1] = -(point.x / (point.x + shape) + drop.slope)


cdef void sum_rises(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, rise_term, arguments.values, sums, 0, 2)


cdef Tangent score_by_values(const Counts* counts, vec shape, mask wanted) noexcept nogil:
    cdef Sums sums
    cdef Tangent score
    cdef vec[5] arguments
    cdef Digamma tail = digamma_tail(shape)
    arguments[0], arguments[1], arguments[2] = shape, counts.mean, 1.0 / (shape + counts.mean)
    arguments[3], arguments[4] = tail.rest, tail.slope
    cdef Statistic terms = sum_shape_score if counts.free_p else sum_rises
    scan(counts.samples, terms, arguments, 5, wanted, &sums)
    score.value = mean_at(counts.samples, &sums, 0)
    score.slope = mean_at(counts.samples, &sums, 1)
    return score


cdef Tangent score_by_levels(const Counts* counts, vec shape) noexcept nogil:
    """The same from the steps 1 / (shape + level), each less 1 / (shape + mean)."""
    cdef int level
    cdef Tangent score
    cdef vec inverse, step, steps = vec(0.0), bends = vec(0.0)
    cdef vec typical = 1.0 / (shape + counts.mean)
    cdef vec q = counts.mean * typical
    for level in range(counts.tails.levels):
        inverse = 1.0 / (shape + <double>level)
        step = counts.tails.above[level] * (counts.mean - <double>level) * inverse
        steps = steps + step
        bends = bends + step * (shape * (inverse + typical))
    score.value = steps * typical - near_one(shape * typical, -q).gap
    score.slope = q * q - bends * typical
    return score


cdef Tangent rise_by_levels(const Counts* counts, vec shape) noexcept nogil:
    cdef int level
    cdef vec inverse, step, steps = vec(0.0), bends = vec(0.0)
    for level in range(counts.tails.levels):
        inverse = 1.0 / (shape + <double>level)
        step = counts.tails.above[level] * inverse
        steps, bends = steps + step, bends + step * (shape * inverse)
    return Tangent(steps, -bends)


cdef Tangent shape_equation(vec shape, mask active, void* context) noexcept nogil:
    cdef Tangent other
    cdef Counts* counts = <Counts*>context
    cdef mask large = active & ~counts.tails.small
    cdef Tangent score = (
        score_by_levels(counts, shape) if counts.free_p else rise_by_levels(counts, shape)
    )
    if any_of(large):
        other = score_by_values(counts, shape, large)
        score.value = select(large, other.value, score.value)
        score.slope = select(large, other.slope, score.slope)
    if counts.free_p:
        # The score fades like 1 / shape^2; Newton does better on the score with that taken out.
        score.slope = score.slope + score.value * (1.0 + shape / (shape + counts.mean))
    else:
        score.value = score.value + counts.log_p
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
    cdef vec rounded = data.values.variance / (data.values.mean.value / unit) * unit - 1.0
    return select(
        whole & (n + total + squares < TWO_TO_52),
        exact / (n * total),
        select(magnitude(rounded) < 1e-14, 0.0, rounded),
    )


cdef void mass_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef vec shape = arguments[0]
    out[0] = log_binomial(shape, point.x, arguments[1], arguments[2]) - log1p(point.x / shape)
    # The expected successes of a tiny shape alone would underflow.
    out[0] = select(point.x == 0.0, arguments[3], out[0])


cdef void sum_masses(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, mass_term, arguments.values, sums, 0, 1)


cdef vec loglik_by_levels(const Counts* counts, vec shape, vec p, vec q) noexcept nogil:
    """The log-mass of 0, and the ratio of each mass to the one before."""
    cdef int level
    cdef mask poisson = shape == INFINITY
    cdef vec rate = select(poisson, counts.mean, shape * q)
    cdef vec total = select(poisson, -counts.mean, times_log(shape, p, q))
    cdef vec above, ratio
    for level in range(counts.tails.levels):
        above = counts.tails.above[level]
        ratio = select(above > 0.0, (rate + q * <double>level) * (1.0 / (level + 1)), 1.0)
        total = total + above * log(ratio)
    return total


cdef void tabulate_negative_binomial(double shape, double* table) noexcept nogil:
    """The logarithm of each count's coefficient, less x ln(shape) where that would swamp it."""
    cdef int row, x
    cdef vec level
    cdef Wide total = widen(vec(0.0))
    for row in range(TABULATED // LANES):
        x = row * LANES
        level = lane_numbers() + <double>x
        store(table + x, log((shape + level) / max(shape, 1.0) / (level + 1.0)))
    for x in range(TABULATED):
        level = vec(table[x])
        table[x] = (total.value + total.error).get(0)
        total = accumulate(total, widen(level))


cdef inline bint is_tabled(const Samples* samples) noexcept nogil:
    return samples.survey.used >> SUM_FACTORIALS & 1


cdef inline vec loglik_by_table(const Counts* counts, vec shape, vec p, vec q) noexcept nogil:
    cdef vec steps = select(counts.mean == 0.0, 0.0, counts.mean * log(q * larger(shape, 1.0)))
    cdef vec coefficients = mean_at(counts.samples, counts.samples.survey, SUM_FACTORIALS)
    return times_log(shape, p, q) + (steps + coefficients)


cdef inline void negative_binomial_loglik(const Counts* counts, Fitting* fit) noexcept nogil:
    cdef vec[4] arguments
    cdef vec shape = fit.params[0], p = fit.params[1], mean = counts.mean
    cdef mask large = fit.active & ~counts.tails.small
    cdef mask poisson = large & (shape == INFINITY)
    cdef mask regular = large & (shape < INFINITY)
    fit.limit = mean
    arguments[0], arguments[1] = shape, p
    arguments[2] = mean / (shape + mean) if is_free(&fit.request, 1) else 1.0 - p
    if is_tabled(fit.samples):
        fit.loglik = loglik_by_table(counts, shape, p, arguments[2])
    else:
        fit.loglik = loglik_by_levels(counts, shape, p, arguments[2])
    if any_of(regular):
        arguments[3] = times_log(shape, p, arguments[2])
        fit.loglik = select(
            regular, scan_mean(fit.samples, sum_masses, arguments, 4, regular), fit.loglik
        )
    if any_of(poisson):
        fit.loglik = select(
            poisson, scan_mean(fit.samples, sum_poisson, &mean, 1, poisson), fit.loglik
        )


cdef void fit_negative_binomial_shape(
    const Summary* data, Counts* counts, Fitting* fit
) noexcept nogil:
    cdef vec shape, excess, p = fit.params[1]
    cdef mask edge = data.high == 0.0
    cdef bint free_p = is_free(&fit.request, 1)
    counts.free_p = free_p
    if free_p:
        excess = overdispersion(data, fit.samples)
        edge = edge | (excess <= 0.0)
        shape = counts.mean / excess
    else:
        counts.log_p = log(p)
        shape = counts.mean * p / (1.0 - p)
        if fit.request.method == MLE:
            # The moment estimate is far too small when p is.
            shape = larger(shape, smaller(counts.mean, 1.0) / -counts.log_p)
    if fit.request.method == MLE:
        shape = solve_for(fit, shape_equation, counts, shape, ~edge)
    fit.params[0] = select(edge, INFINITY if free_p else 0.0, shape)
    mark(fit, edge, BOUNDARY)
    if free_p and fit.request.method == MOMENTS:
        mark(fit, excess < 0.0, NO_MLE)


cdef void inform_negative_binomial(Counts* counts, Fitting* fit) noexcept nogil:
    cdef vec shape = fit.params[0]
    cdef vec q = counts.mean / (shape + counts.mean)
    cdef mask wanted = fit.active & (fit.status == <double>OK)
    cdef vec own = -shape * shape_equation(select(wanted, shape, 1.0), wanted, counts).slope
    # With p free, the equation is that of the profile.
    inform(fit, 0, 0, own + shape * q if is_free(&fit.request, 1) else own)
    inform(fit, 1, 0, -shape * q)


cdef inline void solve_negative_binomial(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec shape
    cdef Counts counts
    counts.samples, counts.mean = fit.samples, data.values.mean.value
    if fit.request.loglik and is_tabled(fit.samples):
        counts.tails.small = data.high < <double>TABULATED
    elif fit.request.loglik or is_free(&fit.request, 0) and fit.request.method == MLE:
        count_tails(fit.samples, fit.active, &counts.tails)
    if is_free(&fit.request, 0):
        fit_negative_binomial_shape(data, &counts, fit)
    if is_free(&fit.request, 1):
        shape = fit.params[0]
        fit.params[1] = select(shape == INFINITY, 1.0, shape / (shape + data.values.mean.value))
        inform(fit, 1, 1, counts.mean * fit.params[1])
        mark(fit, data.high == 0.0, BOUNDARY)
    if fit.request.loglik:
        negative_binomial_loglik(&counts, fit)
    if is_informing(&fit.request) and is_free(&fit.request, 0):
        inform_negative_binomial(&counts, fit)


cdef bint express_negative_binomial(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, negative_binomial_needs, solve_negative_binomial, 2, 0b10)


register(
    "negative_binomial",
    ("mle", "moments"),
    negative_binomial_needs,
    solve_negative_binomial,
    express_negative_binomial,
    tabulate_negative_binomial,
)
