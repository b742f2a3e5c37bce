# Further passes for the samples whose survey lost digits, overflowed or underflowed.
# Each changes only the lanes in `wanted`.


cdef struct Moments:
    Wide mean
    vec variance  # in units of `unit` squared, because it can overflow where the data do not
    vec unit


cdef inline vec standard_deviation(const Moments* moments) noexcept nogil:
    return sqrt(moments.variance) * moments.unit


cdef vec working_unit(vec low, vec high) noexcept nogil:
    """A power of two that brings the data to where sums of squares have room both ways."""
    cdef vec exponent = split(larger(magnitude(low), magnitude(high))).exponent
    return power_of_two(clamp(exponent - 300.0, vec(-1022.0), vec(1022.0)))


cdef void sum_exactly(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    cdef Py_ssize_t row
    cdef vec x, weight
    cdef Wide total = widen(vec(0.0))
    cdef Wide count = widen(vec(0.0 if tile.weighted else <double>tile.rows))
    for row in range(tile.rows):
        x = stream_row(tile.values, row) * arguments.values[0]
        if tile.weighted:
            weight = stream_row(tile.weights, row)
            total = accumulate(total, exact_product(weight, select(weight == 0.0, 0.0, x)))
            count = accumulate(count, widen(weight))
        else:
            total = accumulate(total, widen(x))
    set_sum(sums, 0, total)
    set_sum(sums, 1, count)


cdef inline void scaled_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    out[0] = point.x * arguments[0] - arguments[1]
    out[1] = out[0] * out[0]


cdef void sum_scaled(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, scaled_term, arguments.values, sums, 0, 2)


cdef inline vec variance_at(const Samples* samples, const Sums* sums, int slot) noexcept nogil:
    """The variance from the sums of shifted values and of their squares, in that order."""
    cdef vec shift = mean_at(samples, sums, slot)
    return mean_at(samples, sums, slot + 1) - shift * shift


cdef void careful_moments(
    const Samples* samples, mask wanted, mask with_variance, Moments* moments
) noexcept nogil:
    cdef Sums sums
    cdef vec[2] arguments
    cdef vec unit = working_unit(samples.survey.low, samples.survey.high)
    arguments[0] = 1.0 / unit
    scan(samples, sum_exactly, arguments, 1, wanted, &sums)
    cdef Wide mean = wide_divide(
        exact_sum(sums.slots[0].value, sums.slots[0].error),
        exact_sum(sums.slots[1].value, sums.slots[1].error),
    )
    moments.mean = select_wide(wanted, scaled(mean, unit), moments.mean)
    if any_of(with_variance):
        arguments[1] = mean.value
        scan(samples, sum_scaled, arguments, 2, with_variance, &sums)
        moments.variance = select(with_variance, variance_at(samples, &sums, 0), moments.variance)
        moments.unit = select(with_variance, unit, moments.unit)


cdef void log_ratio_term(const Point* point, const vec* centre, vec* out) noexcept nogil:
    out[0] = log_ratio(point.x, centre[0])
    out[1] = out[0] * out[0]


cdef void sum_log_ratios(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, log_ratio_term, arguments.values, sums, 0, 2)


cdef void careful_logs(const Samples* samples, mask wanted, Moments* logs) noexcept nogil:
    """The moments of ln x, from logarithms of ratios to the float nearest the geometric mean."""
    cdef Sums sums
    cdef vec low = samples.survey.low
    scan(samples, sum_log_ratios, &low, 1, wanted, &sums)
    cdef vec excess = mean_at(samples, &sums, 0)
    cdef vec centre = select(excess < 1.0, low + low * expm1(excess), exp(log(low) + excess))
    centre = clamp(centre, low, samples.survey.high)
    scan(samples, sum_log_ratios, &centre, 1, wanted, &sums)
    cdef Wide mean = wide_add(wide_log(centre), widen(mean_at(samples, &sums, 0)))
    logs.mean = select_wide(wanted, mean, logs.mean)
    logs.variance = select(wanted, variance_at(samples, &sums, 0), logs.variance)


cdef void gap_term(const Point* point, const vec* arguments, vec* out) noexcept nogil:
    cdef vec origin = arguments[0], sign = arguments[1], centre = arguments[2]
    out[0] = compare(origin + sign * point.x, origin + sign * centre, sign * (point.x - centre)).gap


cdef void sum_gaps(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, gap_term, arguments.values, sums, 0, 1)


cdef vec careful_gap(const Samples* samples, mask wanted, Wide mean, bint mirrored) noexcept nogil:
    """ln(mean y) - mean(ln y) for y = x or 1 - x, as a sum of terms that are all positive."""
    cdef Sums sums
    cdef vec[3] arguments
    arguments[0] = vec(1.0 if mirrored else 0.0)
    arguments[1] = vec(-1.0 if mirrored else 1.0)
    arguments[2] = mean.value
    scan(samples, sum_gaps, arguments, 3, wanted, &sums)
    cdef vec miss = mean.error / (mean.value - arguments[0])
    return mean_at(samples, &sums, 0) - near_one(1.0 + miss, miss).gap


cdef void poisson_term(const Point* point, const vec* rate, vec* out) noexcept nogil:
    out[0] = -(factorial_rest(point.x) + deviance(point.x, rate[0], rate[0] - point.x))


cdef void sum_poisson(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, poisson_term, arguments.values, sums, 0, 1)


cdef void binomial_term(const Point* point, const vec* shares, vec* out) noexcept nogil:
    out[0] = log_binomial(point.x, point.trials - point.x, shares[0], shares[1])


cdef void sum_binomial(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, binomial_term, arguments.values, sums, 0, 1)


cdef vec scan_mean(
    const Samples* samples, Statistic statistic, const vec* arguments, int count, mask wanted
) noexcept nogil:
    """The mean of a statistic that has one sum."""
    cdef Sums sums
    scan(samples, statistic, arguments, count, wanted, &sums)
    return mean_at(samples, &sums, 0)
