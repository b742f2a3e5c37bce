# The sum of the values to twice float64's precision, for parts whose means may cancel each other.
# Their own means cannot serve, even if exact: the counts that weigh them are rounded.

cdef enum:
    TOTAL
    TOTAL_ERROR


cdef inline Wide total_of(const Summary* data) noexcept nogil:
    return wide(data.own[TOTAL], data.own[TOTAL_ERROR])


cdef void sum_total(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    cdef Arguments unscaled
    cdef Sums exact
    unscaled.values[0] = vec(1.0)
    exact.used = 0
    sum_exactly(tile, &unscaled, &exact)
    set_sum(sums, SUM_OWN, exact.slots[0])


cdef void finish_total(const Samples* samples, mask _active, Summary* data) noexcept nogil:
    data.own[TOTAL] = samples.survey.slots[<int>SUM_OWN].value / samples.weight_unit
    data.own[TOTAL_ERROR] = samples.survey.slots[<int>SUM_OWN].error / samples.weight_unit


cdef void pool_totals(
    const Summary* a, const Summary* b, const vec* _shares, Summary* whole
) noexcept nogil:
    cdef Wide total = wide_add(total_of(a), total_of(b))
    cdef Wide mean = wide_divide(total, widen(whole.count))
    cdef vec reach = smaller(-whole.low, whole.high)
    # A total that overflowed fails the first test, and one that underflowed the second.
    cdef mask cancels = (magnitude(mean.value) < reach) & (reach * whole.count > SMALLEST_SAFE)
    whole.own[TOTAL], whole.own[TOTAL_ERROR] = total.value, total.error
    whole.values.mean = select_wide(cancels, mean, whole.values.mean)


TOTAL_NEEDS = register_statistic(
    ("total", "total_error"), OwnStatistic(sum_total, NULL, finish_total, pool_totals)
) << OWN_SHIFT
